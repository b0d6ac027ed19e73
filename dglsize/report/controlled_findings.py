"""The report's sentences on the controlled size study. Their numbers come from the records."""

from collections.abc import Iterable, Iterator

from dglsize.report.controlled_tables import TAKEN_APART, Scores, name_of
from dglsize.report.controlled_targets import follows_the_protocol, targets
from dglsize.report.records import Records, where
from dglsize.report.text import in_words, markdown_text, number, span
from dglsize.studies.controlled_study import SIA_ENSEMBLE
from dglsize.studies.strategies import ROBUST


def _names(methods: Iterable[str]) -> str:
    return in_words(markdown_text(name_of(method)) for method in methods)


def benchmark(records: Records) -> Iterator[str]:
    scores, runs = Scores(records), records["controlled_runs"]
    networks = runs.dropna(subset="backbone").drop_duplicates(["dataset", "strategy", "seed"])
    counted = networks[~networks["strategy"].isin(TAKEN_APART)]
    yield (
        "The matched test takes the largest quarter of the graphs, and keeps as many of each class "
        f"at every size. We ran {networks['seed'].nunique()} seeds, each with its own split, on "
        f"{markdown_text(in_words(scores.datasets))}, with the backbone "
        f"{markdown_text(networks['backbone'].iloc[0].upper())}. That took "
        f"{number(counted['seconds'].sum() / 60, 0)} minutes of worker time "
        f"({markdown_text(networks['hardware'].iloc[0])}). The seeds' tests share most of their "
        "graphs, so each interval comes from a bootstrap over both the graphs and the seeds."
    )
    yield remedies(records)
    if "sia" in scores.remedies:
        yield f"SIA changes the matched AUC by {scores.text('sia', versus='none')}."
    rewirings = [name for name in ("virtual_node", "egp") if name in scores.remedies]
    if rewirings:
        gains = (f"{name_of(name)} by {scores.text(name, versus='none')}" for name in rewirings)
        yield f"Does rewiring help with size? It changes the matched AUC: {in_words(gains)}."


def remedies(records: Records) -> str:
    scores = Scores(records)
    scores.require("none")
    gains = {name: scores(name, versus="none") for name in scores.remedies}
    return (
        f"Size alone has an AUC of {number(scores('size_only', test='large_test').mean, 2)} on the "
        f"large test, and {number(scores('size_only').mean, 2)} on the matched one. There the "
        f"plain network has {scores.text('none')}, and a random forest on subtree counts "
        f"{scores.text('forest')}. Of {len(gains)} remedies, these have an interval above the "
        f"plain network: {_names(name for name, gain in gains.items() if gain.low > 0)}. These "
        f"have one below it: {_names(name for name, gain in gains.items() if gain.high < 0)}."
    )


def headline(records: Records) -> str:
    scores, table = Scores(records), targets(records)
    tally = "; ".join(f"{count} {name}" for name, count in table["verdict"].value_counts().items())
    missed = table[table["verdict"].str.startswith("missed")]
    return (
        f"Our strategy, `robust`, has a matched AUC of {scores.text(ROBUST)} and an MCC of "
        f"{scores.text(ROBUST, 'mcc')}. Its AUC differs from that of the network with SIA by "
        f"{scores.text(ROBUST, versus='sia')}, and from the forest's by "
        f"{scores.text(ROBUST, versus='forest')}. Of its {len(table)} targets: {tally}."
    ) + "".join(f" Missed: {name}, {target}." for name, target, *_ in missed.to_numpy())


def robust(records: Records) -> Iterator[str]:
    scores = Scores(records)
    scores.require(ROBUST)
    yield (
        "`robust` blends a kernel on the shares of a graph's substructures, trees on their counts, "
        "and three networks on one-hot atoms and rings. It sets each part's threshold on held-out "
        "small graphs, and sees no test graph. `docs/robust.md` has the recipe."
    )
    if follows_the_protocol(records):
        yield (
            "We developed it on shifts inside the pools, and on HIV, DD and IMDB-BINARY. One "
            "candidate was ever scored on these large and matched tests: this one, fixed in a "
            f"commit beforehand, together with the {len(TAKEN_APART)} ablations below. None of "
            "those may replace it. Earlier, a prototype had scored four networks and the forest "
            "on the tests of all these datasets but NCI109. We knew its results, and those of the "
            "paper's models above, and they steered us toward counts of substructures."
        )
    yield headline(records)
    each = where(
        records["controlled_estimates"],
        strategy=ROBUST,
        test="matched_test",
        metric="auc",
        versus="forest",
        dataset=scores.datasets,
    )
    worst = min(scores.datasets, key=lambda name: scores(ROBUST, dataset=name).mean)
    yield (
        f"By dataset, its matched AUC less the forest's runs from {span(each['value'], 3)}. "
        f"It does worst on {markdown_text(worst)}, with {scores.text(ROBUST, dataset=worst)}. On "
        "the paper's large test, where size gives the class away, its AUC differs from the "
        f"forest's by {scores.text(ROBUST, versus='forest', test='large_test')}."
    )
    scores.require("sia")
    yield (
        "Given the same features, ensemble and centring, the network with SIA gains "
        f"{scores.text(SIA_ENSEMBLE, versus='sia')} in AUC. That leaves it at "
        f"{scores.text(SIA_ENSEMBLE, versus=ROBUST)} from `robust`. Taking the networks out of "
        f"`robust` changes its AUC by {scores.text('robust_without_networks', versus=ROBUST)}."
    )
    if better := [name for name in TAKEN_APART if scores(name, versus=ROBUST).low > 0]:
        gains = (f"“{name_of(name)}”, by {scores.text(name, versus=ROBUST)}" for name in better)
        yield (
            f"Of the ablations, these do better than the whole: {in_words(gains)}. We leave the "
            "recipe as it is, since to change it would be to choose on the test."
        )
