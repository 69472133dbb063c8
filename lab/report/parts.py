"""What a section is made of. It is plain data, and every string in it is text: never HTML or Markdown."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

Tone = Literal["good", "bad", "unsure"]
SIGNS: dict[str, str] = {"good": "✓", "bad": "✕", "unsure": "?"}
"""Every tone has a sign, so that colour never carries a meaning alone."""


@dataclass(frozen=True)
class Span:
    text: str
    style: Literal["plain", "strong", "name", "aside", "verbatim"] | Tone = "plain"
    """A `name` is an identifier. An `aside` is faint, and in a table has a line of its own. A tone is a badge."""
    link: str | None = None
    """A place in the page, such as `#method`, or one from `lab.report.links`."""
    private: bool = False
    """Whether it holds a prompt's words or a path, which a comment on a pull request leaves out."""
    printed: bool = True
    """False keeps an aside off paper."""


Line: TypeAlias = "str | Span | Sequence[Line]"


def spans(line: Line) -> Iterator[Span]:
    if isinstance(line, str | Span):
        yield Span(line) if isinstance(line, str) else line
    else:
        for piece in line:
            yield from spans(piece)


def plain(line: Line) -> str:
    return "".join(span.text for span in spans(line))


def strong(text: str) -> Span:
    return Span(text, "strong")


def name(text: str) -> Span:
    return Span(text, "name")


def aside(text: str, printed: bool = True) -> Span:
    return Span(text, "aside", printed=printed)


def listed(lines: Iterable[Line], word: str = "and") -> Line:
    """`a`, `a and b`, or `a, b and c`."""
    *others, last = lines
    return [[(", " if n else "", line) for n, line in enumerate(others)], f" {word} " if others else "", last]


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    line: Line
    style: Literal["plain", "lead", "note"] = "plain"
    """A `lead` is an answer, in large type. A `note` says how to read what is above it."""


@dataclass(frozen=True)
class Bullets:
    lines: Sequence[Line]


@dataclass(frozen=True)
class Notice:
    """What a reader must not miss."""

    lines: Sequence[Line]


@dataclass(frozen=True)
class Table:
    """The first column names each row. An empty `header` makes a list of facts."""

    header: Sequence[str]
    rows: Sequence[Sequence[Line]]


@dataclass(frozen=True)
class Quote:
    """Someone's text, with its line breaks and spaces."""

    text: str
    label: Line = ""


@dataclass(frozen=True)
class Figure:
    name: str
    """Its file is `figures/<name>.svg`, so this is never a user's text."""
    caption: str
    svg: str


@dataclass(frozen=True)
class Figures:
    """Side by side where there is room."""

    figures: Sequence[Figure]


@dataclass(frozen=True)
class Folded:
    """Detail that stays shut until it is clicked or printed."""

    title: str
    parts: Sequence["Part"]
    printed: bool = True


@dataclass(frozen=True)
class Viewer:
    """Where the page's transcript viewer goes."""


Part: TypeAlias = Heading | Paragraph | Bullets | Notice | Table | Quote | Figures | Folded | Viewer


@dataclass(frozen=True)
class Section:
    """One with no parts is left out of the report."""

    id: str
    title: str
    parts: Sequence[Part]


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    sections: Sequence[Section]


def figures_in(parts: Iterable[Part]) -> Iterator[Figure]:
    for part in parts:
        if isinstance(part, Figures):
            yield from part.figures
        elif isinstance(part, Folded):
            yield from figures_in(part.parts)
