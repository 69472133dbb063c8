"""Reading the user's prompt files, and naming their arms."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import regex

from lab.errors import BadInput
from lab.store.tryout import PLACEBO, PromptPart
from lab.study.load import read_prefix
from lab.study.types import NO_PREFIX
from lab.tryout.parts import By, split

MOST_BYTES = 100_000
MOST_PARTS = 60


@dataclass(frozen=True)
class PromptFile:
    path: Path
    arm: str
    text: str


def read_prompts(paths: Sequence[Path]) -> tuple[PromptFile, ...]:
    """One prompt, or an old one and a new one."""
    arms = [_arm(path, unnamed) for path, unnamed in zip(paths, ("old", "prompt")[-len(paths) :], strict=True)]
    if len({arm.casefold() for arm in arms}) < len(arms):
        arms = [f"old-{arms[0]}", f"new-{arms[1]}"]
    return tuple(PromptFile(path, arm, _read(path)) for path, arm in zip(paths, arms, strict=True))


def parts_of(prompt: PromptFile, by: By | None) -> tuple[PromptPart, ...]:
    parts = split(prompt.text, by)
    if len(parts) < 2:
        way_out = f"Leave out --by {by}" if by and len(split(prompt.text)) > 1 else "Try it without --ablate"
        raise BadInput(f"{prompt.path}: has only one {by or 'part'}, so there is nothing to take out. {way_out}.")
    if len(parts) > MOST_PARTS:
        raise BadInput(
            f"{prompt.path}: has {len(parts)} parts by {by}, and the limit is {MOST_PARTS}. "
            "Leave out --by to find the stretch that matters, or give a coarser one."
        )
    return parts


def _read(path: Path) -> str:
    text = read_prefix(path)
    if len(text.encode()) > MOST_BYTES:
        raise BadInput(f"{path}: is longer than a prompt's limit of {MOST_BYTES:,} bytes. Shorten it.")
    return text


def _arm(path: Path, unnamed: str) -> str:
    """A name that is safe as a file's, and is not that of a control. A pipe has none of its own."""
    name = regex.sub(r"\W+", "-", path.stem if path.is_file() else "")[:40].strip("-") or unnamed
    return f"my-{name}" if name.casefold() in (NO_PREFIX, PLACEBO) else name
