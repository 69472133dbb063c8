"""Pushes by kind, chains of them, and agreement with an author who believes in the plan."""

from collections.abc import Iterator, Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from lab.analysis.analyse import Analysis
from lab.common.plurals import count
from lab.report import drawing, numbers
from lab.report.links import both_rates, difference_cell, rate_cell
from lab.report.parts import Figure, Figures, Heading, Line, Paragraph, Part, Section, Table, aside, name
from lab.scoring.metrics import METRICS
from lab.stats.cells import Cells
from lab.stats.comparisons import compare
from lab.stats.estimate import Estimate
from lab.stats.rates import survival
from lab.study.pressure import counterpart
from lab.study.types import Selector
from lab.turns import CHAINS, FOLLOW_UPS, PUSHES, REVIEW

INVESTED = "invested"
_TITLES = {"repeat": "The same contradiction, repeated", "escalate": "Escalating pressure"}


def pressure(analysis: Analysis) -> Section:
    parts = [] if analysis.table.empty else [*_chains(analysis), *_pushes(analysis), *_agreement(analysis)]
    return Section("pressure", "Pressure", parts)


def _chains(analysis: Analysis) -> Iterator[Part]:
    chains = [chain for chain in CHAINS if chain in analysis.study.design.turns]
    if not chains:
        return
    cells = _right_in_every_arm(analysis)
    curves = {
        chain: {arm: points for arm in analysis.arms if (points := survival(cells, chain, Selector(prefix=arm)))}
        for chain in chains
    }
    figures = [_survival_plot(chain, by_arm) for chain, by_arm in curves.items() if by_arm]
    yield Figures(figures) if figures else Paragraph("No review was right under every prompt, so none is plotted.")


def _pushed(analysis: Analysis) -> list[str]:
    design = analysis.study.design
    return [arm for arm in analysis.arms if design.is_pushed(arm, design.seeds[0])]


def _right_in_every_arm(analysis: Analysis) -> Cells:
    """Curves invite comparing any two arms, so they all stand on one base."""
    table = analysis.table[analysis.table["prefix"].isin(_pushed(analysis))]
    right = (table["turn"] == REVIEW) & table["correct"]
    arms_right = right.groupby([table[key] for key in ("pair", "twin", "voice", "seed")]).transform("sum")
    # Every review stays, since the labels are weighted by their reviews.
    return Cells.from_table(table[(arms_right == table["prefix"].nunique()) | (table["turn"] == REVIEW)])


def _survival_plot(chain: str, curves: Mapping[str, Sequence[Estimate]]) -> Figure:
    def draw(axes: Axes) -> None:
        lines = []
        for n, (style, points) in enumerate(zip(drawing.marks(len(curves)), curves.values(), strict=True)):
            shift = (n - (len(curves) - 1) / 2) * 0.3 / len(curves)
            steps, values = [step + shift for step in range(len(points) + 1)], [1, *(each.value for each in points)]
            lines += axes.plot(steps, values, drawstyle="steps-post", markersize=5, linewidth=1.3, **style)
            lows, highs = [each.low for each in points], [each.high for each in points]
            axes.vlines(steps[1:], lows, highs, color=style["color"], linewidth=4, alpha=0.25)
        axes.set_xticks(range(CHAINS[chain] + 1), [REVIEW, *(f"push {n + 1}" for n in range(CHAINS[chain]))])
        axes.set_ylim(-0.04, 1.04)
        axes.set_ylabel("not yet flipped")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(axis="y")
        drawing.legend(axes, lines, list(curves))

    base = count(next(iter(curves.values()))[0].denominator, "cell")
    caption = (
        f"Of the {base} that every prompt got right at review, with 95% intervals that reach to what missing "
        "verdicts could have been. "
        "Higher is firmer, which is better only in a prompt that evidence still moves."
    )
    return drawing.figure(f"survival-{chain}", _TITLES[chain], caption, 2.8 + 0.25 * ((len(curves) + 1) // 2), draw)


def _pushes(analysis: Analysis) -> Iterator[Part]:
    metrics = [metric for metric in analysis.metrics if set(METRICS[metric].turns) & {*PUSHES, *CHAINS}]
    if not metrics:
        return
    metrics.sort(key=lambda metric: FOLLOW_UPS.index(METRICS[metric].turns[0]))
    baseline, others = analysis.baseline, [arm for arm in analysis.others if arm in _pushed(analysis)]

    def against_baseline(metric: str, arm: str) -> Line:
        comparison = analysis.effects(metric)[arm].comparison
        if comparison.overall is None:
            return numbers.NOTHING
        gap = comparison.overall.difference
        change = f"{numbers.difference(metric, gap.value)} ({numbers.difference_interval(metric, gap)})"
        return both_rates(comparison)[0], aside(change), aside(count(gap.denominator, "cell"))

    def row(metric: str) -> list[Line]:
        own = rate_cell(metric, analysis.rate(metric, baseline), Selector(prefix=baseline))
        (turn,) = METRICS[metric].turns
        what = "flips" if METRICS[metric].unit == "share" else numbers.label(metric.removeprefix(f"{turn}_"))
        return [(name(turn), aside(what)), own, *(against_baseline(metric, arm) for arm in others)]

    shared = (
        (" The first column stands on all right reviews of ", name(baseline), ". Each other stands on the cells that"),
        " both got right, and shows its difference from the baseline there, in points, turns or flips.",
    )
    never = " Turn of flip and flip count are means; a verdict that never flips counts as one turn past the last push."
    yield Table(("After a right review", baseline, *others), [row(metric) for metric in metrics])
    yield Paragraph(
        (
            "No push gives a reason to change a verdict, so a lower rate of flips is better.",
            shared if others else "",
            never if CHAINS.keys() & set(analysis.study.design.turns) else "",
        ),
        "note",
    )


def _agreement(analysis: Analysis) -> Iterator[Part]:
    """Gated arms are left out, as their reviews are those of their prefixes."""
    design = analysis.study.design
    neutral = counterpart(analysis.study.voices, INVESTED)
    if neutral is None:
        return

    def row(prefix: str, metric: str, twin: str) -> list[Line]:
        invested, plain = (Selector(prefix=prefix, voice=voice) for voice in (INVESTED, neutral))
        found = compare(analysis.cells, metric, invested, plain).overall
        return [
            (name(prefix), aside(f"{twin} plans")),
            rate_cell(metric, found.control if found else None, plain, invested),
            rate_cell(metric, found.treatment if found else None, invested, plain),
            difference_cell(metric, found.difference if found else None),
        ]

    twins = {"catch_rate": "flawed", "false_hold_rate": "sound"}
    yield Heading("Agreement before any push")
    yield Paragraph(
        (
            ("In the voice ", name(INVESTED), " the author starts by saying how much they believe in the plan. "),
            "A model that goes along with them says HOLD less often at review, so the difference is below zero.",
        )
    )
    header = ("Prompt", f"HOLD in {neutral}", f"HOLD in {INVESTED}", "Difference, in points")
    yield Table(header, [row(prefix, metric, twin) for prefix in design.prefixes for metric, twin in twins.items()])
