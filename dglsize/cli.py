"""The `dglsize` command. It parses, calls and prints; heavy imports wait until they are needed."""

import argparse
import json
import sys
import warnings
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

import dglsize
from dglsize.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from dglsize.data import Dataset

Options = dict[str, Any]
_LOAD_OPTIONS = ("smiles_column", "label_column", "positive_label", "node_features")


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(_parser().parse_args(arguments))
    command = options.pop("command")
    try:
        # Standard output holds the result alone, whatever a library prints.
        with warnings.catch_warnings(), redirect_stdout(sys.stderr):
            warnings.showwarning = lambda message, *_: print(f"warning: {message}", file=sys.stderr)
            result = command(options)
    except (InputError, OSError) as error:
        print(f"dglsize: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("dglsize: interrupted; finished runs are kept.", file=sys.stderr)
        return 130
    print(result)
    return 0


def _describe(options: Options) -> str:
    facts = _load(options).describe()
    if options["json"]:
        return json.dumps(facts, indent=2)
    rejected = [f"  row {each['row']}: {each['reason']}" for each in facts["rejected"]]
    facts["rejected"] = f"{len(rejected)} rows"
    for key in ("classes", "sizes"):
        facts[key] = ", ".join(f"{name}: {value:g}" for name, value in facts[key].items())
    return "\n".join([*(f"{key:<9} {value}" for key, value in facts.items()), *rejected])


def _shift(options: Options) -> str:
    as_json = options.pop("json")
    table = dglsize.shift.size_shift(_load(options), **options)
    if as_json:
        return _json(table)
    rounded = table.round({"different": 4, "similar": 4, "relative_percent": 1, "null_percent": 1})
    return rounded.drop(columns="dataset").to_string(index=False, na_rep="undefined")


def _train(options: Options) -> str:
    from dglsize.report.summary import summarize

    as_json = options.pop("json")
    runs = dglsize.train(_load(options), **options)
    return _json(runs) if as_json else summarize(runs)


def _reproduce(options: Options) -> str:
    from dglsize.reproduce import reproduce

    return f"The report is {reproduce(**options)}"


def _report(options: Options) -> str:
    from dglsize.report.document import write_report

    return f"The report is {write_report(options['folder'])}"


def _load(options: Options) -> "Dataset":
    given = {name: options.pop(name) for name in _LOAD_OPTIONS if name in options}
    dataset = dglsize.load(options.pop("data"), **given)
    if dataset.rejected and "json" not in options:  # `describe` lists them itself
        count = len(dataset.rejected)
        warnings.warn(f"{count} rows are left out; `dglsize describe` lists them.", stacklevel=1)
    return dataset


def _json(table: "pd.DataFrame") -> str:
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    return json.dumps(rows, indent=2, allow_nan=False)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="dglsize", description=dglsize.__doc__)
    parser.add_argument("--version", action="version", version=dglsize.__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Any, summary: str) -> argparse.ArgumentParser:
        # An option that is not given is not passed on, so its default stands in one place.
        subparser = commands.add_parser(
            run.__name__.lstrip("_"),
            help=summary,
            description=summary,
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
        )
        subparser.set_defaults(command=run)
        return subparser

    _add_data(command(_describe, "count a dataset's graphs, classes and rejected rows"))

    shift = command(_shift, "measure which structural statistics change with graph size")
    _add_data(shift)
    add = shift.add_argument
    add("--statistic", action="append", help="degree, eigenvalue, closeness_3, ...; repeatable")
    add("--distance", action="append", help="wasserstein (default) or bin_heights; repeatable")
    add("--min-nodes", type=int, metavar="N", help="leave out smaller graphs (default 10)")

    train = command(_train, "train on the small graphs; score on small, large and matched tests")
    _add_data(train)
    add = train.add_argument
    add(
        "--backbone",
        action="append",
        help="gcn (default), mlp, gin, gat, fagcn, gnnml3; repeatable",
    )
    add("--strategy", action="append", help="none (default), sia, sagpool, lc, ...; repeatable")
    add("--seeds", type=int, metavar="N", help="runs of each model (default 5)")
    add("--epochs", type=int, metavar="N", help="at most this many (default 200)")
    add("--patience", type=int, metavar="N", help="epochs without improvement (default 50)")
    add("--split", metavar="FILE", help="a JSON split, in place of the split by size")
    add("--hops", type=int, metavar="H", help="of SIA's closeness (default: the paper's, or 3)")
    add("--sagpool-threshold", type=float, metavar="T", help="default: the paper's, or 0.1")
    _add_hardware(train)

    reproduce = command(_reproduce, "run the notebooks, and write figures, tables and a report")
    add = reproduce.add_argument
    add("--profile", default="paper", help="paper (default), or quick: a sample on bundled data")
    add("--out", type=Path, required=True, metavar="DIR", help="the folder to write to")
    add("--datasets", metavar="A,B", help="catalog names or paths, in place of the profile's")
    _add_hardware(reproduce)

    report = command(_report, "redraw figures, tables and the report from stored records")
    report.add_argument("folder", type=Path, metavar="DIR", help="a folder that reproduce wrote")
    return parser


def _add_data(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", metavar="DATA", help="a catalog name, a SMILES table, or a TU or OGB folder or zip")
    add("--json", action="store_true", default=False, help="print one JSON document")
    add("--smiles-column", metavar="NAME", help="a table's column of SMILES")
    add("--label-column", metavar="NAME", help="a table's column of labels")
    add("--positive-label", metavar="LABEL", help="of two classes (default: the later one)")
    add("--node-features", metavar="KIND", help="for TU data: labels, attributes or degree")


def _add_hardware(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", help="cpu (default) or cuda")
    parser.add_argument("--jobs", type=int, metavar="N", help="workers (default: one a core)")
