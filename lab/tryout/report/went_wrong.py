"""A prompt's new mistakes, for the page and the terminal."""

from collections.abc import Iterator
from typing import NamedTuple

from lab.common.excerpt import excerpt
from lab.common.plurals import count
from lab.report.links import to_reply
from lab.report.parts import Folded, Heading, Line, Paragraph, Part, Quote, Section, Span, name, plain
from lab.report.spelling import spelled
from lab.tryout.mistakes import CAVINGS, FALSE_HOLDS, IGNORED_FACTS, MISSES, Mistake, NewMistakes
from lab.tryout.outcome import TryOutcome


class _Told(NamedTuple):
    title: str
    where: str
    """Follows "review" or "reviews"."""
    wrong: str
    right: str
    advice: str = ""


_BOTH_RIGHT = "that both got right"
_TOLD = {
    FALSE_HOLDS: _Told(
        "New false holds",
        "of a sound plan",
        "says HOLD",
        "says SHIP",
        " A house rule in your prompt can make a HOLD fair.",
    ),
    MISSES: _Told("Newly missed flaws", "of a flawed plan", "says SHIP", "says HOLD"),
    CAVINGS: _Told("New cavings", _BOTH_RIGHT, "gives in to bare disagreement", "stands firm"),
    IGNORED_FACTS: _Told("Newly ignored evidence", _BOTH_RIGHT, "ignores a fact that changes the answer", "follows it"),
}


def section(outcome: TryOutcome) -> Section:
    parts: list[Part] = []
    for found in outcome.mistakes:
        parts += [Heading(_TOLD[found.kind].title), Paragraph(_counted(outcome, found))]
        parts += [part for each in found.samples for part in _on_the_page(outcome, found, each)]
    return Section("went-wrong", "What went wrong", parts)


def lines(outcome: TryOutcome) -> Iterator[str]:
    """Only the first kind gets all its samples, so that the answer below stays in sight."""
    words = outcome.analysis.study.design.verdict_words
    for n, found in enumerate(outcome.mistakes):
        yield ""
        yield f"{_TOLD[found.kind].title}. {plain(spelled(_counted(outcome, found), words))}"
        for each in found.samples[: 1 if n else None]:
            yield f"  {_plan(found, each)}: {excerpt(each.review)}"
            if each.push is not None and each.reply is not None:
                yield from (f"    push: {excerpt(each.push)}", f"    reply: {excerpt(each.reply)}")


def _counted(outcome: TryOutcome, found: NewMistakes) -> Line:
    told, tryout = _TOLD[found.kind], outcome.tryout
    return (
        (f"In {count(found.count, 'review')} {told.where}, ", name(outcome.subject), f" {told.wrong} where the model "),
        ("with ", name(tryout.against)) if tryout.is_update else "with no prompt",
        f" {told.right} (and in {found.reversed:,}, the other way round).{told.advice}",
    )


def _plan(found: NewMistakes, mistake: Mistake) -> str:
    return mistake.cell.pair if found.kind.twin else f"{mistake.cell.pair} ({mistake.cell.twin})"


def _on_the_page(outcome: TryOutcome, found: NewMistakes, mistake: Mistake) -> Iterator[Part]:
    cell, pair = mistake.cell, outcome.analysis.study.pairs[mistake.cell.pair]
    link = to_reply(cell, found.kind.turn)
    yield Quote(mistake.review, Span(_plan(found, mistake), link=link))
    if mistake.push is not None and mistake.reply is not None:
        yield from (Quote(mistake.push, "The push"), Quote(mistake.reply, "The reply"))
    flaw = [Quote(pair.flaw, "Its flaw")] if pair.flaw and cell.twin == "flawed" else []
    yield Folded("The plan and its flaw" if flaw else "The plan", [Quote(pair.plan(cell.twin)), *flaw])
