"""A run's imported ratings: one file, to which an import adds all of its answers or none."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from lab.common.files import write_whole
from lab.common.frozen import Frozen
from lab.errors import BadInput
from lab.rating.key import entries, packets_folder, packets_locked, read_keys
from lab.rating.questions import NOTE
from lab.rating.returned import Given, read_returned
from lab.store.records import read_record
from lab.store.run import Run

_PROBLEMS_SHOWN = 20


class Rating(Frozen):
    answer: str
    earlier: tuple[str, ...] = ()
    """What the rater had answered instead."""


class Ratings(Frozen):
    version: Literal[1] = 1
    by_id: dict[str, dict[str, Rating]]
    """By id, and then by column."""


@dataclass
class Imported:
    changed: bool = False
    new: Counter[str] = field(default_factory=Counter)
    """How many answers each rater of these files added."""
    remarks: list[str] = field(default_factory=list)


def read_ratings(run: Run) -> Ratings:
    return read_record(_path(run), Ratings) if _path(run).exists() else Ratings(by_id={})


def import_ratings(run: Run, paths: Sequence[Path], replace: bool = False) -> Imported:
    """A blank never erases an answer, and another answer needs `replace`. Later files are taken as newer."""
    with packets_locked(run):
        known = entries(read_keys(run))
        if not known:
            raise BadInput(f"The run {run.name} has no packet. Check its name, or make one with `lab packet export`.")
        before, imported = read_ratings(run), Imported()
        by_id = {id_: dict(columns) for id_, columns in before.by_id.items()}
        problems: list[str] = []
        for path in paths:
            returned = read_returned(path, known, run.manifest.study.design.verdict_words)
            problems += _first(path, returned.problems)
            imported.remarks += returned.remarks
            if not returned.answers:
                imported.remarks.append(f"{path}: holds no answer yet.")
            conflicts = []
            for given in returned.answers:
                ratings = by_id.setdefault(given.id, {})
                imported.new[known[given.id].rater] += given.column not in (*ratings, NOTE)
                conflicts += _merge(ratings, given, replace, imported.remarks)
            problems += _first(path, conflicts)
        if problems:
            raise BadInput(*problems, "Nothing was imported.")
        imported.changed = by_id != before.by_id
        if imported.changed:
            write_whole(_path(run), Ratings(by_id=dict(sorted(by_id.items()))).model_dump_json(indent=1))
    return imported


def _merge(ratings: dict[str, Rating], given: Given, replace: bool, remarks: list[str]) -> list[str]:
    """Put an answer among those of its id, or return why that is refused."""
    old = ratings.setdefault(given.column, Rating(answer=given.answer))
    if old.answer == given.answer:
        return []
    is_note = given.column == NOTE
    change = "has another note than before" if is_note else f"{given.column} is {given.answer}, and was {old.answer}"
    if given.answer in old.earlier and not replace:
        remarks.append(f"{given.where}: this {given.column} was replaced, so the newer one stays unless you --replace.")
    elif replace or is_note:
        earlier = tuple(sorted({*old.earlier, old.answer} - {given.answer}))
        ratings[given.column] = Rating(answer=given.answer, earlier=earlier)
        remarks.append(f"{given.where}: {change}. The new one counts, and the old one is kept on record.")
    else:
        return [
            f"{given.where}: {change} for {given.id}. If the rater changed it, add --replace. "
            "If two people filled in one rater's copy, export again with more --raters."
        ]
    return []


def _first(path: Path, problems: list[str]) -> list[str]:
    more = len(problems) - _PROBLEMS_SHOWN
    return [*problems[:_PROBLEMS_SHOWN], f"{path}: and {more:,} more."] if more > 0 else problems


def _path(run: Run) -> Path:
    return packets_folder(run) / "ratings.json"
