"""The part of the ratings' section on the raters: who stands apart, who is left out, and what they changed."""

from collections.abc import Iterator

from lab.common.plurals import count
from lab.rating.agreement import LABEL, SCORES
from lab.rating.findings import Correction, RatingResults
from lab.rating.questions import NOTE
from lab.rating.raters import Apart, Rater
from lab.rating.report.words import THE_LABS, first_rows, place, share_cell
from lab.report.numbers import percent
from lab.report.parts import Folded, Heading, Line, Paragraph, Part, Span, Table, aside, listed, name


def raters(found: RatingResults) -> Iterator[Part]:
    cells = {each.cell for each in found.rated if not each.entry.is_plan}
    pairs = {each.cell.pair for each in found.rated}
    counted = sum(not rater.excluded for rater in found.raters)
    yield Heading("The raters")
    yield Paragraph(
        f"{count(counted, 'rater')} read {count(len(cells), 'reply', 'replies')} to {count(len(pairs), 'plan')}, "
        "without being told the prompt, the voice or the label."
    )
    checks = [check for check in (*SCORES, LABEL) if any(rater.with_the_lab[check] for rater in found.raters)]
    yield Table(
        ("Rater", "Answered", "With the other raters", *(f"With {THE_LABS[check]}" for check in checks)),
        [
            [
                (rater.name, _badge(rater)),
                (f"{rater.answered:,} of {rater.asked:,}", aside(f"{rater.cannot_tell:,} cannot tell")),
                share_cell(rater.with_others),
                *(share_cell(each.share if (each := rater.with_the_lab[check]) else None) for check in checks),
            ]
            for rater in found.raters
        ],
    )
    yield Paragraph(
        "Each rater’s agreement. That with the others is on what the replies say, and not on the plans.", "note"
    )
    if found.changes:
        rows = [[place(each.rated), found.name_of(each.rated), name(each.column), _how(each)] for each in found.changes]
        title = f"{count(len(rows), 'change')} that raters made after sending a file"
        yield Folded(title, list(first_rows(("Plan", "Rater", "Column", "Change"), rows)))


def warnings(run: str, found: RatingResults) -> Iterator[Line]:
    """What a reader must know of the raters before any figure."""
    for rater in found.raters:
        command = f"lab packet exclude {run} {rater.id if _has_namesake(rater, found) else rater.number}"
        if rater.excluded:
            yield f"{rater.name} is left out of the figures. To count them again: ", name(f"{command} --undo")
        elif rater.apart:
            gaps = listed(map(_gap, rater.apart))
            yield (
                (f"{rater.name} stands apart, and differs ", gaps, ". They may be careless, or see what the others "),
                ("miss: read their disagreements. They still count. To leave them out: ", name(command)),
            )
    words = {(each.check, each.prefix): each.word for each in found.trust}
    moved = [each for each in found.trust_with_all if words.get((each.check, each.prefix)) != each.word]
    if moved:
        others = listed((THE_LABS[each.check], " under ", name(each.prefix), f" “{each.word}”") for each in moved)
        yield "With every rater counted, the ratings would call ", others, "."


def _gap(found: Apart) -> str:
    own, others = percent(found.own), percent(found.others)
    if found.by_peers:
        return f"from the others on “{found.check.title}” in {own} of answers (they from each other: {others})"
    return f"from {THE_LABS[found.check]} in {own} of answers (the others: {others})"


def _has_namesake(rater: Rater, found: RatingResults) -> bool:
    return sum(each.number == rater.number for each in found.raters) > 1


def _badge(rater: Rater) -> Line:
    if rater.excluded:
        return " ", Span("left out", "bad")
    return (" ", Span("stands apart", "unsure")) if rater.apart else ""


def _how(change: Correction) -> str:
    now, earlier = change.rating
    if change.column == NOTE:
        return "rewritten" if now else "deleted"
    return f"{now or 'cleared'}; was {' and '.join(earlier)}"
