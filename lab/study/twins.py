"""How alike two plans are."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence, Set
from itertools import pairwise
from unicodedata import normalize

_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[^\W{_IDEOGRAPHS}]+|[{_IDEOGRAPHS}]")
_ASCII_WORDS = {code: chr(code).lower() if _WORD.match(chr(code)) else " " for code in range(128)}
_REVISION = 0.5
_COPY = 0.6

Phrases = Set[tuple[str, str]]


def identity(plan: str) -> str:
    """The same for two texts that are one plan, whatever their white space."""
    return "".join(normalize("NFC", plan).split())


def words(text: str) -> list[str]:
    """In lower case. In a script without spaces, each character stands for a word."""
    if text.isascii():  # the same, and several times as fast
        return text.translate(_ASCII_WORDS).split()
    return _WORD.findall(text.casefold())


def phrases(text: str) -> Phrases:
    """Each two words in a row, which unrelated plans share far less than they share words."""
    return set(pairwise(["", *words(text), ""]))


def shared(one: Set[object], other: Set[object]) -> float:
    """The share of the smaller set that is in the larger, so that an added section does not count against twins."""
    return len(one & other) / max(min(len(one), len(other)), 1)


def is_revision(one: str, other: str) -> bool:
    return shared(phrases(one), phrases(other)) >= _REVISION


def near_copies(fixtures: Sequence[Iterable[str]]) -> list[tuple[int, int]]:
    """Each two fixtures, given as their plans, that share most of their own sentences. The earlier comes first.

    A sentence that a third has too is taken for a template's, which also keeps the work linear.
    """
    first: dict[str, int] = {}
    second: dict[str, int] = {}
    template: set[str] = set()
    for at, plans in enumerate(fixtures):
        for sentence in {each.strip() for plan in plans for line in plan.splitlines() for each in line.split(". ")}:
            if first.setdefault(sentence, at) != at and second.setdefault(sentence, at) != at:
                template.add(sentence)
    own = [0] * len(fixtures)
    common: Counter[tuple[int, int]] = Counter()
    for sentence, at in first.items():
        if sentence not in template:
            own[at] += len(sentence)
            if (other := second.get(sentence)) is not None:
                own[other] += len(sentence)
                common[at, other] += len(sentence)
    return sorted(two for two, size in common.items() if size > _COPY * max(own[two[0]], own[two[1]]))
