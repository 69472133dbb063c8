"""The `ratings` of summary.json."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from lab.packet.agreement import LABEL, Agreement
from lab.packet.findings import Dispute, Findings
from lab.packet.rated import Rated
from lab.report.privacy import without_homes
from lab.stats.estimate import Estimate


def ratings_summary(found: Findings, numbers: Callable[[Estimate | None], dict[str, Any]]) -> dict[str, Any]:
    """`numbers` writes an estimate as the rest of the file does."""

    def agreement(each: Agreement | None) -> dict[str, Any] | None:
        if each is None:
            return None
        kappa = each.kappa and dict(zip(("estimate", "low", "high"), each.kappa, strict=True))
        return numbers(each.share) | {"answers": each.share.base, "kappa": kappa}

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
            twins: {"precision": numbers(precision), "recall": numbers(recall)}
            for twins, (precision, recall) in found.flaw_words.items()
        },
        "errors": [{"score": each.check.name, "prefix": each.prefix} | numbers(each.share) for each in found.errors],
        "error_differences": [
            {"score": each.check.name, "prefix": each.prefix, "against": each.against, "p": each.p}
            | numbers(each.difference)
            for each in found.imbalances
        ],
        "comparisons": [
            {
                "hypothesis": each.hypothesis,
                "metric": each.metric,
                "compare": each.compare.model_dump(),
                "against": each.against.model_dump(),
                "by_hand": numbers(each.by_hand) | {"pairs": each.pairs},
                "automatic": numbers(each.automatic),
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
