"""`lab runs`."""

import shlex
from pathlib import Path

import click

from lab.cli.options import stored_study_option
from lab.terminal.console import say


@click.command()
@stored_study_option
def runs(root: Path | None) -> None:
    """List runs and tries, the latest last, with their state, numbers and headline."""
    from lab.store.find import tries_folder
    from lab.store.listing import listing
    from lab.terminal.listing import KEY, print_listing

    folders = [root] if root else {folder.resolve(): folder for folder in (tries_folder(), Path())}.values()
    found = {folder: entries for folder in folders if (entries := listing(folder))}
    for n, (folder, entries) in enumerate(found.items()):
        if n:
            say("")
        say(f"In {folder.absolute()}")
        print_listing(entries)
        if any(entry.numbers for entry in entries):
            say(KEY)
        latest = shlex.join(["lab", "report", entries[-1].name, "--study", str(folder)])
        say(f"For the latest one's report: {latest}")
    if not found:
        say(f"No runs in {' or '.join(str(f.absolute()) for f in folders)}. Start one with `lab try` or `lab run`.")
