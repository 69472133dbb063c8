"""What a try adds to a run's manifest. It is sealed with the rest, and is all that a later report needs."""

import re
from typing import Literal

from pydantic import ConfigDict, Field

from lab.common.frozen import Frozen
from lab.study.types import NO_PREFIX

PLACEBO = "placebo"
HELD_OUT = "held-out"


class PromptPart(Frozen):
    """A stretch of the prompt, with the white space after it. A prompt is exactly its parts, joined."""

    heading: str = ""
    """Headings that open this part and also cover later ones. They stay when it is cut."""
    lead_in: str = ""
    """The words that introduce a list which goes on in later parts. They stay while any of it does."""
    body: str
    in_list: bool = False
    """Whether it starts within a list whose lead-in is in an earlier part."""

    @property
    def text(self) -> str:
        return self.heading + self.lead_in + self.body


class Fraction(Frozen):
    """Some subsets of a prompt's parts, each as the parts that it leaves out, and the pairs that they review."""

    pairs: tuple[str, ...]
    cuts: tuple[tuple[int, ...], ...]


class Ablation(Frozen):
    parts: tuple[PromptPart, ...]
    selection: tuple[str, ...]
    """The pairs on which parts are judged and cuts are chosen."""
    held_out: tuple[str, ...]
    """The pairs on which the one result is tested."""
    on_reserve: bool = False
    """Whether those are of the study's reserve, and so no part of the try's own run."""
    fractions: tuple[Fraction, ...] = ()
    """Empty in version 1, which left out one part at a time, in up to `most_cuts` rounds."""
    most_cuts: int = 0
    seeds: int = 1
    turns: tuple[str, ...] = ()


class Sizing(Frozen):
    """What `--hours` measured, and how much of the study it kept."""

    hours: float
    replies_per_second: float
    seeds: int
    voices: int
    pairs: int
    reduced: bool


class PromptOrigin(Frozen):
    """Where a prompt's text was taken from. Paths start at the top of its repository, or else at its folder."""

    arm: str
    file: str | None
    """None for a pipe."""
    read_as: str
    revision: str | None = None
    commit: str | None = None
    imports: tuple[str, ...] = ()


class Tryout(Frozen):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    version: Literal[1, 2] = 2
    request: str
    """The hash of all that the command asked for. The same hash resumes the run."""
    setting: str
    """The same without the prompts' texts, so that an edited prompt finds its earlier sizing."""
    prompt: str
    """The arm that is tried; in a ranking, the first that was given."""
    others: tuple[str, ...] = ()
    """The further arms of a ranking."""
    against: str
    """What its hypotheses compare it with: the old prompt's arm, or `none`; in version 1, the placebo's."""
    regression_gate: bool = Field(alias="gate")
    """Whether all hypotheses must pass, so that each is tested at unadjusted alpha."""
    half: Literal["working", "reserve"] | None = None
    """Which of its study's plans it runs on. None if the study has no reserve."""
    sizing: Sizing | None = None
    ablation: Ablation | None = None
    origins: tuple[PromptOrigin, ...] = ()
    """One for each file that was given. Files with the same text name the same arm."""
    picked_from: int = 0
    """For one prompt, among how many an earlier try ranked it on this model and these plans."""

    @property
    def candidates(self) -> tuple[str, ...]:
        return self.prompt, *self.others

    @property
    def as_given(self) -> tuple[str, ...]:
        """The arm of each file. Two would be an old and a new, so a ranking that got a text twice names it twice."""
        if self.is_update:
            return self.against, self.prompt
        return tuple(each.arm for each in self.origins) or self.candidates

    @property
    def has_placebo(self) -> bool:
        return not (self.is_update or self.others)

    @property
    def is_update(self) -> bool:
        """Whether a new prompt is compared with an old one."""
        return self.against not in (NO_PREFIX, PLACEBO)


class Stage(Frozen):
    """Marks a run as one step of a try's ablation."""

    version: Literal[1] = 1
    of: str
    """The name of the try."""
    cut: tuple[int, ...]
    """The parts cut before this step, numbered from 1."""


def stage_name(name: str, run_id: str, step: str) -> str:
    """It holds a piece of the try's id, so that a later try of the same name does not take the step for its own."""
    return f"{name[:70]}+{step}-{run_id[:6]}"


def try_of(name: str) -> str | None:
    """The piece of a try's id in the name of one of its steps. None for any other run."""
    found = re.search(rf"\+(?:round-\d+|{HELD_OUT})-([0-9a-f]{{6}})$", name)
    return found[1] if found else None
