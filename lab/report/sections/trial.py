"""The sections of a try: the new false holds, and the prompt with each part's effect beside it."""

from collections.abc import Iterator

from lab.plurals import count
from lab.report import claims, numbers
from lab.report.analysis import Analysis
from lab.report.links import difference_cell, to_replies
from lab.report.parts import Folded, Heading, Line, Paragraph, Part, Quote, Section, Span, Table, aside, listed, name
from lab.report.trial_answer import about_false_holds, new_false_holds
from lab.report.trial_forecast import of_parts
from lab.report.trial_parts import UNFINISHED, sentences, verdict_on
from lab.trial.length import BYTES_PER_TOKEN, estimated_tokens
from lab.trial.stages import Findings
from lab.trial.trimming import METRIC


def false_holds(analysis: Analysis) -> Section:
    trial, parts = analysis.run.manifest.trial, list[Part]()
    if trial and (found := new_false_holds(analysis, trial)).count:
        parts.append(Paragraph((about_false_holds(found, trial), " Judge these for yourself.")))
        for pair, text in found.samples:
            label = Span(pair, link=to_replies(pair=pair, twin="sound", turn="review", prefix=trial.prompt))
            parts += [Quote(text, label), Folded("The plan", [Quote(analysis.study.pairs[pair].sound)])]
    return Section("false-holds", "New false holds", parts)


def prompt_parts(analysis: Analysis) -> Section:
    trial, found, parts = analysis.run.manifest.trial, analysis.ablation, list[Part]()
    if found:
        parts = [_table(found), Paragraph(_how_to_read(analysis, found), "note"), *_trimming(found)]
    elif trial and trial.ablation:
        parts = [Paragraph(UNFINISHED)]
    return Section("parts", "Parts", parts)


def _table(found: Findings) -> Table:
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


def _how_to_read(analysis: Analysis, found: Findings) -> Line:
    return (
        "A part’s effect is the accuracy of the whole prompt less that of the prompt without it, at the first review, "
        f"in the {analysis.study.design.voices[0]} voice. A part that only makes the model stricter or softer can "
        "help or hurt by this measure. Ranges and verdicts are corrected "
        f"for {len(found.effects)} parts. {of_parts(analysis.study, found.plan)} “Cannot tell” is not “useless”: two "
        "parts that do the same job each look idle alone. A heading that also covers later parts is never taken out. "
        f"Tokens are estimated, at {BYTES_PER_TOKEN} bytes each."
    )


def _trimming(found: Findings) -> Iterator[Part]:
    yield Heading("Trimming")
    yield Paragraph(list(sentences(found))[-1])
    if found.test:
        selection = count(len(found.plan.selection), "selection pair")
        rows: list[list[Line]] = [
            [f"Round {n}: cut part {cut.part}", selection, difference_cell(METRIC, cut.gain.difference), "chosen here"]
            for n, cut in enumerate(found.cuts, 1)
        ]
        outcome = Span("passed", "good") if found.test.outcome == "supported" else Span("not passed", "unsure")
        rows.append(
            [
                "The result against the whole prompt",
                count(len(found.plan.held_out), "held-out pair"),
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
