"""Markdown without its front matter, and with its `@path` imports."""

from dataclasses import dataclass
from pathlib import Path

import regex

from lab.common.excerpt import excerpt
from lab.errors import BadInput
from lab.tryout.prompt_files.formats.front_matter import front_matter_end
from lab.tryout.prompt_files.formats.references import names_a_file, spans
from lab.tryout.prompt_files.sources import PromptSource
from lab.tryout.prompt_files.taken import MOST_BYTES, Taken

MOST_IMPORTS = 100
_PROSE = ("", ".md", ".mdc", ".mdx", ".markdown", ".txt")
_VARIABLE = regex.compile(r"(?<!\$)\{\{ ?[\w.]+ ?\}\}|\$\{input:\w+|\$ARGUMENTS\b")


@dataclass(frozen=True)
class Dialect:
    hops: int = 5
    """How deep imports go. This is Gemini CLI's limit."""
    comments: bool = True
    """Whether an HTML comment on lines of its own is sent."""
    from_root: bool = False
    """Whether an import that is not beside its file is looked for from the top of the repository."""

    def read(self, text: str, source: PromptSource) -> Taken:
        reading = _Reading(self, source)
        text = reading.expand(text, source.file, hops=0)
        notes = reading.notes
        if reading.mentions:
            notes.append(f"kept as text, since no file has the name: {excerpt(' '.join(reading.mentions))}")
        if variables := dict.fromkeys(_VARIABLE.findall(text)):
            notes.append(f"not filled in: {excerpt(' '.join(variables))}")
        return Taken(text, tuple(dict.fromkeys(notes)), tuple(reading.imports))


CLAUDE_CODE = Dialect(hops=4, comments=False)
CURSOR = Dialect(from_root=True)


class _Reading:
    """Each file is taken once, as in Claude Code. So a cycle ends, and the text is no longer than its files."""

    def __init__(self, dialect: Dialect, source: PromptSource) -> None:
        self._dialect, self._source = dialect, source
        self._seen = {source.file}
        self._bytes = 0
        self.notes: list[str] = []
        self.imports: list[Path] = []
        self.mentions: dict[str, None] = {}

    def expand(self, text: str, file: Path, hops: int) -> str:
        """An import alone on its line gives way to the file. One within a sentence follows the whole text."""
        start = front_matter_end(text) if not hops or file.suffix in _PROSE else 0
        body = text[start:].removesuffix("\n")
        self._count(body, file)
        if hops and file.suffix not in _PROSE:
            return body
        of_file = f" of {self._source.name(file)}" if hops else ""
        if start:
            self.notes.append(f"left out the front matter{of_file}")
        pieces, following, done = [], [], 0
        stub = not hops and all(word.startswith("@") for word in body.split())
        for span in spans(body):
            if span.path is None:
                if self._dialect.comments or not span.alone:
                    continue
                self.notes.append(f"left out the comments{of_file}, as Claude Code does")
                put = ""
            elif not (target := self._target(span.path, file, stub)):
                self.mentions[f"@{span.path}"] = None
                continue
            elif target in self._seen:
                put = "" if span.alone else span.path
            else:
                self._check(target, span.path, file, hops, line=text.count("\n", 0, start + span.start) + 1)
                put = self._import(target, hops + 1)
                if not span.alone:
                    following.append(f"\n\nContents of {span.path}:\n\n{put}")
                    put = span.path
            pieces += [body[done : span.start], put]
            done = span.end + (not put)
        return "".join((*pieces, body[done:], *following)).strip("\n") if pieces else body

    def _target(self, path: str, file: Path, stub: bool) -> Path | None:
        """None for a mention. A `stub` holds nothing but references, so none of them is one."""
        if path.startswith("~/"):
            return self._source.resolve(Path.home() / path[2:])
        folders = (file.parent, self._source.root) if self._dialect.from_root else (file.parent,)
        places = [self._source.resolve(folder / path) for folder in folders]
        return next(filter(self._source.has, places), places[0] if stub or names_a_file(path) else None)

    def _check(self, target: Path, path: str, file: Path, hops: int, line: int) -> None:
        objection = self._source.objection(target)
        if hops == self._dialect.hops:
            objection = f"is past the limit of {hops} imports within imports. Import it from higher up"
        if len(self._seen) > MOST_IMPORTS:
            objection = f"is past the limit of {MOST_IMPORTS} imported files. Join some"
        if objection:
            raise BadInput(
                f"{self._source.name(file)}:{line}: the import @{path} {objection}. "
                "If it is no import, put it in backticks."
            )

    def _import(self, file: Path, hops: int) -> str:
        self._seen.add(file)
        self.imports.append(file)
        self.notes.append(f"imported {self._source.name(file)}")
        return self.expand(self._source.read(file), file, hops)

    def _count(self, body: str, file: Path) -> None:
        """Before it is parsed, so that the limit bounds the time too."""
        self._bytes += len(body.encode())
        if self._bytes > MOST_BYTES:
            with_it = "" if file == self._source.file else f"with {self._source.name(file)}, "
            raise BadInput(
                f"{self._source.label}: {with_it}is longer than a prompt's limit of {MOST_BYTES:,} bytes. Shorten it."
            )
