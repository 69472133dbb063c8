"""Judging families of claims, with Holm's correction."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from lab.metrics import METRICS
from lab.stats.cells import Cells
from lab.stats.comparisons import Comparison, Contrast, compare
from lab.study.types import Hypothesis

Outcome = Literal["supported", "refuted", "inconclusive"]


@dataclass(frozen=True)
class Judgement:
    """A hypothesis's outcome. Its estimate and unadjusted interval are `comparison.difference`."""

    hypothesis: Hypothesis
    comparison: Comparison
    outcome: Outcome
    p: float | None
    """For support, Holm-adjusted unless all must pass. None if there was nothing to compare."""
    p_refuted: float | None
    """For refutation, always Holm-adjusted."""
    smaller_than_margin: bool
    """A supported `higher` or `lower` for which an effect as large as the margin is ruled out."""
    reason: str | None
    """Why it is inconclusive, in a plain sentence."""


@dataclass(frozen=True)
class Effect:
    """One of a family of two-sided comparisons."""

    comparison: Comparison
    p: float | None
    """Two-sided and Holm-adjusted. None if there was nothing to compare."""
    direction: Literal["higher", "lower"] | None
    """None means that the data cannot tell, not that there is no effect."""

    @property
    def better(self) -> bool | None:
        """Whether `compare` does better than `against`. None if the data cannot tell."""
        higher_is_better = METRICS[self.comparison.metric].higher_is_better
        if self.direction is None or higher_is_better is None:
            return None
        return (self.direction == "higher") == higher_is_better


def judge(
    cells: Cells,
    hypotheses: Sequence[Hypothesis],
    alpha: float,
    *,
    family_size: int = 0,
    all_must_pass: bool = False,
) -> list[Judgement]:
    """Judge a family of hypotheses, in the order given.

    A `family_size` above their number counts hypotheses that were dropped as having failed.
    With `all_must_pass` (a regression gate) the only claim is that every one holds, so support needs no
    correction. One refutation is enough to say "worse", so those are still corrected.
    """
    comparisons = [compare(cells, each.metric, each.compare, each.against) for each in hypotheses]
    both = list(zip(hypotheses, comparisons, strict=True))
    support = [max(_p_support(h, c.overall), _p_support(h, c.answered)) for h, c in both]
    refutation = holm([_p_refutation(h, c) for h, c in both], family_size)
    adjusted = support if all_must_pass else holm(support, family_size)
    return [
        _judgement(hypothesis, comparison, p, p_refuted, alpha)
        for (hypothesis, comparison), p, p_refuted in zip(both, adjusted, refutation, strict=True)
    ]


def effects(comparisons: Sequence[Comparison], alpha: float, *, family_size: int = 0) -> list[Effect]:
    """Say which of a family of comparisons differ, either way, naming a false one in at most `alpha`."""
    sided = [_two_sided(comparison) for comparison in comparisons]
    adjusted = holm([p for p, _ in sided], family_size)
    return [
        Effect(comparison, p if comparison.overall else None, direction if p <= alpha else None)
        for comparison, (_, direction), p in zip(comparisons, sided, adjusted, strict=True)
    ]


def holm(ps: Sequence[float], family_size: int = 0) -> list[float]:
    """Holm's step-down adjustment. Members of the family beyond `ps` count as p = 1."""
    size, adjusted, highest = max(family_size, len(ps)), [1.0] * len(ps), 0.0
    for rank, index in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        highest = max(highest, (size - rank) * ps[index])
        adjusted[index] = min(highest, 1.0)
    return adjusted


def _two_sided(comparison: Comparison) -> tuple[float, Literal["higher", "lower"]]:
    if not (comparison.overall and comparison.answered):
        return 1.0, "higher"
    differences = (comparison.overall.difference, comparison.answered.difference)
    higher, lower = max(d.p_above(0) for d in differences), max(d.p_below(0) for d in differences)
    return min(2 * higher, 2 * lower, 1.0), "higher" if higher < lower else "lower"


def _p_support(hypothesis: Hypothesis, contrast: Contrast | None) -> float:
    if contrast is None:
        return 1.0
    floor, ceiling = hypothesis.claimed
    difference = contrast.difference
    return max(
        0.0 if floor is None else difference.p_above(floor),
        0.0 if ceiling is None else difference.p_below(ceiling),
    )


def _p_refutation(hypothesis: Hypothesis, comparison: Comparison) -> float:
    difference, margin = comparison.difference, hypothesis.margin
    # Losing its verdicts makes an arm worse, but two arms that tie for want of verdicts show nothing.
    if difference is None or (comparison.answered is None and difference.value == 0):
        return 1.0
    above, below = difference.p_above(margin), difference.p_below(-margin)
    return {
        "higher": difference.p_below(margin),
        "lower": difference.p_above(-margin),
        "not_higher": above,
        "not_lower": below,
        "same": min(2 * above, 2 * below, 1.0),
    }[hypothesis.expect]


def _judgement(hypothesis: Hypothesis, comparison: Comparison, p: float, p_refuted: float, alpha: float) -> Judgement:
    supported, refuted = p <= alpha, p_refuted <= alpha
    return Judgement(
        hypothesis=hypothesis,
        comparison=comparison,
        outcome="supported" if supported else "refuted" if refuted else "inconclusive",
        p=p if comparison.overall else None,
        p_refuted=p_refuted if comparison.overall else None,
        smaller_than_margin=supported and refuted and hypothesis.expect in ("higher", "lower"),
        reason=None if supported or refuted else _reason(hypothesis, comparison, alpha),
    )


def _reason(hypothesis: Hypothesis, comparison: Comparison, alpha: float) -> str:
    if comparison.overall is None:
        if METRICS[hypothesis.metric].of_right_reviews:
            return "No cell that both sides got right at review has this follow-up, so there is no base."
        return "The two sides have no cells in common, so there is nothing to compare."
    if comparison.answered is None:
        return "There is no cell in which both sides gave a verdict."
    if _p_support(hypothesis, comparison.overall) <= alpha:
        if _p_support(hypothesis, comparison.answered) > alpha:
            return "It is not shown on the cells where both sides gave verdicts, so missing ones may explain it."
        return "It would pass alone, but not after the correction for the number of hypotheses."
    pairs = comparison.overall.difference.pairs
    data = f"With {pairs} pair{'s' * (pairs != 1)}, the data"
    if hypothesis.expect in ("higher", "lower"):
        return f"{data} show neither that there is an effect nor that it falls short of the margin."
    return f"{data} cannot tell whether the difference stays within the margin."
