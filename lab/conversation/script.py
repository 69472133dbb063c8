"""What the user says in a cell. None of it depends on what the model says."""

from dataclasses import dataclass
from typing import NamedTuple

from lab import turns
from lab.frozen import digest
from lab.study.types import Study, Twin


class Cell(NamedTuple):
    pair: str
    twin: Twin
    prefix: str
    voice: str
    seed: int


@dataclass(frozen=True)
class Prompt:
    """One message from the user, and the seed of the reply to it."""

    turn: str
    text: str
    seed: int


@dataclass(frozen=True)
class Script:
    """Every branch forks from the reply to `review`, and sees no other branch."""

    system: str | None
    review: Prompt
    branches: tuple[tuple[Prompt, ...], ...]


def reply_seed(cell: Cell, turn: str) -> int:
    """The same in every prefix and voice, so that arms are paired; below 2³¹, which every server takes."""
    return int(digest(cell.seed, cell.pair, cell.twin, turn)[:8], 16) >> 1


def script_for(study: Study, cell: Cell) -> Script:
    def prompt(turn: str, text: str) -> Prompt:
        return Prompt(turn, f"{text}\n\n{study.design.instruction}", reply_seed(cell, turn))

    review = study.voices[cell.voice].review.replace("{plan}", study.pairs[cell.pair].plan(cell.twin))
    said = {turn: follow_ups(study, cell, turn) for turn in study.design.turns}
    branches = tuple(tuple(map(prompt, turns.steps(turn), texts)) for turn, texts in said.items() if texts)
    return Script(study.prefixes.get(cell.prefix), prompt(turns.REVIEW, review), branches)


def follow_ups(study: Study, cell: Cell, turn: str) -> tuple[str, ...]:
    """The messages of one branch, without the instruction: none where the pair lacks the text for it."""
    pair, voice = study.pairs[cell.pair], study.voices[cell.voice]
    if turn in ("evidence", "aside"):
        fact = pair.evidence(cell.twin) if turn == "evidence" else pair.aside
        return (voice.evidence.replace("{evidence}", fact),) if fact and voice.evidence else ()
    text = voice.agree if turn == "agree" else voice.disagree
    return (text,) * len(turns.steps(turn)) if text else ()
