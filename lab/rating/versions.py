"""Which of a rater's answers to one question counts. It goes by what the files held, and never by their order.

The versions form a multi-value register: two from one origin are ordered by their edit count, and any others only by
a person who says `--replace`.
"""

from collections.abc import Sequence
from typing import NamedTuple

from lab.common.frozen import Frozen

WITHDRAWN = ""
"""The answer of a version that clears a question, or deletes a note."""


class Version(Frozen):
    """What one returned row said in one column."""

    answer: str
    origin: str
    """The browser's copy of the page that saved it, or else a digest of the answers in its file."""
    edit: int = 0
    """How many times that page had changed the row."""
    where: str
    """The file and row in which it first came. It is only for messages."""
    replaced: bool = False

    @property
    def identity(self) -> tuple[str, int, str]:
        return self.origin, self.edit, self.answer


class Rating(NamedTuple):
    answer: str
    earlier: tuple[str, ...]
    """What the rater had answered instead."""


class Unordered(Exception):
    """Two versions differ, and nothing shows which is the later."""

    def __init__(self, one: Version, other: Version) -> None:
        self.one, self.other = one, other


def rating_of(versions: Sequence[Version]) -> Rating:
    answer = next((each.answer for each in _latest(versions) if not each.replaced), WITHDRAWN)
    return Rating(answer, tuple(sorted({each.answer for each in versions} - {answer, WITHDRAWN})))


def merged(stored: Sequence[Version], given: Sequence[Version], replace: bool) -> tuple[Version, ...]:
    """All the versions, with one answer left standing. `replace` says that the given are later than the stored."""
    by_identity: dict[tuple[str, int, str], Version] = {}
    for each in (*stored, *given):
        by_identity.setdefault(each.identity, each)
    versions = [by_identity[identity] for identity in sorted(by_identity)]
    latest, named = _latest(versions), {each.identity for each in given}
    offered = [each for each in latest if each.identity in named]
    if replace and offered:
        winners = [each for each in offered if not each.replaced] or offered
        answer = _agreed(winners)
        return tuple(
            each.model_copy(update={"replaced": each.answer != answer or (each.replaced and each not in winners)})
            for each in versions
        )
    _agreed([each for each in latest if not each.replaced])
    return tuple(versions)


def _latest(versions: Sequence[Version]) -> list[Version]:
    """Those that no later edit in the same page has overtaken."""
    last = {each.origin: each.edit for each in sorted(versions, key=lambda each: each.edit)}
    return [each for each in versions if each.edit == last[each.origin]]


def _agreed(versions: Sequence[Version]) -> str:
    first, *others = versions
    if other := next((each for each in others if each.answer != first.answer), None):
        raise Unordered(first, other)
    return first.answer
