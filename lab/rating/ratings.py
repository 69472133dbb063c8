"""A run's stored ratings: every version of every answer, and the raters who are left out."""

from pathlib import Path
from typing import Literal

from pydantic import model_validator

from lab.common.files import write_whole
from lab.common.frozen import Frozen
from lab.rating.key import packets_folder
from lab.rating.versions import Rating, Version, rating_of
from lab.store.records import read_record
from lab.store.run import Run


class _FirstRating(Frozen):
    answer: str
    earlier: tuple[str, ...] = ()

    def versions(self) -> list[Version]:
        return [
            Version(answer=answer, origin="version-1", where="an earlier import", replaced=answer != self.answer)
            for answer in (self.answer, *self.earlier)
        ]


class _FirstRatings(Frozen):
    """Version 1, which did not record where an answer came from."""

    version: Literal[1]
    by_id: dict[str, dict[str, _FirstRating]]


class Ratings(Frozen):
    version: Literal[2] = 2
    by_id: dict[str, dict[str, tuple[Version, ...]]] = {}  # noqa: RUF012 (pydantic copies it)
    """By id, and then by column."""
    excluded: tuple[str, ...] = ()
    """Raters whose answers are kept, and count in no figure."""

    @model_validator(mode="before")
    @classmethod
    def _upgrade(cls, stored: object) -> object:
        if not isinstance(stored, dict) or stored.get("version") != 1:
            return stored
        rows = _FirstRatings.model_validate(stored).by_id
        return {"by_id": {id_: {column: each.versions() for column, each in row.items()} for id_, row in rows.items()}}

    def current(self) -> dict[str, dict[str, Rating]]:
        """By id and column, what counts now. What was never answered is left out."""
        rows = {
            id_: {column: rating for column, versions in row.items() if any(rating := rating_of(versions))}
            for id_, row in self.by_id.items()
        }
        return {id_: row for id_, row in rows.items() if row}


def read_ratings(run: Run) -> Ratings:
    return read_record(_path(run), Ratings) if _path(run).exists() else Ratings()


def write_ratings(run: Run, ratings: Ratings) -> None:
    write_whole(_path(run), ratings.model_dump_json(indent=1))


def _path(run: Run) -> Path:
    return packets_folder(run) / "ratings.json"
