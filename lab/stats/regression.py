"""Weighted least squares over arms, with an error for the sample of pairs and one for each text's luck.

A value has a column for each arm. Its first row is the whole sample, and the others each leave out one pair.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lab.stats.curve import jackknife_variance, scatter
from lab.stats.interval import Floats


class Response(NamedTuple):
    values: Floats
    weights: Floats
    """0 leaves an arm out."""
    steps: Floats
    """How far one review moves each arm's value. Identical results are not certainty."""


@dataclass(frozen=True)
class Coefficient:
    value: float
    variance: float
    freedom: float
    shares: Floats
    """Each arm's weight in it."""


def regress(response: Response, columns: Floats, with_luck: bool) -> list[Coefficient | None]:
    """A coefficient for each column. None where the arms cannot tell it from the others, or cannot show luck."""
    values, weights, steps = response
    root = np.sqrt(weights)
    shares = np.linalg.pinv(columns * root[:, None]) * root
    identified = np.isclose(np.diag(shares @ columns), 1)
    spare = int(np.count_nonzero(weights)) - round(float(np.trace(columns @ shares)))
    if with_luck and spare < 1:
        return [None] * len(shares)
    to_residuals = np.eye(len(weights)) - columns @ shares
    total, by_pairs = scatter(values @ to_residuals.T, to_residuals, weights) if with_luck else (0.0, 0.0)

    def coefficient(own: Floats) -> Coefficient:
        replicates, exposure = values @ own, float(own @ own)
        sampling = max(float(jackknife_variance(replicates)), float(own**2 @ steps**2))
        variance = sampling + max(total - by_pairs, 0) * exposure
        # Satterthwaite's. Where luck is all of the variance, it has the residuals' degrees of freedom.
        freedom = spare * max(variance / (exposure * total), 1) ** 2 if total else math.inf
        return Coefficient(round(float(replicates[0]), 12), variance, freedom, own)

    return [coefficient(own) if known else None for own, known in zip(shares, identified, strict=True)]
