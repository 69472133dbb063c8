"""The section of an ablation: the prompt, with each part's effect beside it."""

from collections.abc import Iterator

from lab.analysis.analyse import Analysis
from lab.common.length import BYTES_PER_TOKEN, estimated_tokens
from lab.report import claims
from lab.report.parts import Folded, Heading, Line, Paragraph, Part, Quote, Section, Span, Table, aside, listed, name
from lab.tryout.ablation.stages import AblationResult
from lab.tryout.outcome import TryOutcome
from lab.tryout.report.ablation import TITLES, UNFINISHED, badges, trimming
from lab.tryout.report.forecast import of_parts


def prompt_parts(outcome: TryOutcome) -> Section:
    analysis, found, parts = outcome.analysis, outcome.ablation, list[Part]()
    if found:
        parts = [_table(found), Paragraph(_how_to_read(analysis, found), "note"), *_trimming(analysis, found)]
    elif outcome.tryout.ablation:
        parts = [Paragraph(UNFINISHED)]
    return Section("parts", "Parts", parts)


def _table(found: AblationResult) -> Table:
    effects = found.findings.effects
    rows: list[list[Line]] = [
        [
            (str(n + 1), aside(f"about {estimated_tokens(part.body):,} tokens")),
            Span(part.text.strip("\n").rstrip(), "verbatim"),
            badges(found, n + 1),
            *(claims.cell(each[n]) for each in effects.values()),
        ]
        for n, part in enumerate(found.plan.parts)
    ]
    return Table(("Part", "The prompt", "What it does", *map(TITLES.__getitem__, effects)), rows)


def _how_to_read(analysis: Analysis, found: AblationResult) -> Line:
    subsets = sum(len(each.cuts) for each in found.plan.fractions)
    method = (
        f"A part’s effect, in points, is the mean of the subsets of the prompt that have it less that of the others, "
        f"over {subsets} subsets. Ranges allow for luck of wording. {of_parts(analysis.study, found.plan)} A dash "
        "means too few usable reviews, as when the model holds or ships nearly every plan with a part, or without it."
        if subsets
        else "A part’s effect, in points, is the accuracy of the whole prompt less that of the prompt without it."
    )
    return (
        f"{method} Ranges and words are corrected for all the table’s tests. “Cannot tell” is not “useless”. All is "
        f"in the {analysis.study.design.voices[0]} voice. A heading or a lead-in that also covers later parts stays "
        f"with them. Tokens are estimated, at {BYTES_PER_TOKEN} bytes each."
    )


def _trimming(analysis: Analysis, found: AblationResult) -> Iterator[Part]:
    yield Heading("Trim it?")
    yield Paragraph(trimming(found, analysis.run.name))
    if found.trimming:
        title = "The trimmed prompt" if found.recommended else "The prompt that was tested"
        yield Folded(title, [Quote(found.trimming.text)])
    steps = listed(name(run.name) for run in found.runs)
    yield Paragraph(("To read the replies of a step, give its name to ", name("lab report"), ": ", steps, "."), "note")
