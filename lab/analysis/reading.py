"""Better, worse, stricter or softer: what a prompt does to the first review, beside the baseline."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from lab.scoring.metrics import DISCRIMINATION, STRICTNESS
from lab.stats.cells import Cells
from lab.stats.comparisons import compare
from lab.stats.curve import measured_curve
from lab.stats.hypotheses import Effect, effects
from lab.study.types import Selector

Shift = Literal["stricter", "softer"]
Word = Literal["better", "promising", "worse", "stricter", "softer", "cannot tell"]

_AS_MUCH = 0.75
"""Asking for a shift "does as much" as a prompt if it brings this share of the prompt's gain in accuracy."""


@dataclass(frozen=True)
class Reading:
    arm: str
    against: str
    skill: Effect
    """Discrimination, which alone decides "better" and "worse"."""
    strictness: Effect
    accuracy: Effect
    shift: Shift | None
    """None if no move is shown, or if the height above the curve could account for half of it."""
    by_asking: float | None
    """The accuracy that asking for this shift reaches, where that does as much as a prompt with fewer mistakes."""
    retried: bool = False
    """Whether other prompts were tried on the same plans first."""

    @property
    def compared(self) -> bool:
        """Whether the two share any review."""
        return bool(self.accuracy.tested or self.accuracy.comparison.lacks)

    @property
    def word(self) -> Word:
        if self.skill.better is None:
            return self.shift or "cannot tell"
        return ("promising" if self.retried else "better") if self.skill.better else "worse"


def read(cells: Cells, arms: Sequence[str], against: str, alpha: float) -> dict[str, Reading]:
    """Each of a family of arms, corrected for their number. A false "better" has the whole of alpha."""

    def family(metric: str) -> list[Effect]:
        found = [compare(cells, metric, Selector(prefix=arm), Selector(prefix=against)) for arm in arms]
        return effects(found, alpha, alpha_each_way=metric == DISCRIMINATION)

    readings = {}
    for arm, skill, strictness, accuracy in zip(
        arms, family(DISCRIMINATION), family(STRICTNESS), family("accuracy"), strict=True
    ):
        shift = shift_of(skill, strictness)
        by_asking = _by_asking(cells, accuracy, shift) if shift and accuracy.better and not skill.better else None
        readings[arm] = Reading(arm, against, skill, strictness, accuracy, shift, by_asking)
    return readings


def shift_of(skill: Effect, strictness: Effect) -> Shift | None:
    """Catching more at the same false holds raises the share of plans held by half as much, and is no shift."""
    if not (strictness.direction and strictness.tested):
        return None
    if skill.tested and abs(skill.tested.value) >= abs(strictness.tested.value):
        return None
    return "stricter" if strictness.direction == "higher" else "softer"


def _by_asking(cells: Cells, accuracy: Effect, shift: Shift) -> float | None:
    """The best accuracy on the way from the neutral arms to those that ask for this shift."""
    curve, right = measured_curve(cells), accuracy.comparison.overall
    if not (curve and right and (way := curve.trace_to(shift))):
        return None
    false_holds, catches = way
    best = float((1 + catches - false_holds).max() / 2)
    return best if best - right.control.value >= _AS_MUCH * right.difference.value else None
