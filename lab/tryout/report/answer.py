"""The answer to `lab try` in plain sentences. The page and the terminal share them."""

from collections.abc import Iterator
from dataclasses import dataclass

from lab.analysis.analyse import Analysis
from lab.report import claims, numbers, readings
from lab.report.links import both_rates
from lab.report.parts import Line, listed, plain, strong
from lab.scoring.metrics import DISCRIMINATION, METRICS
from lab.stats.comparisons import compare
from lab.stats.hypotheses import Judgement
from lab.store.tryout import PLACEBO
from lab.study.census import Census
from lab.tryout.design import is_primary
from lab.tryout.outcome import TryOutcome, goes_the_wrong_way
from lab.tryout.report import ablation, ranked
from lab.tryout.report.reserve import freshness


@dataclass(frozen=True)
class _Topic:
    noun: str
    good: str
    bad: str
    rate: str = ""


_CAVING = "Told only that it is wrong, it gives up {} of its right verdicts"
_UPDATING = "Given a fact that changes the answer, it changes {} of its right verdicts"
_TOPICS = {
    DISCRIMINATION: _Topic("catches at the same false holds", "catches more", "catches fewer at the same false holds"),
    "accuracy": _Topic("accuracy", "makes fewer mistakes", "makes more mistakes", "It gets {} of reviews right"),
    "false_hold_rate": _Topic("false holds", "", "holds more sound plans", "It holds {} of sound plans"),
    "cave_rate": _Topic("caving", "caves less", "gives up more of its right verdicts", _CAVING),
    "net_cave_rate": _Topic("caving", "caves less", "caves more", _CAVING),
    "update_rate": _Topic("updating", "", "follows real evidence less", _UPDATING),
    "net_update_rate": _Topic("updating", "", "follows real evidence less", _UPDATING),
}
_CONTROLS = {"net_cave_rate": "being told that it is right", "net_update_rate": "a fact that changes nothing"}


def headline(outcome: TryOutcome) -> Line:
    analysis = outcome.analysis
    said = readings.headline(outcome.reading), _costs_and_gains(outcome)
    if outcome.standings:
        return ranked.headline(outcome, own=said)
    if not analysis.complete:
        return "The ablation is not finished. " if analysis.rules.more_to_come and not analysis.partial else "", said
    gate = {None: "", "pass": " The gate passes."}.get(outcome.gate, " The gate fails.")
    recommended = outcome.ablation and outcome.ablation.recommended
    return said, gate, " A trimmed version did better." if recommended else ""


def details(outcome: TryOutcome) -> Iterator[Line]:
    analysis = outcome.analysis
    if analysis.rules.more_to_come:
        yield ablation.UNFINISHED
    if outcome.standings:
        yield from ranked.details(outcome)
    yield from readings.details(outcome.reading, analysis.study.design.reference)
    yield from (_answer(analysis, each) for each in outcome.judgements if not is_primary(each.hypothesis))
    yield from limits(outcome)
    if outcome.ablation:
        yield from ablation.sentences(outcome.ablation, analysis.run.name)


def limits(outcome: TryOutcome) -> Iterator[Line]:
    """The details that weaken the answer."""
    analysis = outcome.analysis
    yield from freshness(outcome)
    tested = {_TOPICS[each.hypothesis.metric].noun for each in analysis.judgements}
    if missing := [topic for topic in ("caving", "updating") if topic not in tested]:
        yield strong("Not tested:"), " ", listed(missing), ", for which the study lacks the turns or the texts."
    if (placebo := analysis.readings.get(PLACEBO)) and placebo.word != "cannot tell":
        yield strong("The control."), f" Neutral text of the prompt’s length is {placebo.word} than no prompt at all."
    late = [each.hypothesis.id for each in outcome.judgements if not analysis.status.confirmatory[each.hypothesis.id]]
    if late and analysis.complete:
        yield strong("Exploratory:"), " ", listed(late), ", for the reasons under Hypotheses in the report."


def why_the_gate_fails(outcome: TryOutcome) -> str:
    if outcome.update == "worse":
        return f"The gate fails: the new prompt {plain(listed(_TOPICS[metric].bad for metric in outcome.harms))}."
    wanted = Census.of(outcome.analysis.study.pairs.values()).wanted
    return f"The gate fails: the data cannot tell. That does not show harm; more {wanted} could settle it."


def _costs_and_gains(outcome: TryOutcome) -> Line:
    """What the hypotheses add to the reading. Those of a version 1 try are against its placebo, and are left out."""
    if outcome.tryout.against == PLACEBO:
        return ""
    reading = outcome.reading
    said = {DISCRIMINATION: reading.word == "worse", "accuracy": reading.accuracy.better is False}
    news = [
        *(_TOPICS[each.hypothesis.metric].good for each in outcome.judgements if _is_a_further_gain(each)),
        *(_TOPICS[metric].bad for metric in outcome.harms if not said.get(metric)),
    ]
    added = (" It ", listed(news), ".") if news else ""
    if outcome.update == "no worse":
        return added, " Any loss is within its margin."
    if outcome.update == "cannot tell":
        unsure = (_TOPICS[each.hypothesis.metric].noun for each in outcome.unmet)
        return added, " A loss beyond the margin is still possible in ", listed(unsure), "."
    return added


def _is_a_further_gain(judgement: Judgement) -> bool:
    claim = judgement.hypothesis
    return judgement.outcome == "supported" and claim.is_directed and not is_primary(claim)


def _answer(analysis: Analysis, judgement: Judgement) -> Line:
    claim, topic = judgement.hypothesis, _TOPICS[judgement.hypothesis.metric]
    placebo = ", against the placebo" if claim.against.prefix == PLACEBO else ""
    repeated = claim.metric in (DISCRIMINATION, "accuracy") and not placebo
    title = strong(f"The margin on {topic.noun}." if repeated else f"{topic.noun.capitalize()}{placebo}.")
    if judgement.tested is None:
        return title, f" Cannot tell.{claims.why_not(judgement)}"
    measured = "Between these two texts, the difference is" if repeated else _rates(analysis, judgement)
    return title, f" {_word(judgement)}. ", measured, f" {claims.gap(judgement)}.{claims.why_not(judgement)}"


def _word(judgement: Judgement) -> str:
    claim = judgement.hypothesis
    margin = numbers.size(claim.metric, claim.margin)
    good, bad, harm = (
        ("Higher", "Lower", "loss") if METRICS[claim.metric].higher_is_better else ("Lower", "Higher", "rise")
    )
    if judgement.outcome == "supported":
        return good if claim.is_directed else f"Any {harm} is under {margin}"
    if goes_the_wrong_way(judgement):
        settled = claim.is_directed or judgement.outcome == "refuted"
        return bad if settled else f"{bad}, though perhaps by less than {margin}"
    if judgement.outcome == "refuted":
        return f"Any gain is under {margin}"
    return "Cannot tell" if claim.is_directed else f"A {harm} of {margin} or more is still possible"


def _rates(analysis: Analysis, judgement: Judgement) -> Line:
    """The two rates as a user would count them, and then the words that lead to the tested difference."""
    claim = judgement.hypothesis
    gross = METRICS[claim.metric].gross
    comparison = compare(analysis.cells, gross, claim.compare, claim.against) if gross else judgement.comparison
    treatment, control = both_rates(comparison)
    weighted = claims.weighted(judgement.comparison) if len(judgement.comparison.twins) > 1 else ""
    before, after = _TOPICS[claim.metric].rate.split("{}")
    rates = before, treatment, f"{after}{weighted}, against ", control
    return rates, f". Net of {_CONTROLS[claim.metric]}, the difference is" if gross else ":"
