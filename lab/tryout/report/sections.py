"""The section of an ablation: the prompt, with each part's effect beside it."""

from collections.abc import Iterator

from lab.analysis.analyse import Analysis
from lab.report import claims, numbers
from lab.report.links import difference_cell
from lab.report.parts import Folded, Heading, Line, Paragraph, Part, Quote, Section, Span, Table, aside, listed, name
from lab.tryout.length import BYTES_PER_TOKEN, estimated_tokens
from lab.tryout.outcome import TryOutcome
from lab.tryout.report.ablation import UNFINISHED, sentences, verdict_on
from lab.tryout.report.forecast import of_parts
from lab.tryout.stages import AblationResult
from lab.tryout.trimming import METRIC


def prompt_parts(outcome: TryOutcome) -> Section:
    analysis, found, parts = outcome.analysis, outcome.ablation, list[Part]()
    if found:
        parts = [_table(found), Paragraph(_how_to_read(analysis, found), "note"), *_trimming(found)]
    elif outcome.tryout.ablation:
        parts = [Paragraph(UNFINISHED)]
    return Section("parts", "Parts", parts)


def _table(found: AblationResult) -> Table:
    rows: list[list[Line]] = [
        [
            str(number),
            Span(part.text.strip("\n").rstrip(), "verbatim"),
            (verdict_on(effect), aside(f"adjusted p {numbers.p_value(effect.p)}")),
            claims.cell(effect),
            f"about {estimated_tokens(part.body):,}",
        ]
        for number, (part, effect) in enumerate(zip(found.plan.parts, found.effects, strict=True), 1)
    ]
    return Table(("Part", "Text", "Verdict", "Effect, in points", "Tokens"), rows)


def _how_to_read(analysis: Analysis, found: AblationResult) -> Line:
    return (
        "A part’s effect is the accuracy of the whole prompt less that of the prompt without it, at the first review, "
        f"in the {analysis.study.design.voices[0]} voice. A part that only makes the model stricter or softer can "
        "help or hurt by this measure. Ranges and verdicts are corrected "
        f"for {len(found.effects)} parts. {of_parts(analysis.study, found.plan)} “Cannot tell” is not “useless”: two "
        "parts that do the same job each look idle alone. A heading that also covers later parts is never taken out. "
        f"Tokens are estimated, at {BYTES_PER_TOKEN} bytes each."
    )


def _trimming(found: AblationResult) -> Iterator[Part]:
    yield Heading("Trimming")
    yield Paragraph(list(sentences(found))[-1])
    if found.test:
        selection = found.census.some(len(found.plan.selection), "selection")
        rows: list[list[Line]] = [
            [f"Round {n}: cut part {cut.part}", selection, difference_cell(METRIC, cut.gain.difference), "chosen here"]
            for n, cut in enumerate(found.cuts, 1)
        ]
        outcome = Span("passed", "good") if found.test.outcome == "supported" else Span("not passed", "unsure")
        rows.append(
            [
                "The result against the whole prompt",
                found.census.some(len(found.plan.held_out), "held-out"),
                claims.cell(found.test),
                (outcome, aside(f"one-sided p {numbers.p_value(found.test.p)}")),
            ]
        )
        yield Table(("Step", "On", "Gain, in points", "Test"), rows)
        yield Paragraph("Each round picks the best of several, which flatters it. Trust the last row.", "note")
    if found.trimmed:
        yield Folded(
            "The trimmed prompt" if found.recommended else "The prompt that was tested", [Quote(found.trimmed)]
        )
    steps = listed(name(run.name) for run in found.runs)
    yield Paragraph(("To read the replies of a step, give its name to ", name("lab report"), ": ", steps, "."), "note")
