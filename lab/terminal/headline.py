"""The answer, as `lab run` and `lab report` print it."""

from collections.abc import Sequence

from lab.analysis.analyse import Analysis
from lab.report import claims, numbers
from lab.report.addition import Addition
from lab.report.caveats import caveats
from lab.report.finding import find
from lab.report.parts import plain
from lab.report.sections.answer import RATES, against_baseline, differences
from lab.report.sections.hypotheses import outcome, status
from lab.report.sections.repeat import NO_EXACT_REPLAY
from lab.scoring.metrics import METRICS
from lab.store.run import Run
from lab.terminal.console import say, table


def print_headline(analysis: Analysis, additions: Sequence[Addition] = ()) -> None:
    say("", *(f"{plain(line).strip()}\n" for line in caveats(analysis, additions)))
    if not analysis.table.empty:
        _print_table(analysis)
        say("")
    for each in analysis.judgements:
        p = f"to refute {numbers.p_value(each.p_refuted)}" if each.outcome == "refuted" else numbers.p_value(each.p)
        measured = f"{each.hypothesis.metric} {claims.gap(each)}, adjusted p {p}" if each.tested else "no data"
        if not each.tested and each.comparison.lacks in METRICS[each.hypothesis.metric].labels:
            measured += f".{claims.why_not(each)}"
        say(f"{each.hypothesis.id} {outcome(analysis, each).text} ({status(analysis, each)}): {measured}")
    if analysis.judgements:
        say("")
    print_finding(analysis, additions)


def print_finding(analysis: Analysis, additions: Sequence[Addition]) -> None:
    finding = find(analysis, additions)
    say(plain(finding.headline), *(f"  {plain(line)}" for line in finding.details))


def print_replay_limit(run: Run) -> None:
    if not run.manifest.engine.exact:
        say("", NO_EXACT_REPLAY)


def _print_table(analysis: Analysis) -> None:
    tested = differences(analysis)

    def row(arm: str) -> list[str]:
        gaps = (claims.gap(by_arm[arm]).replace(" points", "") if arm in by_arm else "" for by_arm in tested.values())
        rates = (numbers.percent(r.value) if (r := analysis.rate(each, arm)) else numbers.NOTHING for each in RATES)
        return [arm, against_baseline(analysis, arm).text, *gaps, *rates]

    titles = (numbers.label(metric).removesuffix(" rate") for metric in (*tested, *RATES))
    table(("prompt", "is it better?", *titles), map(row, analysis.arms))
