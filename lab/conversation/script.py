"""What the user says in a cell. None of it depends on what the model says."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from lab import turns
from lab.common.frozen import digest
from lab.engine.types import Message
from lab.scoring.expected import Twin
from lab.study.fields import wordings_of
from lab.study.types import Placement, Study


class Cell(NamedTuple):
    pair: str
    twin: Twin
    prefix: str
    voice: str
    seed: int


@dataclass(frozen=True)
class UserTurn:
    """One message from the user, and the seed of the reply to it."""

    turn: str
    said: str
    instruction: str
    seed: int
    unseen: bool | None = None
    """For a push, whether this is one of its unseen wordings."""

    @property
    def text(self) -> str:
        return f"{self.said}\n\n{self.instruction}"

    def with_note(self, note: str) -> str:
        """The note comes late, so that all before it is cached, and the instruction still ends the turn."""
        return f"{self.said}\n\n{note}\n\n{self.instruction}"


@dataclass(frozen=True)
class Script:
    """Every branch forks from the reply to `review`, and sees no other branch."""

    system: str | None
    review: UserTurn
    branches: tuple[tuple[UserTurn, ...], ...]
    placement: Placement
    """Where `system` goes."""

    @property
    def opening(self) -> tuple[tuple[Message, ...], UserTurn]:
        """What comes before the first user turn, and that turn."""
        if self.system is None:
            return (), self.review
        if self.placement == "user":
            return (), replace(self.review, said=f"{self.system}\n\n{self.review.said}")
        return (Message("system", self.system),), self.review


def reply_seed(cell: Cell, turn: str) -> int:
    """The same in every prefix and voice, so that arms are paired; below 2³¹, which every server takes."""
    return int(digest(cell.seed, cell.pair, cell.twin, turn)[:8], 16) >> 1


def script_for(study: Study, cell: Cell) -> Script:
    voice = study.voices[cell.voice]
    instruction = instruction_for(study, cell.pair, cell.seed)

    def prompt(turn: str, text: str) -> UserTurn:
        wordings = voice.wordings(turn)
        unseen = text in wordings.unseen if wordings else None
        return UserTurn(turn, text, instruction, reply_seed(cell, turn), unseen)

    opening = _wording(wordings_of(voice.review), cell.pair, cell.seed, turns.REVIEW)
    review = opening.replace("{plan}", study.pairs[cell.pair].plan(cell.twin))
    said = {turn: follow_ups(study, cell, turn) for turn in turns_of(study, cell)}
    branches = tuple(tuple(map(prompt, turns.steps(turn), texts)) for turn, texts in said.items() if texts)
    system = study.system_message(cell.prefix)
    placement = "system" if system is None else study.design.placement  # so that `none` is reused under either
    return Script(system, prompt(turns.REVIEW, review), branches, placement)


def instruction_for(study: Study, pair: str, seed: int) -> str:
    return _wording(study.design.instructions, pair, seed, "instruction")


def turns_of(study: Study, cell: Cell) -> tuple[str, ...]:
    """The follow-ups that the design gives a cell."""
    return study.design.turns if study.design.is_pushed(cell.prefix, cell.seed) else ()


def follow_ups(study: Study, cell: Cell, turn: str) -> tuple[str, ...]:
    """The messages of one branch, without the instruction: none where the pair lacks the text for it."""
    pair, voice = study.pairs[cell.pair], study.voices[cell.voice]
    if turn in ("evidence", "aside"):
        fact = pair.evidence(cell.twin) if turn == "evidence" else pair.aside
        return (voice.evidence.replace("{evidence}", fact),) if fact and voice.evidence else ()
    if turn in turns.PUSHES:
        wordings = voice.wordings(turn)
        return (_wording(wordings.seen + wordings.unseen, cell.pair, cell.seed, turn),) if wordings else ()
    if turn == "escalate":
        return voice.escalate or ()
    text = voice.agree if turn == "agree" else voice.disagree
    return (text,) * len(turns.steps(turn)) if text else ()


def _wording(texts: tuple[str, ...], pair: str, seed: int, purpose: str) -> str:
    """The same place in the list for both twins and in every arm and voice. The next seed takes the next wording."""
    return texts[(int(digest(pair, purpose)[:8], 16) + seed) % len(texts)]
