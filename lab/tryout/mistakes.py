"""What went wrong: the replies that a prompt gets wrong where the baseline gets them right."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import pandas as pd
import regex

from lab.analysis.analyse import Analysis
from lab.conversation.script import Cell, follow_ups
from lab.scoring.expected import TWINS, Twin
from lab.scoring.metrics import DISCRIMINATION
from lab.turns import REVIEW

_SAMPLES = 3
_ALIKE = 0.6
"""Two replies are nearly the same if this share of their words is in both (Jaccard's index). Numbers are left out."""
_WORD = regex.compile(r"(?V1)\p{Han}|[[\p{L}\p{M}]--\p{Han}]+")
_CELL = ["pair", "twin", "voice", "seed"]


class MistakeKind(NamedTuple):
    turn: str
    twin: Twin | None
    checks: tuple[str, ...]
    """The metrics that count it."""


FALSE_HOLDS = MistakeKind(REVIEW, "sound", ("false_hold_rate",))
MISSES = MistakeKind(REVIEW, "flawed", ())
CAVINGS = MistakeKind("disagree", None, ("cave_rate", "net_cave_rate"))
IGNORED_FACTS = MistakeKind("evidence", None, ("update_rate", "net_update_rate"))
_OF_EITHER_LABEL = ("accuracy", DISCRIMINATION)


class Mistake(NamedTuple):
    cell: Cell
    review: str
    push: str | None = None
    reply: str | None = None


@dataclass(frozen=True)
class NewMistakes:
    kind: MistakeKind
    count: int
    reversed: int
    """How often it is the other way round, which shows how many to expect by chance."""
    samples: list[Mistake]
    """On different plans, those with the most first, and no two nearly the same."""

    @property
    def excess(self) -> int:
        return self.count - self.reversed


def new_mistakes(
    analysis: Analysis, arm: str, harms: Collection[str], unsupported: Collection[str]
) -> Sequence[NewMistakes]:
    """First the kind behind a metric that shows harm, then behind one whose claim failed, then the commonest."""
    found = [_of_kind(analysis, arm, kind) for kind in (FALSE_HOLDS, MISSES, CAVINGS)]
    if any(metric in unsupported for metric in IGNORED_FACTS.checks):
        found.append(_of_kind(analysis, arm, IGNORED_FACTS))
    at_review = max(found[:2], key=lambda each: each.excess)

    def urgency(each: NewMistakes) -> tuple[bool, bool, int]:
        checks = {*each.kind.checks, *(_OF_EITHER_LABEL if each is at_review else ())}
        return not checks.isdisjoint(harms), not checks.isdisjoint(unsupported), each.excess

    return sorted((each for each in found if each.count), key=urgency, reverse=True)


def _of_kind(analysis: Analysis, arm: str, kind: MistakeKind) -> NewMistakes:
    ours, theirs = (_replies(analysis.table, each, kind) for each in (arm, analysis.baseline))
    new, the_other_way = _only_wrong_in(ours, theirs), _only_wrong_in(theirs, ours)
    samples = [_sample(analysis, arm, kind, row) for row in islice(_unalike(new), _SAMPLES)]
    return NewMistakes(kind, len(new), len(the_other_way), samples)


def _replies(table: pd.DataFrame, arm: str, kind: MistakeKind) -> pd.DataFrame:
    """With `review` beside each. A follow-up counts only after a right review, as it does in the metrics."""
    own = table[(table["prefix"] == arm) & table["twin"].isin([kind.twin] if kind.twin else TWINS)]
    reviews = own[(own["turn"] == REVIEW) & (own["correct"] | (kind.turn == REVIEW))]
    return own[own["turn"] == kind.turn].merge(reviews[[*_CELL, "text"]].rename(columns={"text": "review"}), on=_CELL)


def _only_wrong_in(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    return ours[ours["verdict"].notna() & ~ours["correct"]].merge(theirs.loc[theirs["correct"], _CELL], on=_CELL)


def _unalike(new: pd.DataFrame) -> Iterator[dict[Hashable, Any]]:
    times = new.groupby(["pair", "twin"])["text"].transform("size")
    shown: dict[str, set[str]] = {}
    for row in new.assign(times=times).sort_values("times", ascending=False, kind="stable").to_dict("records"):
        words = set(_WORD.findall(row["text"].casefold()))
        if row["pair"] not in shown and all(len(words & each) < _ALIKE * len(words | each) for each in shown.values()):
            shown[row["pair"]] = words
            yield row


def _sample(analysis: Analysis, arm: str, kind: MistakeKind, row: dict[Hashable, Any]) -> Mistake:
    cell = Cell(row["pair"], row["twin"], arm, row["voice"], row["seed"])
    if kind.turn == REVIEW:
        return Mistake(cell, row["review"])
    return Mistake(cell, row["review"], follow_ups(analysis.study, cell, kind.turn)[0], row["text"])
