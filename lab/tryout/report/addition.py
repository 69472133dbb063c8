"""All that a try adds to its report."""

from collections.abc import Iterator

from lab.report.addition import Addition, Finding
from lab.report.parts import Line, strong
from lab.tryout.outcome import TryOutcome
from lab.tryout.report import ablation, answer, ranked, sections, went_wrong
from lab.tryout.report.repeat import repeat

_STOPPED = strong("This try stopped before the end of its ablation."), " The same command resumes it."


def addition(outcome: TryOutcome) -> Addition:
    analysis, found = outcome.analysis, outcome.ablation
    # Only a prompt that passed is written, so that nobody adopts one that failed for its file's name.
    trimmed = f"{found.trimming.text}\n" if found and found.trimming and found.recommended else None
    return Addition(
        finding=Finding(answer.headline(outcome), tuple(answer.details(outcome))),
        caveats=list(_caveats(outcome)),
        sections={
            "answer": [ranked.section(outcome)],
            "catches": [went_wrong.section(outcome), sections.prompt_parts(outcome)],
        },
        repeat=list(repeat(analysis.run, outcome.tryout)),
        summary={
            "gate": outcome.gate,
            "ranking": ranked.summary_of(outcome),
            "ablation": ablation.summary_of(found) if found else None,
        },
        files={ablation.TRIMMED: trimmed},
    )


def _caveats(outcome: TryOutcome) -> Iterator[Line]:
    if outcome.analysis.rules.more_to_come and not outcome.analysis.partial:
        yield _STOPPED
    if among := outcome.tryout.picked_from:
        yield (
            strong(f"This prompt was one of {among} in an earlier ranking"),
            " on these plans, and this try is not corrected for that. If its score picked it, go by the ranking.",
        )
