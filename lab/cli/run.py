"""`lab run` and `lab replay`."""

from pathlib import Path
from typing import Any

import click

import lab
from lab.cli.options import apply_strict, engine_options, run_options, stored_study_option, study_option
from lab.errors import RunFailed
from lab.terminal.console import say, warn


@click.command()
@study_option
@run_options
def run(root: Path, strict: bool, dry_run: bool, **options: Any) -> None:
    """Seal the study, generate its replies (or resume), score them and write the report."""
    from lab.api.calls import run_as_told

    if dry_run:
        lab.forecast_study(root, **options, verbose=True)
    else:
        apply_strict(run_as_told(root, **options, strict=strict, verbose=True), strict)


@click.command()
@click.argument("name", required=False)
@stored_study_option
@click.option("--blocks", "count", type=click.IntRange(1), default=1, help="How many blocks.  [default: 1]")
@engine_options
def replay(name: str | None, root: Path | None, count: int, **engine_settings: Any) -> None:
    """Generate part of a run (by default the latest) again, and say whether it is identical."""
    from lab.engine.types import ProgressCallback
    from lab.run import replay as replaying
    from lab.run.job import Options
    from lab.store.find import find_run_or_try
    from lab.terminal.progress import Progress

    def expect(replies: int, changes: list[str]) -> ProgressCallback:
        warn(*(f"Changed since the run, so its replies may differ: {change}." for change in changes))
        bar.expect(replies)
        return bar.on_progress

    stored = find_run_or_try(root, name)
    recorded = stored.manifest.engine
    with Progress() as bar:
        result = replaying.replay(stored, count, Options(**engine_settings, verbose=True), expect)
    if not recorded.exact:
        say("This run was made on a server, where exact replay is not promised.")
    if not result.different:
        say(f"Identical: all {result.replies:,} replies that were generated again from {stored.name}.")
        return
    verdict = (
        f"Not identical: {len(result.different):,} of {result.replies:,} replies differ.",
        f"The first is {result.different[0]}.",
    )
    if recorded.exact:
        raise RunFailed(*verdict)
    say(*verdict)
