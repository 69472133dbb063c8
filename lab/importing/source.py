"""What every kind of source is read into, and how much of it there may be."""

from dataclasses import dataclass, field

from lab.common.excerpt import excerpt
from lab.errors import BadInput

MAX_BYTES = 250_000_000
MAX_ROWS = 20_000
_MOST_NAMED = 20

Value = str | list[object]


@dataclass(frozen=True)
class SourceRow:
    """A row, a JSON object or a document."""

    where: str
    values: dict[str, Value]


@dataclass
class Source:
    entries: list[SourceRow] = field(default_factory=list)
    """Their values are by the keys of a fixture, and `name`."""
    problems: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """What was not used, and what was read in a way that the user should know of."""


def within_limit(where: object, rows: int) -> None:
    if rows > MAX_ROWS:
        raise BadInput(f"{where}: holds more than the limit of {MAX_ROWS:,} rows or documents. Split it.")


def quoted(text: str) -> str:
    return f"`{excerpt(text, 60)}`"


def refuse(problems: list[str]) -> None:
    """Stop if there are any."""
    if problems:
        more = [f"And {len(problems) - _MOST_NAMED:,} more."] if len(problems) > _MOST_NAMED else []
        raise BadInput(*problems[:_MOST_NAMED], *more)
