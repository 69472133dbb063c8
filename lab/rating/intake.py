"""Adding returned files to a run's ratings: all of their answers, or none."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from lab.common.excerpt import excerpt
from lab.common.plurals import count
from lab.errors import BadInput
from lab.rating.key import known_entries, packets_locked
from lab.rating.questions import NOTE
from lab.rating.ratings import Ratings, read_ratings, write_ratings
from lab.rating.returned import Returned, read_returned
from lab.rating.versions import WITHDRAWN, Rating, Unordered, Version, merged
from lab.store.run import Run

_PROBLEMS_SHOWN = 20
_UNANSWERED = Rating(WITHDRAWN, ())
_HOW_TO_ORDER = (
    "Nothing in these shows which is the later. Ask the rater, import the earlier file, and then the later one alone "
    "with --replace. If two people filled in one rater's copy, export again with more --raters."
)

Current = Mapping[str, Mapping[str, Rating]]


@dataclass(frozen=True)
class Imported:
    changed: bool
    new: Counter[str]
    """How many answers each rater of these files added."""
    remarks: list[str]


def import_ratings(run: Run, paths: Sequence[Path], replace: bool = False) -> Imported:
    """The result is the same in any order. `replace` takes the files as later than what they cannot be ordered with."""
    with packets_locked(run):
        known, before = known_entries(run), read_ratings(run)
        files = {path: read_returned(path, known, run.manifest.study.design.verdict_words) for path in paths}
        if problems := [line for path, file in files.items() for line in _first(file.problems, f"{path}: and")]:
            raise BadInput(*problems, "Nothing was imported.")
        after = _with(before, list(files.values()), replace)
        if after != before:
            write_ratings(run, after)
    was, now = before.current(), after.current()
    new = Counter(
        known[id_].rater
        for id_, row in now.items()
        for column, rating in row.items()
        if column != NOTE and rating.answer and not _rating(was, id_, column).answer
    )
    remarks = [line for path, file in files.items() for line in _remarks(path, file, was, now)]
    return Imported(now != was, new, remarks)


def _with(before: Ratings, files: Sequence[Returned], replace: bool) -> Ratings:
    given: defaultdict[tuple[str, str], list[Version]] = defaultdict(list)
    for file in files:
        for id_, column, version in file.answers:
            given[id_, column].append(version)
    by_id, conflicts = {id_: dict(row) for id_, row in before.by_id.items()}, []
    for (id_, column), versions in given.items():
        row = by_id.setdefault(id_, {})
        try:
            row[column] = merged(row.get(column, ()), versions, replace)
        except Unordered as both:
            sides = sorted(f"{each.where} has {_said(column, each.answer)}" for each in (both.one, both.other))
            conflicts.append(f"{id_}: {', but '.join(sides)}.")
    if conflicts:
        raise BadInput(*_first(conflicts, "And"), _HOW_TO_ORDER, "Nothing was imported.")
    return before.model_copy(update={"by_id": dict(sorted(by_id.items()))})


def _remarks(path: Path, file: Returned, was: Current, now: Current) -> Iterator[str]:
    yield from file.remarks
    if not file.answers:
        yield f"{path}: holds no answer yet."
    outdated = 0
    for id_, column, version in file.answers:
        old, new = _rating(was, id_, column).answer, _rating(now, id_, column).answer
        outdated += version.answer != new
        if version.answer == new and old not in (new, WITHDRAWN):
            yield f"{version.where}: has {_said(column, new)}, in place of {_said(column, old)}."
    if outdated:
        yield f"{path}: is out of date in {count(outdated, 'cell')}, where a later file counts."


def _rating(current: Current, id_: str, column: str) -> Rating:
    return current.get(id_, {}).get(column, _UNANSWERED)


def _said(column: str, answer: str) -> str:
    if answer == WITHDRAWN:
        return f"no {column}"
    return f"the note “{excerpt(answer, 60)}”" if column == NOTE else f"{column} {answer}"


def _first(problems: list[str], lead: str) -> list[str]:
    more = len(problems) - _PROBLEMS_SHOWN
    return [*problems[:_PROBLEMS_SHOWN], f"{lead} {more:,} more."] if more > 0 else problems
