"""The `dglsize` command. It parses, calls and prints; heavy imports wait until they are needed."""

import argparse
import json
import logging
import sys
import warnings
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

import dglsize
from dglsize.errors import InputError
from dglsize.storage import check_target

if TYPE_CHECKING:
    import pandas as pd

    from dglsize.data import Dataset

Options = dict[str, Any]
_LOAD_OPTIONS = ("smiles_column", "label_column", "threshold", "positive_label", "node_features")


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
        logging.disable()  # else asyncio logs the traceback of a notebook's interrupted cell
        print("dglsize: interrupted; finished runs are kept.", file=sys.stderr)
        return 130
    print(result)
    return 0


def _describe(options: Options) -> str:
    from dglsize.data.duplicates import compound_groups, count_duplicates

    dataset = _load(options)
    facts = dataset.describe()
    facts.update(count_duplicates(dataset, compound_groups(dataset)))
    if options["json"]:
        return json.dumps(facts, indent=2)
    rejected = [f"  row {each['row']}: {each['reason']}" for each in facts["rejected"]]
    facts["rejected"] = f"{len(facts.pop('rejected'))} rows"  # last, above the list
    for key in ("classes", "sizes"):
        facts[key] = ", ".join(f"{name}: {value:g}" for name, value in facts[key].items())
    return "\n".join([*(f"{key:<18} {value}" for key, value in facts.items()), *rejected])


def _shift(options: Options) -> str:
    as_json = options.pop("json")
    table = dglsize.shift.size_shift(_load(options), **options)
    if as_json:
        return _json(table)
    rounded = table.round({"different": 4, "similar": 4, "relative_percent": 1, "null_percent": 1})
    return rounded.drop(columns="dataset").to_string(index=False, na_rep="undefined")


def _train(options: Options) -> str:
    as_json = options.pop("json")
    if "save" in options:
        check_target(options["save"], options["data"], options.get("split"))
    runs = dglsize.train(_load(options), **options)
    from dglsize.report.summary import summarize  # only now: torch must load before SciPy

    return _json(runs) if as_json else summarize(runs)


def _predict(options: Options) -> str:
    from dglsize.prediction import write_predictions

    as_json = options.pop("json")
    statuses = write_predictions(**options)
    if as_json:
        return json.dumps(
            {"out": str(options["out"]), "rows": statuses.total(), "status": statuses}
        )
    counts = "".join(f"\n  {count:,} {status}" for status, count in statuses.items())
    return f"Wrote {statuses.total():,} rows to {options['out']}{counts}"


def _audit(options: Options) -> str:
    from dglsize.runner import run_notebook

    as_json, out = options.pop("json"), options["out"]
    run_notebook("audit", out, options | {"out": str(out)})
    results = (out / "audit.json").read_text()
    if as_json:
        return results
    verdict, data, remedies = (json.loads(results)[key] for key in ("verdict", "data", "remedies"))
    advice = [remedies["advice"]] if remedies else []
    rejected = [f"{len(data['rejected']):,} rows were left out."] if data["rejected"] else []
    lines = verdict["headline"], *verdict["reasons"], *advice, *rejected, *data["notes"]
    return "\n".join([*lines, f"The report is {out / 'report.html'}"])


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
    add("--strategy", action="append", help="none (default), robust, sia, ...; repeatable")
    add("--seeds", type=int, metavar="N", help="runs of each model (default 5)")
    add("--split", metavar="FILE", help="a JSON split, in place of the split by size")
    add("--hops", type=int, metavar="H", help="of SIA's closeness (default: the paper's, or 3)")
    add("--sagpool-threshold", type=float, metavar="T", help="default: the paper's, or 0.1")
    add("--save", type=_path, metavar="FILE", help="write the seeds as one model, for predict")
    add("--all-data", action="store_true", help="fit the saved model anew on every graph")
    _add_training(train)

    predict = command(_predict, "apply a saved model to every row of a file")
    add = predict.add_argument
    add("model", metavar="MODEL", help="a file of train --save")
    _add_data(predict, labelled=False)
    add("--out", type=_path, required=True, metavar="FILE.csv", help="the file to write")

    audit = command(_audit, "report whether a model trained on small graphs holds on large ones")
    _add_data(audit)
    add = audit.add_argument
    add("--out", type=_path, required=True, metavar="DIR", help="for report.html and audit.json")
    add("--cutoff", type=int, metavar="N", help="the most nodes of a small graph (default: median)")
    add("--direction", help="small-to-large (default) or large-to-small")
    add("--backbone", help="gcn (default), mlp, gin, gat, fagcn or gnnml3")
    add("--remedies", metavar="A,B", help="strategies (default robust,sia,sia_subgraph,sagpool)")
    add("--max-graphs", type=int, metavar="N", help="subsample a larger dataset (default 4000)")
    add("--seed", type=int, help="of the folds and models (default 0)")
    _add_training(audit)

    reproduce = command(_reproduce, "run the notebooks, and write figures, tables and a report")
    add = reproduce.add_argument
    add("--profile", default="paper", help="paper (default); beyond; or quick, a sample of both")
    add("--out", type=_path, required=True, metavar="DIR", help="the folder to write to")
    add("--datasets", metavar="A,B", help="catalog names or paths, in place of the profile's")
    _add_hardware(reproduce)

    report = command(_report, "redraw figures, tables and the report from stored records")
    report.add_argument("folder", type=_path, metavar="DIR", help="a folder that reproduce wrote")
    return parser


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _add_data(parser: argparse.ArgumentParser, labelled: bool = True) -> None:
    add = parser.add_argument
    add(
        "data",
        metavar="DATA",
        help="a catalog name, a table or SD file of molecules, or graph files",
    )
    add("--json", action="store_true", default=False, help="print one JSON document")
    add("--smiles-column", metavar="NAME", help="a table's column of SMILES")
    if not labelled:
        return
    add("--label-column", metavar="NAME", help="a table's column of labels")
    add("--threshold", type=float, metavar="X", help="divide a numeric endpoint: below X, or not")
    add("--positive-label", metavar="LABEL", help="of two classes (default: the later one)")
    add("--node-features", metavar="KIND", help="for graphs: labels, attributes or degree")


def _add_training(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--epochs", type=int, metavar="N", help="at most this many (default 200)")
    add("--patience", type=int, metavar="N", help="epochs without improvement (default 50)")
    _add_hardware(parser)


def _add_hardware(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", help="cpu (default) or cuda")
    parser.add_argument("--jobs", type=int, metavar="N", help="workers (default: one a core)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="train on this Dask cluster instead")
