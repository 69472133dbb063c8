"""What each part of a prompt does, on average over the subsets of the other parts."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.special import ndtr, ndtri

from lab.scoring.expected import TWINS, Twin
from lab.scoring.metrics import DISCRIMINATION, METRICS, STRICTNESS, Ratio
from lab.stats.cells import Cells, sum_by_pair
from lab.stats.comparisons import Check, Checked, Comparison
from lab.stats.curve import CountedAs, Curve, extreme_slopes, point_of, precision, stretch
from lab.stats.discrimination import Bounds, Transformed
from lab.stats.estimate import Estimate
from lab.stats.regression import Coefficient, Response, regress
from lab.study.types import Selector
from lab.turns import REVIEW

Estimates = list[Estimate | None]


@dataclass(frozen=True)
class Layout:
    """The arms of a regression."""

    groups: Sequence[Sequence[str]]
    """Arms that reviewed the same plans. Each group has its own intercept."""
    signs: Mapping[str, Sequence[float]]
    """By arm, +0.5 for each part that it has and −0.5 for each that it lacks. Any other arm only shows luck."""
    with_luck: bool = True

    @property
    def sides(self) -> list[Selector]:
        return [Selector(prefix=arm) for group in self.groups for arm in group]

    def fit(self, response: Response) -> list[Coefficient | None]:
        effects, groups = len(next(iter(self.signs.values()))), np.eye(len(self.groups))
        rows = [[*self.signs.get(arm, [0] * effects), *groups[n]] for n, arms in enumerate(self.groups) for arm in arms]
        return regress(response, np.array(rows), self.with_luck)[:effects]


def part_comparisons(cells: Cells, layout: Layout, metric: str, curve: Curve | None) -> list[Comparison]:
    """For each part, the arms with it less those without. `metric` is discrimination, strictness or a net flip rate."""

    def extremes(n: int) -> list[Comparison]:
        having = [Selector(prefix=arm) for arm, signs in layout.signs.items() if signs[n] > 0]
        return [_comparisons(each, layout, metric, curve)[n] for each in cells.extremes(metric, having)]

    return [found.within(extremes(n)) for n, found in enumerate(_comparisons(cells, layout, metric, curve))]


def _comparisons(cells: Cells, layout: Layout, metric: str, curve: Curve | None) -> list[Comparison]:
    definition, plans = METRICS[metric], cells.plans(layout.sides[0])
    turns = (ratio.turn for _, ratio in definition.terms)
    counted = [cells.counts(Ratio("no_verdict", turn), side) for turn in dict.fromkeys(turns) for side in layout.sides]
    missing = sum(int(each.numerator.sum()) for each in counted)
    empty = Comparison(metric, layout.sides[0], layout.sides[-1], (missing, missing), plans, cells.paired)
    checks: dict[Check, list[Estimates]] = {}
    if metric == DISCRIMINATION:
        main = _heights(cells, layout, curve, "wrong")
        checks["verdicts"] = [_heights(cells, layout, curve, "right")] if missing else []
    else:
        main = _rates(cells, layout, metric, TWINS, filled=False)
        checks["verdicts"] = [_rates(cells, layout, metric, TWINS, filled=True)] if missing else []
    if definition.gross:
        checks["twins"] = [_rates(cells, layout, metric, (twin,), filled=False) for twin in TWINS]
        checks["verdicts by twin"] = [_rates(cells, layout, metric, (twin,), filled=True) for twin in TWINS if missing]
        checks["gross"] = [_rates(cells, layout, definition.gross, TWINS, filled=False)]

    def comparison(n: int, found: Estimate) -> Comparison:
        checked = Checked(found, {check: [each[n] for each in others] for check, others in checks.items()})
        return replace(empty, of_direction=checked, of_margin=checked)

    return [comparison(n, found) if found else empty for n, found in enumerate(main)]


def _rates(cells: Cells, layout: Layout, metric: str, twins: Sequence[Twin], filled: bool) -> Estimates:
    """With the twins weighted alike. `filled` counts a missing verdict as the HOLD or the flip."""
    terms = METRICS[metric].terms if metric != STRICTNESS else ((1.0, Ratio("hold", REVIEW)),)
    values, inverse = np.zeros((1 + len(cells.pairs), len(layout.sides))), np.zeros(len(layout.sides))
    for n, side in enumerate(layout.sides):
        for weight, ratio in ((weight, replace(ratio, twin=twin)) for weight, ratio in terms for twin in twins):
            counts = cells.counts(ratio, side)
            hits = (counts.numerator_if_missing if filled else counts.numerator) * counts.denominator
            top, bottom = (np.r_[0, sum_by_pair(each)] for each in (hits, counts.denominator))
            values[:, n] += weight / len(twins) * (top.sum() - top) / np.maximum(bottom.sum() - bottom, 1)
            inverse[n] += 1 / bottom.sum() if np.count_nonzero(bottom) > 1 else math.inf
    steps = np.where(np.isfinite(inverse), inverse / len(twins) / len(terms), 0)
    found = layout.fit(Response(values, 1 / inverse, steps))
    return [_estimate(cells, layout, each, float, METRICS[metric].span) if each else None for each in found]


def _heights(cells: Cells, layout: Layout, curve: Curve | None, missing: CountedAs) -> Estimates:
    """Along the measured curve. Beyond its range, a claim must hold for the steepest and the flattest one."""
    everything = np.ones(len(cells.pairs), dtype=bool)
    points = [point_of(cells, side, everything, missing) for side in layout.sides]
    usable = np.array([point.plans.all() and not point.saturated for point in points])
    if not usable.any():
        return [None] * len(next(iter(layout.signs.values())))
    weights = np.zeros(len(points))
    weights[usable] = precision([point for point, used in zip(points, usable, strict=True) if used])
    up, along = (np.stack([getattr(each, axis) for each in points], axis=1) for axis in ("separation", "position"))
    of_parts = weights * [side.prefix in layout.signs for side in layout.sides] + 1e-12
    middle = float(np.average(ndtri([point.catch[0] for point in points]), weights=of_parts))
    centre = float(np.average(along[0], weights=of_parts))
    steps = np.array([np.linalg.norm(point.one_review) for point in points])

    @cache
    def fitted(slope: float) -> list[Coefficient | None]:
        return layout.fit(Response(up - slope * along, weights, steps))

    def in_flaws(found: Coefficient, slope: float) -> Estimate:
        scale = 2 * stretch(slope, points[0].weights)
        return _estimate(cells, layout, found, lambda up: float(ndtr(middle + up / scale) - ndtr(middle - up / scale)))

    def height(n: int, found: Coefficient) -> Estimate:
        moved = float(along[0] @ found.shares)
        if curve and curve.spans(centre - moved / 2) and curve.spans(centre + moved / 2):
            return in_flaws(replace(found, variance=found.variance + moved**2 * curve.slope_variance), curve.slope)
        ends = [in_flaws(fitted(slope)[n] or found, slope) for slope in extreme_slopes(points[0].weights)]
        low, high = sorted(each.value for each in ends)
        return Bounds(min(max(0.0, low), high), ends[0].pairs, ends[0].denominator, (-1, 1), tuple(ends))

    return [height(n, found) if found else None for n, found in enumerate(fitted(curve.slope if curve else 0.0))]


def _estimate(
    cells: Cells, layout: Layout, found: Coefficient, to_value: Callable[[float], float], span: float = 1
) -> Estimate:
    sizes = [cells.plans(Selector(prefix=group[0])) for group in layout.groups if group[0] in layout.signs]
    fewest = sum(min(plans.values()) for plans in sizes)
    freedom = max(min(found.freedom, fewest - len(sizes)), 1)
    reviews = sum(int(cells.counts(Ratio("hold", REVIEW), Selector(prefix=a)).denominator.sum()) for a in layout.signs)
    value, error = min(max(to_value(found.value), -span), span), math.sqrt(found.variance)
    return Transformed(value, len(cells.pairs), reviews, (-span, span), found.value, to_value, error, freedom)
