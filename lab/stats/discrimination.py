"""Discrimination: how many more flaws an arm catches, at the same false holds, than a shift of threshold would.

Within the range of the measured curve it is the height above that curve. Elsewhere it is only bounded, by the steepest
and the flattest concave curve through the other arm, which is Biggerstaff's rule on likelihood ratios.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri, stdtr

from lab.stats.cells import Cells
from lab.stats.curve import (
    CountedAs,
    Curve,
    Height,
    Point,
    density,
    enough_plans,
    jackknife_variance,
    pairs_reviewed,
    point_of,
    reference_sides,
    reference_voice,
)
from lab.stats.estimate import Envelope, Estimate, envelope
from lab.stats.interval import Floats
from lab.study.types import NO_PREFIX, Selector

Basis = Literal["curve", "concavity"]

_LEAST_FREEDOM = 3
"""Below this a t distribution has no variance, and Satterthwaite's approximation fails."""
_FARTHEST_T = 100
_SURE = 3
"""Standard errors, for a limit that is taken as certain."""


@dataclass(frozen=True)
class Transformed(Estimate):
    """A t test on another scale, where the estimate is `centre`. `to_value` rises, and takes 0 to 0."""

    centre: float
    to_value: Callable[[float], float]
    error: float
    freedom: float

    def _p(self, side: int, distance: float) -> float:
        if distance <= 0:
            return 1.0
        null = self.value + side * distance

        def beyond(t: float) -> float:
            return side * (self.to_value(self.centre + side * t * self.error) - null)

        if beyond(_FARTHEST_T) <= 0:
            return 0.0
        return float(stdtr(self.freedom, -brentq(beyond, 0, _FARTHEST_T))) if beyond(0) < 0 else 0.5


class Bounds(Envelope):
    """What concavity alone allows. Its value is the one nearest to 0, so it is "at least", and no best guess."""


@dataclass(frozen=True)
class Discrimination:
    basis: Basis
    gain: Estimate
    """With the error that rewording adds: for calling a prompt better or worse."""
    of_these_texts: Estimate
    """With the error of the pairs alone: for asking whether one text is within a margin of another."""
    over_no_prompt: Estimate | None = None
    """Where `gain` is the height above the curve, the height above `none` itself, which may lie above the curve."""


def discrimination(cells: Cells, treatment: Selector, control: Selector, missing: CountedAs) -> Discrimination | None:
    """None without enough plans of each label. With a reference, a side with no voice is taken in the reference's."""
    voice = reference_voice(cells)
    in_voice = [side.model_copy(update={"voice": side.voice or voice}) for side in (treatment, control)]
    curve = Curve.fit(cells, in_voice, missing)
    sides = in_voice if curve else [treatment, control]
    if not enough_plans(cells, sides):
        return None
    pairs = pairs_reviewed(cells, [*sides, *reference_sides(cells)] if curve else sides)
    point, other = (point_of(cells, side, pairs, missing) for side in sides)
    # Two texts within a margin lie close together, so for them the curve's slope serves beyond its range too.
    along = curve and not (point.saturated or other.saturated)
    direct = _in_flaws(curve, point, curve.above_point(point, other, texts=0)) if curve and along else None
    if curve and curve.covers(point):
        if sides[1] == Selector(prefix=NO_PREFIX, voice=voice) and sides[0].voice == voice:
            gain = _above_the_curve(curve, point)
            return Discrimination("curve", gain, direct or gain, direct)
        if direct and curve.covers(other):
            return Discrimination("curve", _in_flaws(curve, point, curve.above_point(point, other, texts=2)), direct)
    return Discrimination("concavity", _bounded(point, other, curve), direct or _bounded(point, other, None))


def _above_the_curve(curve: Curve, point: Point) -> Estimate:
    """The neutral arms set the curve's height. A claim must also hold against the mean of all the arms."""
    neutral, everyone = (_in_flaws(curve, point, curve.above_arms(point, s)) for s in (curve.anchor, curve.everyone))
    return envelope(neutral, [everyone])


def _in_flaws(curve: Curve, point: Point, height: Height) -> Estimate:
    """From separation to the arm's catches, less those of the curve at the same false holds.

    Other heights are spread about the middle of the two, since both are uncertain.
    """
    stretch = 2 * curve.stretch
    middle = float(ndtri(point.catch[0]) - height.replicates[0] / stretch)
    variance = _sampling_variance(height.replicates, point.one_review) + curve.rewording * height.exposure

    def flaws(separation: float) -> float:
        return float(ndtr(middle + separation / stretch) - ndtr(middle - separation / stretch))

    return _estimate(point, float(height.replicates[0]), flaws, variance, curve.freedom(variance, height.exposure))


def _bounded(point: Point, other: Point, curve: Curve | None) -> Estimate:
    """Between the heights above two lines through the other arm: from the origin, and from the top right corner."""
    catch = float(point.catch[0])

    def bound(treatment: tuple[Floats, Floats], control: tuple[Floats, Floats], sign: int) -> Estimate:
        """From the log of the ratio of the two arms' likelihood ratios."""
        ratio, share = np.log(treatment[0] / treatment[1] * control[1] / control[0]), float(treatment[0][0])
        rates = np.array([each[0] for each in (*treatment, *control)])
        variance = _sampling_variance(ratio, 1 / np.tile(point.plans, 2) / rates)
        exposure = 2 * float(density(float(ndtri(catch))) / share) ** 2
        variance += curve.rewording * exposure if curve else 0
        middle = share * math.exp(-ratio[0] / 2)
        freedom = curve.freedom(variance, exposure) if curve else math.inf
        return _estimate(point, sign * float(ratio[0]), lambda log: 2 * middle * math.sinh(log / 2), variance, freedom)

    caught = bound((point.catch, point.false_hold), (other.catch, other.false_hold), 1)
    missed = bound((1 - point.catch, 1 - point.false_hold), (1 - other.catch, 1 - other.false_hold), -1)
    low, high = sorted((caught.value, missed.value))
    # A curve catches between none and all, which limits the height to what the arm itself may truly catch or miss.
    flawed = float(point.plans[0])
    reach = _SURE * (math.sqrt(catch * (1 - catch) / flawed) + 1 / flawed)
    limits = (max(catch - 1 - reach, -1), min(catch + reach, 1))
    return Bounds(min(max(0.0, low), high), point.pairs, int(point.reviews.sum()), limits, (caught, missed))


def _sampling_variance(replicates: Floats, least_steps: Floats) -> float:
    """The jackknife's, but at least that of one step in each rate: identical results are not certainty."""
    return max(float(jackknife_variance(replicates)), float(least_steps @ least_steps))


def _estimate(
    point: Point, centre: float, flaws: Callable[[float], float], variance: float, freedom: float
) -> Estimate:
    centre, freedom = round(centre, 12), min(max(freedom, _LEAST_FREEDOM), float(point.plans.min()) - 1)
    reviews = int(point.reviews.sum())
    return Transformed(flaws(centre), point.pairs, reviews, (-1, 1), centre, flaws, math.sqrt(variance), freedom)
