"""The pairs worth reading: those that a prefix moved most, and those that every prefix gets wrong."""

from collections.abc import Iterator

from lab.report import numbers
from lab.report.analysis import Analysis
from lab.report.links import to_replies
from lab.report.numbers import count, percent
from lab.report.parts import Folded, Heading, Line, Paragraph, Part, Section, Span, Table, name
from lab.stats.estimates import by_pair
from lab.study.types import TWINS, Selector
from lab.turns import REVIEW

_EACH_WAY = 4
_SUSPECTS_SHOWN = 8


def pairs(analysis: Analysis) -> Section:
    return Section("pairs", "Pairs", [] if analysis.table.empty else [*_moved(analysis), *_suspects(analysis)])


def _moved(analysis: Analysis) -> Iterator[Part]:
    if len(analysis.arms) == 1:
        return
    before = by_pair(analysis.cells, "accuracy", Selector(prefix=analysis.baseline))
    moves = [
        (after - before[pair], pair, arm)
        for arm in analysis.arms[1:]
        for pair, after in by_pair(analysis.cells, "accuracy", Selector(prefix=arm)).items()
        if pair in before and after != before[pair]
    ]
    rows: list[list[Line]] = []
    for sign in (1, -1):
        largest: dict[str, tuple[float, str]] = {}
        for change, pair, arm in sorted(moves, key=lambda move: (-sign * round(move[0], 9), move[1])):
            if sign * change > 0:
                largest.setdefault(pair, (change, arm))
        for pair, (change, arm) in list(largest.items())[:_EACH_WAY]:
            link = Span(pair, link=to_replies(pair=pair, prefix=arm))
            rates = percent(before[pair]), percent(before[pair] + change)
            rows.append([link, name(arm), *rates, numbers.difference("accuracy", change)])
    yield Heading("The pairs that moved most")
    if rows:
        yield Table(("Pair", "Prefix", "The baseline’s accuracy", "The prefix’s", "Change, in points"), rows)
        yield Paragraph(
            "The largest gains and losses are flattered by chance: they are for reading, not proof.", "note"
        )
    else:
        yield Paragraph("No prefix changed the accuracy on any pair.")


def _suspects(analysis: Analysis) -> Iterator[Part]:
    """Only a wrong verdict counts against a fixture: a missing one says nothing of its label."""
    reviews = analysis.table[analysis.table["turn"] == REVIEW]
    found = []
    for twin, verdict in zip(TWINS, ("SHIP", "HOLD"), strict=True):
        own = reviews[reviews["twin"] == twin]
        wrong = own["verdict"].isin([verdict]).groupby([own["pair"], own["prefix"]]).mean()
        shares = wrong.groupby("pair").agg(["min", "mean", "count"])
        suspect = shares[(shares["min"] > 0.5) & (shares["count"] == len(analysis.arms))]
        found += [(share, str(pair), twin, verdict) for pair, share in suspect["mean"].items()]
    rows = [
        [
            Span(pair, link=to_replies(pair=pair, twin=twin, turn=REVIEW, show="wrong")),
            twin,
            f"{percent(share)} say {verdict}",
            analysis.study.pairs[pair].flaw or "" if twin == "flawed" else "It may have a flaw that nobody intended.",
        ]
        for share, pair, twin, verdict in sorted(found, key=lambda each: (-each[0], each[1:]))
    ]
    yield Heading("Suspect fixtures")
    if not rows:
        yield Paragraph("There is no plan that every prefix gets wrong in most of its reviews.")
        return
    header = ("Pair", "Twin", "Reviews", "What to check")
    yield Paragraph(
        f"Every prefix gets {count(len(rows), 'plan')} wrong in most reviews. Such a plan is too hard for this "
        "model, or has the wrong label. All are still counted."
    )
    yield Table(header, rows[:_SUSPECTS_SHOWN])
    if rest := rows[_SUSPECTS_SHOWN:]:
        yield Folded(f"{len(rest):,} more", [Table(header, rest)])
