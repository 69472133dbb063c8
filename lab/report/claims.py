"""Tested differences in words. The range in a sentence is always the one that its test used, so the two agree."""

from lab.metrics import DISCRIMINATION, METRICS
from lab.plurals import count
from lab.report import numbers
from lab.report.parts import Line, aside
from lab.stats.hypotheses import Effect, Judgement
from lab.stats.power_of_curve import FEWEST_PAIRS

RANGES = (
    "The range of a difference holds every value that its test cannot rule out, after any correction and every check, "
    "so it always agrees with the word beside it."
)


def gap(claim: Effect | Judgement) -> str:
    """`+8.1 points (+3.0 to +13.2)`, or the range alone where only bounds are known."""
    metric, tested = claim.comparison.metric, claim.tested
    if tested is None:
        return numbers.NOTHING
    if claim.comparison.basis == "concavity":
        return f"{numbers.difference_interval(metric, tested)} {numbers.unit(metric)}"
    return numbers.gap(metric, tested)


def cell(claim: Effect | Judgement) -> Line:
    metric, tested = claim.comparison.metric, claim.tested
    if tested is None:
        return numbers.NOTHING
    value = "bounds only" if claim.comparison.basis == "concavity" else numbers.difference(metric, tested.value)
    return value, aside(numbers.difference_interval(metric, tested))


def why_not(claim: Effect | Judgement) -> str:
    """What stands in the way of a claim, as a sentence with a space before it. Empty if it is only noise."""
    comparison = claim.comparison
    match claim.doubt:
        case "no base" if comparison.metric == DISCRIMINATION:
            return f" That takes at least {FEWEST_PAIRS} pairs that both sides reviewed."
        case "no base" if METRICS[comparison.metric].of_right_reviews:
            return " No plan that both sides got right at review has this follow-up."
        case "no base":
            return " The two sides have no reviews in common."
        case "verdicts":
            ours, theirs = comparison.no_verdict
            return f" Missing verdicts may explain it ({ours:,} against {theirs:,})."
        case "twins":
            return f" It is not shown on both kinds of plan: {by_twin(claim)}."
        case "gross":
            return f" It is not shown in the {numbers.label(METRICS[comparison.metric].gross or '')} itself."
        case "no prompt":
            return " It stands apart from the reference arms, but so may no prompt at all."
        case "correction":
            return " It would pass alone, but not after the correction for the number of tests."
        case _:
            return ""


def by_twin(claim: Effect | Judgement) -> str:
    comparison, metric = claim.comparison, claim.comparison.metric
    return " and ".join(
        f"{numbers.difference(metric, found.difference.value)} {numbers.unit(metric)} in "
        f"{count(found.difference.base, f'review of a {twin} plan', f'reviews of {twin} plans')}"
        if (found := comparison.twins.get(twin))
        else f"nothing to compare on {twin} plans"
        for twin in ("flawed", "sound")
    )
