"""Drawing the next token of many sequences at once, each from its own stream of random numbers."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lab.engine.local.cache import Logits
from lab.engine.types import Sampling

Tokens = NDArray[np.intp]

_STRIPES = 64


def top_k(logits: Logits, k: int) -> Tokens:
    """The `k` likeliest tokens of each row, in no order; all of them if `k` is 0.

    The vocabulary is folded into columns. The top k lie in the k columns with the highest maxima, so one vectorised
    pass over the logits replaces a selection among all of them.
    """
    rows, size = logits.shape
    columns = size // _STRIPES
    if not 0 < k < size:
        return np.broadcast_to(np.arange(size), logits.shape)
    if k >= columns:
        return np.argpartition(logits, -k, axis=1)[:, -k:]
    folded = columns * _STRIPES
    maxima = logits[:, :folded].reshape(rows, _STRIPES, columns).max(axis=1)
    best = np.argpartition(maxima, -k, axis=1)[:, -k:]
    members = (best[:, :, None] + np.arange(0, folded, columns)).reshape(rows, -1)
    members = np.hstack([members, np.broadcast_to(np.arange(folded, size), (rows, size - folded))])
    chosen = np.argpartition(np.take_along_axis(logits, members, axis=1), -k, axis=1)[:, -k:]
    return np.take_along_axis(members, chosen, axis=1)


def draw(logits: Logits, candidates: Tokens, sampling: Sampling, uniforms: Sequence[float]) -> list[int]:
    """One of each row's candidates, after top-p, min-p and temperature in llama.cpp's order."""
    values = np.take_along_axis(logits, candidates, axis=1).astype(np.float64)
    if not np.isfinite(values.max(axis=1)).all():
        raise FloatingPointError
    order = np.lexsort((candidates, -values), axis=1)
    values = np.take_along_axis(values, order, axis=1)
    values -= values[:, :1]
    picks = np.zeros((len(values), 1), np.intp)
    if sampling.temperature > 0:
        odds = np.exp(values)
        kept = (odds.cumsum(axis=1) - odds < sampling.top_p * odds.sum(axis=1, keepdims=True)) & (
            odds >= sampling.min_p
        )
        cumulative = (np.exp(values / sampling.temperature) * kept).cumsum(axis=1)
        picks = (cumulative < np.array(uniforms)[:, None] * cumulative[:, -1:]).sum(axis=1, keepdims=True)
    tokens: list[int] = np.take_along_axis(candidates, np.take_along_axis(order, picks, axis=1), axis=1)[:, 0].tolist()
    return tokens
