"""A report's own sentences in a team's verdict words. What it quotes stays as it was written."""

from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar, cast

from lab.report.parts import Figure, Quote, Span
from lab.scoring.words import SHIP_HOLD, VerdictWords

T = TypeVar("T")


def spelled(piece: T, words: VerdictWords) -> T:
    """Of a line, a part, a whole document, or a sequence of those."""
    return piece if words == SHIP_HOLD else cast(T, _spelled(piece, words))


def _spelled(piece: Any, words: VerdictWords) -> Any:
    match piece:
        case str():
            return words.spell(piece)
        case Span(text, style):
            return piece if style in ("name", "verbatim") or piece.private else replace(piece, text=words.spell(text))
        case Quote(_, label):
            return replace(piece, label=_spelled(label, words))
        case Figure(_, caption):
            return replace(piece, caption=words.spell(caption))
        case list() | tuple():
            return type(piece)(_spelled(each, words) for each in piece)
    if is_dataclass(piece) and not isinstance(piece, type):
        return replace(piece, **{each.name: _spelled(getattr(piece, each.name), words) for each in fields(piece)})
    return piece
