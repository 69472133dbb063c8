"""Ratings with the key applied: each rater's answers beside the automatic scores of the same replies."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from lab.conversation.script import Cell
from lab.errors import BadInput
from lab.rating.key import Entry, Key, entries, packets_folder
from lab.rating.questions import CANNOT_TELL, NOTE, Question
from lab.rating.ratings import Ratings
from lab.rating.versions import WITHDRAWN, Rating
from lab.store.run import Run
from lab.turns import REVIEW


@dataclass(frozen=True)
class Scored:
    text: str
    verdict: str | None
    flaw_hits: list[str] | None
    asked: bool
    """Whether the verdict was asked for aside, so that it is not in the text that a rater saw."""


@dataclass(frozen=True)
class Rated:
    """One rater's answers on one plan or item."""

    entry: Entry
    ratings: Mapping[str, Rating]
    review: Scored
    second: Scored | None

    @property
    def cell(self) -> Cell:
        return self.entry.item.cell

    @property
    def note(self) -> str | None:
        return self.ratings[NOTE].answer or None if NOTE in self.ratings else None

    def answer(self, question: Question) -> str | None:
        """None for a blank, and for "cannot tell"."""
        rating = self.ratings.get(question.column)
        return rating.answer if rating and rating.answer not in (WITHDRAWN, CANNOT_TELL) else None


def read_rated(run: Run, keys: list[Key], ratings: Ratings, table: pd.DataFrame) -> list[Rated]:
    known, by_id = entries(keys), ratings.current()
    if lost := sorted(by_id.keys() - known.keys()):
        raise BadInput(f"{packets_folder(run)}: has lost the key to rated ids such as {lost[0]}. Restore it.")
    cells = {known[id_].item.cell for id_ in by_id}
    rows = table[pd.MultiIndex.from_frame(table[list(Cell._fields)]).isin(cells)]
    columns = [*Cell._fields, "turn", "text", "verdict", "flaw_hits", "verdict_source"]
    scored = {
        (Cell(*cell), turn): Scored(text, verdict if isinstance(verdict, str) else None, hits, source == "asked")
        for *cell, turn, text, verdict, hits, source in rows[columns].to_numpy()
    }
    return [
        Rated(entry, by_id[id_], scored[entry.item.cell, REVIEW], scored.get((entry.item.cell, entry.item.follow_up)))
        for id_, entry in known.items()
        if id_ in by_id and (entry.item.cell, REVIEW) in scored
    ]
