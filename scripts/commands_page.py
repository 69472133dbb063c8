"""Writes the end of docs/reference.md from the commands' own help: python -m scripts.commands_page"""

import inspect
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from lab.cli import main

PAGE = Path(__file__).resolve().parent.parent / "docs" / "reference.md"
HEADING = "## Commands\n"
_WIDTH = 110

Option = tuple[str, str]
"""How it is typed, and its help."""


def _commands(command: click.Command = main, parent: click.Context | None = None) -> Iterator[click.Context]:
    """`lab` itself, and every command under it that does something."""
    context = click.Context(command, parent, command.name if parent else "lab")
    if not (parent and isinstance(command, click.Group)):
        yield context
    if isinstance(command, click.Group):
        for child in command.commands.values():
            yield from _commands(child, context)


def _options(context: click.Context) -> list[Option]:
    options = (each for each in context.command.params if isinstance(each, click.Option))
    return [record for each in options if (record := each.get_help_record(context))]


def _listed(options: Sequence[Option]) -> str:
    formatter = click.HelpFormatter(width=_WIDTH)
    formatter.write_dl(options)
    return f"```text\n{formatter.getvalue()}```"


def _section(context: click.Context, own: Sequence[Option]) -> Iterator[str]:
    command = context.command
    arguments = (each.make_metavar(context) for each in command.params if isinstance(each, click.Argument))
    yield f"### `{' '.join((context.command_path, *arguments))}`"
    yield textwrap.fill(" ".join(inspect.cleandoc(command.help or "").split()), _WIDTH, break_on_hyphens=False)
    if own:
        yield _listed(own)


def _paragraphs() -> Iterator[str]:
    takers: dict[Option, list[str]] = defaultdict(list)
    for context in _commands():
        for option in _options(context):
            takers[option].append(context.command_path.removeprefix("lab "))
    shared: dict[tuple[str, ...], list[Option]] = defaultdict(list)
    for option, names in takers.items():
        if len(names) > 1:
            shared[tuple(names)].append(option)

    yield "Generated from `--help`. Options that several commands take are under [Shared options](#shared-options)."
    for context in _commands():
        yield from _section(context, [option for option in _options(context) if len(takers[option]) == 1])
    yield "### Shared options"
    for (*others, last), options in shared.items():
        yield f"For {', '.join(f'`{name}`' for name in others)} and `{last}`:"
        yield _listed(options)


def page() -> str:
    written = PAGE.read_text(encoding="utf-8").partition(HEADING)[0]
    return written + HEADING + "".join(f"\n{paragraph}\n" for paragraph in _paragraphs())


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
