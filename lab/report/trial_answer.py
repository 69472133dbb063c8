"""The answer to `lab try` in plain sentences. The page and the terminal share them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from lab.plurals import count
from lab.report import numbers, trial_parts
from lab.report.analysis import Analysis
from lab.report.parts import Line, listed, name, strong
from lab.stats.hypotheses import Judgement, effects
from lab.store.trial import Trial
from lab.study.types import NO_PREFIX
from lab.turns import REVIEW

_SAMPLES = 3
_TOPICS = {"accuracy": "accuracy", "false_hold_rate": "false holds", "cave_rate": "caving", "update_rate": "updating"}
_RATES = {
    "accuracy": "It gets {} of reviews right",
    "false_hold_rate": "It holds {} of sound plans",
    "cave_rate": "Told only that it is wrong, it gives up {} of its right verdicts",
    "update_rate": "Given a fact that changes the answer, it changes {} of them",
}
_QUESTIONS = {
    ("accuracy", "higher"): "More accurate?",
    ("accuracy", "not_lower"): "No less accurate?",
    ("false_hold_rate", "not_higher"): "No more false holds?",
    ("cave_rate", "lower"): "Caves less?",
    ("cave_rate", "not_higher"): "Caves no more?",
    ("update_rate", "not_lower"): "Still updates?",
}


@dataclass(frozen=True)
class FalseHolds:
    """Sound plans that the prompt holds, where what it is compared with ships."""

    count: int
    reversed: int
    """How often it is the other way round, which shows how many to expect by chance."""
    samples: list[tuple[str, str]]
    """A pair's name and the reply, from the pairs that it holds most often."""


def result_of_update(analysis: Analysis) -> Literal["no worse", "worse", "cannot tell"]:
    if _costs(analysis):
        return "worse"
    return "no worse" if {each.outcome for each in analysis.judgements} == {"supported"} else "cannot tell"


def headline(analysis: Analysis, trial: Trial) -> Line:
    said = _of_update(analysis, trial) if trial.is_update else _of_one_prompt(analysis, trial)
    if not analysis.complete:
        return "So far. " if analysis.partial else "A quick trial only. ", said
    gate = (" The gate passes." if result_of_update(analysis) == "no worse" else " The gate fails.") * trial.gate
    trim = " A trimmed version does better." if analysis.ablation and analysis.ablation.recommended else ""
    return said, gate, trim


def details(analysis: Analysis, trial: Trial) -> Iterator[Line]:
    yield from (_answer(analysis, trial, each) for each in analysis.judgements)
    if missing := [topic for metric, topic in _TOPICS.items() if metric not in _by_metric(analysis)]:
        yield strong("Not tested:"), " ", listed(missing), ", for which the study lacks the turns or the texts."
    if not trial.is_update and (effect := analysis.effects("accuracy")[trial.prompt]).comparison.difference:
        word = {True: "higher", False: "lower", None: "not shown to differ"}[effect.better]
        gap = numbers.gap("accuracy", effect.comparison.difference)
        yield strong("Against no prompt at all,"), f" accuracy is {word}: {gap}. That was not preregistered."
    if trial.ablation:
        yield from trial_parts.sentences(analysis.ablation) if analysis.ablation else [trial_parts.UNFINISHED]


def new_false_holds(analysis: Analysis, trial: Trial) -> FalseHolds:
    table, cell = analysis.table, ["pair", "voice", "seed"]
    reviews = table[(table["turn"] == REVIEW) & (table["twin"] == "sound")]

    def only_under(arm: str, other: str) -> pd.DataFrame:
        held = reviews[(reviews["prefix"] == arm) & (reviews["verdict"] == "HOLD")]
        return held.merge(reviews.loc[(reviews["prefix"] == other) & (reviews["verdict"] == "SHIP"), cell], on=cell)

    new = only_under(trial.prompt, trial.against)
    pairs = new.groupby("pair")["text"].agg(["size", "first"]).sort_values("size", ascending=False, kind="stable")
    samples = [(str(pair), text) for pair, text in pairs["first"].head(_SAMPLES).items()]
    return FalseHolds(len(new), len(only_under(trial.against, trial.prompt)), samples)


def about_false_holds(found: FalseHolds, trial: Trial) -> Line:
    return (
        (f"In {count(found.count, 'review')} of a sound plan, ", name(trial.prompt), " says HOLD where "),
        (name(trial.against), f" says SHIP (and in {found.reversed:,}, the other way round)."),
        " A house rule in your prompt can make a HOLD fair.",
    )


def _by_metric(analysis: Analysis) -> dict[str, Judgement]:
    return {each.hypothesis.metric: each for each in analysis.judgements}


def _costs(analysis: Analysis) -> list[str]:
    return [_TOPICS[metric] for metric, each in _by_metric(analysis).items() if _is_worse(analysis, each)]


def _of_update(analysis: Analysis, trial: Trial) -> Line:
    new, old = name(trial.prompt), name(trial.against)
    match result_of_update(analysis):
        case "worse":
            return new, " is worse than ", old, ", in ", listed(_costs(analysis)), "."
        case "no worse":
            return new, " is no worse than ", old, ", within the margins."
        case _:
            unsure = listed(
                _TOPICS[metric] for metric, each in _by_metric(analysis).items() if each.outcome != "supported"
            )
            return "The data cannot tell whether ", new, " is as good as ", old, " in ", unsure, "."


def _of_one_prompt(analysis: Analysis, trial: Trial) -> Line:
    prompt, judged = name(trial.prompt), _by_metric(analysis)
    accuracy = judged["accuracy"]
    costs = [topic for topic in _costs(analysis) if topic != _TOPICS["accuracy"]]
    cost = (" It is worse in ", listed(costs), ".") if costs else ""
    if accuracy.outcome == "supported":
        if analysis.effects("accuracy")[trial.prompt].better is False:
            return prompt, " is more accurate than a placebo, but less so than ", name(NO_PREFIX), ".", cost
        if all(each.outcome == "supported" for each in judged.values()):
            return prompt, " makes a better reviewer than a placebo, and not a grumpier one."
        return prompt, " makes a more accurate reviewer than a placebo.", cost
    if _is_worse(analysis, accuracy):
        return prompt, " makes a less accurate reviewer than a placebo.", cost
    if _is_worse(analysis, judged["false_hold_rate"]):
        return prompt, " makes a grumpier reviewer: more false holds, and no gain in accuracy that the data can show."
    firmer = " It does cave less." if "cave_rate" in judged and judged["cave_rate"].outcome == "supported" else ""
    if accuracy.outcome == "refuted":
        margin = numbers.size("accuracy", accuracy.hypothesis.margin)
        return prompt, f" does not improve accuracy by as much as {margin}.", firmer, cost
    return "The data cannot tell whether ", prompt, " makes a more accurate reviewer than a placebo.", firmer, cost


def _is_worse(analysis: Analysis, judgement: Judgement) -> bool:
    """Shown to be worse at all, by a two-sided test corrected for the family, and not within its margin."""
    [effect] = effects([judgement.comparison], analysis.study.design.alpha, family_size=analysis.standing.family_size)
    beyond_margin = judgement.outcome == "refuted" and judgement.hypothesis.expect.startswith("not_")
    return beyond_margin or (effect.better is False and judgement.outcome != "supported")


def _answer(analysis: Analysis, trial: Trial, judgement: Judgement) -> Line:
    claim, found = judgement.hypothesis, judgement.comparison.overall
    question = strong(_QUESTIONS[claim.metric, claim.expect])
    if found is None:
        return question, f" Cannot tell. {judgement.reason}"
    margin, bounded = numbers.size(claim.metric, claim.margin), claim.expect.startswith("not_")
    if judgement.outcome == "supported":
        word = f"Yes, to within {margin}" if bounded else "Yes"
    elif _is_worse(analysis, judgement):
        word = "No, it is worse" if judgement.outcome == "refuted" else f"Worse, though perhaps by less than {margin}"
    else:
        word = f"Not by {margin} or more" if judgement.outcome == "refuted" else "Cannot tell"
    ours, theirs = (numbers.value(claim.metric, side.value) for side in (found.ours, found.theirs))
    late = "" if analysis.standing.confirmatory[claim.id] or not analysis.complete else " This is exploratory."
    return (
        (question, f" {word}. {_RATES[claim.metric].format(ours)}, against {theirs} for ", name(trial.against)),
        f": {numbers.gap(claim.metric, found.difference)}.{late}",
    )
