"""The decisions of an ablation: what each part does, which to cut next, and whether the result is better."""

from collections.abc import Collection, Sequence

from lab.stats.cells import Cells
from lab.stats.comparisons import Comparison, compare
from lab.stats.hypotheses import Effect, Judgement, effects, judge
from lab.store.tryout import Ablation
from lab.study.types import Hypothesis, Selector

METRIC = "accuracy"
_FIRST_CUT_LEVEL = 0.1
"""The one-sided p at which a part seems to hurt. It can be lenient, since the held-out test is of this cut."""


def arm(cut: Collection[int]) -> str:
    """The name of the prompt without these parts."""
    return "-".join(("without", *map(str, sorted(cut)))) if cut else "whole"


def candidates(ablation: Ablation, cut: Sequence[int]) -> list[int]:
    """The parts that the next round may cut: none, once enough are gone."""
    left = [number for number in range(1, len(ablation.parts) + 1) if number not in cut]
    return left if len(cut) < ablation.most_cuts else []


def gain(cells: Cells, cut: Sequence[int], part: int) -> Comparison:
    """What cutting one more part does to accuracy."""
    return compare(cells, METRIC, Selector(prefix=arm((*cut, part))), Selector(prefix=arm(cut)))


def next_cut(cells: Cells, ablation: Ablation, cut: Sequence[int], alpha: float) -> int | None:
    """The part that seems to hurt most on the selection half, if any does.

    A later cut would pass the held-out test on the strength of the first, so it must earn its place here, by the
    same standard as a part that is named.
    """
    seen, left = cells.only(ablation.selection), candidates(ablation, cut)
    gains = {part: gain(seen, cut, part) for part in left}
    level = alpha / (2 * len(left)) if cut else _FIRST_CUT_LEVEL
    tested = {part: found.of_direction.whole for part, found in gains.items() if found.of_direction}
    hurting = {part: found.value for part, found in tested.items() if found.p_above(0) <= level}
    return max(hurting, key=hurting.__getitem__, default=None)


def held_out_test(cells: Cells, ablation: Ablation, cut: Sequence[int], alpha: float) -> Judgement:
    claim = Hypothesis(
        id="trimmed",
        metric=METRIC,
        compare=Selector(prefix=arm(cut)),
        against=Selector(prefix=arm(())),
        expect="higher",
    )
    return judge(cells.only(ablation.held_out), [claim], alpha)[0]


def part_effects(cells: Cells, ablation: Ablation, alpha: float) -> list[Effect]:
    """The whole prompt less the prompt without each part, on all pairs. No cut is chosen from these."""
    whole = Selector(prefix=arm(()))
    numbers = range(1, len(ablation.parts) + 1)
    return effects([compare(cells, METRIC, whole, Selector(prefix=arm((number,)))) for number in numbers], alpha)
