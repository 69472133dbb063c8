"""The difference between two runs' discrimination.

Each run's is a height above its own curve. The error is the jackknife over the plans of both at once, plus each run's
luck of wording. That luck is taken as independent, which is too much where the two runs share some of it.
"""

import math
from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from lab.scoring.metrics import Ratio
from lab.stats.cells import Cells
from lab.stats.comparisons import Check, Checked, Comparison
from lab.stats.curve import CountedAs, Curve, Height, Point, jackknife_variance, point_of, reference_voice
from lab.stats.discrimination import Bounds, Transformed, discrimination
from lab.stats.estimate import Envelope, Estimate, envelope
from lab.turns import REVIEW

_STEP = 1e-4


class Measured(NamedTuple):
    """An effect, and the cells that it was found in. Both runs' cells have the same units in the same order."""

    cells: Cells
    effect: Comparison


class _Above(NamedTuple):
    """One of the heights that a run's discrimination rests on, in separation."""

    test: Transformed
    height: Height
    curve: Curve
    point: Point

    @property
    def least_variance(self) -> float:
        """That of one review in each rate: identical results are not certainty."""
        steps = self.point.one_review
        return float(steps @ steps)

    @property
    def flaws(self) -> float:
        """Flaws caught for a unit of separation, at this height."""
        below, above = (self.test.to_value(self.test.centre + step) for step in (-_STEP, _STEP))
        return (above - below) / (2 * _STEP)


class _Gain(NamedTuple):
    estimate: Estimate
    heights: Sequence[_Above]
    """Empty where only bounds are known."""
    over_no_prompt: _Above | None = None


def in_discrimination(first: Measured, later: Measured) -> Checked:
    (main, over_none), *others = (_between(*gains) for gains in product(_gains(first), _gains(later)))
    checks: dict[Check, Sequence[Estimate | None]] = {
        "no prompt": over_none,
        "verdicts": [each for other, more in others for each in (other, *more)],
    }
    return Checked(main, checks)


def _gains(run: Measured) -> list[_Gain]:
    reviews = run.cells.counts(Ratio("hold", REVIEW), None)
    ways: list[CountedAs] = ["wrong", "right"] if (reviews.denominator & ~reviews.answered).any() else ["wrong"]
    return [_gain(run, missing) for missing in ways]


def _gain(run: Measured, missing: CountedAs) -> _Gain:
    cells, sides = run.cells, [run.effect.compare, run.effect.against]
    found = discrimination(cells, sides[0], sides[1], missing)
    assert found
    sides = [side.model_copy(update={"voice": reference_voice(cells)}) for side in sides]
    curve = Curve.fit(cells, sides, missing)
    if curve is None or found.basis != "curve":
        return _Gain(found.gain, ())
    point, other = (point_of(cells, side, np.ones(len(cells.pairs), dtype=bool), missing) for side in sides)

    def above(test: Estimate, height: Height) -> _Above:
        assert isinstance(test, Transformed)
        return _Above(test, height, curve, point)

    if not isinstance(found.gain, Envelope):
        return _Gain(found.gain, [above(found.gain, curve.above_point(point, other, texts=2))])
    heights = [curve.above_arms(point, shares) for shares in (curve.anchor, curve.everyone)]
    direct = above(found.over_no_prompt, curve.above_point(point, other, texts=0)) if found.over_no_prompt else None
    return _Gain(found.gain, list(map(above, _tests(found.gain), heights)), direct)


def _tests(gain: Estimate) -> list[Transformed]:
    return [each for each in (gain.members if isinstance(gain, Envelope) else [gain]) if isinstance(each, Transformed)]


def _between(first: _Gain, later: _Gain) -> tuple[Estimate, list[Estimate]]:
    """The difference, and the same in the heights above `none` itself."""
    if not (first.heights and later.heights):
        return _bounded(first.estimate, later.estimate), []
    couples = zip(first.heights, later.heights, strict=True)
    main, *others = (each for couple in couples for each in _paired(*couple))
    ours, theirs = first.over_no_prompt, later.over_no_prompt
    return envelope(main, others), _paired(ours, theirs) if ours and theirs else []


def _paired(first: _Above, later: _Above) -> list[Estimate]:
    """In flaws caught, and then with both gains taken at the first run's false holds.

    The same gain in skill catches fewer flaws on a model that holds nearly all or none, and that is no difference.
    """

    def at_the_firsts(gap: float) -> float:
        return first.test.to_value(first.test.centre + gap) - first.test.to_value(first.test.centre)

    runs, ours, theirs = (first, later), first.test, later.test
    return [
        _t_test(ours, theirs.value - ours.value, float, *_error(runs, (-first.flaws, later.flaws))),
        _t_test(ours, theirs.centre - ours.centre, at_the_firsts, *_error(runs, (-1, 1))),
    ]


def _error(runs: Sequence[_Above], weights: Sequence[float]) -> tuple[float, float]:
    """Of a weighted sum of heights, with Satterthwaite's degrees of freedom."""
    both = list(zip(runs, weights, strict=True))
    sampling = float(jackknife_variance(np.sum([weight * run.height.replicates for run, weight in both], axis=0)))
    variance = max(sampling, sum(weight**2 * run.least_variance for run, weight in both))
    variance += sum(weight**2 * run.curve.rewording * run.height.exposure for run, weight in both)
    doubt = sum(1 / run.curve.freedom(variance, weight**2 * run.height.exposure) for run, weight in both)
    freedom = max(1 / doubt if doubt else math.inf, min(run.test.freedom for run in runs))
    return math.sqrt(variance), min(freedom, float(runs[0].point.plans.min()) - 1)


def _bounded(first: Estimate, later: Estimate) -> Estimate:
    """Each run's bounds against each of the other's. Their errors are added, which holds under any correlation."""

    def apart(ours: Transformed, theirs: Transformed) -> Estimate:
        def gap(t: float) -> float:
            return theirs.to_value(theirs.centre + t * theirs.error) - ours.to_value(ours.centre - t * ours.error)

        return _t_test(ours, 0, gap, 1, min(ours.freedom, theirs.freedom))

    members = tuple(apart(*couple) for couple in product(_tests(first), _tests(later)))
    values = [each.value for each in members]
    limits = (later.bounds[0] - first.bounds[1], later.bounds[1] - first.bounds[0])
    return Bounds(min(max(0.0, min(values)), max(values)), later.pairs, later.denominator, limits, members)


def _t_test(
    size: Estimate, centre: float, to_value: Callable[[float], float], error: float, freedom: float
) -> Estimate:
    return Transformed(to_value(centre), size.pairs, size.denominator, (-2, 2), centre, to_value, error, freedom)
