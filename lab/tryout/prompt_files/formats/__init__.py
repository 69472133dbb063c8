"""The formats of prompt files. To add one, write its reader in this folder and give it a row in `FORMATS`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

import regex

from lab.errors import BadInput
from lab.tryout.prompt_files.formats import github_models, markdown, modelfile, prompty
from lab.tryout.prompt_files.sources import Pipe, PromptSource
from lab.tryout.prompt_files.taken import Taken


@dataclass(frozen=True)
class Format:
    name: str
    read: Callable[[str, PromptSource], Taken]
    files: tuple[str, ...] = ()
    """Patterns of its files' names, in lower case."""
    sign: str | None = None
    """A regex that shows it in a pipe, or in a file whose name fits no format."""


RAW = Format("plain text", lambda text, _: Taken(text.removesuffix("\n")))
CLAUDE = Format("Claude Code's Markdown", markdown.CLAUDE_CODE.read, ("claude.md", "claude.local.md"))
MARKDOWN = Format("Markdown", markdown.Dialect().read, ("*.md", "*.markdown"))
FORMATS = (
    CLAUDE,
    MARKDOWN,
    Format("a Cursor rule", markdown.CURSOR.read, ("*.mdc", ".cursorrules")),
    Format("a .prompty file", prompty.read, ("*.prompty",), prompty.SIGN),
    Format("a .prompt.yml file", github_models.read, ("*.prompt.yml", "*.prompt.yaml"), github_models.SIGN),
    Format("a Modelfile", modelfile.read, ("modelfile", "modelfile[._-]*", "*[._-]modelfile"), modelfile.SIGN),
)


def choose(sources: Sequence[PromptSource], texts: Sequence[str]) -> list[Format]:
    """A difference between an old prompt and a new one must not come from how they were read."""
    found = list(map(_format_of, sources, texts))
    for source, own, other in zip(sources, found, reversed(found), strict=True):
        if isinstance(source, Pipe) and own is not None and own is not other:
            raise BadInput(
                f"{source.label}: looks like {own.name}, and the other prompt does not. "
                "Save it under its own name, or use --raw."
            )
    shared = next(filter(None, found), MARKDOWN)
    chosen = [own or (shared if isinstance(each, Pipe) else MARKDOWN) for each, own in zip(sources, found, strict=True)]
    # A copy of CLAUDE.md under another name is read as the original is.
    return [CLAUDE if each is MARKDOWN and CLAUDE in chosen else each for each in chosen]


def _format_of(source: PromptSource, text: str) -> Format | None:
    names = () if isinstance(source, Pipe) else (source.given.name.lower(), source.file.name.lower())
    by_name = (each for name in names for each in FORMATS if any(fnmatchcase(name, files) for files in each.files))
    by_sign = (each for each in FORMATS if each.sign and regex.search(each.sign, text))
    return next(by_name, None) or next(by_sign, None)
