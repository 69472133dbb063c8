"""Drawing the next token of many sequences at once, each from its own stream of random numbers."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lab.engine.local.cache import Logits
from lab.engine.types import Sampling

Tokens = NDArray[np.intp]

_STRIPES = 64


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
    best, least, total = _best(row), sampling.min_p if sampling.temperature else 1, None
    if sampling.temperature and sampling.top_p < 1:
        total = float(np.exp(row - best).sum())
        least = max(least, (1 - sampling.top_p) * total / len(row))
    candidates = np.flatnonzero(row >= best + np.log(least)) if least else np.arange(len(row))
    return draw(row[None], candidates[None], sampling, [uniform], total)[0]


def draw(
    logits: Logits, candidates: Tokens, sampling: Sampling, uniforms: Sequence[float], total: float | None = None
) -> list[int]:
    """One of each row's candidates. Top-p is a share of `total`: by default their odds against the best, summed.

    Only the values are sorted, which is vectorised and many times faster than sorting the tokens by them.
    """
    values = np.take_along_axis(logits, candidates, axis=1)
    ranked = np.sort(values, axis=1)[:, ::-1]
    gaps = ranked - _best(values)
    picks = np.zeros((len(values), 1), np.intp)
    if sampling.temperature > 0:
        weights = np.exp(gaps / sampling.temperature)
        if sampling.top_p < 1 or sampling.min_p:
            odds = np.exp(gaps)
            nucleus = sampling.top_p * (total or odds.sum(axis=1, keepdims=True))
            weights *= (odds.cumsum(axis=1) - odds < nucleus) & (odds >= sampling.min_p)
        cumulative = weights.cumsum(axis=1)
        picks = (cumulative < np.array(uniforms)[:, None] * cumulative[:, -1:]).sum(axis=1, keepdims=True)
    picked = np.take_along_axis(ranked, picks, axis=1)
    among_equals = picks[:, 0] - (values > picked).sum(axis=1)
    return [
        int(np.sort(tokens[equal])[nth])
        for tokens, equal, nth in zip(candidates, values == picked, among_equals, strict=True)
    ]


def _best(logits: Logits) -> NDArray[np.float64]:
    best: NDArray[np.float64] = logits.max(axis=-1, keepdims=True).astype(np.float64)
    if not np.isfinite(best).all():
        raise FloatingPointError
    return best
