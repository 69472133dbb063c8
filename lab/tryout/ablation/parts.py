"""Splitting a prompt by its own structure, and joining it again without some parts."""

from collections.abc import Collection, Sequence
from itertools import pairwise, takewhile
from typing import Literal

from lab.errors import BadInput
from lab.store.tryout import PromptPart
from lab.tryout.ablation.outline import ITEM, LINE, NEXT_SENTENCE, Outline
from lab.tryout.prompt_files.read import PromptFile

By = Literal["section", "paragraph", "line"]
DEFAULT_PARTS = 6
MOST_PARTS = 60

_WEAKEST = {"section": 6, "paragraph": ITEM, "line": LINE}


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
    outline = Outline(text, keep_tags=by in (None, "section"))
    if by is None:
        places = _balanced(outline, _natural_places(outline))
    else:
        places = _evened(outline, _sections(outline), _WEAKEST[by]) if by == "section" else outline.places(_WEAKEST[by])
    return tuple(outline.part(start, end) for start, end in pairwise((0, *places, len(text))))


def without(parts: Sequence[PromptPart], cut: Collection[int]) -> str:
    """The prompt without the parts of these numbers, which count from 1."""
    text = ""
    for number, part in enumerate(parts, 1):
        if number not in cut:
            text += part.text
        elif text := text + part.heading + (part.lead_in if _list_goes_on(parts, number, cut) else ""):
            # The wider of the two gaps stays, or a paragraph would run on from the list before it.
            text = text.rstrip() + max(_gap(text), _gap(part.body), key=lambda gap: gap.count("\n"))
    return text.rstrip() if len(parts) in cut else text


def _list_goes_on(parts: Sequence[PromptPart], number: int, cut: Collection[int]) -> bool:
    rest = takewhile(lambda later: parts[later - 1].in_list, range(number + 1, len(parts) + 1))
    return any(later not in cut for later in rest)


def _gap(text: str) -> str:
    return text[len(text.rstrip()) :]


def _sections(outline: Outline) -> list[int]:
    """At the highest level of heading that gives three parts, or else at every heading."""
    levels = [outline.places(level) for level in range(1, _WEAKEST["section"] + 1)]
    return next((places for places in levels if len(places) >= 2), levels[-1])


def _evened(outline: Outline, places: list[int], weakest: int) -> list[int]:
    """A stretch with over half of the text is divided at its subheadings, and one with over 80% at what it has."""
    start, end = max(pairwise((0, *places, len(outline.text))), key=lambda stretch: stretch[1] - stretch[0])
    share = (end - start) / len(outline.text)
    allowed = weakest if share > 0.8 else _WEAKEST["section"] if share > 0.5 else 0
    inside = {place: outline.ranks[place] for place in outline.places(allowed) if start < place < end}
    strongest = min(inside.values(), default=None)
    more = [place for place, rank in inside.items() if rank == strongest]
    return _evened(outline, sorted((*places, *more)), weakest) if more else places


def _natural_places(outline: Outline) -> list[int]:
    if len(sections := _sections(outline)) >= 2:
        return _evened(outline, sections, ITEM)
    if blocks := outline.places(ITEM):
        return blocks
    # One paragraph. Its line ends may only be wrapping, so they count where a sentence ends, or if none does.
    sentences = {found.end() for found in NEXT_SENTENCE.finditer(outline.text)}
    return [place for place in outline.ranks if place in sentences] or outline.places(LINE)


def _balanced(outline: Outline, places: list[int]) -> list[int]:
    """Divide the longest stretch at its strongest place nearest the middle, until there are enough parts."""
    chosen: list[int] = []
    while len(chosen) < min(len(places), DEFAULT_PARTS - 1):
        stretches = pairwise((0, *chosen, len(outline.text)))
        divisible = ((start, end) for start, end in stretches if any(start < place < end for place in places))
        start, end = max(divisible, key=lambda stretch: stretch[1] - stretch[0])
        inside = ((outline.ranks[at], abs(2 * at - start - end), at) for at in places if start < at < end)
        chosen = sorted((*chosen, min(inside)[-1]))
    return chosen
