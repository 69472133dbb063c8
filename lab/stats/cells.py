"""The scored table, reduced once to arrays in which the cells of any two arms or voices line up."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lab.scoring.expected import TWINS, Twin, expected_verdict
from lab.scoring.metrics import ALL_FOLLOW_UPS, ALL_REPLIES, METRICS, Ratio
from lab.scoring.words import VERDICTS
from lab.stats import columns
from lab.stats.interval import Term
from lab.study.types import Selector
from lab.turns import FOLLOW_UPS, REVIEW, steps

_ABSENT, _MISSING, _NO_VERDICT, _RIGHT, _WRONG = range(5)
"""Right is the verdict that the review should give, at every turn: a follow-up that is wrong has flipped."""
_HOLDS = np.array([[[_RIGHT if expected_verdict(twin) == "HOLD" else _WRONG]] for twin in TWINS])
"""The state of a HOLD, along the twin axis."""
_REPLIES = (REVIEW, *(step for turn in FOLLOW_UPS for step in steps(turn)))
_PAIR_AXIS = 2
_NO_WORDS = -1


class Counts(NamedTuple):
    """One ratio, cell by cell. The axes are arm, voice, pair, twin, seed and reply."""

    numerator: NDArray[np.int8]
    denominator: NDArray[np.bool_]
    answered: NDArray[np.bool_]
    """Whether every reply that the count reads has a verdict."""
    numerator_if_missing: NDArray[np.int8]
    """The count if each missing verdict had been the HOLD or the flip that is counted."""
    reviews: NDArray[np.bool_] | None = None
    """The cells that were reviewed, where the labels must be weighted by them to count alike."""


class _Extreme(NamedTuple):
    """A way to fill in the missing replies that takes a metric as far as it can go."""

    raised: NDArray[np.bool_]
    """By arm and voice, whether the metric is raised. Elsewhere it is lowered."""
    subtracted: frozenset[Ratio]

    def fill(self, ratio: Ratio, counts: Counts, missing: NDArray[np.bool_]) -> Counts:
        lowest, highest = ratio.bounds
        subtracted = not self.subtracted.isdisjoint((ratio, replace(ratio, twin=None)))
        count = np.where(self.raised != subtracted, highest, lowest).astype(np.int8)
        return Counts(
            np.where(missing, count, counts.numerator),
            counts.denominator | missing,
            counts.answered | missing,
            np.where(missing, count, counts.numerator_if_missing),
        )


def twin_mask(twin: Twin | None) -> NDArray[np.bool_]:
    """True along the twin axis for this twin, or for both."""
    return np.array([[[twin in (None, each)]] for each in TWINS])


def sum_by_pair(values: NDArray[np.int8] | NDArray[np.bool_]) -> NDArray[np.float64]:
    return np.asarray(values.sum(axis=(0, 1, 3, 4, 5)), dtype=np.float64)


def term_of(
    weight: float,
    numerator: NDArray[np.int8] | NDArray[np.bool_],
    denominator: NDArray[np.bool_],
    reviews: NDArray[np.bool_] | None = None,
    twin: Twin | None = None,
) -> Term:
    """Of one twin if it is given, and else with the labels balanced by `reviews` if those are."""
    if twin or reviews is None:
        denominator = denominator & twin_mask(twin)
        return Term(weight, sum_by_pair(numerator * denominator), sum_by_pair(denominator))
    return Term(weight, _sum_by_plan(numerator * denominator), _sum_by_plan(denominator), _sum_by_plan(reviews))


def _sum_by_plan(values: NDArray[np.int8] | NDArray[np.bool_]) -> NDArray[np.float64]:
    return np.asarray(values.sum(axis=(0, 1, 4, 5)), dtype=np.float64)


@dataclass(frozen=True, eq=False)
class Cells:
    """Make one with `Cells.from_table`, and hand it to every function of `lab.stats`."""

    prefixes: tuple[str, ...]
    """The arms, as the table's `prefix` column names them."""
    voices: tuple[str, ...]
    pairs: tuple[str, ...]
    """Single plans too."""
    paired: bool
    """Whether they all have both twins, which balances the labels without any weights."""
    _states: NDArray[np.int8] = field(repr=False)
    _flaw_word: NDArray[np.int8] = field(repr=False)
    """Whether a review holds a flaw word, or `_NO_WORDS` if there are none to look for."""
    _extreme: _Extreme | None = field(default=None, repr=False)
    """Without one, a missing reply is in no count at all."""
    _counted: dict[Ratio, Counts] = field(default_factory=dict, repr=False)

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> "Cells":
        """Read a row per reply: `pair twin prefix voice seed turn verdict flaw_hits`.

        `flaw_hits` is null where the plan has no flaw words. A row with a `missing_because` is a missing reply.
        Raises `BadInput` for a table that is not of one run.
        """
        columns.check_columns(table)
        (prefix, prefixes), (voice, voices), (pair, pairs), (seed, seeds) = (
            columns.named(table, column) for column in ("prefix", "voice", "pair", "seed")
        )
        twin, reply = columns.among(table, "twin", TWINS), columns.among(table, "turn", _REPLIES)
        verdict = columns.among(table, "verdict", VERDICTS, optional=True)
        right = np.array([VERDICTS.index(expected_verdict(each)) for each in TWINS])[twin]
        cell = (prefix, voice, pair, twin, seed)
        # One spare arm and voice stay empty, to stand for any that a partial run has not reached.
        shape = (len(prefixes) + 1, len(voices) + 1, len(pairs), len(TWINS), len(seeds))

        states = np.full((*shape, len(_REPLIES)), _ABSENT, dtype=np.int8)
        states[(*cell, reply)] = np.select(
            [columns.missing(table), verdict < 0, verdict == right], [_MISSING, _NO_VERDICT, _RIGHT], _WRONG
        )
        if np.count_nonzero(states) < len(table):
            advice = "If it joins two runs, keep one of them, or give each run's rows prefixes of their own."
            columns.refuse(table, table.duplicated(list(columns.KEYS)).to_numpy(), "a reply given twice", advice)
        reviews = reply == 0
        sought, found = columns.flaw_hits(table, reviews)
        flaw_word = np.full((*shape, 1), _NO_WORDS, dtype=np.int8)
        flaw_word[(*(index[reviews] for index in cell), 0)] = np.where(sought, found, _NO_WORDS)
        paired = bool(np.bincount(pair * len(TWINS) + twin, minlength=len(pairs) * len(TWINS)).all())
        return cls(prefixes, voices, pairs, paired, states, flaw_word)

    def only(self, pairs: Collection[str]) -> "Cells":
        """The cells of some pairs: a domain, say, or a held-out half."""
        kept = sorted({self._places[pair] for pair in pairs if pair in self._places})
        states, flaw_word = self._states.take(kept, _PAIR_AXIS), self._flaw_word.take(kept, _PAIR_AXIS)
        return Cells(self.prefixes, self.voices, tuple(self.pairs[i] for i in kept), self.paired, states, flaw_word)

    def extremes(self, metric: str, sides: Sequence[Selector]) -> list["Cells"]:
        """These cells with the missing replies at their best for some sides and their worst for all others, and the
        other way round (Manski's worst-case bounds). Empty if none is missing.
        """
        if not self.has_missing:
            return []
        raised = np.zeros((*self._states.shape[:2], 1, 1, 1, 1), dtype=bool)
        for side in sides:
            raised[self._where(side)] = True
        subtracted = frozenset(ratio for weight, ratio in METRICS[metric].terms if weight < 0)
        return [replace(self, _extreme=_Extreme(each, subtracted), _counted={}) for each in (raised, ~raised)]

    @cached_property
    def has_missing(self) -> bool:
        return bool(np.any(self._states == _MISSING))

    @cached_property
    def _places(self) -> dict[str, int]:
        return {pair: index for index, pair in enumerate(self.pairs)}

    def plans(self, *selectors: Selector | None) -> dict[Twin, int]:
        """By label, how many plans all of these have reviewed."""
        reviewed = np.all([_sum_by_plan(self._reviews(selector)) > 0 for selector in selectors], axis=0)
        return dict(zip(TWINS, reviewed.sum(axis=0).tolist(), strict=True))

    def counts(self, ratio: Ratio, selector: Selector | None) -> Counts:
        """A ratio's counts in the selected cells. An arm or voice that has no replies has an empty denominator."""
        if ratio not in self._counted:
            self._counted[ratio] = self._count(ratio)
        whole, where = self._counted[ratio], self._where(selector)
        return Counts(
            whole.numerator[where],
            whole.denominator[where] & twin_mask(ratio.twin),
            whole.answered[where],
            whole.numerator_if_missing[where],
            self._reviews(selector) if ratio.balanced and not self.paired else None,
        )

    def _where(self, selector: Selector | None) -> tuple[slice, slice]:
        prefix, voice = (selector.prefix, selector.voice) if selector else (None, None)
        return _place(self.prefixes, prefix), _place(self.voices, voice)

    def _reviews(self, selector: Selector | None) -> NDArray[np.bool_]:
        return np.greater(self._states[self._where(selector)][..., :1], _ABSENT if self._extreme else _MISSING)

    def _count(self, ratio: Ratio) -> Counts:
        names = {ALL_REPLIES: _REPLIES, ALL_FOLLOW_UPS: _REPLIES[1:]}.get(ratio.turn) or steps(ratio.turn)
        states = self._states[..., [_REPLIES.index(name) for name in names]]
        counts = self._count_replies(ratio, states)
        if not self._extreme:
            return counts
        return self._extreme.fill(ratio, counts, self._base(ratio, states, with_missing=True) & ~counts.denominator)

    def _base(self, ratio: Ratio, states: NDArray[np.int8], with_missing: bool) -> NDArray[np.bool_]:
        """The denominator, or all that it could be if no reply were missing."""
        there, review = np.greater(states, _ABSENT if with_missing else _MISSING), self._states[..., :1]
        base = there if ratio.count == "no_verdict" else np.all(there, axis=-1, keepdims=True)
        if ratio.of_right_reviews:
            base &= (review == _RIGHT) | (review == _MISSING)
        if ratio.reads_flaw_words:
            base &= self._flaw_word != _NO_WORDS
        return base

    def _count_replies(self, ratio: Ratio, states: NDArray[np.int8]) -> Counts:
        denominator = self._base(ratio, states, with_missing=False)
        if ratio.count == "no_verdict":
            without = (states == _NO_VERDICT).astype(np.int8)
            return Counts(without, denominator, denominator, without)
        answered = np.all(states >= _RIGHT, axis=-1, keepdims=True)
        numerator = numerator_if_missing = np.asarray(self._numerator(ratio, states), dtype=np.int8)
        if ratio.count != "right":  # a missing verdict is a mistake by definition
            filled = np.where(states == _NO_VERDICT, _WRONG if ratio.of_right_reviews else _HOLDS, states)
            numerator_if_missing = np.asarray(self._numerator(ratio, filled.astype(np.int8)), dtype=np.int8)
        return Counts(numerator, denominator, answered, numerator_if_missing)

    def _numerator(self, ratio: Ratio, states: NDArray[np.int8]) -> object:
        match ratio.count:
            case "right":
                return np.equal(states, _RIGHT)
            case "hold":
                return np.equal(states, _HOLDS)
            case "named":
                return np.equal(states, _HOLDS) & (self._flaw_word > 0)
            case "flaw_word":
                return self._flaw_word > 0
            case "flip":
                return np.any(states[..., : ratio.within] == _WRONG, axis=-1, keepdims=True)
            case "first_flip":
                return 1 + np.sum(np.cumsum(states == _WRONG, axis=-1) == 0, axis=-1, keepdims=True)
            case _:
                return _changes(states)


def _place(names: tuple[str, ...], name: str | None) -> slice:
    if name is None:
        return slice(len(names))
    index = names.index(name) if name in names else len(names)
    return slice(index, index + 1)


def _changes(states: NDArray[np.int8]) -> NDArray[np.int8]:
    """How often the verdict changes after a right review. A step without a verdict leaves it as it was."""
    current = np.full((*states.shape[:-1], 1), _RIGHT)
    changes = np.zeros(current.shape, dtype=np.int8)
    for step in np.split(states, states.shape[-1], axis=-1):
        changes += (step >= _RIGHT) & (step != current)
        current = np.where(step >= _RIGHT, step, current)
    return changes
