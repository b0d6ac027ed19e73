"""The audit's conclusions in plain words, by the rules of docs/your-data.md."""

from dataclasses import dataclass
from typing import Any

from dglsize.report.style import STRATEGY_NAMES
from dglsize.report.text import number
from dglsize.training.bootstrap import Estimate

LEAST_DROP = 0.05  # a smaller one raises no alarm, however certain
TOLERATED_DROP = 0.10  # to hold, a drop of this much must be ruled out
STRONG_SIZE_AUC = 0.70
WEAK_AUC = 0.65


@dataclass(frozen=True)
class Words:
    """What to call things: `things` are molecules or graphs, `source` is small or large."""

    things: str
    nodes: str
    source: str
    target: str


def plain(estimate: Estimate, signed: bool = False) -> str:
    value, low, high = (number(estimate[key], 2, signed) for key in ("value", "low", "high"))
    return "undefined" if value == "n/a" else f"{value} ({low} to {high})"


def remedy_name(name: str) -> str:
    own = {
        "none": "the plain model",
        "always_positive": "a constant answer",
        "size_only": "size alone",
        "robust": "the robust strategy",
    }
    return own.get(name) or STRATEGY_NAMES.get(name, name)


def judge(performance: dict[str, Any] | None, size_alone: Estimate, words: Words) -> dict[str, Any]:
    """The verdict. `performance` is None where there was too little data to train on."""
    shortcut = _is_shortcut(performance, size_alone)
    outcome = _outcome(performance, shortcut)
    model = f"A model trained on your {words.source} {words.things}"
    headline = {
        "drop": f"{model} does worse on the {words.target} ones.",
        "size_shortcut": "Size gives the label away, so do not trust a model across sizes.",
        "holds": f"{model} holds on the {words.target} ones.",
        "no_signal": f"{model} learns next to nothing, so there is nothing to hold or lose.",
        "too_little_data": "There is too little data to tell.",
    }[outcome]
    reasons = (
        _evidence(performance, outcome, words)
        if performance
        else [
            f"No model was trained: that takes two classes with enough examples among "
            f"both the small and the large {words.things}."
        ]
    )
    if shortcut:
        shown = size_alone
        if performance and performance["size_alone"]["value"] > size_alone["value"]:
            shown = performance["size_alone"]
        reasons.append(
            f"The number of {words.nodes} alone predicts the label with an AUC of {plain(shown)}"
            + (
                ", and the model is not clearly better than that where it was trained."
                if performance
                else "."
            )
        )
    alarm = outcome in ("drop", "size_shortcut")
    return {"outcome": outcome, "alarm": alarm, "headline": headline, "reasons": reasons}


def _is_shortcut(performance: dict[str, Any] | None, size_alone: Estimate) -> bool:
    if performance is None:
        return size_alone["low"] > STRONG_SIZE_AUC
    strong = max(size_alone["low"], performance["size_alone"]["low"]) > STRONG_SIZE_AUC
    return strong and performance["gain_over_size_alone"]["low"] <= 0


def _outcome(performance: dict[str, Any] | None, shortcut: bool) -> str:
    if performance is None:
        return "size_shortcut" if shortcut else "too_little_data"
    source = performance["auc"]["source"]
    drops = performance["auc"]["drop"], performance["balanced_accuracy"]["drop"]
    # There are three chances to raise the alarm, so each must meet a stricter standard.
    alarming = *drops, performance["farthest"]["drop"]
    learned = source["low_99"] > 0.5
    if learned and any(drop["low_99"] > 0 and drop["value"] >= LEAST_DROP for drop in alarming):
        return "drop"
    if shortcut:
        return "size_shortcut"
    if source["high"] < WEAK_AUC:
        return "no_signal"
    holds = learned and all(drop["high"] < TOLERATED_DROP for drop in drops)
    return "holds" if holds else "too_little_data"


def _evidence(performance: dict[str, Any], outcome: str, words: Words) -> list[str]:
    reasons = [
        f"Its {title} is {plain(score['source'])} on unseen {words.source} {words.things} and "
        f"{plain(score['target'])} on {words.target} ones: a change of "
        f"{plain(_negated(score['drop']), signed=True)}."
        for title, score in (
            ("AUC", performance["auc"]),
            ("balanced accuracy", performance["balanced_accuracy"]),
        )
    ]
    farthest = performance["farthest"]
    if sum(row["side"] == "target" for row in performance["by_size"]) > 1:
        reasons.append(
            f"At the far end, from {farthest['min_nodes']} to {farthest['max_nodes']} "
            f"{words.nodes}, the AUC is {plain(farthest['auc'])}: a change of "
            f"{plain(_negated(farthest['drop']), signed=True)}."
        )
    if outcome == "too_little_data":
        reasons.append("These ranges neither show a drop firmly nor rule one out.")
    gain = performance["auc"]["random_split_gain"]
    effect = (
        "raises" if gain["low"] > 0 else "lowers" if gain["high"] < 0 else "does not clearly change"
    )
    reasons.append(
        f"Training on as many {words.things} of all sizes {effect} the AUC on the {words.target} "
        f"ones: {plain(gain, signed=True)}."
        + (f" So labelled {words.target} {words.things} help." if gain["low"] > 0 else "")
    )
    return reasons


def _negated(estimate: Estimate) -> Estimate:
    return {"value": -estimate["value"], "low": -estimate["high"], "high": -estimate["low"]}


def advise(rows: list[dict[str, Any]], best: str) -> str:
    """What the half that did not choose says about the choice."""
    chosen = next(row for row in rows if row["name"] == best)
    advice = f"The choosing half points to {remedy_name(best)}. "
    advice += f"On the other half its AUC is {plain(chosen['auc'])}"
    if best != "none":
        confirmed = "confirms" if chosen["gain"]["low"] > 0 else "does not confirm"
        advice += f", {plain(chosen['gain'], signed=True)} against the plain model, "
        advice += f"which {confirmed} a gain"
    advice += "."
    for control in (row for row in rows if row["control"]):
        if control["auc"]["value"] >= chosen["auc"]["value"]:
            advice += f" That is no better than {remedy_name(control['name'])}."
    return advice
