"""`lab report`."""

from pathlib import Path

import click

import lab
from lab.cli.options import apply_strict, stored_study_option, strict_option


@click.command()
@click.argument("name", required=False)
@stored_study_option
@strict_option
@click.option(
    "--mended-words",
    is_flag=True,
    help="Score with the flaw words that are in fixtures/ now. The report shows this as a departure from the seal.",
)
def report(name: str | None, root: Path | None, strict: bool, mended_words: bool) -> None:
    """Score a run (by default the latest) and write its report again, with no model."""
    results = lab.load_run(name, study=root, mended_words=mended_words, verbose=True)
    results.write_report(verbose=True)
    apply_strict(results, strict)
