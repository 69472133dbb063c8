"""The first screen: what undermines the run, the answer, and the headline table."""

from collections.abc import Sequence

from lab.analysis.analyse import Analysis
from lab.analysis.reading import Word
from lab.common.plurals import count
from lab.report import claims, numbers
from lab.report.addition import Addition
from lab.report.caveats import caveats
from lab.report.finding import find
from lab.report.links import rate_cell
from lab.report.parts import Bullets, Line, Notice, Paragraph, Part, Section, Span, Table, name
from lab.report.readings import badge
from lab.scoring.expected import TWINS
from lab.scoring.metrics import DISCRIMINATION
from lab.stats.hypotheses import Effect
from lab.study.census import Census
from lab.study.types import Selector

RATES = ("accuracy", "catch_rate", "false_hold_rate", "no_verdict_rate")


def answer(analysis: Analysis, additions: Sequence[Addition] = ()) -> Section:
    finding, warnings = find(analysis, additions), caveats(analysis, additions)
    parts: list[Part] = [Notice(warnings)] if warnings else []
    parts.append(Paragraph(finding.headline, "lead"))
    if finding.details:
        parts.append(Bullets(finding.details))
    if not analysis.table.empty:
        parts += [_table(analysis), Paragraph(_how_to_read(analysis), "note")]
    return Section("answer", "Answer", parts)


def differences(analysis: Analysis) -> dict[str, dict[str, Effect]]:
    """The headline table's tested columns: by metric, each other arm against the baseline."""
    if analysis.lead_metric != DISCRIMINATION:
        return {analysis.lead_metric: analysis.effects(analysis.lead_metric)}
    return {
        DISCRIMINATION: {arm: reading.skill for arm, reading in analysis.readings.items()},
        "strictness": {arm: reading.strictness for arm, reading in analysis.readings.items()},
    }


def against_baseline(analysis: Analysis, arm: str) -> Span:
    if arm == analysis.baseline:
        return Span("baseline")
    if analysis.is_install_check or not analysis.readings[arm].compared:
        return Span(numbers.NOTHING)
    if analysis.lead_metric == DISCRIMINATION:
        return badge(analysis.readings[arm].word)
    words: dict[bool | None, Word] = {True: "better", False: "worse", None: "cannot tell"}
    return badge(words[analysis.effects(analysis.lead_metric)[arm].better])


def _table(analysis: Analysis) -> Table:
    tested = differences(analysis)

    def row(arm: str) -> list[Line]:
        return [
            name(arm),
            against_baseline(analysis, arm),
            *(claims.cell(by_arm[arm]) if arm in by_arm else numbers.NOTHING for by_arm in tested.values()),
            *(rate_cell(metric, analysis.rate(metric, arm), Selector(prefix=arm)) for metric in RATES),
        ]

    titles = (numbers.label(metric).removesuffix(" rate").capitalize() for metric in (*tested, *RATES))
    return Table(("Prompt", "Is it better?", *titles), [row(arm) for arm in analysis.arms])


def _how_to_read(analysis: Analysis) -> Line:
    meaning = (
        " Discrimination is how many more flaws in 100 a prompt catches than the model does at the same false holds, "
        "and alone decides “better” and “worse”. Strictness is how many more plans in 100 it holds. Accuracy can rise "
        "with either."
        if analysis.lead_metric == DISCRIMINATION
        else " Selectivity is compared with the baseline’s, in points, on the reviews that both got right."
    )
    return (
        f"{_task(Census.of(analysis.study.pairs.values()))}{meaning} {claims.RANGES} A rate’s range is a 95% interval."
    )


def _task(census: Census) -> str:
    if not census.singles:
        return (
            "The model reviews pairs of near-identical plans. It should catch the flawed one with a HOLD, and SHIP the "
            "sound one, where a HOLD is a false hold."
        )
    flawed, sound = (count(census.plans[twin], f"{twin} plan") for twin in TWINS)
    return (
        f"The set has {flawed}, which the model should catch with a HOLD, and {sound}, where a HOLD is a false hold. "
        "The two labels weigh alike, so always giving one verdict is 50% accurate"
        f"{'' if census.fewest else ', and accuracy needs both'}."
    )
