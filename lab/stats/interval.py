"""Intervals and one-sided tests for ratios whose counts are clustered by pair.

A value is ruled out only if two tests both rule it out:

- a t test on the delete-one-pair jackknife, with the variance that the pairs would have if that value were true, as in
  the score intervals of Wilson (1927) for a proportion and Tango (1998) for paired ones;
- the chance that the sample missed every one of the extreme pairs that would make that value true. That is the "rule of
  three", and keeps few pairs and identical results from looking certain.

A plain cluster t test is too often wrong near 0 and 1: docs/validation.md compares the two.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtr

from lab.stats.estimate import Estimate

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class RatioEstimate(Estimate):
    error: float
    """The jackknife's standard error. It can be 0: use the interval, never `value ± 2 × error`."""
    clustered_error: float
    """The usual cluster-robust standard error (CR1), for other tools. No test here uses it."""
    skew: float
    """The third moment of the pairs' influence values, over the second."""
    step: float
    """The typical size of an influence value: the root of their fourth moment over the second."""
    effective_pairs: float
    """Fewer than `pairs` where some pairs hold more of the denominator than others (Kish)."""

    def _p(self, side: int, distance: float) -> float:
        if distance <= 0 or self.effective_pairs <= 1:
            return 1.0
        if distance >= self._room(side):
            return 0.0
        # The variance if the truth lay that far away. Where pairs move in equal steps up or down, this is
        # what maximum likelihood gives (two Poisson counts); it is not allowed to fall on the short side.
        variance, skew = self.error**2, max(side * self.skew, 0)
        error = (variance**2 + 2 * variance * skew * distance + (self.step * distance) ** 2) ** 0.25
        seen = float(stdtr(self.effective_pairs - 1, -distance / error)) if error else 0.0
        unseen: float = (1 - distance / self._room(side)) ** self.effective_pairs
        return max(seen, unseen)


class Term(NamedTuple):
    """`weight × sum(numerator) / sum(denominator)`. The arrays hold a sum for each pair, in one order in all terms."""

    weight: float
    numerator: Floats
    denominator: Floats


def sum_of_ratios(terms: Sequence[Term], bounds: tuple[float, float]) -> RatioEstimate | None:
    """Estimate a sum of terms that cannot leave `bounds`. None if any term's denominator is empty."""
    if not all(term.denominator.any() for term in terms):
        return None
    value, influence, scores = 0.0, np.zeros(len(terms[0].denominator)), np.zeros(len(terms[0].denominator))
    for weight, numerator, denominator in terms:
        rate = float(numerator.sum() / denominator.sum())
        value += weight * rate
        scores += weight * (numerator - rate * denominator) / denominator.sum()
        others = denominator.sum() - denominator
        influence += weight * np.divide(
            numerator - rate * denominator, others, out=np.zeros(len(denominator)), where=others > 0
        )
    influence = influence[np.any([term.denominator > 0 for term in terms], axis=0)]
    pairs, squares = len(influence), float(influence @ influence)
    return RatioEstimate(
        value=value,
        pairs=pairs,
        denominator=int(min(term.denominator.sum() for term in terms)),
        error=math.sqrt(squares * (pairs - 1) / pairs),
        clustered_error=math.sqrt(float(scores @ scores) * pairs / max(pairs - 1, 1)),
        skew=float((influence**3).sum()) / squares if squares else 0.0,
        step=math.sqrt(float((influence**4).sum()) / squares) if squares else 0.0,
        effective_pairs=min(float(denominator.sum() ** 2 / (denominator @ denominator)) for _, _, denominator in terms),
        bounds=bounds,
    )


def share(pair: ArrayLike, hit: ArrayLike, denominator: ArrayLike = True) -> RatioEstimate | None:
    """Of the items where `denominator` is true, the share where `hit` is. `pair` names each item's pair."""
    return sum_of_ratios([_term(1, pair, hit, denominator)], (0, 1))


def share_difference(pair: ArrayLike, hit: ArrayLike, treatment: ArrayLike, control: ArrayLike) -> RatioEstimate | None:
    """The share of hits among the items marked `treatment`, less that among those marked `control`."""
    return sum_of_ratios([_term(1, pair, hit, treatment), _term(-1, pair, hit, control)], (-1, 1))


def _term(weight: float, pair: ArrayLike, hit: ArrayLike, denominator: ArrayLike) -> Term:
    _, index = np.unique(np.asarray(pair), return_inverse=True)
    counted = np.broadcast_to(np.asarray(denominator, dtype=bool), index.shape)
    hits = counted & np.asarray(hit, dtype=bool)
    return Term(weight, np.bincount(index, hits).astype(float), np.bincount(index, counted).astype(float))
