"""Reading the user's prompt files, and naming their arms."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import regex

from lab.errors import BadInput
from lab.store.tryout import PLACEBO
from lab.study.types import NO_PREFIX
from lab.tryout.prompt_files import formats
from lab.tryout.prompt_files.revision import Revision
from lab.tryout.prompt_files.sources import Pipe, Source, is_pipe
from lab.tryout.prompt_files.taken import MOST_BYTES, Taken


@dataclass(frozen=True, kw_only=True)
class PromptFile(Taken):
    label: str
    """For messages: its path, after its revision if it has one."""
    arm: str


def read_prompts(paths: Sequence[Path], base: str | None = None, raw: bool = False) -> tuple[PromptFile, ...]:
    """One prompt, or an old one and a new one. With `base`, the old one is the same file at that git revision."""
    if base is not None and (len(paths) > 1 or is_pipe(paths[0])):
        raise BadInput("--base takes the old prompt from git, so give only the new one, as a file.")
    beside = next((path for path in paths if not is_pipe(path)), Path("-"))
    sources = [Pipe(path, beside) if is_pipe(path) else Source(path) for path in paths]
    texts = [source.prompt() for source in sources]
    if base is not None:
        sources.insert(0, Revision(paths[0], base))
        texts.insert(0, sources[0].prompt())
    read_as = [formats.RAW] * len(sources) if raw else formats.choose(sources, texts)
    return tuple(map(_read, sources, texts, read_as, _arms(sources)))


def _read(source: Source, text: str, format: formats.Format, arm: str) -> PromptFile:
    if not text.strip():
        raise BadInput(f"{source.label}: is empty. Write the prompt in it.")
    try:
        taken = format.read(text, source)
        if not taken.text.strip():
            raise BadInput(f"{source.label}: holds no prompt text. Write the prompt in it.")
    except BadInput as error:
        past = " A revision cannot be mended, so give the old prompt as a file." if isinstance(source, Revision) else ""
        raise BadInput(*error.problems, f"It was read as {format.name}; --raw sends a file as it is.{past}") from None
    if len(taken.text.encode()) > MOST_BYTES:
        raise BadInput(f"{source.label}: is longer than a prompt's limit of {MOST_BYTES:,} bytes. Shorten it.")
    notes = taken.notes
    if (target := source.name(source.file)) != source.label:
        notes = (f"is a link to {target}", *notes)
    if isinstance(source, Revision):
        notes = (f"taken from commit {source.commit[:12]}", *notes)
    return PromptFile(taken.text, notes, taken.imports, taken.untried, label=source.label, arm=arm)


def _arms(sources: Sequence[Source]) -> list[str]:
    arms = list(map(_arm, sources, ("old", "prompt")[-len(sources) :]))
    return arms if len({arm.casefold() for arm in arms}) == len(arms) else [f"old-{arms[0]}", f"new-{arms[1]}"]


def _arm(source: Source, unnamed: str) -> str:
    """A name that is safe as a file's, and is not that of a control. A pipe has none of its own."""
    name = regex.sub(r"\W+", "-", "" if isinstance(source, Pipe) else source.given.stem)[:40].strip("-") or unnamed
    return f"my-{name}" if name.casefold() in (NO_PREFIX, PLACEBO) else name
