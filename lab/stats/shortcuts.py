"""Can something other than understanding tell a set's hold plans from its ship plans?

Each test is against exchangeable labels: swapped within a pair, or shuffled among plans that have no twin.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from lab.stats.interval import Floats

SHUFFLES = 1999
MOST_UNITS = 600
"""The classifier's cost is quadratic, and this many settle its accuracy to about two points."""
_MOST_WORDS = 4000
_LEANING = 0.3


class Plan(NamedTuple):
    length: int
    words: frozenset[str]


@dataclass(frozen=True)
class Sides:
    hold: Sequence[Plan]
    ship: Sequence[Plan]
    paired: bool
    """Whether `hold[n]` and `ship[n]` are twins."""


class Guess(NamedTuple):
    right: float
    """Shown a hold plan and a ship plan, how often it picks the first. A tie counts as half."""
    p: float


class Tell(NamedTuple):
    word: str
    hold: int
    ship: int
    """How many plans of each label have it."""
    p: float
    """Corrected for the number of words, so it may pass 1."""


def by_length(sides: Sides) -> Guess:
    """Picking the longer plan. Two-sided: the sign test for twins, and otherwise Mann and Whitney's."""
    hold, ship = (np.array([plan.length for plan in plans], dtype=float) for plans in (sides.hold, sides.ship))
    if sides.paired:
        longer, shorter = np.sum(hold > ship), np.sum(hold < ship)
        return Guess(_wins(hold - ship), float(_sign_test(np.array(longer), np.array(shorter))))
    right = _area(hold, ship)
    spread = np.sqrt((len(hold) + len(ship) + 1) / (12 * len(hold) * len(ship)))
    return Guess(right, float(2 * special.ndtr(-abs(right - 0.5) / spread)))


def by_word(sides: Sides, alpha: float) -> list[Tell]:
    """Words that lean to one label, the surest first: McNemar's exact test for twins, and otherwise Fisher's.

    Tarone's correction is Bonferroni's over only those words that are frequent enough to be significant at all.
    """
    hold, ship = (_having([plan.words for plan in plans]) for plans in (sides.hold, sides.ship))
    words = sorted(hold.keys() | ship.keys())
    a, b = (np.array([side[word] for word in words], dtype=int) for side in (hold, ship))
    if sides.paired:
        common = _having([one.words & other.words for one, other in zip(sides.hold, sides.ship, strict=True)])
        both = np.array([common[word] for word in words], dtype=int)
        p, least = _sign_test(a - both, b - both), _sign_test(a + b - 2 * both, 0 * both)
    else:
        p, least = _fisher(a, b, len(sides.hold), len(sides.ship))
    family = 1 + np.sum(np.sort(least) <= alpha / np.arange(1, len(words) + 1))
    leaning = (at for at in np.argsort(p, kind="stable") if p[at] < _LEANING)
    return [Tell(words[at], int(a[at]), int(b[at]), float(p[at] * family)) for at in leaning]


def by_vocabulary(sides: Sides) -> Guess:
    """A nearest-centroid classifier on tf-idf, which scores each plan or pair from all the others.

    The permutation test is on the sum of its margins, which is a quadratic form in the labels.
    """
    random = np.random.default_rng(0)
    most = MOST_UNITS if sides.paired else MOST_UNITS // 2
    hold, ship = (_evenly(plans, most) for plans in (sides.hold, sides.ship))
    vectors = _tf_idf([*hold, *ship])
    if sides.paired:
        alike = _without_self(_unit(vectors[: len(hold)] - vectors[len(hold) :]))
        labels, shuffled = np.ones(len(hold)), random.choice([-1.0, 1.0], (SHUFFLES, len(hold)))
        right = _wins(alike.sum(axis=1))
    else:
        vectors = _unit(vectors)
        alike = _without_self(vectors - vectors.mean(axis=0))
        is_hold = np.arange(len(vectors)) < len(hold)
        labels = is_hold - is_hold.mean()
        shuffled = random.permuted(np.tile(labels, (SHUFFLES, 1)), axis=1)
        to_hold, to_ship = (alike @ side / np.maximum(side.sum() - side, 1) for side in (is_hold, ~is_hold))
        right = _area((to_hold - to_ship)[is_hold], (to_hold - to_ship)[~is_hold])
    by_chance = np.sum(shuffled @ alike * shuffled, axis=1)
    return Guess(right, float(1 + np.sum(by_chance >= labels @ alike @ labels - 1e-6)) / (1 + SHUFFLES))


def _having(plans: Sequence[frozenset[str]]) -> Counter[str]:
    return Counter(chain.from_iterable(plans))


def _wins(margins: Floats) -> float:
    return float(np.mean(np.sign(margins.round(9)) + 1) / 2)


def _area(hold: Floats, ship: Floats) -> float:
    """The area under the ROC curve."""
    hold, ship = hold.round(9), np.sort(ship.round(9))
    return float(np.mean(np.searchsorted(ship, hold, "left") + np.searchsorted(ship, hold, "right")) / 2 / len(ship))


def _sign_test(one: NDArray[np.int_], other: NDArray[np.int_]) -> Floats:
    return np.asarray(np.minimum(2 * special.bdtr(np.minimum(one, other), one + other, 0.5), 1))


def _fisher(a: NDArray[np.int_], b: NDArray[np.int_], holds: int, ships: int) -> tuple[Floats, Floats]:
    """Twice the smaller tail, and the least that it could be. Words of one frequency share a distribution."""
    p, least = np.ones(len(a)), np.ones(len(a))
    for total in np.unique(a + b):
        these, k = a + b == total, np.arange(max(total - ships, 0), min(total, holds) + 1)
        log = -sum(special.gammaln(n + 1.0) for n in (k, holds - k, total - k, ships - total + k))
        mass = special.softmax(np.asarray(log, dtype=float))
        tails = np.minimum(2 * np.minimum(mass.cumsum(), mass[::-1].cumsum()[::-1]), 1)
        p[these], least[these] = tails[a[these] - k[0]], tails.min()
    return p, least


def _evenly(plans: Sequence[Plan], most: int) -> list[Plan]:
    kept = min(len(plans), most)
    return [plans[n * len(plans) // kept] for n in range(kept)]


def _tf_idf(plans: Sequence[Plan]) -> Floats:
    having = _having([plan.words for plan in plans])
    kept = sorted((word for word, n in having.items() if n > 1), key=lambda word: (-having[word], word))[:_MOST_WORDS]
    column = {word: at for at, word in enumerate(kept)}
    vectors = np.zeros((len(plans), len(kept)))
    for row, plan in zip(vectors, plans, strict=True):
        row[[column[word] for word in plan.words if word in column]] = 1
    vectors *= np.log(len(plans) / np.array([having[word] for word in kept]))
    return vectors


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12))


def _without_self(vectors: Floats) -> Floats:
    alike = vectors @ vectors.T
    np.fill_diagonal(alike, 0)
    return alike
