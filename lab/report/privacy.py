"""Keeping home folders, and so user names, out of a report that will be sent to others."""

from functools import cache
from pathlib import Path

import regex

_ANY_HOME = r"(?:/home|/Users)/[\w.\-@]*\w|/root|[A-Za-z]:[\\/]+Users[\\/]+(?:[\w.\- ]+(?=[\\/])|[\w.\-]*\w)"


@cache
def _homes(own: Path) -> regex.Pattern[str]:
    either = _ANY_HOME if own == own.parent else f"{regex.escape(str(own))}|{_ANY_HOME}"
    return regex.compile(rf"(?<![\w.~])(?:{either})(?![\w\-])")


def without_homes(text: str) -> str:
    return _homes(Path.home()).sub("~", text)
