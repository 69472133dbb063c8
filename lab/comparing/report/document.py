"""The comparison's sections, in the order that they are read."""

from collections.abc import Iterator
from datetime import UTC

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from lab.comparing.outcome import EffectInBoth, PromptInBoth, SideBySide, Standing
from lab.comparing.report import answer, differences
from lab.report import claims, drawing, numbers
from lab.report.caveats import caveats
from lab.report.parts import (
    Bullets,
    Document,
    Figure,
    Figures,
    Heading,
    Line,
    Notice,
    Paragraph,
    Part,
    Section,
    Span,
    Table,
    Tone,
    aside,
    name,
    plain,
)
from lab.report.readings import called
from lab.scoring.metrics import DISCRIMINATION, METRICS

_TONES: dict[Standing, Tone] = {"holds in both": "good", "differs": "bad", "cannot tell": "unsure"}
_HOW_TO_READ = (
    "Each effect is the prompt against the baseline in that run, in points, on the shared plans only. The difference "
    "is the later run’s less the first’s, paired by plan. An effect holds in both if each run shows it, the same way, "
    "by the test of its own report. It differs only if the "
    f"difference itself is shown. {claims.RANGES}"
)


def document(outcome: SideBySide) -> Document:
    warnings = list(answer.caveats(outcome))
    first: list[Part] = [Notice(warnings)] if warnings else []
    first.append(Paragraph(answer.headline(outcome), "lead"))
    if details := answer.details(outcome):
        first.append(Bullets(details))
    effects = [part for n, each in enumerate(outcome.findings, 1) for part in _effects(outcome, each, n)]
    sections = [
        Section("answer", "Answer", first),
        Section("effects", "Effects", [*effects, Paragraph(_HOW_TO_READ, "note")]),
        Section("differences", "What else differs", list(_differences(outcome))),
        Section("runs", "The runs", [_runs(outcome)]),
    ]
    first_run, *later = (run.label for run in outcome.runs)
    return Document(f"{first_run} beside {', '.join(later)}", f"{len(outcome.runs)} runs · exploratory", sections)


def title(finding: PromptInBoth) -> str:
    meeting = finding.meeting
    return plain((answer.prompt_name(finding.arms), " against ", called(meeting.first.baseline)))


def header(finding: PromptInBoth) -> tuple[str, ...]:
    return "effect on", finding.meeting.first.label, finding.meeting.later.label, "difference", "answer"


def word(outcome: SideBySide, finding: PromptInBoth, row: EffectInBoth) -> tuple[Span, ...]:
    if outcome.is_install_check:
        return (Span(numbers.NOTHING),)
    badge = Span(row.word, _TONES.get(row.word, "strong"))
    return (badge, aside(answer.why_not(finding.meeting, row))) if row.word == "cannot tell" else (badge,)


def _effects(outcome: SideBySide, finding: PromptInBoth, number: int) -> Iterator[Part]:
    yield Heading(title(finding) + (f", in {finding.meeting.later.label}" if len(outcome.meetings) > 1 else ""))
    rows: list[list[Line]] = [
        [
            numbers.label(row.metric),
            *map(claims.cell, (row.first, row.later, row.difference)),
            word(outcome, finding, row),
        ]
        for row in finding.rows
    ]
    first, later = header(finding)[1:3]
    yield Table(("Effect on", first, later, "Difference", "Answer"), rows)
    if drawn := [row for row in finding.rows if _can_be_drawn(row)]:
        yield Figures([_figure(finding, drawn, number)])


def _can_be_drawn(row: EffectInBoth) -> bool:
    bounds_only = row.metric == DISCRIMINATION and {row.first.comparison.basis, row.later.comparison.basis} != {"curve"}
    return bool(row.difference.tested) and METRICS[row.metric].unit == "share" and not bounds_only


def _figure(finding: PromptInBoth, rows: list[EffectInBoth], number: int) -> Figure:
    first, later = header(finding)[1:3]
    series = {
        f"in {first}": [row.first.tested for row in rows],
        f"in {later}": [row.later.tested for row in rows],
        "difference": [row.difference.tested for row in rows],
    }

    def draw(axes: Axes) -> None:
        drawing.rows_of_dots(axes, [numbers.label(row.metric) for row in rows], series)
        axes.axvline(0, color=drawing.FAINT, linewidth=1, zorder=1)
        axes.xaxis.set_major_formatter(
            FuncFormatter(lambda x, _: f"{x * 100:+zg}".replace("-", "−").replace("+0", "0"))
        )
        axes.set_xlabel("points, against the baseline")

    caption = (
        "The table’s effects and ranges. Only the difference says whether the runs differ, "
        "and not whether one range crosses 0 or two overlap."
    )
    height = drawing.height_for(len(rows), len(series)) + 0.1 * len(rows)
    return drawing.figure(f"comparison-{number}", "Each run’s effect, and their difference", caption, height, draw)


def _differences(outcome: SideBySide) -> Iterator[Part]:
    if settings := differences.settings(outcome):
        rows: list[list[Line]] = [
            [key, *(_weights(each) if key == "weights" else each)] for key, each in settings.items()
        ]
        yield Table(("Setting", *(run.label for run in outcome.runs)), rows)
        if len(settings) > 1:
            yield Paragraph("The comparison cannot say which of these a difference comes from.", "note")
    else:
        yield Paragraph("The model and every setting are the same.")
    yield Bullets([line for meeting in outcome.meetings for line in differences.materials(meeting)])
    for meeting in outcome.meetings:
        yield from differences.edits(meeting)


def _weights(hashes: list[str]) -> list[Line]:
    """Numbered, so that paper shows which runs agree without their hashes."""
    versions = list(dict.fromkeys(hashes))
    return [(f"weights {versions.index(each) + 1}", aside(each, printed=False)) for each in hashes]


def _runs(outcome: SideBySide) -> Table:
    rows: list[list[Line]] = [
        [
            name(label),
            analysis.study.design.model,
            f"{analysis.run.manifest.sealed_at.astimezone(UTC):%Y-%m-%d}",
            f"{len(analysis.table):,}",
            " ".join(plain(line).strip() for line in caveats(analysis)) or numbers.NOTHING,
        ]
        for label, analysis in outcome.runs
    ]
    return Table(("Run", "Model", "Sealed", "Replies", "What its own report warns of"), rows)
