"""The section on notable pairs."""

from collections.abc import Iterator, Sequence

from lab.analysis.analyse import Analysis
from lab.analysis.notable import Move, largest_moves, suspects
from lab.common.plurals import count
from lab.report import numbers
from lab.report.links import rate, to_replies
from lab.report.numbers import percent
from lab.report.parts import Folded, Heading, Line, Paragraph, Part, Section, Span, Table, name
from lab.scoring.expected import expected_verdict, opposite
from lab.study.census import Census
from lab.study.types import Selector
from lab.turns import REVIEW

_SUSPECTS_SHOWN = 6


def pairs(analysis: Analysis) -> Section:
    census = Census.of(analysis.study.pairs.values())
    moves = _show_moves(largest_moves(analysis), analysis.baseline, census) if len(analysis.cells.prefixes) > 1 else ()
    parts = [] if analysis.table.empty else [*moves, *_show_suspects(analysis, census)]
    return Section("pairs", "Plans" if census.singles else "Pairs", parts)


def notable_pairs(analysis: Analysis) -> list[str]:
    """Those that this section links to without unfolding, which a sample of the transcripts should hold."""
    return [each.pair for each in largest_moves(analysis)] + [
        each.pair for each in suspects(analysis)[:_SUSPECTS_SHOWN]
    ]


def _show_moves(moves: Sequence[Move], baseline: str, census: Census) -> Iterator[Part]:
    rows: list[list[Line]] = [
        [
            Span(move.pair, link=to_replies(pair=move.pair, prefix=move.arm)),
            name(move.arm),
            rate("accuracy", move.before, Selector(prefix=baseline), pair=move.pair),
            rate("accuracy", move.after, Selector(prefix=move.arm), pair=move.pair),
            numbers.difference("accuracy", move.change),
        ]
        for move in moves
    ]
    yield Heading(f"The {census.nouns} that moved most")
    if rows:
        yield Table((census.noun.capitalize(), "Prompt", "Baseline", "With the prompt", "Change"), rows)
        yield Paragraph(
            f"Accuracy on one {census.noun}. Chance flatters the largest changes: they are for reading, not proof.",
            "note",
        )
    else:
        yield Paragraph(f"No prompt changed the accuracy on any {census.noun}.")


def _show_suspects(analysis: Analysis, census: Census) -> Iterator[Part]:
    rows: list[list[Line]] = [
        [
            Span(pair, link=to_replies(pair=pair, twin=twin, turn=REVIEW, show="wrong")),
            twin,
            f"{percent(wrong)} {opposite(expected_verdict(twin))}",
            (analysis.study.pairs[pair].flaw or "Its flaw may not show in its text.")
            if twin == "flawed"
            else "It may have a flaw that nobody intended.",
        ]
        for pair, twin, wrong in suspects(analysis)
    ]
    yield Heading("Suspect plans")
    if not rows:
        yield Paragraph("There is no plan that every prompt gets wrong in most of its reviews.")
        return
    header = (census.noun.capitalize(), "Label", "Reviews", "What to check")
    yield Paragraph(
        f"Every prompt gets {count(len(rows), 'plan')} wrong in most reviews. Such a plan is too hard for this "
        "model, or has the wrong label. All are still counted."
    )
    yield Table(header, rows[:_SUSPECTS_SHOWN])
    if rest := rows[_SUSPECTS_SHOWN:]:
        yield Folded(f"{len(rest):,} more", [Table(header, rest)])
