"""Words and cells that several parts of the ratings' section share."""

from collections.abc import Iterable, Iterator, Sequence

from lab.rating.agreement import CHANGE, FLAW_WORDS, GROUNDS, LABEL, PARSER
from lab.rating.findings import RatingResults
from lab.rating.rated import Rated
from lab.report import numbers
from lab.report.links import to_replies, to_reply
from lab.report.numbers import NOTHING, percent
from lab.report.parts import Line, Paragraph, Part, Span, Table, aside, name
from lab.stats.estimate import Estimate
from lab.turns import REVIEW

SHARE = "accuracy"
"""Any metric whose numbers are written as shares."""
SHOWN = 40
THE_LABS = {
    LABEL: "the plan’s label",
    PARSER: "the parsed verdicts",
    FLAW_WORDS: "the flaw words",
    CHANGE: "the parsed flips",
    GROUNDS: "yes after evidence alone",
}


def share_cell(found: Estimate | None) -> Line:
    if found is None:
        return NOTHING
    return percent(found.value), aside(f"{numbers.interval(SHARE, found)}, of {found.denominator:,}")


def place(rated: Rated) -> Line:
    """The plan or the reply that was rated, as a link."""
    cell = rated.cell
    if rated.entry.is_plan:
        return Span(cell.pair, link=to_replies(pair=cell.pair, twin=cell.twin))
    return Span(cell.pair, link=to_reply(cell, REVIEW)), f", {cell.twin}, under ", name(cell.prefix)


def notes_of(found: RatingResults, rated: Iterable[Rated]) -> list[Line]:
    """Each with its writer."""
    notes = dict.fromkeys((found.name_of(each), each.note) for each in rated if each.note)
    return [(f"{rater}: ", Span(note, "verbatim"), " ") for rater, note in notes]


def first_rows(header: Sequence[str], rows: Sequence[Sequence[Line]]) -> Iterator[Part]:
    yield Table(header, rows[:SHOWN])
    yield from rest(len(rows))


def rest(total: int) -> Iterator[Part]:
    if total > SHOWN:
        yield Paragraph((f"The other {total - SHOWN:,} are in ", name("summary.json"), "."))
