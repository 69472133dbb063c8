"""The model's own curve of catches against false holds, fitted to the reference arms.

With z the probit of a rate, `separation` is z(catch) − z(false hold) and `position` is their sum. The curve is the
regression of the first on the second: the summary ROC of Moses, Shapiro and Littenberg (1993). Every quantity is an
array whose first row is the whole sample, and whose other rows each leave out one pair, for the jackknife.

Where one label has fewer plans, its rate is noisier, and that noise would tilt the line. So in `position` each probit
is weighted by its label's plans, which leaves the errors of the two axes uncorrelated.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from lab.scoring.expected import TWINS, expected_verdict
from lab.scoring.metrics import Ratio
from lab.stats.cells import Cells, sum_by_pair
from lab.stats.interval import Floats
from lab.stats.power_of_curve import FEWEST_PAIRS
from lab.study.reference import Setting, setting_of
from lab.study.types import NO_PREFIX, Selector
from lab.turns import REVIEW

CountedAs = Literal["wrong", "right"]
"""How a review without a verdict is counted."""

_FEWEST_ARMS, _FEWEST_NEUTRAL, _FEWEST_AT_AN_END = 6, 3, 2
_SATURATED_PLANS = 2.5
"""An arm that holds, or ships, about this few plans of each kind says nothing of the curve's height."""
_WIDEST = 4
"""No slope is believed by which one label's worry is spread more than so many times as widely as the other's."""


@dataclass(frozen=True)
class Point:
    """One arm's place."""

    catch: Floats
    false_hold: Floats
    plans: Floats
    """How many flawed plans it stands on, and how many sound ones."""
    reviews: Floats
    """Likewise."""

    @property
    def pairs(self) -> int:
        return len(self.catch) - 1

    @property
    def weights(self) -> Floats:
        """Of the two probits in `position`."""
        return np.asarray(self.plans / self.plans.mean())

    @property
    def one_review(self) -> Floats:
        """How far one review moves each of the two probits."""
        return np.asarray(1 / np.maximum(self.reviews, 1) / density(ndtri([self.catch[0], self.false_hold[0]])))

    @cached_property
    def separation(self) -> Floats:
        return np.asarray(ndtri(self.catch) - ndtri(self.false_hold))

    @cached_property
    def position(self) -> Floats:
        return np.asarray(self.weights[0] * ndtri(self.catch) + self.weights[1] * ndtri(self.false_hold))

    @property
    def saturated(self) -> bool:
        """A strict arm runs out of misses first, and a soft one of false holds. Either runs out of the rarer label."""
        total = ndtri(self.catch[0]) + ndtri(self.false_hold[0])
        plans = np.array([self.plans[0 if total > 0 else 1], self.plans.min()])
        return bool(abs(total) > -ndtri(_SATURATED_PLANS / plans).sum())


@dataclass(frozen=True)
class Height:
    """A difference in separation, with the weight that it puts on each text's luck, squared and summed."""

    replicates: Floats
    exposure: float


def jackknife_variance(replicates: Floats) -> Floats:
    return np.asarray((len(replicates) - 2) * replicates[1:].var(axis=0))


def density(z: Floats | float) -> Floats:
    return np.asarray(np.exp(-np.square(z) / 2) / np.sqrt(2 * np.pi))


def scatter(residuals: Floats, to_residuals: Floats, weights: Floats) -> tuple[float, float]:
    """The variance of an arm about a fit, and how much of that the sample of pairs explains."""
    scale = weights / (weights @ (to_residuals**2).sum(axis=1))
    return float(scale @ residuals[0] ** 2), float(scale @ jackknife_variance(residuals))


def extreme_slopes(of_labels: Floats) -> tuple[float, float]:
    """Along a line with these, z(catch) rises k times as fast as z(false hold), for the least and the greatest k."""
    least, most = (float((k - 1) / (of_labels[1] + k * of_labels[0])) for k in (1 / _WIDEST, _WIDEST))
    return least, most


def stretch(slope: float, of_labels: Floats) -> float:
    """How much a point's height grows as its z(catch) does, at the same false holds."""
    return float(1 - of_labels[0] * np.clip(slope, *extreme_slopes(of_labels)))


def precision(points: Sequence[Point]) -> Floats:
    """From each arm's binomial variance, plus a typical one for luck.

    It is taken at the arm's position and the mean separation, so that no arm is weighted by its own error.
    """
    along, up = (np.array([getattr(each, axis)[0] for each in points]) for axis in ("position", "separation"))
    z = _probits(along, up.mean(), points[0].weights)
    variance = (ndtr(z) * ndtr(-z) / density(z) ** 2 / np.stack([each.reviews for each in points], axis=1)).sum(axis=0)
    return np.asarray(1 / (variance + np.median(variance) / 2))


def _probits(along: Floats, up: Floats, of_labels: Floats) -> Floats:
    """Of catches and of false holds."""
    return np.array([(along + of_labels[1] * up) / 2, (along - of_labels[0] * up) / 2])


def pairs_reviewed(cells: Cells, selectors: Sequence[Selector]) -> NDArray[np.bool_]:
    """Along the pair axis, where all of them have reviews."""
    return np.asarray(
        np.all([sum_by_pair(cells.counts(Ratio("hold", REVIEW), s).denominator) > 0 for s in selectors], axis=0)
    )


def enough_plans(cells: Cells, selectors: Sequence[Selector]) -> bool:
    return min(cells.plans(*selectors).values()) >= FEWEST_PAIRS


def point_of(cells: Cells, selector: Selector, pairs: NDArray[np.bool_], missing: CountedAs) -> Point:
    rates, plans, reviews = [], [], []
    for twin in TWINS:
        counts = cells.counts(Ratio("hold", REVIEW, twin), selector)
        holds = (
            counts.numerator_if_missing
            if (expected_verdict(twin) == "HOLD") == (missing == "right")
            else counts.numerator
        )
        numerator, denominator = (
            np.r_[0, sum_by_pair(each)[pairs]] for each in (holds * counts.denominator, counts.denominator)
        )
        plans.append(np.count_nonzero(denominator))
        edge = 0.5 / (plans[-1] + 1)
        # Half a review each way takes out the probit's bias. The clip puts 0% at one place, whatever an arm's seeds.
        rates.append(((numerator.sum() - numerator + 0.5) / (denominator.sum() - denominator + 1)).clip(edge, 1 - edge))
        reviews.append(denominator.sum())
    return Point(rates[0], rates[1], np.array(plans, dtype=float), np.array(reviews))


def reference_voice(cells: Cells) -> str | None:
    """The one voice that the reference arms have. None if there are none."""
    arms = (arm for arm in cells.prefixes if setting_of(arm))
    sides = (Selector(prefix=arm, voice=voice) for arm in arms for voice in cells.voices)
    return next((side.voice for side in sides if pairs_reviewed(cells, [side]).any()), None)


def reference_sides(cells: Cells) -> list[Selector]:
    """The arms that the curve is fitted to: the reference, and `none` with it."""
    voice = reference_voice(cells)
    arms = [arm for arm in cells.prefixes if setting_of(arm) or arm == NO_PREFIX] if voice else []
    return [Selector(prefix=arm, voice=voice) for arm in arms]


class Curve:
    """Weighted least squares, with the scatter between wordings estimated by the method of moments."""

    def __init__(self, points: dict[str, Point]) -> None:
        self.points = points
        """Of the arms that were fitted."""
        self._of_labels = next(iter(points.values())).weights
        self._along = np.stack([point.position for point in points.values()], axis=1)
        self._up = np.stack([point.separation for point in points.values()], axis=1)
        self._weights = precision(list(points.values()))
        self.everyone = self._weights / self._weights.sum()
        neutral = self._weights * [setting_of(arm) in (None, "neutral") for arm in points]
        self.anchor = neutral / neutral.sum() if np.count_nonzero(neutral) >= _FEWEST_NEUTRAL else self.everyone
        """The arms whose mean the curve passes through: the neutral ones, since the others may dull the model."""
        centred = self._along - (self._along @ self.everyone)[:, None]
        self._slope_weights = self._for_the_slope(centred)
        self._slopes = (self._slope_weights * self._up).sum(axis=1)
        self._scatter, by_pairs = self._variances(centred)
        self.rewording = max(self._scatter - by_pairs, 0.0)
        """The variance of separation between texts that mean the same, beyond what the pairs explain."""

    @classmethod
    def fit(cls, cells: Cells, others: Sequence[Selector], missing: CountedAs) -> "Curve | None":
        """On the pairs that `others` reviewed too. None without enough plans, or enough arms away from the corners."""
        sides = reference_sides(cells)
        if not (sides and enough_plans(cells, [*others, *sides])):
            return None
        pairs = pairs_reviewed(cells, [*others, *sides])
        points = {str(side.prefix): point_of(cells, side, pairs, missing) for side in sides}
        usable = {arm: point for arm, point in points.items() if not point.saturated}
        return cls(usable) if len(usable) >= _FEWEST_ARMS else None

    @property
    def slope(self) -> float:
        return float(self._slopes[0])

    @property
    def slope_variance(self) -> float:
        return float(jackknife_variance(self._slopes) + self.rewording * (self._slope_weights[0] ** 2).sum())

    @property
    def stretch(self) -> float:
        return stretch(self.slope, self._of_labels)

    def freedom(self, variance: float, exposure: float) -> float:
        """Satterthwaite's degrees of freedom, for a variance that holds `rewording` times `exposure`."""
        uncertain = exposure * self._scatter
        return (len(self.points) - 2) * (variance / uncertain) ** 2 if uncertain else math.inf

    def covers(self, point: Point) -> bool:
        return self.spans(float(point.position[0]))

    def spans(self, position: float) -> bool:
        return bool(self._along[0].min() <= position <= self._along[0].max())

    def above_arms(self, point: Point, shares: Floats) -> Height:
        """A point's height above the line with the curve's slope through a weighted mean of the fitted arms."""
        moved = point.position - self._along @ shares
        weights = shares + moved[0] * self._slope_weights[0]
        return Height(point.separation - self._up @ shares - self._slopes * moved, 1 + float(weights @ weights))

    def above_point(self, point: Point, other: Point, texts: int) -> Height:
        """The same through another arm. `texts` is how many of the two count as lucky or unlucky."""
        moved = point.position - other.position
        exposure = texts + float(moved[0] ** 2 * (self._slope_weights[0] ** 2).sum())
        return Height(point.separation - other.separation - self._slopes * moved, exposure)

    def trace(self) -> tuple[Floats, Floats]:
        """False holds and catches along the measured range, from soft to strict."""
        return self._between(self._along[0].min(), self._along[0].max(), self.anchor)

    def trace_to(self, setting: Setting) -> tuple[Floats, Floats] | None:
        """The same from the neutral arms to the mean of those with a setting, on the line through all the arms."""
        asked = self._along[0][[setting_of(arm) == setting for arm in self.points]]
        return self._between(self._along[0] @ self.anchor, asked.mean(), self.everyone) if len(asked) else None

    def _between(self, start: float, end: float, shares: Floats) -> tuple[Floats, Floats]:
        along = np.linspace(start, end, 60)
        up = self._up[0] @ shares + self._slopes[0] * (along - self._along[0] @ shares)
        catch, false_hold = ndtr(_probits(along, up, self._of_labels))
        return false_hold, catch

    def _for_the_slope(self, centred: Floats) -> Floats:
        """The weight of each arm's separation in the slope.

        Asking for a shift may itself dull the model, and would tilt the line towards the end with more weight. So where
        both ends were measured, the arms that ask for one get an intercept of their own.
        """
        settings = [setting_of(arm) for arm in self.points]
        if min(settings.count("softer"), settings.count("stricter")) >= _FEWEST_AT_AN_END:
            asked, centred = np.array([each in ("softer", "stricter") for each in settings]), centred.copy()
            for group in filter(np.any, (asked, ~asked)):
                centred[:, group] -= np.average(centred[:, group], axis=1, weights=self._weights[group])[:, None]
        return np.asarray(centred * self._weights / np.maximum(centred**2 @ self._weights, 1e-9)[:, None])

    def _variances(self, centred: Floats) -> tuple[float, float]:
        residuals = self._up - (self._up @ self.everyone)[:, None] - self._slopes[:, None] * centred
        to_residuals = np.eye(len(self.points)) - self.everyone - np.outer(centred[0], self._slope_weights[0])
        return scatter(residuals, to_residuals, self._weights)


def measured_curve(cells: Cells) -> Curve | None:
    """On every pair that all the reference arms have reviewed, with a missing verdict counted as a mistake."""
    return Curve.fit(cells, [], "wrong")
