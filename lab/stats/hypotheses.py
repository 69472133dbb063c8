"""Judging families of claims, with Holm's correction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from lab.scoring.metrics import METRICS
from lab.stats.cells import Cells
from lab.stats.comparisons import Check, Checked, Comparison, compare
from lab.stats.estimate import Estimate, envelope
from lab.study.types import Hypothesis

Direction = Literal["higher", "lower"]
Doubt = Check | Literal["no base", "correction", "noise"]
"""Why nothing is shown: a check that failed, no data, the correction for the family, or the test itself."""
Outcome = Literal["supported", "refuted", "inconclusive"]


@dataclass(frozen=True)
class Judgement:
    """A hypothesis's outcome. Its estimate and unadjusted interval are `comparison.difference`."""

    hypothesis: Hypothesis
    comparison: Comparison
    outcome: Outcome
    tested: Estimate | None
    """With the interval that agrees with the outcome: at its test's corrected level, and spanning its checks."""
    p: float | None
    """For support, Holm-adjusted unless all must pass. None if there was nothing to compare."""
    p_refuted: float | None
    """For refutation, always Holm-adjusted."""
    smaller_than_margin: bool
    """A supported `higher` or `lower` for which an effect as large as the margin is ruled out."""
    doubt: Doubt | None
    """Why it is inconclusive."""


@dataclass(frozen=True)
class Effect:
    """One of a family of two-sided comparisons."""

    comparison: Comparison
    tested: Estimate | None
    """With the interval that excludes 0 just when there is a `direction`."""
    p: float | None
    """Holm-adjusted, and two-sided unless each side has its own alpha. None if there was nothing to compare."""
    direction: Direction | None
    """None means that the data cannot tell, not that there is no effect."""
    doubt: Doubt | None
    """Why there is no direction."""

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
    checked = [c.of_direction if h.is_directed else c.of_margin for h, c in zip(hypotheses, comparisons, strict=True)]
    both = list(zip(hypotheses, checked, strict=True))
    support = [_p_support(h, c.whole) if c else 1.0 for h, c in both]
    refutation = [_p_refutation(h, c.whole) if c else 1.0 for h, c in both]
    adjusted, against = support if all_must_pass else holm(support, family_size), holm(refutation, family_size)
    levels = [alpha] * len(support) if all_must_pass else _levels(support, alpha, family_size)
    refuting_levels = _levels(refutation, alpha, family_size)

    def judgement(n: int, hypothesis: Hypothesis, found: Checked | None) -> Judgement:
        if found is None:
            return Judgement(hypothesis, comparisons[n], "inconclusive", None, None, None, False, "no base")
        supported, refuted = adjusted[n] <= alpha, against[n] <= alpha
        refuting = refuting_levels[n] / (2 if hypothesis.expect == "same" else 1)
        tail = levels[n] if supported else refuting if refuted else min(levels[n], refuting)
        tested = replace(found.whole, tail=tail)
        smaller = supported and refuted and hypothesis.is_directed and _p_refutation(hypothesis, tested) <= tail

        def p(each: Estimate) -> float:
            return min(_p_support(hypothesis, each), _p_refutation(hypothesis, each))

        doubt = None if supported or refuted else _doubt(found, p, alpha)
        outcome: Outcome = "supported" if supported else "refuted" if refuted else "inconclusive"
        return Judgement(hypothesis, comparisons[n], outcome, tested, adjusted[n], against[n], smaller, doubt)

    return [judgement(n, hypothesis, found) for n, (hypothesis, found) in enumerate(both)]


def effects(
    comparisons: Sequence[Comparison], alpha: float, *, family_size: int = 0, alpha_each_way: bool = False
) -> list[Effect]:
    """Say which of a family of comparisons differ, either way, naming a false one in at most `alpha`.

    With `alpha_each_way` that is the chance of a false "higher", and again of a false "lower".
    """
    sides = 1 if alpha_each_way else 2

    def p_either(found: Estimate) -> float:
        return min(sides * found.p_above(0), sides * found.p_below(0), 1.0)

    def effect(comparison: Comparison, p: float, level: float) -> Effect:
        if (found := comparison.of_direction) is None:
            return Effect(comparison, None, None, None, "no base")
        tested = replace(found.whole, tail=level / sides)
        if p > alpha:
            return Effect(comparison, tested, p, None, _doubt(found, p_either, alpha))
        return Effect(comparison, tested, p, "higher" if tested.value > 0 else "lower", None)

    ps = [p_either(each.of_direction.whole) if each.of_direction else 1.0 for each in comparisons]
    return list(map(effect, comparisons, holm(ps, family_size), _levels(ps, alpha, family_size)))


def holm(ps: Sequence[float], family_size: int = 0) -> list[float]:
    """Holm's step-down adjustment. Members of the family beyond `ps` count as p = 1."""
    size, adjusted, highest = max(family_size, len(ps)), [1.0] * len(ps), 0.0
    for rank, index in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        highest = max(highest, (size - rank) * ps[index])
        adjusted[index] = min(highest, 1.0)
    return adjusted


def _levels(ps: Sequence[float], alpha: float, family_size: int) -> list[float]:
    """The level at which Holm's method decided each: its own step's if rejected, and else the step that failed."""
    left, levels = max(family_size, len(ps)), [alpha] * len(ps)
    for index in sorted(range(len(ps)), key=ps.__getitem__):
        levels[index] = alpha / left
        left -= ps[index] * left <= alpha
    return levels


def _p_support(hypothesis: Hypothesis, difference: Estimate) -> float:
    floor, ceiling = hypothesis.claimed
    return max(
        0.0 if floor is None else difference.p_above(floor),
        0.0 if ceiling is None else difference.p_below(ceiling),
    )


def _p_refutation(hypothesis: Hypothesis, difference: Estimate) -> float:
    margin = hypothesis.margin
    above, below = difference.p_above(margin), difference.p_below(-margin)
    return {
        "higher": difference.p_below(margin),
        "lower": difference.p_above(-margin),
        "not_higher": above,
        "not_lower": below,
        "same": min(2 * above, 2 * below, 1.0),
    }[hypothesis.expect]


def _doubt(found: Checked, p: Callable[[Estimate], float], alpha: float) -> Doubt:
    if p(found.main) > alpha:
        return "noise"
    failed = (check for check, others in found.checks.items() if p(envelope(found.main, others)) > alpha)
    return next(failed, "correction")
