"""A document as GitHub's Markdown, for a pull request."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import regex

from lab.report import parts
from lab.report.parts import SIGNS, Document, Line, Part, Span
from lab.report.privacy import without_homes

MAX_CHARACTERS = 65_536
_MARKUP = regex.compile(r"[\\`*\[\]<>|~#$&]|(?<![^\W_])_|_(?![^\W_])|:(?=//|[a-z_]+:)|(?<=www)\.")
_STARTS_A_BLOCK = regex.compile(r"^ *(?:\d+\K[.)](?= |$)|\K[-+=](?![\d]))")
_MENTION = regex.compile(r"(?<=[@#])(?=\w)")
_CONTROLS = regex.compile(r"[^\P{Cc}\n\t]")


def to_markdown(document: Document) -> str:
    """Past the length that GitHub takes in a pull request, what is folded is left to the page."""
    whole = _document(document)
    if len(whole) <= MAX_CHARACTERS:
        return whole
    sections = [
        replace(section, parts=[_left_to_the_page(part) for part in section.parts]) for section in document.sections
    ]
    return _document(replace(document, sections=sections))


def fragment(each: Iterable[Part]) -> str:
    """Parts with no document around them."""
    return _finished([_parts(each)])


def _left_to_the_page(part: Part) -> Part:
    return (
        parts.Paragraph((part.title, ": see ", parts.name("report.html"), "."))
        if isinstance(part, parts.Folded)
        else part
    )


def _document(document: Document) -> str:
    blocks = [f"# {_line(document.title)}", _line(document.subtitle)]
    for section in document.sections:
        blocks += [f"## {_line(section.title)}", _parts(section.parts)]
    return _finished(blocks)


def _finished(blocks: Iterable[str]) -> str:
    return _CONTROLS.sub("\ufffd", "\n\n".join(blocks)) + "\n"


def _parts(each: Iterable[Part]) -> str:
    return "\n\n".join(map(_part, each))


def _part(part: Part) -> str:
    match part:
        case parts.Heading(text):
            return f"### {_line(text)}"
        case parts.Paragraph(line, style):
            return f"**{_line(line)}**" if style == "lead" else _line(line)
        case parts.Bullets(lines):
            return "\n".join(f"- {_line(line)}" for line in lines)
        case parts.Notice(lines):
            return "> [!WARNING]\n" + "\n>\n".join(f"> {_line(line)}" for line in lines)
        case parts.Table(header, rows):
            header = header or ("", "")
            return "\n".join([_row(header), "|" + " --- |" * len(header), *map(_row, rows)])
        case parts.Quote(text, label):
            fence = "`" * max(3, _longest_ticks(text) + 1)
            return f"{_line(label)}\n\n{fence}text\n{without_homes(text)}\n{fence}".lstrip()
        case parts.Figures(figures):
            return "\n\n".join(f"![{each.name}](figures/{each.name}.svg)\n\n{_line(each.caption)}" for each in figures)
        case parts.Folded(title, inside):
            return f"<details><summary>\n\n{_line(title)}\n\n</summary>\n\n{_parts(inside)}\n\n</details>"
        case parts.Viewer():
            return "Open `report.html` to read and search them. Every reply is also in `replies.jsonl`."


def _row(cells: Sequence[Line]) -> str:
    return f"| {' | '.join(_line(cell, in_table=True) for cell in cells)} |"


def _line(line: Line, in_table: bool = False) -> str:
    text = "".join(_span(span, in_table) for span in parts.spans(line)).strip()
    return text if in_table else _STARTS_A_BLOCK.sub(r"\\\g<0>", text)


def _span(span: Span, in_table: bool) -> str:
    text = regex.sub(r"\s+", " ", without_homes(span.text))
    if span.style == "name":
        ticks = "`" * (_longest_ticks(text) + 1)
        padded = f" {text} " if len(ticks) > 1 else text
        return ticks + (padded.replace("|", r"\|") if in_table else padded) + ticks
    # A backslash does not stop GitHub from notifying @someone or linking #1, but a word joiner does.
    text = _MARKUP.sub(r"\\\g<0>", _MENTION.sub("\u2060", text))
    if span.style == "aside":
        return f"<br>{text}" if in_table else f" ({text})"
    if span.style in SIGNS:
        return f"**{SIGNS[span.style]} {text}**"
    return f"**{text}**" if span.style == "strong" else text


def _longest_ticks(text: str) -> int:
    return max(map(len, regex.findall("`+", text)), default=0)
