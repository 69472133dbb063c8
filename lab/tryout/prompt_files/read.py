"""Reading the user's prompt files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lab.errors import BadInput
from lab.store.tryout import PromptOrigin
from lab.tryout.prompt_files import arms, formats
from lab.tryout.prompt_files.revision import Revision
from lab.tryout.prompt_files.sources import Pipe, PromptSource, is_pipe
from lab.tryout.prompt_files.taken import MOST_BYTES, Taken

_NOWHERE = Path("-")


@dataclass(frozen=True, kw_only=True)
class PromptFile(Taken):
    label: str
    """For messages: its path, after its revision if it has one."""
    import_labels: tuple[str, ...]
    origin: PromptOrigin

    @property
    def arm(self) -> str:
        return self.origin.arm


def read_prompts(paths: Sequence[Path], base: str | None = None, raw: bool = False) -> tuple[PromptFile, ...]:
    """One prompt, or an old one and a new one. With `base`, the old one is the same file at that git revision."""
    if base is not None and (len(paths) > 1 or is_pipe(paths[0])):
        raise BadInput("--base takes the old prompt from git, so give only the new one, as a file.")
    beside = next((path for path in paths if not is_pipe(path)), _NOWHERE)
    sources = [_source(path, beside) for path in paths]
    texts = [source.prompt() for source in sources]
    if base is not None:
        sources.insert(0, Revision(paths[0], base))
        texts.insert(0, sources[0].prompt())
    read_as = [formats.RAW] * len(sources) if raw else formats.choose(sources, texts)
    return tuple(map(_read, sources, texts, read_as, arms.of_one_or_two(sources)))


def read_candidates(paths: Sequence[Path], raw: bool = False) -> tuple[PromptFile, ...]:
    """Each as a try of it alone would read it. A text that comes again takes the arm of its first file."""
    prompts, first = [read_prompts([path], raw=raw)[0] for path in paths], dict[str, int]()
    for n, prompt in enumerate(prompts):
        first.setdefault(prompt.text, n)
    named = dict(zip(first, arms.of_candidates([_source(paths[n]) for n in first.values()]), strict=True))

    def renamed(prompt: PromptFile) -> PromptFile:
        arm, original = named[prompt.text], prompts[first[prompt.text]]
        notes = (f"is called {arm}",) if arm != prompt.arm else ()
        if prompt is not original:
            notes = (f"gives the same text as {original.label}, so the two are tried as one, {arm}",)
        return replace(prompt, notes=(*prompt.notes, *notes), origin=prompt.origin.model_copy(update={"arm": arm}))

    return tuple(map(renamed, prompts))


def _source(path: Path, beside: Path = _NOWHERE) -> PromptSource:
    return Pipe(path, beside) if is_pipe(path) else PromptSource(path)


def _read(source: PromptSource, text: str, format: formats.Format, arm: str) -> PromptFile:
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
    return PromptFile(
        taken.text,
        notes,
        taken.imports,
        taken.untried,
        label=source.label,
        import_labels=tuple(map(source.name, taken.imports)),
        origin=_origin(source, taken, format, arm),
    )


def _origin(source: PromptSource, taken: Taken, format: formats.Format, arm: str) -> PromptOrigin:
    def public(file: Path) -> str:
        return file.relative_to(source.root).as_posix().encode(errors="replace").decode()  # a name need not be UTF-8

    past = {"revision": source.revision, "commit": source.commit} if isinstance(source, Revision) else {}
    file = None if isinstance(source, Pipe) else public(source.file)
    return PromptOrigin(arm=arm, file=file, read_as=format.name, imports=tuple(map(public, taken.imports)), **past)
