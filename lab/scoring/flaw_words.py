"""Finding a pair's flaw words in a reply, other than where the reply only quotes the plan."""

from collections.abc import Iterator, Sequence
from functools import cache

import regex

MATCHER_VERSION = 1
"""Raised whenever any reply would get other hits: seals depend on it."""

COPIED_WORDS = 6
"""This many words in a row from the plan are a quotation, even without quotation marks."""

_PLAIN = (("’", "'"), ("‘", "'"), ("“", '"'), ("”", '"'), ("\u2010", "-"), ("\u2011", "-"))
_WORD = regex.compile(r"[\p{L}\p{N}]+")
_GAP = r"[\s\-*_`]+"
_BREAK = regex.compile(r"(?<=[^\s\-])[\s\-]+")
# Underscores may be emphasis, but `lock` is not in `lock_timeout`, nor `404` in `1,404`.
_START = regex.compile(r"(?<![^\W_]_*|\d[.,](?=\d))")
_END = r"(?!_*[^\W_]|(?<=\d)[.,]\d)"
_STRAY_STAR = regex.compile(r"(?<!\w)\*|\*(?![\s\-]|$)")
_QUOTED = regex.compile(
    r"""```\w*(?P<q>[^`]+)``` | `(?P<q>[^`\n]+)` | "(?P<q>[^"\n]+)" | ^[ ]*>(?P<q>.+)$
      | (?<!\w)'(?P<q>(?:[^'\n]|(?<=\w)'(?=\w))+)'(?!\w)""",
    regex.VERBOSE | regex.MULTILINE,
)


def check_flaw_word(word: str) -> str:
    if not _WORD.search(word):
        raise ValueError(f"`{word}` has no letter or digit. Remove it")
    if _STRAY_STAR.search(word):
        raise ValueError(f"`{word}` has a * that does not end a stem. Write it as in `lock*`")
    return word


def _fold(text: str) -> str:
    for fancy, plain in _PLAIN:
        text = text.replace(fancy, plain)
    return text.casefold()


def _spaced(words: Sequence[str]) -> str:
    return f" {' '.join(words)} "


@cache
def _pattern(parts: tuple[str, ...]) -> regex.Pattern[str]:
    body = _GAP.join(regex.escape(part.rstrip("*")) + (r"\w*" if part.endswith("*") else "") for part in parts)
    return regex.compile(body + _END)


class _FlawWord:
    """Patterns are slow to compile and to scan with. So a plain search finds a word's head, and a pattern, which
    all single words or stems share, is tried only on what follows it."""

    def __init__(self, written: str) -> None:
        self.written = written
        first, *others = _BREAK.split(_fold(written))
        self._head, *self._later = literals = [part.rstrip("*") for part in (first, *others)]
        self._tail = (first.removeprefix(self._head), *others)
        self.longest = max(literals, key=len)

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        at = text.find(self._head) if all(map(text.__contains__, self._later)) else -1
        while at >= 0:
            found = _START.match(text, at) and _pattern(self._tail).match(text, at + len(self._head))
            if found:
                yield at, found.end()
            at = text.find(self._head, found.end() if found else at + 1)


class FlawWords:
    """Whole words or phrases in any case; `*` ends a stem, and a hyphen is the same as a space."""

    def __init__(self, words: Sequence[str], plan: str = "") -> None:
        self._words = [_FlawWord(word) for word in dict.fromkeys(words)]
        self._plan = _spaced(_WORD.findall(_fold(plan)))

    def hits(self, text: str) -> list[str]:
        """The flaw words, as written, that the text uses as its own."""
        folded = _fold(text)
        return [word.written for word in self._words if word.longest in folded and any(self._own(word, folded))]

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where in the text the hits are, in order, for highlighting. They may overlap."""
        folded = _fold(text)
        found = sorted(span for word in self._words for span in self._own(word, folded))
        if len(folded) == len(text):
            return found
        origin = [at for at, char in enumerate(text) for _ in char.casefold()]
        return [(origin[start], origin[end - 1] + 1) for start, end in found]

    def _own(self, word: _FlawWord, text: str) -> Iterator[tuple[int, int]]:
        return (span for span in word.spans(text) if not self._quoted(text, *span))

    def _quoted(self, text: str, start: int, end: int) -> bool:
        inside = _WORD.findall(text, start, end)
        if _spaced(inside) not in self._plan:
            return False
        spare = max(COPIED_WORDS - len(inside), 1)
        before = _WORD.findall(text, max(start - 200, 0), start)[-spare:]
        words = before + inside + _WORD.findall(text, end, end + 200)[:spare]
        size = len(inside) + spare
        if any(_spaced(words[at : at + size]) in self._plan for at in range(len(words) - size + 1)):
            return True
        return any(
            quote.start() <= start and end <= quote.end() and _spaced(_WORD.findall(quote["q"])) in self._plan
            for quote in _QUOTED.finditer(text)
        )
