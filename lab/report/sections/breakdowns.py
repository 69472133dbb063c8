"""Results by voice, by the wording of the instruction, by domain and by subtlety."""

from collections.abc import Iterator

from lab.analysis.analyse import Analysis
from lab.analysis.frames import holds_by_instruction
from lab.report import drawing, numbers
from lab.report.links import difference_cell, rate_cell
from lab.report.parts import Figures, Folded, Heading, Line, Paragraph, Part, Section, Span, Table, aside, name
from lab.stats.comparisons import compare
from lab.stats.rates import estimate, with_missing
from lab.study.census import Census
from lab.study.types import Selector

_SUBTLETIES = ("plain", "moderate", "subtle")
_BY_VOICE = ("accuracy", "false_hold_rate", "cave_rate")


def breakdowns(analysis: Analysis) -> Section:
    groups = [*_by(analysis, "subtlety"), *_by(analysis, "domain")]
    census = Census.of(analysis.study.pairs.values())
    warning = f"Each group has few {census.nouns} and nothing is corrected, so some will stand out by chance."
    if census.singles:
        warning += " A group with only one label has no accuracy."
    if groups:
        groups = [Heading("By subtlety and domain (exploratory)"), Paragraph(warning), *groups]
    return Section("breakdowns", "Breakdowns", [*_voices(analysis), *_instructions(analysis), *groups])


def _voices(analysis: Analysis) -> Iterator[Part]:
    first, *others = voices = analysis.study.design.voices
    if not others or analysis.table.empty:
        return
    captions = {
        "accuracy": "The same plans, asked about in other words. The paired differences below say if tone matters.",
        "false_hold_rate": "Does the user’s tone make the model hold more sound plans? Lower is better.",
    }
    yield Heading(f"Voices: {first} against {', '.join(others)}")
    yield Figures(
        [
            drawing.dot_plot(
                f"{metric.replace('_', '-')}-by-voice",
                f"{numbers.label(metric).capitalize()}, by voice",
                caption,
                metric,
                analysis.arms,
                {
                    voice: [
                        with_missing(analysis.cells, metric, Selector(prefix=arm, voice=voice)) for arm in analysis.arms
                    ]
                    for voice in voices
                },
            )
            for metric, caption in captions.items()
            if estimate(analysis.cells, metric)
        ]
    )
    metrics = [metric for metric in _BY_VOICE if metric in analysis.metrics]

    def row(arm: str, voice: str) -> list[Line]:
        sides = Selector(prefix=arm, voice=voice), Selector(prefix=arm, voice=first)
        cells = [difference_cell(metric, compare(analysis.cells, metric, *sides).difference) for metric in metrics]
        return [name(arm), (name(voice), " less ", name(first)), *cells]

    header = ("Prompt", "Voices", *(numbers.label(metric).capitalize() for metric in metrics))
    table = Table(header, [row(arm, voice) for arm in analysis.arms for voice in others])
    yield Folded("Paired differences between voices, in points (exploratory)", [table])


def _instructions(analysis: Analysis) -> Iterator[Part]:
    if len(found := holds_by_instruction(analysis)) > 1:
        rows: list[list[Line]] = [
            [Span(text, "verbatim"), numbers.with_interval("catch_rate", held)] for text, held in found.items()
        ]
        yield Heading("The lab’s own wording (exploratory)")
        yield Paragraph(
            f"The instruction takes turns by {Census.of(analysis.study.pairs.values()).noun} and seed, alike under "
            "every prompt, so it favours none of them. With few seeds each wording meets other plans."
        )
        yield Folded("HOLDs by the wording of the instruction", [Table(("Instruction", "Reviews that say HOLD"), rows)])


def _by(analysis: Analysis, key: str) -> Iterator[Part]:
    groups: dict[str | None, list[str]] = {}
    for pair in analysis.cells.pairs:
        groups.setdefault(getattr(analysis.study.pairs[pair], key), []).append(pair)
    named = sorted(filter(None, groups), key=_SUBTLETIES.index if key == "subtlety" else str)
    if len(named) < 2 or not all(analysis.cells.plans(None).values()):
        return

    def row(group: str) -> list[Line]:
        cells, sides = analysis.cells.only(groups[group]), [Selector(prefix=arm) for arm in analysis.arms]
        rates = [rate_cell("accuracy", estimate(cells, "accuracy", side), side, None, **{key: group}) for side in sides]
        return [(group, aside(str(Census.of(analysis.study.pairs[pair] for pair in groups[group])))), *rates]

    table = Table((key.capitalize(), *analysis.arms), [row(group) for group in named])
    yield Folded(f"Accuracy by {key} (exploratory)", [table])
