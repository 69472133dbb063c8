"""Tested differences in words. The range in a sentence is always the one that its test used, so the two agree."""

from lab.analysis.threats import MISSING_SHARE
from lab.common.plurals import count
from lab.report import numbers
from lab.report.parts import Line, aside
from lab.scoring.expected import Twin, expected_verdict
from lab.scoring.metrics import DISCRIMINATION, METRICS
from lab.stats.comparisons import Comparison
from lab.stats.discrimination import Bounds
from lab.stats.estimate import Envelope, Estimate
from lab.stats.hypotheses import Effect, Judgement
from lab.stats.power_of_curve import FEWEST_PAIRS

RANGES = (
    "The range of a difference holds every value that its test cannot rule out, after any correction and every check, "
    "so it always agrees with the word beside it."
)
_OPEN = "no value is ruled out"
_PLAIN_DOUBTS = {
    "replies": " Missing replies may explain it.",
    "no prompt": " It stands apart from the reference arms, but so may no prompt at all.",
    "correction": " It would pass alone, but not after the correction for the number of tests.",
}


def gap(claim: Effect | Judgement) -> str:
    """`+8.1 points (+3.0 to +13.2)`, or the range alone where only bounds are known."""
    metric, tested = claim.comparison.metric, claim.tested
    if tested is None:
        return numbers.NOTHING
    if _is_bounds(tested):
        return f"{numbers.difference_interval(metric, tested)} {numbers.unit(metric)}"
    if _is_open(tested):
        return f"{numbers.difference(metric, tested.value)} {numbers.unit(metric)} ({_OPEN})"
    return numbers.gap(metric, tested)


def cell(claim: Effect | Judgement) -> Line:
    metric, tested = claim.comparison.metric, claim.tested
    if tested is None:
        return numbers.NOTHING
    value = "bounds only" if _is_bounds(tested) else numbers.difference(metric, tested.value)
    return value, aside(_OPEN if _is_open(tested) else numbers.difference_interval(metric, tested))


def _is_bounds(tested: Estimate) -> bool:
    return isinstance(tested, Envelope) and isinstance(tested.members[0], Bounds)


def _is_open(tested: Estimate) -> bool:
    return (tested.low, tested.high) == tested.bounds


def lack(twin: Twin) -> str:
    return f"no plan here is labelled {expected_verdict(twin).lower()}"


def _takes(twin: Twin) -> str:
    return f" That takes {twin} plans, and {lack(twin)}."


def weighted(comparison: Comparison) -> str:
    """Follows a rate that is no plain share of the reviews."""
    return " with flawed and sound plans weighted alike" if comparison.lopsided else ""


def missing(claim: Effect) -> str | None:
    """What is missing, `verdicts` or `replies`, if that is what stands in the way of a claim."""
    return {"verdicts": "verdicts", "verdicts by twin": "verdicts", "replies": "replies"}.get(claim.doubt or "")


def why_not(claim: Effect | Judgement) -> str:
    """What stands in the way of a claim, as a sentence with a space before it. Empty if there is nothing to add."""
    comparison, metric = claim.comparison, METRICS[claim.comparison.metric]
    match claim.doubt:
        case "no base" | "twins" if comparison.lacks and (claim.tested or comparison.lacks in metric.labels):
            return _takes(comparison.lacks)
        case "no base" if comparison.metric == DISCRIMINATION and comparison.paired:
            return f" That takes at least {FEWEST_PAIRS} pairs that both sides reviewed."
        case "no base" if comparison.metric == DISCRIMINATION:
            have = " and ".join(f"{plans:,} {twin}" for twin, plans in comparison.plans.items())
            return f" That takes at least {FEWEST_PAIRS} plans of each label, and both sides reviewed {have}."
        case "no base" if metric.reads_flaw_words and any(comparison.plans.values()):
            return " No plan that it counts has flaw words."
        case "no base" if metric.of_right_reviews:
            return " No plan that both sides got right at review has this follow-up."
        case "no base":
            return " The two sides have no reviews in common."
        case "verdicts" | "verdicts by twin":
            return " Missing verdicts may explain it ({:,} against {:,}).".format(*comparison.no_verdict)
        case "twins":
            return f" It is not shown on both kinds of plan: {_by_twin(claim)}."
        case "gross":
            return f" It is not shown in the {numbers.label(metric.gross or '')} itself."
        case doubt:
            return _PLAIN_DOUBTS.get(doubt or "") or _worth_knowing(claim)


def _worth_knowing(claim: Effect | Judgement) -> str:
    comparison = claim.comparison
    if comparison.difference and max(comparison.no_verdict) > MISSING_SHARE * comparison.difference.denominator:
        return " Many verdicts are missing ({:,} against {:,}).".format(*comparison.no_verdict)
    if not METRICS[comparison.metric].of_right_reviews:
        return ""
    if claim.doubt and (isinstance(claim, Effect) or claim.hypothesis.is_directed):
        if comparison.lacks:
            return _takes(comparison.lacks)
        return f" It must hold on both kinds of plan, and is {_by_twin(claim)}."
    twins = [each.difference for each in comparison.twins.values()]
    if len(twins) == 2 and twins[0].value * twins[1].value < 0 and any(each.low * each.high > 0 for each in twins):
        return f" That is an average of {_by_twin(claim)}."
    return ""


def _by_twin(claim: Effect | Judgement) -> str:
    comparison, metric = claim.comparison, claim.comparison.metric
    return " and ".join(
        f"{numbers.difference(metric, found.difference.value)} {numbers.unit(metric)} in "
        f"{count(found.difference.denominator, f'review of a {twin} plan', f'reviews of {twin} plans')}"
        if (found := comparison.twins.get(twin))
        else f"nothing to compare on {twin} plans"
        for twin in ("flawed", "sound")
    )
