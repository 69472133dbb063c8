"""Intervals and one-sided tests for ratios whose counts are clustered by pair. A single plan counts as a pair.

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
    reviews: Floats | None = None
    """If given, every array has a column for each label, and each label's counts are divided by its reviews."""


class _Ratio(NamedTuple):
    value: float
    influence: Floats
    """By pair, how far the value falls if that pair is left out."""
    scores: Floats
    """The same to first order."""
    counted: NDArray[np.bool_]
    effective_pairs: float


def sum_of_ratios(terms: Sequence[Term], bounds: tuple[float, float]) -> RatioEstimate | None:
    """Estimate a sum of terms that cannot leave `bounds`. None if any term's denominator is empty."""
    if not all(term.denominator.any() for term in terms):
        return None
    ratios = [_pooled(term) if term.reviews is None else _balanced(term, term.reviews) for term in terms]
    value, influence, scores = 0.0, np.zeros(len(terms[0].denominator)), np.zeros(len(terms[0].denominator))
    for term, ratio in zip(terms, ratios, strict=True):
        value += term.weight * ratio.value
        scores += term.weight * ratio.scores
        influence += term.weight * ratio.influence
    pairs, squares = int(np.any([ratio.counted for ratio in ratios], axis=0).sum()), float(influence @ influence)
    return RatioEstimate(
        value=value,
        pairs=pairs,
        denominator=int(min(term.denominator.sum() for term in terms)),
        error=math.sqrt(squares * (pairs - 1) / pairs),
        clustered_error=math.sqrt(float(scores @ scores) * pairs / max(pairs - 1, 1)),
        skew=float((influence**3).sum()) / squares if squares else 0.0,
        step=math.sqrt(float((influence**4).sum()) / squares) if squares else 0.0,
        effective_pairs=min(ratio.effective_pairs for ratio in ratios),
        bounds=bounds,
    )


def _pooled(term: Term) -> _Ratio:
    total = term.denominator.sum()
    rate = float(term.numerator.sum() / total)
    residuals = term.numerator - rate * term.denominator
    influence = _over(residuals, total - term.denominator)
    return _Ratio(rate, influence, residuals / total, term.denominator > 0, _kish(term.denominator))


def _balanced(term: Term, reviews: Floats) -> _Ratio:
    """The ratio that a set with as many plans of each label would have: post-stratification.

    Leaving out a plan raises the weight of the others of its label, so a gap between the labels adds no error.
    """
    weights = _over(np.ones(reviews.shape[1]), reviews.sum(axis=0))
    shares = weights * term.denominator.sum(axis=0)
    rate = float(weights @ term.numerator.sum(axis=0) / shares.sum())
    residuals = term.numerator - rate * term.denominator
    residuals = residuals - reviews * weights * residuals.sum(axis=0)
    others = reviews.sum(axis=0) - reviews
    left = np.where(others > 0, _over(term.denominator.sum(axis=0) - term.denominator, others), shares).sum(axis=1)
    influence = _over(_over(residuals, others).sum(axis=1), left)
    counted = term.denominator.sum(axis=1) > 0
    # The extreme plans that the sample missed may all have the rarer label, where it takes fewer of them. That holds
    # even if chance left none of that label in the denominator.
    limits = [_kish(own) * shares.sum() / share for own, share in zip(term.denominator.T, shares, strict=True) if share]
    limits += [_kish(own) * np.count_nonzero(weights) for own in reviews.T if own.any()]
    effective_pairs = float(min(_kish(term.denominator @ weights), *limits))
    return _Ratio(rate, influence, residuals @ weights / shares.sum(), counted, effective_pairs)


def _over(top: Floats, bottom: Floats) -> Floats:
    return np.asarray(np.divide(top, bottom, out=np.zeros(top.shape), where=bottom > 0))


def _kish(sizes: Floats) -> float:
    return float(sizes.sum() ** 2 / (sizes @ sizes))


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
