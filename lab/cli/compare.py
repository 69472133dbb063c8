"""`lab compare`."""

from pathlib import Path

import click

import lab
from lab.cli.options import stored_study_option
from lab.terminal.console import say


@click.command()
@click.argument("runs", nargs=-1, metavar="RUN RUN...")
@stored_study_option
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where to write the comparison.  [default: in the first run's report folder]",
)
def compare(runs: tuple[str, ...], root: Path | None, out: Path | None) -> None:
    """Set later runs beside the first: does its finding hold? No model is needed.

    A RUN is a name from `lab runs`, or the path of a run's folder.
    """
    say("", str(lab.compare_runs(*runs, study=root, verbose=True).write_report(out)))
