"""Splitting a prompt by its own structure, and joining it again without some parts."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise
from typing import Literal

import regex
from markdown_it import MarkdownIt
from markdown_it.token import Token

from lab.errors import BadInput
from lab.store.tryout import PromptPart
from lab.tryout.prompt_files.formats.front_matter import front_matter_end
from lab.tryout.prompt_files.read import PromptFile

By = Literal["section", "paragraph", "line"]
DEFAULT_PARTS = 6
MOST_PARTS = 60

# How strongly a place divides the text. Headings rank by their level, from 1 to 6.
_TAG, _PARAGRAPH, _ITEM, _LINE, _SENTENCE = 1, 7, 8, 9, 10
_WEAKEST = {"section": 6, "paragraph": _ITEM, "line": _LINE}

_BLANK_LINE = regex.compile(r"^[^\S\n]+$", regex.MULTILINE)
_BLANK_LINES = regex.compile(r"(?:[^\S\n]*\n)+")
_ELEMENT = regex.compile(r"^<([\w-]+)[^<>\n]*>.*?</\1>[ \t]*$\s*", regex.DOTALL | regex.MULTILINE)
_NEXT_SENTENCE = regex.compile(
    r"""`[^`]*`(*SKIP)(*FAIL)
      | (?<!\b(?:e\.g|i\.e|vs|Mr|Ms|Dr))[.!?]["'’”)*]*\s+(?=[^\s\p{Ll}])
      | [。\uff01\uff1f]\s*(?=\S)""",
    regex.VERBOSE,
)


def parts_of(prompt: PromptFile, by: By | None) -> tuple[PromptPart, ...]:
    parts = split(prompt.text, by)
    if len(parts) < 2:
        way_out = f"Leave out --by {by}" if by and len(split(prompt.text)) > 1 else "Try it without --ablate"
        raise BadInput(f"{prompt.label}: has only one {by or 'part'}, so there is nothing to take out. {way_out}.")
    if len(parts) > MOST_PARTS:
        raise BadInput(
            f"{prompt.label}: has {len(parts)} parts by {by}, and the limit is {MOST_PARTS}. "
            "Leave out --by to find the stretch that matters, or give a coarser one."
        )
    return parts


def split(text: str, by: By | None = None) -> tuple[PromptPart, ...]:
    """A list item or a code block is never divided. Without `by`, there are at most `DEFAULT_PARTS` parts."""
    outline = _Outline(text, keep_tags=by in (None, "section"))
    if by is None:
        places = _balanced(outline, _natural_places(outline))
    else:
        places = _sections(outline) if by == "section" else outline.places(_WEAKEST[by])
    return tuple(outline.part(start, end) for start, end in pairwise((0, *places, len(text))))


def without(parts: Sequence[PromptPart], cut: Collection[int]) -> str:
    """The prompt without the parts of these numbers, which count from 1."""
    text = ""
    for number, part in enumerate(parts, 1):
        if number not in cut:
            text += part.text
        elif text := text + part.heading:
            # The wider of the two gaps stays, or a paragraph would run on from the list before it.
            text = text.rstrip() + max(_gap(text), _gap(part.body), key=lambda gap: gap.count("\n"))
    return text.rstrip() if len(parts) in cut else text


def _gap(text: str) -> str:
    return text[len(text.rstrip()) :]


class _Outline:
    """The places where a text may be divided, as offsets, each with its rank."""

    def __init__(self, text: str, keep_tags: bool) -> None:
        self.text = text
        self.ranks: dict[int, int] = {}
        self._headings: dict[int, int] = {}
        """By each heading's start, where the text under it starts."""
        self._section_ends: dict[int, int] = {}
        self._open: list[int] = []
        self._code_lines: set[int] = set()
        self._lines = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        # Markdown would read the front matter that --raw keeps as a rule and a heading. As a fence it stays whole.
        body = front_matter_end(text)
        markdown = _BLANK_LINE.sub("", text[:body].replace("---", "~~~") + text[body:])
        for token in MarkdownIt("commonmark", {"html": False}).parse(markdown):
            if token.map:
                self._add(token, *token.map)
        for after in self._headings.values():
            self.ranks.pop(after, None)
        if keep_tags:
            self._keep_elements()
        first, last = len(text) - len(text.lstrip()), len(text.rstrip())
        self.ranks = {place: rank for place, rank in sorted(self.ranks.items()) if first < place < last}

    def places(self, weakest: int) -> list[int]:
        return [place for place, rank in self.ranks.items() if rank <= weakest]

    def part(self, start: int, end: int) -> PromptPart:
        body = start if start else len(self.text) - len(self.text.lstrip("\n"))
        while body in self._headings and self._headings[body] < end < self._section_ends[body]:
            body = self._headings[body]
        return PromptPart(heading=self.text[start:body], body=self.text[body:end])

    def _add_heading(self, start: int, end: int, level: int) -> None:
        while self._open and self.ranks[self._open[-1]] >= level:
            self._section_ends[self._open.pop()] = start
        self._open.append(start)
        self.ranks[start], self._section_ends[start] = level, len(self.text)
        blank = _BLANK_LINES.match(self.text, end)
        self._headings[start] = blank.end() if blank else end

    def _add(self, token: Token, first: int, last: int) -> None:
        start, end = self._lines[first], self._lines[last]
        if token.type == "fence":
            self._code_lines.update(self._lines[first:last])
        if token.level == 0 and token.type == "heading_open":
            self._add_heading(start, end, int(token.tag[1]))
        elif token.level == 0 and token.type != "hr":
            self.ranks[start] = _PARAGRAPH
        elif token.level == 1 and token.type == "list_item_open":
            self.ranks.setdefault(start, _ITEM)
        if token.level == 0 and token.type == "paragraph_open":
            self.ranks |= dict.fromkeys(self._lines[first + 1 : last], _LINE)
            for found in _NEXT_SENTENCE.finditer(self.text, start, end):
                if found.end() < end:
                    self.ranks.setdefault(found.end(), _SENTENCE)

    def _keep_elements(self) -> None:
        """A prompt laid out in tags has them as its sections, and a cut must not leave one unclosed."""
        spans = [found.span() for found in _ELEMENT.finditer(self.text) if found.start() not in self._code_lines]
        if len(spans) > 1:
            edges = [edge for span in spans for edge in span]
            outside = {place: rank for place, rank in self.ranks.items() if bisect_right(edges, place) % 2 == 0}
            under_headings = set(self._headings.values())
            self.ranks = outside | {edge: _TAG for edge in edges if edge not in under_headings}


def _sections(outline: _Outline) -> list[int]:
    """At the highest level of heading that gives three parts, or else at every heading."""
    levels = [outline.places(level) for level in range(1, _WEAKEST["section"] + 1)]
    return next((places for places in levels if len(places) >= 2), levels[-1])


def _natural_places(outline: _Outline) -> list[int]:
    if len(sections := _sections(outline)) >= 2:
        return sections
    if blocks := outline.places(_ITEM):
        return blocks
    # One paragraph. Its line ends may only be wrapping, so they count where a sentence ends, or if none does.
    sentences = {found.end() for found in _NEXT_SENTENCE.finditer(outline.text)}
    return [place for place in outline.ranks if place in sentences] or outline.places(_LINE)


def _balanced(outline: _Outline, places: list[int]) -> list[int]:
    """Divide the longest stretch at its strongest place nearest the middle, until there are enough parts."""
    chosen: list[int] = []
    while len(chosen) < min(len(places), DEFAULT_PARTS - 1):
        stretches = pairwise((0, *chosen, len(outline.text)))
        divisible = ((start, end) for start, end in stretches if any(start < place < end for place in places))
        start, end = max(divisible, key=lambda stretch: stretch[1] - stretch[0])
        inside = ((outline.ranks[at], abs(2 * at - start - end), at) for at in places if start < at < end)
        chosen = sorted((*chosen, min(inside)[-1]))
    return chosen
