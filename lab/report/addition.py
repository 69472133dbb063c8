"""How a feature adds to a report. The report knows nothing of tries or ratings but this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from lab.report.parts import Line, Part, Section


@dataclass(frozen=True)
class Finding:
    headline: Line
    details: tuple[Line, ...] = ()


@dataclass(frozen=True)
class Addition:
    finding: Finding | None = None
    """In place of a study's answer."""
    caveats: Sequence[Line] = ()
    """Said before any other."""
    sections: Mapping[str, Sequence[Section]] = field(default_factory=dict)
    """By the id of the section that they follow."""
    repeat: Sequence[Part] = ()
    """In place of the command that repeats a study."""
    summary: Mapping[str, object] = field(default_factory=dict)
    """Keys of `summary.json`."""
    files: Mapping[str, str | None] = field(default_factory=dict)
    """By name, texts for the report's folder. None removes a file that an earlier report wrote."""
