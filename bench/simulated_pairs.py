"""Simulated per-pair counts with a known truth, for checking intervals and one-sided tests."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri, stdtrit

from bench.simulated_sets import Plans
from lab.stats.estimate import CONFIDENCE
from lab.stats.interval import Floats, RatioEstimate, Term, sum_of_ratios

SHAPES = ("alike", "varied", "all or nothing", "uneven base", "few pairs move", "few pairs collapse")
_COLLAPSING = 0.05


@dataclass(frozen=True)
class World:
    """Two arms with rates `rate + gap` and `rate`, on `cells` cells a pair, spread over pairs by `shape`."""

    shape: str
    rate: float
    gap: float
    cells: int


class Errors(NamedTuple):
    false_support: float
    """With the truth on the boundary of a one-sided claim, in the worse of the two directions."""
    difference_missed: float
    """How often the 95% interval of the difference misses the truth."""
    rate_missed: float
    false_support_by_t: float
    """The first again, for a t test on the plain clustered standard error."""


def worlds() -> Iterator[World]:
    """Gaps of 0 are the boundary of `higher` and `lower`; the others, of a margin."""
    for shape, rate, gap, cells in product(SHAPES, (0.02, 0.15, 0.5, 0.98), (0, -0.05, 0.05, 0.1), (1, 12)):
        most = 1 - _COLLAPSING if shape == "few pairs collapse" else 1
        if 0 < rate + gap < most:
            yield World(shape, rate, gap, cells)


def worlds_by_label() -> Iterator[tuple[World, World]]:
    """An even and a biased reviewer, either way round. The arms are equal, shifted, or apart on one label alone."""
    rates, gaps = ((0.7, 0.7), (0.3, 0.9), (0.9, 0.3)), ((0, 0), (0.05, -0.05), (-0.2, 0), (0, -0.2))
    for shape, rate, gap, cells in product(SHAPES[:5], rates, gaps, (1, 4)):
        yield World(shape, rate[0], gap[0], cells), World(shape, rate[1], gap[1], cells)


def chances(world: World, rng: np.random.Generator, shape: tuple[int, ...]) -> tuple[Floats, Floats, Floats]:
    """For each pair: the chance of a hit in the treatment, in the control, and of a cell being in the denominator."""
    ones, treatment = np.ones(shape), world.rate + world.gap
    if world.shape == "alike":
        return treatment * ones, world.rate * ones, ones
    if world.shape == "few pairs move":
        end = float(world.gap > 0)
        moved = rng.random(shape) < world.gap / (end - world.rate)
        return np.where(moved, end, world.rate), world.rate * ones, ones
    if world.shape == "few pairs collapse":
        return np.where(rng.random(shape) < _COLLAPSING, 0, treatment / (1 - _COLLAPSING)), world.rate * ones, ones
    spread = 50 if world.shape == "all or nothing" else 1.5
    hardness = rng.normal(size=shape)

    def varied(mean: float) -> Floats:
        own = 0.9 * hardness + np.sqrt(1 - 0.9**2) * rng.normal(size=shape)
        return np.asarray(ndtr(ndtri(mean) * np.hypot(1, spread) + spread * own))

    return varied(treatment), varied(world.rate), ndtr(-1.5 * hardness) if world.shape == "uneven base" else ones


@cache
def truth(world: World) -> tuple[float, float]:
    """The treatment's true rate, and the true difference."""
    if world.shape != "uneven base":
        return world.rate + world.gap, world.gap
    treatment, control, kept = chances(world, np.random.default_rng(0), (2_000_000,))
    return float(np.average(treatment, weights=kept)), float(np.average(treatment - control, weights=kept))


def errors(world: World, pairs: int, studies: int, alpha: float = 0.05, seed: int = 1) -> Errors:
    rng = np.random.default_rng(seed)
    treatment_chance, control_chance, kept = chances(world, rng, (studies, pairs))
    denominators = rng.binomial(world.cells, kept)
    treatment, control = rng.binomial(denominators, treatment_chance), rng.binomial(denominators, control_chance)
    rate, gap = truth(world)
    differences, rates = (
        _estimates(treatment - control, denominators, (-1, 1)),
        _estimates(treatment, denominators, (0, 1)),
    )
    return _errors(differences, rates, rate, gap, alpha)


def errors_by_label(
    labels: tuple[World, World], plans: Plans, studies: int, alpha: float = 0.05, seed: int = 1
) -> Errors:
    """The same for a rate that balances two labels, each with a world of its own. Twins are equally hard."""
    has = np.repeat([[1, 1], [1, 0], [0, 1]], plans, axis=0)
    rng, reviews = np.random.default_rng(seed), has * labels[0].cells
    # One seed for both labels gives twins the same draws.
    drawn = [chances(world, np.random.default_rng([seed, 1]), (studies, len(has))) for world in labels]
    treatment_chance, control_chance, kept = np.stack(drawn, axis=-1)
    denominators = rng.binomial(reviews, kept)
    treatment, control = rng.binomial(denominators, treatment_chance), rng.binomial(denominators, control_chance)
    rate, gap = np.average([truth(world) for world in labels], axis=0, weights=kept.mean(axis=(0, 1)))
    differences, rates = (
        _estimates(numerators, denominators, bounds, reviews.astype(float))
        for numerators, bounds in ((treatment - control, (-1, 1)), (treatment, (0, 1)))
    )
    return _errors(differences, rates, rate, gap, alpha)


def _estimates(
    numerators: ArrayLike, denominators: ArrayLike, bounds: tuple[float, float], reviews: Floats | None = None
) -> list[RatioEstimate]:
    studies = zip(np.asarray(numerators, dtype=float), np.asarray(denominators, dtype=float), strict=True)
    return [found for study in studies if (found := sum_of_ratios([Term(1, *study, reviews)], bounds))]


def _errors(
    differences: list[RatioEstimate], rates: list[RatioEstimate], rate: float, gap: float, alpha: float
) -> Errors:
    studies = len(differences)
    above = sum(each.p_above(gap) <= alpha for each in differences)
    below = sum(each.p_below(gap) <= alpha for each in differences)
    beyond = [
        (each.value - gap, stdtrit(each.pairs - 1, 1 - alpha) * each.clustered_error + 1e-12) for each in differences
    ]
    by_t = max(sum(side * distance > limit for distance, limit in beyond) for side in (1, -1))
    return Errors(max(above, below) / studies, _missed(differences, gap), _missed(rates, rate), by_t / studies)


def _missed(estimates: list[RatioEstimate], true: float) -> float:
    """An interval is the values that neither one-sided test rejects; this skips solving for its ends."""
    return float(np.mean([min(each.p_above(true), each.p_below(true)) < (1 - CONFIDENCE) / 2 for each in estimates]))
