"""What undermines a run. A report says it before anything else."""

from collections.abc import Iterator

from lab.plurals import count
from lab.report import numbers
from lab.report.analysis import Analysis
from lab.report.links import to_replies
from lab.report.numbers import percent
from lab.report.parts import Line, Span, listed, name, strong
from lab.turns import REVIEW

MISSING_SHARE = 0.10
CEILING, FLOOR = 0.95, 0.55


def is_install_check(analysis: Analysis) -> bool:
    return analysis.study.design.model == "tiny"


def caveats(analysis: Analysis) -> list[Line]:
    return [*_forced(analysis), *_missing_verdicts(analysis), *_unfinished(analysis), *_no_room(analysis)]


def _forced(analysis: Analysis) -> Iterator[Line]:
    if analysis.study.design.verdict == "forced":
        forced = int((analysis.table["finish"] == "forced").sum())
        yield (
            strong("Verdicts are forced."),
            " Where a reply gave none, a last line was added and the model chose only between SHIP and HOLD:"
            f" {forced:,} of {count(len(analysis.table), 'reply', 'replies')}.",
        )
    if is_install_check(analysis):
        yield (
            strong("This shows a working install, and nothing about prompts."),
            (" The model ", name("tiny"), " is too small to review a plan."),
        )


def _missing_verdicts(analysis: Analysis) -> Iterator[Line]:
    table = analysis.table
    missing, reviews = table["verdict"].isna(), table["turn"] == REVIEW
    of_all, of_reviews = missing.groupby(table["prefix"]).mean(), missing[reviews].groupby(table["prefix"]).mean()
    shares: list[Line] = []
    for arm in analysis.arms:
        for rates, what, turn in ((of_all, "replies", None), (of_reviews, "reviews", REVIEW)):
            if rates.get(arm, 0) > MISSING_SHARE:
                link = to_replies(prefix=arm, turn=turn, show="no_verdict")
                shares.append((Span(f"{percent(rates[arm])} of {what}", link=link), " under ", name(arm)))
                break
    if shares:
        total, cut = int(missing.sum()), int((missing & (table["finish"] == "length")).sum())
        limit = (f"{cut:,} were cut off at {analysis.study.design.max_tokens:,} tokens: raise ", name("max_tokens"))
        causes = [limit] * (cut > 0) + [f"{total - cut:,} did not end on SHIP or HOLD"] * (total > cut)
        yield (
            strong("Many replies have no verdict:"),
            (" ", listed(shares), f". They never count as right. Of {total:,} in all, "),
            [(cause, ". ") for cause in causes],
        )


def _unfinished(analysis: Analysis) -> Iterator[Line]:
    manifest = analysis.run.manifest
    if analysis.partial:
        yield (
            strong("This run is partial:"),
            f" it has {len(analysis.table):,} of {analysis.planned:,} replies. Results may change as it goes on,"
            " and stopping when they look good makes them unreliable.",
        )
    if manifest.quick:
        pairs = count(len(analysis.study.pairs), "pair")
        yield strong("This is a quick trial"), f" on {pairs} and one seed. It is never complete or confirmatory."
    elif not analysis.partial and (departures := analysis.standing.departures):
        yield strong("This run departs from its design."), " ", " ".join(departures)


def _no_room(analysis: Analysis) -> Iterator[Line]:
    rates = {arm: found.value for arm in analysis.arms if (found := analysis.rate("accuracy", arm))}
    if not rates or is_install_check(analysis):
        return
    if analysis.lead_metric == "accuracy" and rates.get(analysis.baseline, 0) >= CEILING:
        yield (
            strong("Accuracy is at its ceiling:"),
            (" ", name(analysis.baseline), f" already gets {percent(rates[analysis.baseline])} right."),
            " These pairs leave a prefix no room to do better. Add harder ones.",
        )
    if max(rates.values()) <= FLOOR:
        yield (
            strong("Accuracy is at its floor:"),
            f" no prefix gets more than {numbers.percent(max(rates.values()))} right, and always saying HOLD gets 50%."
            " The model hardly tells these twins apart. Try a larger model, or plainer pairs.",
        )
