"""Which subsets of a prompt's parts to run: a two-level factorial design of resolution IV or more.

No part's effect is then confounded with another's, or with what any two do together.
"""

from itertools import combinations

Cut = tuple[int, ...]
"""The parts that are left out, numbered from 1."""

_FEWEST_BITS = 5
"""32 subsets leave enough degrees of freedom to estimate luck of wording."""


def subsets(parts: int) -> tuple[list[Cut], list[Cut]]:
    """Two fractions. The whole prompt comes first, and with three parts or more each is in half of each fraction."""
    bits = min(parts, max(_FEWEST_BITS, parts.bit_length() + 1))
    # Each part is a word of an odd number of letters, so no product of two parts is a third.
    odd = [1, *(size for size in range(bits, 1, -1) if size % 2)]
    words = [sum(1 << bit for bit in chosen) for size in odd for chosen in combinations(range(bits), size)]
    blocking = words[-1] if len(words) > parts else 0b11

    def is_odd(run: int, word: int) -> bool:
        return bool((run & word).bit_count() % 2)

    cuts = {run: tuple(n for n, word in enumerate(words[:parts], 1) if is_odd(run, word)) for run in range(1 << bits)}
    first, second = ([cut for run, cut in cuts.items() if is_odd(run, blocking) == half] for half in (False, True))
    return first, second
