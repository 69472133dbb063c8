"""The places where a prompt may be divided."""

from bisect import bisect_right
from itertools import accumulate, pairwise

import regex
from markdown_it import MarkdownIt
from markdown_it.token import Token

from lab.store.tryout import PromptPart
from lab.tryout.prompt_files.formats.front_matter import front_matter_end

# How strongly a place divides the text. Headings rank by their level, from 1 to 6.
_TAG, _PARAGRAPH, ITEM, LINE, _SENTENCE = 1, 7, 8, 9, 10
_LISTS = ("bullet_list_open", "ordered_list_open")

_BLANK_LINE = regex.compile(r"^[^\S\n]+$", regex.MULTILINE)
_BLANK_LINES = regex.compile(r"(?:[^\S\n]*\n)+")
_ELEMENT = regex.compile(r"^<([\w-]+)[^<>\n]*>.*?</\1>[ \t]*$\s*", regex.DOTALL | regex.MULTILINE)
NEXT_SENTENCE = regex.compile(
    r"""`[^`]*`(*SKIP)(*FAIL)
      | (?<!\b(?:e\.g|i\.e|vs|Mr|Ms|Dr))[.!?]["'’”)*]*\s+(?=[^\s\p{Ll}])
      | [。\uff01\uff1f]\s*(?=\S)""",
    regex.VERBOSE,
)


class Outline:
    """The places where a text may be divided, as offsets, each with its rank."""

    def __init__(self, text: str, keep_tags: bool) -> None:
        self.text = text
        self.ranks: dict[int, int] = {}
        self._headings: dict[int, int] = {}
        """By each heading's start, where the text under it starts."""
        self._section_ends: dict[int, int] = {}
        self._open: list[int] = []
        self._led_lists: dict[int, tuple[int, int]] = {}
        """By each lead-in's start, where its list starts and ends."""
        self._code_lines: set[int] = set()
        self._lines = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        # Markdown would read the front matter that --raw keeps as a rule and a heading. As a fence it stays whole.
        body = front_matter_end(text)
        markdown = _BLANK_LINE.sub("", text[:body].replace("---", "~~~") + text[body:])
        tokens = [token for token in MarkdownIt("commonmark", {"html": False}).parse(markdown) if token.map]
        for token in tokens:
            self._add(token, *self._span(token))
        for lead_in, block in pairwise(token for token in tokens if token.level == 0):
            self._keep_with_its_lead_in(lead_in, block)
        if body:  # it is no part: like a heading over everything, it always stays
            self._headings[0], self._section_ends[0] = self._after_blanks(body), len(text) + 1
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
        items, list_end = self._led_lists.get(body, (body, end))
        items = items if end < list_end else body
        return PromptPart(
            heading=self.text[start:body],
            lead_in=self.text[body:items],
            body=self.text[items:end],
            in_list=any(first < start < last for first, last in self._led_lists.values()),
        )

    def _span(self, token: Token) -> tuple[int, int]:
        first, last = token.map or (0, 0)
        return self._lines[first], min(self._lines[last], len(self.text))

    def _after_blanks(self, place: int) -> int:
        blank = _BLANK_LINES.match(self.text, place)
        return blank.end() if blank else place

    def _keep_with_its_lead_in(self, lead_in: Token, block: Token) -> None:
        """Without "Never do any of these:", a list would turn into orders."""
        (start, end), (first, last) = self._span(lead_in), self._span(block)
        introduces = lead_in.type == "paragraph_open" and self.text[start:end].rstrip().rstrip("*_")[-1:] in ":\uff1a"
        if introduces and block.type in (*_LISTS, "fence", "code_block", "blockquote_open"):
            for place in range(start + 1, first + 1):
                self.ranks.pop(place, None)
            if block.type in _LISTS:
                self._led_lists[start] = first, last

    def _add_heading(self, start: int, end: int, level: int) -> None:
        while self._open and self.ranks[self._open[-1]] >= level:
            self._section_ends[self._open.pop()] = start
        self._open.append(start)
        self.ranks[start], self._section_ends[start] = level, len(self.text)
        self._headings[start] = self._after_blanks(end)

    def _add(self, token: Token, start: int, end: int) -> None:
        first, last = token.map or (0, 0)
        if token.type == "fence":
            self._code_lines.update(self._lines[first:last])
        if token.level == 0 and token.type == "heading_open":
            self._add_heading(start, end, int(token.tag[1]))
        elif token.level == 0 and token.type != "hr":
            self.ranks[start] = _PARAGRAPH
        elif token.level == 1 and token.type == "list_item_open":
            self.ranks.setdefault(start, ITEM)
        if token.level == 0 and token.type == "paragraph_open":
            self.ranks |= dict.fromkeys(self._lines[first + 1 : last], LINE)
            for found in NEXT_SENTENCE.finditer(self.text, start, end):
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
