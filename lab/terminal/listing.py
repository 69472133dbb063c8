"""The table of `lab runs`. A run's numbers are columns where the terminal has room, and else a line below it."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len

from lab.store.listing import METRICS, Gap, Listed, Numbers
from lab.study.types import NO_PREFIX
from lab.terminal.console import console, say, table
from lab.terminal.unfinished import ways_on, what_happened

KEY = "Numbers are points above the baseline. Only those with * are shown to be real."
_FACTS = ("run", "model", "sealed", "state", "replies")
_INDENT = "    "


def print_listing(entries: Sequence[Listed]) -> None:
    width = console().width
    wide = _lines((*_FACTS, "prompt", *METRICS), ((*_facts(each), *_columns(each.numbers)) for each in entries))
    fits = max(map(cell_len, wide)) <= width and any(each.numbers for each in entries)
    header, *lines = wide if fits else _lines(_FACTS, map(_facts, entries))
    say(header)
    for line, entry in zip(lines, entries, strict=True):
        say(line)
        for text in ("" if fits or not entry.numbers else _sentence(entry.numbers), entry.headline):
            say(*_below(text, width))
        if entry.unfinished:
            say(*(line for text in what_happened(entry.unfinished) for line in _below(text, width)))
            say(*(_INDENT + command for command in ways_on(entry.unfinished)))


def _facts(entry: Listed) -> tuple[str, ...]:
    replies = "" if entry.replies is None else f"{entry.replies:,}"
    return entry.name, " ".join(entry.model.split()), entry.sealed, entry.state, replies


def _columns(numbers: Numbers | None) -> Iterator[str]:
    yield _prompt(numbers) if numbers else ""
    yield from (_gap(numbers.gaps[metric]) if numbers and metric in numbers.gaps else "" for metric in METRICS)


def _sentence(numbers: Numbers) -> str:
    return f"{_prompt(numbers)}: {', '.join(f'{metric} {_gap(gap)}' for metric, gap in numbers.gaps.items())}"


def _prompt(numbers: Numbers) -> str:
    return numbers.prompt if numbers.against == NO_PREFIX else f"{numbers.prompt} vs {numbers.against}"


def _gap(gap: Gap) -> str:
    if gap.bound and not gap.shown:
        return "unknown"
    side = ("≥" if gap.value > 0 else "≤") if gap.bound else ""
    return f"{side}{gap.value * 100:+z.1f}{'*' if gap.shown else ''}".replace("-", "−")


def _below(text: str, width: int) -> list[str]:
    return textwrap.wrap(
        text, width, initial_indent=_INDENT, subsequent_indent=_INDENT, break_long_words=False, break_on_hyphens=False
    )


def _lines(header: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    with console().capture() as printed:
        table(header, rows)
    return printed.get().removesuffix("\n").split("\n")
