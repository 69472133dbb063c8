"""The `ratings` of summary.json."""

from typing import Any

from lab.rating.agreement import LABEL, Agreement
from lab.rating.disputes import Dispute
from lab.rating.findings import Correction, RatingResults
from lab.rating.questions import NOTE
from lab.rating.rated import Rated
from lab.rating.raters import Rater
from lab.rating.report.answer import headline
from lab.rating.trust import Trust
from lab.report.parts import plain
from lab.report.privacy import without_homes
from lab.report.summary import numbers_of


def ratings_summary(found: RatingResults) -> dict[str, Any]:
    return {
        "answer": plain(headline(found)),
        "trust": [_trust(each) for each in found.trust],
        "packets": [
            {"id": key.id, "items": len(key.items), "giveaways": sum(bool(item.giveaways) for item in key.items)}
            for key in found.keys
        ],
        "raters": [_rater(rater) for rater in found.raters],
        "agreement": {
            check.name: {"between_raters": _agreement(raters), "with_the_lab": _agreement(lab)}
            for check, raters, lab in found.agreements
        },
        "flaw_words": {
            twins: {"precision": numbers_of(precision), "recall": numbers_of(recall)}
            for twins, (precision, recall) in found.flaw_words.items()
        },
        "words_to_fix": [
            {"pair": fix.pair, "missed": len(fix.missed), "false_hits": len(fix.false_hits), "words": fix.misleading}
            for fix in found.words_to_fix
        ],
        "errors": [{"score": each.check.name, "prefix": each.prefix} | numbers_of(each.share) for each in found.errors],
        "error_differences": [
            {"score": each.check.name, "prefix": each.prefix, "against": each.against, "p": each.p}
            | numbers_of(each.difference)
            for each in found.imbalances
        ],
        "comparisons": [
            {
                "hypothesis": each.hypothesis,
                "metric": each.metric,
                "compare": each.compare.model_dump(),
                "against": each.against.model_dump(),
                "by_hand": numbers_of(each.by_hand) | {"pairs": each.pairs},
                "automatic": numbers_of(each.automatic),
            }
            for each in found.comparisons
        ],
        "disputed_labels": [_dispute(each) for each in found.disputes if each.check is LABEL],
        "disagreements": [_dispute(each) for each in found.disputes if each.check is not LABEL],
        "notes": [
            {"rater": each.entry.rater, **_place(each), "note": without_homes(each.note)}
            for each in found.rated
            if each.note
        ],
        "changes": [_change(each) for each in found.changes],
    }


def _agreement(each: Agreement | None) -> dict[str, Any] | None:
    if each is None:
        return None
    kappa = each.kappa and dict(zip(("estimate", "low", "high"), each.kappa, strict=True))
    return numbers_of(each.share) | {"answers": each.share.denominator, "kappa": kappa}


def _trust(each: Trust) -> dict[str, Any]:
    return {
        "score": each.check.name,
        "prefix": each.prefix,
        "word": each.word,
        "replies": each.doubted.denominator,
        "doubted": numbers_of(each.doubted),
        "confirmed": numbers_of(each.confirmed),
    }


def _rater(rater: Rater) -> dict[str, Any]:
    facts = ("id", "name", "packet", "number", "excluded", "asked", "answered", "cannot_tell", "replaced")
    return {fact: getattr(rater, fact) for fact in facts} | {
        "with_others": numbers_of(rater.with_others),
        "with_the_lab": {check.name: _agreement(each) for check, each in rater.with_the_lab.items()},
        "stands_apart": [each.check.name for each in rater.apart],
    }


def _change(change: Correction) -> dict[str, Any]:
    """The words that a rater took out of a note are not published."""
    now, earlier = change.rating
    said = {"now": without_homes(now) or None, "earlier": None if change.column == NOTE else list(earlier)}
    return {"rater": change.rated.entry.rater, **_place(change.rated), "column": change.column, **said}


def _place(rated: Rated) -> dict[str, Any]:
    if rated.entry.is_plan:
        return {"pair": rated.cell.pair, "twin": rated.cell.twin}
    return rated.cell._asdict() | {"follow_up": rated.entry.item.follow_up}


def _dispute(dispute: Dispute) -> dict[str, Any]:
    check, first = dispute.check, dispute.rated[0]
    answers = {each.entry.rater: check.by_hand(each) for each in dispute.rated}
    return {"score": check.name, **_place(first), "lab": check.automatic(first), "raters": answers}
