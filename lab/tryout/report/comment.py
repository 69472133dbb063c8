"""`comment.md`: the answer for a pull request. It quotes no prompt, plan or reply, and names no path."""

from collections.abc import Iterator, Sequence

from lab.common.plurals import count
from lab.report.addition import Addition
from lab.report.caveats import caveats
from lab.report.finding import find
from lab.report.markdown import fragment
from lab.report.parts import Bullets, Heading, Line, Notice, Paragraph, Part, name, spans
from lab.study.census import Census
from lab.tryout.outcome import TryOutcome
from lab.tryout.report import answer

LIMIT = 3_000
"""In bytes, so that it holds however characters are counted."""
_GATES = {
    "pass": "the gate passes",
    "worse": "the gate fails, since the new prompt is worse",
    "cannot tell": "the gate fails, since the data cannot tell",
}
_MORE = Paragraph("The report has the rest.")


def comment(outcome: TryOutcome, additions: Sequence[Addition]) -> str:
    return next(text for text in map(fragment, _ever_shorter(outcome, additions)) if len(text.encode()) < LIMIT)


def notice(title: str, sentence: str) -> str:
    """For a try that has no report."""
    return fragment([_title(title), Paragraph(sentence)])


def _title(said: str | None) -> Heading:
    return Heading(f"lab try: {said}" if said else "lab try")


def _ever_shorter(outcome: TryOutcome, additions: Sequence[Addition]) -> Iterator[list[Part]]:
    """Details go first, from the last. Then each caveat is cut to its opening words. No answer stands without them."""
    analysis, title = outcome.analysis, _title(_GATES.get(outcome.gate or ""))
    finding, limits = find(analysis, additions), list(answer.limits(outcome))
    warnings = [*caveats(analysis, additions), *(_public(line) for line in finding.details if line in limits)]
    details = [_public(line) for line in finding.details if line not in limits]

    def version(warned: Sequence[Line], shown: int) -> list[Part]:
        return [
            title,
            *([Notice(warned)] if warned else []),
            Paragraph(finding.headline, "lead"),
            *([Bullets(details[:shown])] if shown else []),
            *([_MORE] if shown < len(details) or warned != warnings else []),
            Paragraph(_basis(outcome)),
        ]

    yield from (version(warnings, shown) for shown in range(len(details), -1, -1))
    openings = [(next(spans(line)), " …") for line in warnings]
    yield from (version(openings, shown) for shown in range(len(details), -1, -1))
    yield [title, Paragraph("The answer and its caveats are too long for a comment. Read the report.")]


def _public(line: Line) -> Line:
    return [span for span in spans(line) if not span.private]


def _basis(outcome: TryOutcome) -> Line:
    study, earlier = outcome.analysis.study, outcome.analysis.status.earlier_attempts
    return (
        ("Plan review by ", name(study.design.model), f", on {Census.of(study.pairs.values())}."),
        f" Not corrected for {count(earlier, 'earlier try', 'earlier tries')}." if earlier else "",
        " That the data cannot tell does not show harm." if outcome.gate == "cannot tell" else "",
    )
