"""`lab report`, and the end of every command that generates."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from lab.cli.console import say, table, warn
from lab.cli.mended import mended_option, words_to_score
from lab.cli.options import stored_study_option, strict_option
from lab.errors import StrictNotMet

if TYPE_CHECKING:
    from lab.report.analysis import Analysis
    from lab.store.run import Run


@click.command()
@click.argument("name", required=False)
@stored_study_option
@strict_option
@mended_option
def report(name: str | None, root: Path | None, strict: bool, mended: bool) -> None:
    """Score a run (by default the latest) and write its report again, with no model."""
    from lab.trial.home import find_run_or_try

    report_run(find_run_or_try(root, name), strict, mended)


def report_run(run: "Run", strict: bool, mended: bool = False) -> None:
    from lab.report.analysis import analyse
    from lab.report.write import write_report

    analysis = analyse(run, words_to_score(run, mended))
    page = write_report(analysis)
    print_headline(analysis)
    print_replay_limit(run)
    say("", str(page))
    if strict:
        require_support(analysis)


def print_headline(analysis: "Analysis") -> None:
    from lab.report import claims, numbers
    from lab.report.caveats import caveats
    from lab.report.finding import find
    from lab.report.parts import plain
    from lab.report.sections.answer import RATES, against_baseline, differences
    from lab.report.sections.hypotheses import outcome, status

    def arm_row(arm: str) -> list[str]:
        gaps = (claims.gap(by_arm[arm]).replace(" points", "") if arm in by_arm else "" for by_arm in tested.values())
        rates = (numbers.percent(r.value) if (r := analysis.rate(each, arm)) else numbers.NOTHING for each in RATES)
        return [arm, against_baseline(analysis, arm).text, *gaps, *rates]

    tested = differences(analysis)
    say("", *(f"{plain(line).strip()}\n" for line in caveats(analysis)))
    if not analysis.table.empty:
        titles = (numbers.label(metric).removesuffix(" rate") for metric in (*tested, *RATES))
        table(("prompt", "is it better?", *titles), map(arm_row, analysis.arms))
        say("")
    for each in analysis.judgements:
        p = f"to refute {numbers.p_value(each.p_refuted)}" if each.outcome == "refuted" else numbers.p_value(each.p)
        measured = f"{each.hypothesis.metric} {claims.gap(each)}, adjusted p {p}" if each.tested else "no data"
        say(f"{each.hypothesis.id} {outcome(analysis, each).text} ({status(analysis, each)}): {measured}")
    finding = find(analysis)
    say(*[""] * bool(analysis.judgements), plain(finding.headline), *(f"  {plain(line)}" for line in finding.details))


def print_replay_limit(run: "Run") -> None:
    from lab.report.sections.repeat import NO_EXACT_REPLAY

    if not run.manifest.engine.exact:
        say("", NO_EXACT_REPLAY)


def require_support(analysis: "Analysis") -> None:
    unmet = [] if analysis.partial else [each for each in analysis.judgements if each.outcome != "supported"]
    problems = [f"{each.hypothesis.id} is {each.outcome}" for each in unmet]
    if not analysis.judgements:
        problems.append("the study has no hypothesis to support")
    if not analysis.complete:
        problems.append("a --quick run is never complete" if analysis.run.manifest.quick else "the run is partial")
    if problems:
        raise StrictNotMet(f"--strict is not met: {'; '.join(problems)}.")
    if late := [id_ for id_, confirmatory in analysis.standing.confirmatory.items() if not confirmatory]:
        warn(f"--strict is met, but these were not sealed before their data, and are exploratory: {', '.join(late)}.")
