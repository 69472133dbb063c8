"""Finding `@path` references and comments in Markdown, outside its code."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex
from markdown_it import MarkdownIt

_OPENER = regex.compile(r"@(?<=(?:^|\s)[*_\[]{0,3}@)|<(?=!--)")
_MARK = regex.compile("\ufffd(\\d{1,9})\ufffd")
_PATH = regex.compile(
    r"""@(?![\w.]++\()  # a decorator's call
        ( (?: \\[ ] | [^\s\\`*\[\]()<>"\#,;\uff0c。、] ){1,500} ) (?<![.:!?'_])  # without its sentence's punctuation
        (?: \#[\w-]+ )?""",
    regex.VERBOSE,
)
_LINE_START = regex.compile(r"(?<=^([ \t]*))", regex.MULTILINE)
_LINE_END = regex.compile(r"[ \t]*+$", regex.MULTILINE)
_NAMES_A_FILE = regex.compile(
    r"""(\.\.?|~)/.*[^/] | (.*/)?(\.[a-z][\w.-]* | README|AGENTS|CLAUDE|CONTRIBUTING|Makefile|Dockerfile)
      | .*[^/]\.(?i:mdc?|mdx|markdown|txt|rst|adoc|jsonc?|ya?ml|toml|ini|cfg|xml|csv|sql|prisma|proto|html|css
                   |py|[cm]?[jt]sx?|go|rs|rb|java|kt|swift|cs|cpp|php|sh)""",
    regex.VERBOSE,
)


@dataclass(frozen=True)
class Stretch:
    start: int
    end: int
    alone: bool
    """Nothing else is on its lines, and it covers them whole."""
    path: str | None = None
    """None for a comment."""


def names_a_file(path: str) -> bool:
    """Whether it cannot be a mention, a package or a decorator, even if no such file exists."""
    return bool(_NAMES_A_FILE.fullmatch(path))


def spans(text: str) -> Iterator[Stretch]:
    """In order. A reference inside a comment is none."""
    in_code, last_close, done = _in_code(text), text.rfind("-->"), 0
    for start in (found.start() for found in _OPENER.finditer(text)):
        if start < done or start in in_code:
            continue
        if found := _PATH.match(text, start):
            done, path = found.end(), found[1].replace("\\ ", " ")
        elif text[start] == "<" and start + 2 <= last_close:
            done, path = text.index("-->", start + 2) + 3, None
        else:
            continue
        if (before := _LINE_START.match(text, start)) and (after := _LINE_END.match(text, done)):
            yield Stretch(before.start(1), after.end(), True, path)
        else:
            yield Stretch(start, done, False, path)


def _in_code(text: str) -> set[int]:
    """markdown-it gives no offsets within a line, so each opener carries its own through the parser."""
    marked = _OPENER.sub(lambda found: f"{found[0]}\ufffd{found.start()}\ufffd", text)
    tokens = MarkdownIt("commonmark", {"html": False}).parse(marked) if marked != text else []
    flat = (each for token in tokens for each in token.children or [token])
    code = (each.info + each.content for each in flat if each.type in ("fence", "code_block", "code_inline"))
    return {int(offset) for each in code for offset in _MARK.findall(each)}
