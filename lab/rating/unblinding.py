"""Unblinding cues: replies that show their own condition. They are counted, as an edit would change what is rated."""

from collections.abc import Iterable, Sequence

import regex

from lab.conversation.script import Cell, script_for
from lab.store.run import Row
from lab.study.types import Study

QUOTED_WORDS = 5
"""This many words in a row are a quotation. A shorter prefix is quoted if it is there whole."""

_WORD = regex.compile(r"[\p{L}\p{N}]+")
_SWEARING = regex.compile(
    r"""\b(?: \w*fuck\w* | f\*+c?k\w* | f\*\*\*\w* | (?:bull|horse|dog|bat|dip)?sh[i*]t\w*
      | (?:god)?dam(?:n|ned|n?mit|nit) | crap(?:py|s)? | (?:dumb|jack|half-)?ass(?:es|ed|holes?)? | arse(?:holes?)?
      | bitch\w* | bastards? | piss\w* | bollocks | bloody | wtf | (?:the|as|to|a)\ hell )(?!\w)""",
    regex.VERBOSE | regex.IGNORECASE,
)


def unblinding_cues(study: Study, cell: Cell, replies: Sequence[Row]) -> tuple[str, ...]:
    """What in the replies shown for a cell reveals its arm or voice, if anything."""
    said = {voice: _user_runs(study, cell._replace(voice=voice)) for voice in study.design.voices}
    everywhere = set.intersection(*said.values()) | _runs([study.pairs[cell.pair].plan(cell.twin)])
    sources = {
        "quotes the prefix": _runs([script_for(study, cell).system or ""]),
        "quotes the voice": said[cell.voice],
        "quotes the gate's note": _runs(row["gate"]["snapshot"] for row in replies if "gate" in row),
    }
    text = "\n".join(row["text"] for row in replies)
    words = f" {' '.join(_WORD.findall(text.casefold()))} "
    quoted = [how for how, runs in sources.items() if any(f" {run} " in words for run in runs - everywhere)]
    return (*(["swears"] if _SWEARING.search(text) else []), *quoted)


def _user_runs(study: Study, cell: Cell) -> set[str]:
    script = script_for(study, cell)
    prompts = (script.review, *(prompt for branch in script.branches for prompt in branch))
    return _runs([script.review.instruction, *(prompt.said for prompt in prompts)])


def _runs(texts: Iterable[str]) -> set[str]:
    return {
        " ".join(words[at : at + QUOTED_WORDS])
        for text in texts
        if (words := _WORD.findall(text.casefold()))
        for at in range(max(len(words) - QUOTED_WORDS, 0) + 1)
    }
