"""What every estimate offers: one-sided tests of any value, and the interval that inverts them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field

from scipy.optimize import brentq

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Estimate(ABC):
    """A value with its interval (`low`, `high`): by default two-sided, 95% and not adjusted for multiplicity."""

    value: float
    pairs: int
    """Pairs with anything in the denominator."""
    denominator: int
    """Cells (or replies, or items) in the denominator; the smallest one, if the value has several."""
    bounds: tuple[float, float]
    tail: float = field(default=(1 - CONFIDENCE) / 2, kw_only=True)
    """The level of the one-sided test behind each end of the interval."""

    @property
    def low(self) -> float:
        return self._end(-1)

    @property
    def high(self) -> float:
        return self._end(1)

    def p_above(self, null: float) -> float:
        """The one-sided p for "the true value is above `null`"."""
        return self._p(-1, self.value - null)

    def p_below(self, null: float) -> float:
        """The one-sided p for "the true value is below `null`"."""
        return self._p(1, null - self.value)

    @abstractmethod
    def _p(self, side: int, distance: float) -> float:
        """The p with which the value `distance` above (`side` 1) or below (−1) this one is ruled out."""

    def _room(self, side: int) -> float:
        return abs(self.bounds[side > 0] - self.value)

    def _end(self, side: int) -> float:
        room = self._room(side)
        if self._p(side, math.nextafter(room, 0)) >= self.tail:
            return float(self.bounds[side > 0])
        return self.value + side * float(brentq(lambda distance: self._p(side, distance) - self.tail, 0, room))


@dataclass(frozen=True)
class Envelope(Estimate):
    """An intersection-union test: a value is ruled out only if every member rules it out, on the same side.

    So its interval spans theirs, and it needs no correction for their number.
    """

    members: tuple[Estimate | None, ...]
    """None is a check that has no data, which rules nothing out."""

    def _p(self, side: int, distance: float) -> float:
        if distance > 0 and distance >= self._room(side):
            return 0.0
        null = self.value + side * distance
        return max(
            1.0 if each is None else each.p_below(null) if side > 0 else each.p_above(null) for each in self.members
        )


def envelope(main: Estimate, others: Sequence[Estimate | None]) -> Envelope:
    """The value of `main`, with an interval that spans those of the others too."""
    members = (main, *others)
    bounds = [each.bounds for each in members if each]
    return Envelope(
        main.value, main.pairs, main.denominator, (min(bounds)[0], max(high for _, high in bounds)), members
    )
