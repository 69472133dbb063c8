"""Naming the arms of a try after their files."""

import os
from collections import Counter
from collections.abc import Sequence
from itertools import count
from pathlib import Path

import regex

from lab.store.tryout import PLACEBO
from lab.study.types import NO_PREFIX
from lab.tryout.prompt_files.sources import Pipe, PromptSource

_LONGEST = 40


def of_one_or_two(sources: Sequence[PromptSource]) -> list[str]:
    arms = list(map(_arm, map(_stem, sources), ("old", "prompt")[-len(sources) :]))
    return arms if len({arm.casefold() for arm in arms}) == len(arms) else [f"old-{arms[0]}", f"new-{arms[1]}"]


def of_candidates(sources: Sequence[PromptSource]) -> list[str]:
    """Equal names take the folders in which they differ, then their suffixes, and lastly a number."""
    arms = [_arm(_stem(source)) for source in sources]
    for with_suffix in (False, True):
        for clash in _clashes(arms):
            paths = {n: Path(os.path.abspath(sources[n].given)) for n in clash if _stem(sources[n])}  # noqa: PTH100
            for n, path in paths.items():
                below = path.relative_to(os.path.commonpath([each.parent for each in paths.values()]))
                arms[n] = _arm(str(below if with_suffix else below.with_suffix("")))
    for n in sorted(n for clash in _clashes(arms) for n in clash):
        numbered, taken = (f"{arms[n][: _LONGEST - 3]}-{k}" for k in count(1)), set(map(str.casefold, arms))
        arms[n] = next(arm for arm in numbered if arm.casefold() not in taken)
    return arms


def _clashes(arms: Sequence[str]) -> list[list[int]]:
    folded = [arm.casefold() for arm in arms]
    repeated = (name for name, times in Counter(folded).items() if times > 1)
    return [[n for n, each in enumerate(folded) if each == name] for name in repeated]


def _stem(source: PromptSource) -> str:
    """A pipe has no name of its own."""
    return "" if isinstance(source, Pipe) else source.given.stem


def _arm(stem: str, unnamed: str = "prompt") -> str:
    """A name that is safe as a file's, and is not that of a control."""
    name = regex.sub(r"\W+", "-", stem)[:_LONGEST].strip("-") or unnamed
    return f"my-{name}" if name.casefold() in (NO_PREFIX, PLACEBO) else name
