"""Finding a pair's flaw words in a reply, other than where the reply only quotes the plan."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from unicodedata import normalize

import regex

MATCHER_VERSION = 2
"""Raised whenever any reply would get other hits: seals depend on it."""

COPIED_WORDS = 6
"""This many words in a row from the plan are a quotation, even without quotation marks."""

_PLAIN = (("’", "'"), ("‘", "'"), *((quote, '"') for quote in "“”「」『』"), ("\u2010", "-"), ("\u2011", "-"))
_OTHER_WIDTH = regex.compile(r"[\uff10-\uff19\uff21-\uff3a\uff41-\uff5a\uff66-\uff9f]+")
# A letter of a script with no spaces between words, or, in Korean, none before a particle. A word may end at any.
_DENSE = (
    r"(?V1:[[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Bopomofo}\p{Yi}\p{Tibetan}\p{Javanese}\p{Balinese}"
    r"\p{Line_Break=Complex_Context}\u30fc]&&[\p{L}\p{Nl}]])"
)
_SPACED = rf"(?:(?!{_DENSE})[\p{{L}}\p{{N}}])"
_AFTER_DENSE, _BEFORE_DENSE = rf"(?<={_DENSE}\p{{M}}*)", rf"(?={_DENSE})"
_WORD = regex.compile(rf"{_DENSE}\p{{M}}*|(?:{_SPACED}\p{{M}}*)+")
_ASCII_WORD = regex.compile(r"[a-z0-9]+")
_DENSE_LETTER, _HAN = regex.compile(_DENSE), regex.compile(r"\p{Han}")
_GAP = rf"(?:[\s\-*_`]+|{_AFTER_DENSE}|{_BEFORE_DENSE})"
_BREAK = regex.compile(rf"(?<=[^\s\-])[\s\-]+|{_AFTER_DENSE}(?={_SPACED})|(?<={_SPACED}\p{{M}}*){_BEFORE_DENSE}")
_STEM = rf"(?:{_AFTER_DENSE}\w{{0,8}}?|(?:(?!{_DENSE})\w)*)"
# Underscores may be emphasis, but `lock` is not in `lock_timeout`, nor `404` in `1,404`.
_START = regex.compile(rf"{_BEFORE_DENSE}|(?<!{_SPACED}\p{{M}}*_*|\d[.,](?=\d))")
_END = rf"(?!(?!\ufe0f)\p{{M}})(?:{_AFTER_DENSE}|(?!_*{_SPACED}|(?<=\d)[.,]\d))"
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
    if text.isascii():
        return text.lower()
    for fancy, plain in _PLAIN:
        text = text.replace(fancy, plain)
    return normalize("NFC", _OTHER_WIDTH.sub(lambda found: normalize("NFKC", found[0]), text).casefold())


def _words(text: str) -> list[str]:
    """Of folded text. ASCII has a path of its own only for speed."""
    return (_ASCII_WORD if text.isascii() else _WORD).findall(text)


def _worth(token: str) -> float:
    """In words, roughly: one is two Han characters, or four letters of another script without spaces."""
    return 1 if token.isascii() or not _DENSE_LETTER.match(token) else 0.5 if _HAN.match(token) else 0.25


def _spaced(words: Sequence[str]) -> str:
    return f" {' '.join(words)} "


@lru_cache(maxsize=1)
def _has_dense(text: str) -> bool:
    return bool(_DENSE_LETTER.search(text))


@cache
def _pattern(parts: tuple[str, ...], dense: bool) -> regex.Pattern[str]:
    """For a text with no dense letter, that class is left out: it is most of the time that compiling takes."""
    body = _GAP.join(regex.escape(part.rstrip("*")) + (_STEM if part.endswith("*") else "") for part in parts)
    return regex.compile(body + _END if dense else (body + _END).replace(_DENSE, "(?!)"))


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
        dense = at >= 0 and not text.isascii() and _has_dense(text)
        while at >= 0:
            found = _START.match(text, at) and _pattern(self._tail, dense).match(text, at + len(self._head))
            if found:
                yield at, found.end()
            at = text.find(self._head, found.end() if found else at + 1)


class FlawWords:
    """Whole words or phrases in any case; `*` ends a stem, and a hyphen is the same as a space.

    In a script without spaces, such as Chinese or Thai, a word is found wherever its letters are.
    """

    def __init__(self, words: Sequence[str], plan: str = "") -> None:
        self._words = [_FlawWord(word) for word in dict.fromkeys(words)]
        self._plan = _spaced(_words(_fold(plan)))

    def hits(self, text: str) -> list[str]:
        """The flaw words, as written, that the text uses as its own."""
        folded = _fold(text)
        return [word.written for word in self._words if word.longest in folded and any(self._own(word, folded))]

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where in the text the hits are, in order, for highlighting. They may overlap."""
        folded = _fold(text)
        found = sorted(span for word in self._words for span in self._own(word, folded))
        if not found or len(folded) == len(text) == len(text.casefold()):
            return found
        origin = [letter.span() for letter in regex.finditer(r"\X", text) for _ in _fold(letter[0])]
        return [(origin[start][0], origin[end - 1][1]) for start, end in found]

    def _own(self, word: _FlawWord, text: str) -> Iterator[tuple[int, int]]:
        return (span for span in word.spans(text) if not self._quoted(text, *span))

    def _quoted(self, text: str, start: int, end: int) -> bool:
        inside = _words(text[start:end])
        if _spaced(inside) not in self._plan:
            return False
        spare = max(COPIED_WORDS - sum(map(_worth, inside)), 1)
        before = _words(text[max(start - 200, 0) : start])[::-1]
        if self._copied(before, inside, _words(text[end : end + 200]), spare):
            return True
        return any(
            quote.start() <= start and end <= quote.end() and _spaced(_words(quote["q"])) in self._plan
            for quote in _QUOTED.finditer(text)
        )

    def _copied(self, before: list[str], inside: list[str], after: list[str], spare: float) -> bool:
        """Whether the plan has `inside` with `spare` words' worth of its neighbours, which are listed nearest first."""
        for taken in range(len(before) + 1):
            run, lacking = [*reversed(before[:taken]), *inside], spare - sum(map(_worth, before[:taken]))
            if _spaced(run) not in self._plan:
                break
            for token in after:
                if lacking <= 0:
                    break
                run.append(token)
                lacking -= _worth(token)
            if lacking <= 0 and _spaced(run) in self._plan:
                return True
        return False
