"""`lab report`, and the end of every command that generates."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from lab.cli.console import say, table
from lab.cli.options import strict_option, study_option
from lab.errors import StrictNotMet

if TYPE_CHECKING:
    from lab.store.run import Run


@click.command()
@click.argument("name", required=False)
@study_option
@strict_option
def report(name: str | None, root: Path, strict: bool) -> None:
    """Score a run (by default the latest) and write its report again, with no model."""
    from lab.store.run import find_run

    report_run(find_run(root, name), strict)


def report_run(run: "Run", strict: bool) -> None:
    from lab.report import numbers
    from lab.report.analysis import analyse
    from lab.report.write import write_report
    from lab.stats.estimates import estimate
    from lab.study.types import Selector

    analysis = analyse(run)
    path = write_report(analysis)
    metrics = ("accuracy", "catch_rate", "false_hold_rate", "no_verdict_rate")
    table(
        ("prefix", *metrics),
        (
            (arm, *(numbers.with_interval(m, estimate(analysis.cells, m, Selector(prefix=arm))) for m in metrics))
            for arm in run.manifest.study.design.arms
        ),
    )
    say(str(path))
    outcomes = {judgement.outcome for judgement in analysis.judgements}
    if strict and not (analysis.complete and outcomes == {"supported"}):
        raise StrictNotMet("--strict needs a complete run with hypotheses, all of them supported.")
