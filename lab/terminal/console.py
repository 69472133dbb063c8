"""Printing. Text from users and models is never read as markup or as terminal control codes."""

import io
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from rich.console import Console

_CONTROLS = dict.fromkeys((*range(9), *range(11, 32), *range(127, 160)), "\ufffd")
_UNDECODED = {0xDC00 + byte: f"\\x{byte:02x}" for byte in range(128, 256)}
"""How Python holds the bytes of a name that is not UTF-8. No stream can encode them as they are."""
_SHOWN = _CONTROLS | _UNDECODED


def write_utf8() -> None:
    """Whatever the locale: another encoding would fail on a minus sign, or drop it from a number."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def printable(text: str) -> str:
    return text.translate(_SHOWN)


@cache
def console() -> "Console":
    """The one console, so that lines can be printed above a live progress bar."""
    from rich.console import Console

    return Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(*lines: str) -> None:
    for line in lines:
        console().print(printable(line))


def warn(*lines: str) -> None:
    for line in lines:
        click.echo(printable(line), err=True)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Aligned columns. They are never cut to a terminal's width, since a cut number is a wrong one."""
    from rich.cells import cell_len, set_cell_size

    lines = [header, *rows]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    say(*("  ".join(map(set_cell_size, line, widths)).rstrip() for line in lines))
