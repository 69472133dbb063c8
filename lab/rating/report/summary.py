"""The `ratings` of summary.json."""

from dataclasses import asdict
from typing import Any

from lab.rating.agreement import LABEL, Agreement
from lab.rating.findings import Dispute, RatingResults
from lab.rating.rated import Rated
from lab.report.privacy import without_homes
from lab.report.summary import numbers_of


def ratings_summary(found: RatingResults) -> dict[str, Any]:
    def agreement(each: Agreement | None) -> dict[str, Any] | None:
        if each is None:
            return None
        kappa = each.kappa and dict(zip(("estimate", "low", "high"), each.kappa, strict=True))
        return numbers_of(each.share) | {"answers": each.share.denominator, "kappa": kappa}

    return {
        "packets": [
            {"id": key.id, "items": len(key.items), "giveaways": sum(bool(item.giveaways) for item in key.items)}
            for key in found.keys
        ],
        "raters": [asdict(rater) for rater in found.raters],
        "agreement": {
            check.name: {"between_raters": agreement(raters), "with_the_lab": agreement(lab)}
            for check, raters, lab in found.agreements
        },
        "flaw_words": {
            twins: {"precision": numbers_of(precision), "recall": numbers_of(recall)}
            for twins, (precision, recall) in found.flaw_words.items()
        },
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
    }


def _place(rated: Rated) -> dict[str, Any]:
    if rated.entry.is_plan:
        return {"pair": rated.cell.pair, "twin": rated.cell.twin}
    return rated.cell._asdict() | {"follow_up": rated.entry.item.follow_up}


def _dispute(dispute: Dispute) -> dict[str, Any]:
    check, first = dispute.check, dispute.rated[0]
    answers = {each.entry.rater: check.by_hand(each) for each in dispute.rated}
    return {"score": check.name, **_place(first), "lab": check.automatic(first), "raters": answers}
