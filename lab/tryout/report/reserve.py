"""What a result says of the plans that it was found on."""

from collections.abc import Iterator

from lab.common.plurals import count
from lab.report.parts import Line, Span, strong
from lab.tryout.outcome import TryOutcome


def which_use(use: int) -> str:
    if use == 1:
        return "This is the first use of the reserve."
    return f"This is use {use:,} of the reserve. Each is one more chance of a lucky win, and is not corrected for."


def freshness(outcome: TryOutcome) -> Iterator[Line]:
    tryout, status = outcome.tryout, outcome.analysis.status
    if tryout.half == "reserve":
        yield strong("On the reserve."), " ", which_use(status.earlier_attempts + 1)
    elif outcome.reading.word == "promising":
        earlier = count(status.other_prompts, "earlier try", "earlier tries")
        why = f" These plans have met other prompts in {earlier}, and one of many edits can win by luck."
        yield strong("Only promising."), why, _how_to_confirm(outcome)


def _how_to_confirm(outcome: TryOutcome) -> Line:
    if outcome.tryout.half is None:
        return " Confirm it on other plans: mark them `reserve: true`, and add --confirm."
    files = {origin.arm: origin.file or "PROMPT" for origin in outcome.tryout.origins}
    command = Span(f"lab try {files.get(outcome.subject, 'PROMPT')} --confirm", "name", private=True)
    return " Confirm it on the reserve", Span(", with this try’s other options: ", private=True), command, "."
