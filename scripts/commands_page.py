"""Writes the end of docs/reference.md from the commands' own help: python -m scripts.commands_page"""

from collections.abc import Iterator
from pathlib import Path

import click

from lab.cli import main

PAGE = Path(__file__).resolve().parent.parent / "docs" / "reference.md"
HEADING = "## Commands\n"


def _sections(command: click.Command, name: str, parent: click.Context | None = None) -> Iterator[str]:
    context = click.Context(command, parent, name, terminal_width=110, **command.context_settings)
    yield f"### `{context.command_path}`\n\n```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for child in command.commands:
            yield from _sections(command.commands[child], child, context)


def page() -> str:
    note = "Generated from `--help` by `python -m scripts.commands_page`.\n"
    written = PAGE.read_text(encoding="utf-8").partition(HEADING)[0]
    return written + "\n".join([HEADING, note, *_sections(main, "lab")])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
