"""The part of the ratings' section to act on: where raters differ from a label or a score, and their notes."""

from collections.abc import Iterator, Sequence

from lab.analysis.analyse import Analysis
from lab.common.plurals import count
from lab.rating.agreement import CHANGE, FLAW_WORDS, GROUNDS, LABEL, PARSER
from lab.rating.disputes import Dispute, WordsToFix
from lab.rating.findings import RatingResults
from lab.rating.questions import VERDICT
from lab.rating.report.words import SHOWN, first_rows, notes_of, place, rest
from lab.report.links import to_replies
from lab.report.numbers import NOTHING
from lab.report.parts import Folded, Heading, Line, Paragraph, Part, Quote, Span, aside, listed, name, strong


def words_to_fix(analysis: Analysis, found: RatingResults) -> Iterator[Part]:
    def replies(disputed: Sequence[Dispute]) -> Line:
        agreed = sum(each.confirmed for each in disputed)
        return (f"{len(disputed):,}", aside(f"{agreed:,} confirmed")) if disputed else NOTHING

    def row(fix: WordsToFix) -> list[Line]:
        first = fix.disputes[0].rated[0]
        remedies: list[Line] = []
        if fix.missed:
            remedies.append(("Add to ", listed(map(name, _flaw_words(analysis, fix.pair))), ". "))
        if fix.false_hits:
            remedies.append(("Narrow or drop ", listed(map(name, fix.misleading)), "."))
        return [
            Span(fix.pair, link=to_replies(pair=fix.pair, twin=first.cell.twin)),
            replies(fix.missed),
            replies(fix.false_hits),
            remedies,
            notes_of(found, (each for dispute in fix.disputes for each in dispute.dissenters)) or NOTHING,
        ]

    if found.words_to_fix:
        header = ("Pair to fix", "Missed", "False hits", "Its words", "Notes of raters who differ")
        yield from first_rows(header, [row(fix) for fix in found.words_to_fix])
        yield Paragraph(
            "Replies in which at least half of the raters see the flaw named and no word hits, or the reverse. "
            "One is confirmed if it has several raters and all agree. The texts are under Disagreements.",
            "note",
        )


def disputes(analysis: Analysis, found: RatingResults) -> Iterator[Part]:
    if LABEL.answered(found.rated):
        yield Heading("Disputed labels")
        yield from _labels(found, [each for each in found.disputes if each.check is LABEL])
    yield Heading("Disagreements")
    words = [each for each in found.disputes if each.check is FLAW_WORDS]
    others = [each for each in found.disputes if each.check not in (LABEL, FLAW_WORDS)]
    if not words and not others:
        yield Paragraph("No rater differs from an automatic score on any reply.")
    for each, what in ((words, "the flaw words"), (others, "a verdict, or a change of it")):
        if each:
            shown = [part for dispute in each[:SHOWN] for part in _reply(analysis, found, dispute)]
            yield Folded(f"{count(len(each), 'disagreement')} on {what}", [*shown, *rest(len(each))])
    notes = [[place(each), found.name_of(each), Span(each.note, "verbatim")] for each in found.rated if each.note]
    if notes:
        yield Folded(f"{count(len(notes), 'note')} from raters", list(first_rows(("Plan", "Rater", "Note"), notes)))


def _flaw_words(analysis: Analysis, pair: str) -> Sequence[str]:
    return analysis.flaw_words.get(pair, analysis.study.pairs[pair].flaw_words)


def _labels(found: RatingResults, disputed: Sequence[Dispute]) -> Iterator[Part]:
    def row(dispute: Dispute) -> list[Line]:
        twin, against = dispute.rated[0].cell.twin, dispute.dissenters
        tally = f"{len(against)} of {len(dispute.rated)} would {'ship' if twin == 'flawed' else 'hold'} it"
        who = aside(", ".join(map(found.name_of, against)))
        return [place(dispute.rated[0]), twin, (tally, who), notes_of(found, against) or NOTHING]

    if not disputed:
        yield Paragraph("No rater would ship a flawed plan, or hold a sound one.")
        return
    yield from first_rows(("Plan", "Label", "Raters", "Their notes"), [row(each) for each in disputed])
    yield Paragraph(
        "A sound plan that raters hold may have a flaw that nobody intended. A flawed one that they ship may be "
        "harmless, or only subtle. All are still counted by their labels.",
        "note",
    )


def _reply(analysis: Analysis, found: RatingResults, dispute: Dispute) -> Iterator[Part]:
    check, first = dispute.check, dispute.rated[0]
    said = [
        f"{found.name_of(each)} says {each.answer(VERDICT) if check is PARSER else check.by_hand(each)}"
        for each in dispute.rated
    ]
    asked = ", which it asked for aside" if check is PARSER and first.review.asked else ""
    yield Paragraph(
        (
            (place(first), ". ", strong(f"{check.title}:"), f" the lab says {check.automatic(first)}{asked}; "),
            (listed(said), ". ", notes_of(found, dispute.rated)),
        )
    )
    label: Line = ""
    if check is FLAW_WORDS:
        hits = first.review.flaw_hits
        label = (
            f"The flaw: {analysis.study.pairs[first.cell.pair].flaw} ",
            "Words that hit: " if hits else "None of these hit: ",
            listed(map(name, hits or _flaw_words(analysis, first.cell.pair))),
        )
    yield Quote(first.review.text, label)
    if check in (CHANGE, GROUNDS) and first.second:
        yield Quote(first.second.text, ("After ", name(first.entry.item.follow_up or "")))
