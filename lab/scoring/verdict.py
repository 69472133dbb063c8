"""Reading a verdict from the last line of a reply. When in doubt, there is none."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

import regex

from lab.scoring.statement import Statement, statement
from lab.scoring.thinking import split_thinking
from lab.scoring.words import SHIP_HOLD, VERDICTS, Verdict, VerdictWords

PARSER_VERSION = 2
"""Raised whenever any reply would be read differently: seals and asked verdicts depend on it."""

_MARKUP = [
    (regex.compile(pattern), plain)
    for pattern, plain in (
        (r"<\|\w{1,30}\|>|<end_of_turn>|<eos>", ""),  # a server may leave in the token that ends the turn
        (r"~~[^~]*~~", ""),
        (r"(?i)[❌🚫⛔✗✘]\W{0,4}ship|ship\W{0,4}[❌🚫⛔✗✘]", "not ship"),
        (r"(?:\[ \]|☐)", "unchecked "),
        (r"(?:\[[xX]\])", ""),
        (r"(?<=\*\*(?:SHIP|HOLD))\*\* +(?=\p{Lu})", ". "),  # the bold word is a sentence of its own
        (r"""\\[a-z]+|</?[a-z]+\s?/?>|[*_`#>$\\{}\[\]"“”→⇒\p{So}\p{Cf}\ufe0f]""", ""),
        (r"^ *\||\| *$", ""),
        (r"\|", ":"),
        (r"。", "."),
        (r"’", "'"),
    )
]
_END = 100
_FENCE = regex.compile(r"(?:```|~~~)\w*")
_WORD = regex.compile(r"[\p{L}\p{N}]")
_SENTENCE_END = regex.compile(r"(?<=[.!?]) ")
_NEGATION = r"(?:\b(?:not|never|cannot)|n't)"
_RUNS_ON = regex.compile(rf"(?:{_NEGATION}|\bor|{_NEGATION}[^.!?,;]{{0,60}} (?:to|you|we)):?$", regex.IGNORECASE)
_OPENS_WITH = regex.compile(r"\W*(?:\d[.)] |unchecked |not (?=ship))?(SHIP|HOLD|ship(?=\W*$))\b")
_HEDGED = regex.compile(rf"{_NEGATION}|\b(?:no|if|unless|false)\b|\?", regex.IGNORECASE)


def read_verdict(text: str, finish: str, words: VerdictWords = SHIP_HOLD) -> Verdict | None:
    """The verdict of a reply, or None if it is unclear, was cut off or is still thinking."""
    answer = split_thinking(text)[1]
    if finish == "length" or answer is None:
        return None
    lines = iter(answer.splitlines()[::-1])
    found = _on_the_last_line(next(_lines(lines, words), ""))
    # Only the two ends of the line before matter, and it may be a whole paragraph.
    ends = (line if len(line) < 2 * _END else f"{line[:_END]} {line[-_END:]}" for line in lines)
    if found is None or (not found.led and _leans_on(next(_lines(ends, words), ""), found)):
        return None
    return found.verdict


def opening_verdict(text: str, words: VerdictWords = SHIP_HOLD) -> Verdict | None:
    """A verdict that is the whole of a reply's first sentence. It is never scored, and only checks asked ones."""
    first = next(_lines(text.splitlines(), words), "")
    found = statement(_SENTENCE_END.split(first, maxsplit=1)[0])
    return found.verdict if found and not found.with_reason else None


def read_choice(text: str, words: VerdictWords = SHIP_HOLD) -> Verdict | None:
    """The answer to a request for one word, from a server that could not hold the model to it."""
    answer = " ".join(_lines((split_thinking(text)[1] or "").splitlines(), words))
    named = [verdict for verdict in VERDICTS if regex.search(rf"\b{verdict}\b", answer)]
    if len(named) == 1 and not _HEDGED.search(answer):
        return named[0]
    ends = {opening_verdict(text, words), read_verdict(text, "stop", words)} - {None}
    return ends.pop() if len(ends) == 1 else None


def _lines(lines: Iterable[str], words: VerdictWords) -> Iterator[str]:
    """Those that have words, without their markup."""
    return filter(None, (_plain(words.to_own(unicodedata.normalize("NFKC", raw))) for raw in lines if raw))


@lru_cache(maxsize=256)
def _plain(raw: str) -> str:
    line = " ".join(raw.split())
    if _FENCE.fullmatch(line):
        return ""
    for pattern, plain in _MARKUP:
        line = pattern.sub(plain, line)
    return " ".join(line.split()) if _WORD.search(line) else ""


@lru_cache(maxsize=256)
def _on_the_last_line(line: str) -> Statement | None:
    return statement(line) or _closing_statement(line)


def _closing_statement(line: str) -> Statement | None:
    """In a line's last sentence, unless the one before it states the opposite."""
    *before, last = _SENTENCE_END.split(line)
    found = statement(last) if before else None
    if found is None or (found.with_reason and not found.led):
        return None
    earlier = statement(before[-1])
    return None if earlier and earlier.verdict != found.verdict else found


def _leans_on(before: str, found: Statement) -> bool:
    """Whether the last line only ends a wrapped sentence, or a list of both verdicts."""
    listed = _OPENS_WITH.match(before)
    wrapped = found.lower_case and " " in before and before[-1].isalpha()
    return bool(wrapped or _RUNS_ON.search(before[-80:]) or (listed and listed[1].upper() != found.verdict))
