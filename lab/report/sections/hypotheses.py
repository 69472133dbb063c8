"""The hypotheses: each one's outcome, a forest plot, and what the seal says of them."""

from collections.abc import Iterator, Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from lab.analysis.analyse import Analysis
from lab.common.plurals import count
from lab.report import claims, drawing, numbers
from lab.report.links import difference_cell
from lab.report.parts import (
    SIGNS,
    Bullets,
    Figure,
    Figures,
    Folded,
    Line,
    Paragraph,
    Part,
    Section,
    Span,
    Table,
    Tone,
    aside,
    listed,
    plain,
    strong,
)
from lab.scoring.metrics import METRICS
from lab.stats.comparisons import Contrast
from lab.stats.hypotheses import Judgement, Outcome
from lab.study.census import Census
from lab.study.types import Hypothesis, Selector

_TONES: dict[Outcome, Tone] = {"supported": "good", "refuted": "bad", "inconclusive": "unsure"}
_EXPECTS = {
    "higher": "is higher under {treatment} than under {control} (margin {margin})",
    "lower": "is lower under {treatment} than under {control} (margin {margin})",
    "same": "under {treatment} is within {margin} of that under {control}",
    "not_higher": "under {treatment} is at most {margin} above that under {control}",
    "not_lower": "under {treatment} is at most {margin} below that under {control}",
}


def hypotheses(analysis: Analysis) -> Section:
    judgements = analysis.judgements
    parts: list[Part] = [Paragraph("This study sealed no hypotheses, so every comparison here is exploratory.")]
    if judgements:
        header = ("Claim", "Outcome", "Difference", "Adjusted p")
        parts = [Table(header, [_row(analysis, each) for each in judgements]), Paragraph(_rules(analysis), "note")]
    if remarks := list(_remarks(analysis)):
        parts.append(Bullets(remarks))
    if measured := [each for each in judgements if each.tested]:
        units = dict.fromkeys(METRICS[each.hypothesis.metric].unit for each in measured)
        plots = [
            _forest(analysis, [each for each in measured if METRICS[each.hypothesis.metric].unit == u]) for u in units
        ]
        parts.append(Figures(plots))
    if rates := [each for each in judgements if each.comparison.overall]:
        parts.append(
            Folded(
                "The base of each comparison and each label, with unadjusted 95% intervals",
                [_bases(rates, Census.of(analysis.study.pairs.values()))],
            )
        )
    return Section("hypotheses", "Hypotheses", parts)


def statement(hypothesis: Hypothesis) -> str:
    """What is tested, whatever the claim's own words."""

    def side(selector: Selector) -> str:
        return " in ".join(filter(None, (selector.prefix, selector.voice and f"the {selector.voice} voice")))

    margin = numbers.size(hypothesis.metric, hypothesis.margin)
    test = _EXPECTS[hypothesis.expect].format(
        treatment=side(hypothesis.compare), control=side(hypothesis.against), margin=margin
    )
    return f"{numbers.label(hypothesis.metric).capitalize()} {test}"


def outcome(analysis: Analysis, judgement: Judgement) -> Span:
    """A partial run decides nothing, so it says only which way each hypothesis leans."""
    if analysis.partial:
        return Span({"supported": "leans for", "refuted": "leans against"}.get(judgement.outcome, "open"), "unsure")
    return Span(judgement.outcome, _TONES[judgement.outcome])


def status(analysis: Analysis, judgement: Judgement) -> str:
    if analysis.partial:
        return "interim"
    sealed = "confirmatory" if analysis.status.confirmatory[judgement.hypothesis.id] else "exploratory"
    return f"smaller than the margin; {sealed}" if judgement.smaller_than_margin else sealed


def _row(analysis: Analysis, judgement: Judgement) -> list[Line]:
    hypothesis = judgement.hypothesis
    claim = (hypothesis.claim, aside(statement(hypothesis))) if hypothesis.claim else statement(hypothesis)
    refuting = aside(f"to refute: {numbers.p_value(judgement.p_refuted)}") if judgement.outcome == "refuted" else ""
    return [
        (strong(hypothesis.id), " ", claim),
        (outcome(analysis, judgement), aside(status(analysis, judgement))),
        claims.cell(judgement),
        (numbers.p_value(judgement.p), refuting),
    ]


def _rules(analysis: Analysis) -> str:
    primary = analysis.rules.primary
    rule = f"Holm-adjusted for {count(analysis.status.family_size - len(primary), 'hypothesis', 'hypotheses')}"
    if len(primary) > 1:
        rule += f", except those of the {len(primary)} on discrimination, which are adjusted among themselves"
    elif primary:
        rule += f", except that of {primary[0]}, which is the primary question and is tested alone"
    if analysis.rules.all_must_pass:
        rule = f"unadjusted, since all must pass (to refute, it is {rule})"
    return (
        "A confirmatory hypothesis was sealed before its replies were first generated. Rates differ by percentage "
        f"points. {claims.RANGES} Each p is {rule}. Alpha is "
        f"{analysis.study.design.alpha:g}. Inconclusive never means “no effect”."
    )


def _remarks(analysis: Analysis) -> Iterator[Line]:
    sealed, census = analysis.status, Census.of(analysis.study.pairs.values())
    for each in analysis.judgements:
        if each.doubt and not analysis.partial:
            yield (
                strong(f"{each.hypothesis.id} is inconclusive."),
                _too_noisy(each, census) if each.doubt == "noise" else "",
                claims.why_not(each),
            )
    alike: dict[tuple[str, ...], list[str]] = {}
    for hypothesis, notes in sealed.notes.items():
        if notes:
            alike.setdefault(notes, []).append(hypothesis)
    for notes, ids in alike.items():
        yield strong(f"{plain(listed(ids))} {'is' if len(ids) == 1 else 'are'} exploratory."), " ", " ".join(notes)
    for sentence in sealed.dropped:
        yield strong("Dropped."), " ", sentence
    if sealed.earlier_attempts:
        earlier = count(sealed.earlier_attempts, "earlier attempt")
        yield strong("Not the first try."), f" The ledger shows {earlier} on these {census.nouns}."


def _too_noisy(judgement: Judgement, census: Census) -> str:
    data = f" With {census.some(judgement.tested.pairs if judgement.tested else 0)}, the data"
    if judgement.hypothesis.is_directed:
        return f"{data} show neither that there is an effect nor that it falls short of the margin."
    return f"{data} cannot tell whether the difference stays within the margin."


def _bases(judgements: Sequence[Judgement], census: Census) -> Table:
    def row(judgement: Judgement) -> list[Line]:
        comparison, metric = judgement.comparison, judgement.hypothesis.metric

        def cell(contrast: Contrast | None) -> Line:
            if contrast is None:
                return numbers.NOTHING
            found = contrast.difference
            sides = " against ".join(
                numbers.value(metric, side.value) for side in (contrast.treatment, contrast.control)
            )
            base = f"base {found.denominator:,}, in {census.some(found.pairs)}"
            return difference_cell(metric, found), aside(sides), aside(base)

        contrasts = (
            comparison.overall,
            comparison.twins.get("flawed"),
            comparison.twins.get("sound"),
            comparison.answered,
        )
        return [judgement.hypothesis.id, *map(cell, contrasts), "{:,} against {:,}".format(*comparison.no_verdict)]

    header = ("Hypothesis", "Overall", "Flawed plans", "Sound plans", "Where both gave verdicts", "Without a verdict")
    return Table(header, [row(each) for each in judgements])


def _forest(analysis: Analysis, judgements: Sequence[Judgement]) -> Figure:
    metric = judgements[0].hypothesis.metric
    unit = numbers.unit(metric)

    def draw(axes: Axes) -> None:
        labels = [f"{each.hypothesis.id} {numbers.label(each.hypothesis.metric)}" for each in judgements]
        drawing.rows_of_dots(axes, labels, {"difference": [each.tested for each in judgements]})
        widest = max(each.hypothesis.margin for each in judgements) * 1.5
        left, right = axes.set_xlim(min(axes.get_xlim()[0], -widest), max(axes.get_xlim()[1], widest))
        for row, each in enumerate(judgements):
            floor, ceiling = each.hypothesis.claimed
            start, end = left if floor is None else floor, right if ceiling is None else ceiling
            axes.barh(row, end - start, 0.62, start, color="#dcebf7", zorder=0)
            if sign := {"higher": 1, "lower": -1}.get(each.hypothesis.expect):
                axes.vlines(sign * each.hypothesis.margin, row - 0.31, row + 0.31, drawing.FAINT, "dotted", linewidth=1)
            said = outcome(analysis, each)
            word = f"{SIGNS[said.style]} {said.text}"
            axes.text(1.02, row, word, transform=axes.get_yaxis_transform(), va="center", fontsize=8.5)
        axes.axvline(0, color=drawing.INK, linewidth=0.8)
        scale = 100 if METRICS[metric].unit == "share" else 1
        axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{round(x * scale, 6):zg}".replace("-", "−")))
        axes.set_xlabel(f"difference, in {unit}")

    caption = (
        "Each dot is a difference, with the range that its test leaves open. A claim is supported when that range "
        "lies within the shaded band. A dotted tick is the smallest effect that matters."
    )
    file = "forest" if unit == "points" else f"forest-{unit}"
    return drawing.figure(file, "Each claim against the data", caption, drawing.height_for(len(judgements)), draw)
