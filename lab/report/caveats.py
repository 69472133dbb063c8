"""What undermines a run. A report says it before anything else."""

from collections.abc import Iterator

from lab.metrics import DISCRIMINATION
from lab.plurals import count
from lab.report.analysis import Analysis
from lab.report.claims import MISSING_SHARE
from lab.report.links import to_replies
from lab.report.numbers import percent
from lab.report.parts import Line, Span, listed, name, strong
from lab.study.starter import fixtures_of
from lab.study.types import NO_PREFIX
from lab.turns import REVIEW

CEILING, FLOOR = 0.95, 0.55


def caveats(analysis: Analysis) -> list[Line]:
    checks = (_unfinished, _forced, _missing_verdicts, _no_comparator, _no_room)
    return [line for check in checks for line in check(analysis)]


def _forced(analysis: Analysis) -> Iterator[Line]:
    if analysis.study.design.verdict == "forced":
        forced = int((analysis.table["finish"] == "forced").sum())
        yield (
            strong("Verdicts are forced."),
            " Where a reply gave none, a last line was added and the model chose only between SHIP and HOLD:"
            f" {forced:,} of {count(len(analysis.table), 'reply', 'replies')}.",
        )
    if analysis.is_install_check:
        yield (
            strong("This shows a working install, and nothing about prompts."),
            (" The model ", name("tiny"), " is too small to review a plan."),
        )


def _missing_verdicts(analysis: Analysis) -> Iterator[Line]:
    table = analysis.table
    missing, reviews = table["verdict"].isna(), table["turn"] == REVIEW
    of_all, of_reviews = missing.groupby(table["prefix"]).mean(), missing[reviews].groupby(table["prefix"]).mean()
    shares: list[Line] = []
    for arm in analysis.study.all_arms:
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
    elif analysis.ablation_unfinished:
        yield strong("This try stopped before the end of its ablation."), " The same command resumes it."
    if manifest.quick:
        pairs = count(len(analysis.study.pairs), "pair")
        yield strong("This is a quick trial"), f" on {pairs} and one seed. It is never complete or confirmatory."
    elif not analysis.partial and (departures := analysis.standing.departures):
        yield strong("This run departs from its design."), " ", " ".join(departures)


def _no_comparator(analysis: Analysis) -> Iterator[Line]:
    manifest = analysis.run.manifest
    if analysis.baseline != NO_PREFIX and analysis.candidates and not (manifest.trial or manifest.stage):
        yield (
            strong("Nothing here is compared with no prompt at all."),
            (" The design lacks ", name(NO_PREFIX), ", so the baseline is ", name(analysis.baseline)),
            ", which may itself hurt.",
        )


def _no_room(analysis: Analysis) -> Iterator[Line]:
    rates = {arm: found.value for arm in analysis.arms if (found := analysis.rate("accuracy", arm))}
    if not rates or analysis.is_install_check:
        return
    if analysis.lead_metric == DISCRIMINATION and rates.get(analysis.baseline, 0) >= CEILING:
        yield (
            strong("Accuracy is at its ceiling:"),
            (" ", name(analysis.baseline), f" already gets {percent(rates[analysis.baseline])} right."),
            " These pairs leave a prompt no room to do better. Add harder ones.",
        )
    reviews = analysis.table[analysis.table["turn"] == REVIEW]
    if max(rates.values()) <= FLOOR and reviews["verdict"].isna().mean() <= MISSING_SHARE:
        obvious = {path.stem for path in fixtures_of("obvious").iterdir()}
        plainer = (", or plans with obvious flaws: ", name("lab init DIR --template obvious"))
        yield (
            strong("Accuracy is at its floor:"),
            f" at best {percent(max(rates.values()))} of reviews are right, and always saying HOLD gets 50%."
            " The model hardly tells these twins apart. Try a larger model",
            "" if obvious >= analysis.study.pairs.keys() else plainer,
            ".",
        )
