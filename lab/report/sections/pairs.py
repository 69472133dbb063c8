"""The pairs worth reading: those that a prompt moved most, and those that every prompt gets wrong."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lab.plurals import count
from lab.report import numbers
from lab.report.analysis import Analysis
from lab.report.links import to_replies
from lab.report.numbers import percent
from lab.report.parts import Folded, Heading, Line, Paragraph, Part, Section, Span, Table, name
from lab.stats.rates import by_pair
from lab.study.types import TWINS, Selector, Twin
from lab.turns import REVIEW

_EACH_WAY = 4
_SUSPECTS_SHOWN = 6
_WRONG = {"flawed": "SHIP", "sound": "HOLD"}


class _Move(NamedTuple):
    pair: str
    arm: str
    before: float
    after: float

    @property
    def change(self) -> float:
        return round(self.after - self.before, 9)


class _Suspect(NamedTuple):
    pair: str
    twin: Twin
    wrong: float


def pairs(analysis: Analysis) -> Section:
    moves = _show_moves(_moves(analysis)) if len(analysis.cells.prefixes) > 1 else ()
    return Section("pairs", "Pairs", [] if analysis.table.empty else [*moves, *_show_suspects(analysis)])


def notable_pairs(analysis: Analysis) -> list[str]:
    """Those that this section links to without unfolding, which a sample of the transcripts should hold."""
    return [each.pair for each in _moves(analysis)] + [each.pair for each in _suspects(analysis)[:_SUSPECTS_SHOWN]]


def _moves(analysis: Analysis) -> list[_Move]:
    """The largest gains, and then the largest losses, each pair under the arm that moved it most."""
    before = by_pair(analysis.cells, "accuracy", Selector(prefix=analysis.baseline))
    moves = [
        _Move(pair, arm, before[pair], after)
        for arm in analysis.others
        for pair, after in by_pair(analysis.cells, "accuracy", Selector(prefix=arm)).items()
        if pair in before
    ]
    chosen = []
    for sign in (1, -1):
        largest: dict[str, _Move] = {}
        for move in sorted(moves, key=lambda move: (-sign * move.change, move.pair)):
            if sign * move.change > 0:
                largest.setdefault(move.pair, move)
        chosen += list(largest.values())[:_EACH_WAY]
    return chosen


def _suspects(analysis: Analysis) -> list[_Suspect]:
    """Only a wrong verdict counts against a fixture: a missing one says nothing of its label."""
    reviews = analysis.table[(analysis.table["turn"] == REVIEW) & analysis.table["prefix"].isin(analysis.arms)]
    found = []
    for twin in TWINS:
        own = reviews[reviews["twin"] == twin]
        wrong = own["verdict"].isin([_WRONG[twin]]).groupby([own["pair"], own["prefix"]]).mean()
        shares = wrong.groupby("pair").agg(["min", "mean", "count"])
        suspect = shares[(shares["min"] > 0.5) & (shares["count"] == len(analysis.arms))]
        found += [_Suspect(str(pair), twin, share) for pair, share in suspect["mean"].items()]
    return sorted(found, key=lambda each: (-each.wrong, each.pair))


def _show_moves(moves: Sequence[_Move]) -> Iterator[Part]:
    rows: list[list[Line]] = [
        [
            Span(move.pair, link=to_replies(pair=move.pair, prefix=move.arm)),
            name(move.arm),
            percent(move.before),
            percent(move.after),
            numbers.difference("accuracy", move.change),
        ]
        for move in moves
    ]
    yield Heading("The pairs that moved most")
    if rows:
        yield Table(("Pair", "Prompt", "Baseline", "With the prompt", "Change"), rows)
        yield Paragraph(
            "Accuracy on one pair. Chance flatters the largest changes: they are for reading, not proof.", "note"
        )
    else:
        yield Paragraph("No prompt changed the accuracy on any pair.")


def _show_suspects(analysis: Analysis) -> Iterator[Part]:
    rows: list[list[Line]] = [
        [
            Span(pair, link=to_replies(pair=pair, twin=twin, turn=REVIEW, show="wrong")),
            twin,
            f"{percent(wrong)} {_WRONG[twin]}",
            (analysis.study.pairs[pair].flaw or "") if twin == "flawed" else "It may have a flaw that nobody intended.",
        ]
        for pair, twin, wrong in _suspects(analysis)
    ]
    yield Heading("Suspect plans")
    if not rows:
        yield Paragraph("There is no plan that every prompt gets wrong in most of its reviews.")
        return
    header = ("Pair", "Twin", "Reviews", "What to check")
    yield Paragraph(
        f"Every prompt gets {count(len(rows), 'plan')} wrong in most reviews. Such a plan is too hard for this "
        "model, or has the wrong label. All are still counted."
    )
    yield Table(header, rows[:_SUSPECTS_SHOWN])
    if rest := rows[_SUSPECTS_SHOWN:]:
        yield Folded(f"{len(rest):,} more", [Table(header, rest)])
