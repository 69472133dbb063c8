"""What a format's reader gives."""

from dataclasses import dataclass
from pathlib import Path

MOST_BYTES = 100_000


@dataclass(frozen=True)
class Taken:
    text: str
    notes: tuple[str, ...] = ()
    """What was taken and what was left out. Empty if the text is the file as it is."""
    imports: tuple[Path, ...] = ()
    untried: tuple[object, ...] = ()
    """What else in the file would change the replies of the tool that owns it, such as other messages."""
