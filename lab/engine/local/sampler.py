"""Drawing the next token of many sequences at once, each from its own stream of random numbers."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lab.engine.local.cache import Logits
from lab.engine.types import Sampling

Tokens = NDArray[np.intp]

_STRIPES = 64
_COLDEST = float(np.finfo(np.float32).tiny)
"""A lower temperature would round to 0."""


def top_k(logits: Logits, k: int) -> Tokens:
    """The `k` likeliest tokens of each row, in no order.

    The vocabulary is folded into columns. The top k lie in the k columns with the highest maxima, so one vectorised
    pass over the logits replaces a selection among all of them.
    """
    rows, size = logits.shape
    k, columns = min(k, size), size // _STRIPES
    if k >= columns:
        return np.argpartition(logits, -k, axis=1)[:, -k:]
    folded = columns * _STRIPES
    maxima = logits[:, :folded].reshape(rows, _STRIPES, columns).max(axis=1)
    best = np.argpartition(maxima, -k, axis=1)[:, -k:]
    members = (best[:, :, None] + np.arange(0, folded, columns)).reshape(rows, -1)
    members = np.hstack([members, np.broadcast_to(np.arange(folded, size), (rows, size - folded))])
    chosen = np.argpartition(np.take_along_axis(logits, members, axis=1), -k, axis=1)[:, -k:]
    return np.take_along_axis(members, chosen, axis=1)


def sample(logits: Logits, sampling: Sampling, uniforms: Sequence[float]) -> list[int]:
    """A token for each row, after top-k, top-p, min-p and temperature in llama.cpp's order."""
    if sampling.top_k:
        return draw(logits, top_k(logits, sampling.top_k), sampling, uniforms)
    return [_of_all(row, sampling, uniform) for row, uniform in zip(logits, uniforms, strict=True)]


def _of_all(row: Logits, sampling: Sampling, uniform: float) -> int:
    """Tokens below an even share of what top-p discards cannot add up to it, so they are never sorted."""
    odds = np.exp(_below_best(row))
    total = float(odds.sum())
    least = max(sampling.min_p, (1 - sampling.top_p) * total / len(row)) if sampling.temperature else 1
    [token] = draw(row[None], np.flatnonzero(odds >= least)[None], sampling, [uniform], total)
    return token


def draw(
    logits: Logits, candidates: Tokens, sampling: Sampling, uniforms: Sequence[float], total: float | None = None
) -> list[int]:
    """One of each row's candidates. Top-p is a share of `total`: by default their odds against the best, summed.

    Only the values are sorted, which is vectorised and many times faster than sorting the tokens by them.
    """
    values = _below_best(np.take_along_axis(logits, candidates, axis=1))
    ranked = np.sort(values, axis=1)[:, ::-1].copy()
    picks = np.zeros((len(values), 1), np.intp)
    if sampling.temperature > 0:
        odds = np.exp(ranked)
        kept = odds >= sampling.min_p
        if sampling.top_p < 1:
            before = odds.cumsum(axis=1, dtype=np.float64)
            kept &= before - odds < sampling.top_p * (total or before[:, -1:])
        with np.errstate(over="ignore"):
            tempered = np.exp(ranked / max(sampling.temperature, _COLDEST))
        cumulative = (tempered * kept).cumsum(axis=1, dtype=np.float64)
        picks = (cumulative < np.array(uniforms)[:, None] * cumulative[:, -1:]).sum(axis=1, keepdims=True)
    picked = np.take_along_axis(ranked, picks, axis=1)
    among_equals = picks[:, 0] - (ranked > picked).sum(axis=1)
    return [
        int(np.sort(tokens[equal])[nth])
        for tokens, equal, nth in zip(candidates, values == picked, among_equals, strict=True)
    ]


def _below_best(logits: Logits) -> Logits:
    best = logits.max(axis=-1, keepdims=True)
    if not np.isfinite(best).all():
        raise FloatingPointError
    below: Logits = logits - best
    return below
