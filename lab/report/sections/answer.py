"""The first screen: what undermines the run, the answer, and the headline table."""

from lab.metrics import METRICS
from lab.report import numbers
from lab.report.analysis import Analysis
from lab.report.caveats import caveats, is_install_check
from lab.report.finding import find
from lab.report.links import rate_cell
from lab.report.parts import Bullets, Line, Notice, Paragraph, Part, Section, Span, Table, aside, name
from lab.study.types import Selector


def answer(analysis: Analysis) -> Section:
    finding, warnings = find(analysis), caveats(analysis)
    parts: list[Part] = [Notice(warnings)] if warnings else []
    parts.append(Paragraph(finding.headline, "lead"))
    if finding.details:
        parts.append(Bullets(finding.details))
    if not analysis.table.empty:
        parts += [_table(analysis), Paragraph(_how_to_read(analysis), "note")]
    return Section("answer", "Answer", parts)


def headline_metrics(analysis: Analysis) -> tuple[str, ...]:
    return tuple(dict.fromkeys((analysis.lead_metric, "accuracy", "catch_rate", "false_hold_rate", "no_verdict_rate")))


def against_baseline(analysis: Analysis, arm: str) -> tuple[Span, str]:
    """How an arm stands on the lead metric, in a word and in numbers."""
    if arm == analysis.baseline:
        return Span("baseline"), ""
    effect = analysis.effects(analysis.lead_metric)[arm]
    if effect.comparison.difference is None:
        return Span(numbers.NOTHING), ""
    words = {True: Span("better", "good"), False: Span("worse", "bad"), None: Span("cannot tell", "unsure")}
    word = words[None if is_install_check(analysis) else effect.better]
    return word, numbers.gap(analysis.lead_metric, effect.comparison.difference)


def _table(analysis: Analysis) -> Table:
    lead, *others = headline_metrics(analysis)

    def row(arm: str) -> list[Line]:
        first, *rest = (rate_cell(each, analysis.rate(each, arm), Selector(prefix=arm)) for each in (lead, *others))
        word, gap = against_baseline(analysis, arm)
        return [name(arm), first, (word, aside(gap)) if gap else word, *rest]

    first, *rest = (numbers.label(metric).capitalize() for metric in (lead, *others))
    return Table(("Prefix", first, "Against the baseline", *rest), [row(arm) for arm in analysis.arms])


def _how_to_read(analysis: Analysis) -> Line:
    own_base = (
        " Each prefix’s selectivity stands on its own right reviews; the comparison uses those that both got right."
    )
    return (
        "The model reviews pairs of near-identical plans. It should catch the flawed one with a HOLD, and SHIP the "
        "sound one, where a HOLD is a false hold. Accuracy counts both, so always saying HOLD scores 50%.",
        own_base if METRICS[analysis.lead_metric].of_right_reviews else "",
        " Ranges are 95% intervals over pairs, unadjusted; “better” and “worse” are corrected for the number of "
        "prefixes.",
    )
