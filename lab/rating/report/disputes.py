"""The part of the ratings' section to act on: where raters differ from a label or a score, and their notes."""

from collections.abc import Iterator, Sequence

from lab.analysis.analyse import Analysis
from lab.common.plurals import count
from lab.rating.agreement import CHANGE, FLAW_WORDS, GROUNDS, LABEL
from lab.rating.findings import Dispute, RatingResults
from lab.report.links import to_replies
from lab.report.numbers import NOTHING
from lab.report.parts import Folded, Heading, Line, Paragraph, Part, Quote, Span, Table, listed, name, strong

_SHOWN = 40


def disputes(analysis: Analysis, found: RatingResults) -> Iterator[Part]:
    if LABEL.answered(found.rated):
        yield Heading("Disputed labels")
        yield from _labels(analysis, [each for each in found.disputes if each.check is LABEL])
    yield Heading("Disagreements")
    words = [each for each in found.disputes if each.check is FLAW_WORDS]
    others = [each for each in found.disputes if each.check not in (LABEL, FLAW_WORDS)]
    if words:
        yield Paragraph(
            (
                ("To fix the words, edit ", name("flaw_words"), " in the study’s ", name("fixtures/"), " and run "),
                (name(f"lab report {analysis.run.name} --mended-words"), ". That is a departure from the seal."),
            )
        )
    elif not others:
        yield Paragraph("No rater differs from an automatic score on any reply.")
    for each, what in ((words, "the flaw words"), (others, "a verdict, or a change of it")):
        if each:
            shown = [part for dispute in each[:_SHOWN] for part in _reply(analysis, dispute)]
            yield Folded(f"{count(len(each), 'disagreement')} on {what}", [*shown, *_rest(len(each))])
    notes: list[list[Line]] = [
        [Span(each.cell.pair, link=to_replies(pair=each.cell.pair, twin=each.cell.twin)), name(each.entry.rater), note]
        for each in found.rated
        if (note := each.note)
    ]
    if notes:
        table = Table(("Plan", "Rater", "Note"), notes[:_SHOWN])
        yield Folded(f"{count(len(notes), 'note')} from raters", [table, *_rest(len(notes))])


def _rest(total: int) -> list[Part]:
    return [Paragraph((f"The other {total - _SHOWN:,} are in ", name("summary.json"), "."))] if total > _SHOWN else []


def _notes(dispute: Dispute) -> str:
    return " ".join(f"“{each.note}”" for each in dispute.rated if each.note)


def _labels(analysis: Analysis, disputed: Sequence[Dispute]) -> Iterator[Part]:
    def row(dispute: Dispute) -> list[Line]:
        pair, twin, *_ = dispute.rated[0].cell
        return [
            Span(pair, link=to_replies(pair=pair, twin=twin)),
            twin,
            f"{dispute.against} of {len(dispute.rated)} would {'ship' if twin == 'flawed' else 'hold'} it",
            _notes(dispute) or NOTHING,
        ]

    if not disputed:
        yield Paragraph("No rater would ship a flawed plan, or hold a sound one.")
        return
    yield Table(("Plan", "Label", "Raters", "Their notes"), [row(each) for each in disputed[:_SHOWN]])
    yield from _rest(len(disputed))
    yield Paragraph(
        "A sound plan that raters hold may have a flaw that nobody intended. A flawed one that they ship may be "
        "harmless, or only subtle. All are still counted by their labels.",
        "note",
    )


def _reply(analysis: Analysis, dispute: Dispute) -> Iterator[Part]:
    check, first = dispute.check, dispute.rated[0]
    cell, pair = first.cell, analysis.study.pairs[first.cell.pair]
    link = to_replies(pair=cell.pair, twin=cell.twin, prefix=cell.prefix, voice=cell.voice)
    yield Paragraph(
        (
            (Span(cell.pair, link=link), f", {cell.twin}, under ", name(cell.prefix), ". "),
            (strong(f"{check.title}:"), f" the lab says {check.automatic(first)}; "),
            ("raters say ", listed(check.by_hand(each) or "" for each in dispute.rated), f". {_notes(dispute)}"),
        )
    )
    label: Line = ""
    if check is FLAW_WORDS:
        hits = first.review.flaw_hits
        words = hits or analysis.flaw_words.get(cell.pair, pair.flaw_words)
        label = (
            f"The flaw: {pair.flaw} ",
            "Words that hit: " if hits else "None of these hit: ",
            listed(map(name, words)),
        )
    yield Quote(first.review.text, label)
    if check in (CHANGE, GROUNDS) and first.second:
        yield Quote(first.second.text, ("After ", name(first.entry.item.follow_up or "")))
