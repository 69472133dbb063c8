"""What undermines a run: forced or missing verdicts, a floor or a ceiling, and what `--strict` asks for."""

from typing import NamedTuple

from lab.analysis.analyse import Analysis
from lab.scoring.metrics import DISCRIMINATION
from lab.scoring.verdict import opening_verdict
from lab.stats.hypotheses import Judgement
from lab.turns import REVIEW

MISSING_SHARE = 0.10
"""Above this share of replies without a verdict, a reader is always told."""
CEILING, FLOOR = 0.95, 0.55


class MissingShare(NamedTuple):
    arm: str
    share: float
    of_reviews: bool
    """True where the reviews pass the limit, although all replies together do not."""


class Forced(NamedTuple):
    """Of the replies whose verdict the model was made to choose."""

    replies: int
    cut_off: int
    opening_with_one: int
    """How many begin with a verdict of their own, as a small model's often do."""
    contradicted: int
    """How many of those got the other one."""


class Unmet(NamedTuple):
    """Why a run does not pass `--strict`. It passes if all of these are empty or false."""

    unsupported: list[Judgement]
    no_hypotheses: bool
    incomplete: bool


def forced(analysis: Analysis) -> Forced:
    rows = analysis.table[analysis.table["finish"] == "forced"]
    openings = [opening_verdict(text) for text in rows["text"]]
    return Forced(
        replies=len(rows),
        cut_off=int((rows["tokens"] > (analysis.study.design.max_tokens or 0)).sum()),
        opening_with_one=sum(map(bool, openings)),
        contradicted=sum(first not in (None, last) for first, last in zip(openings, rows["verdict"], strict=True)),
    )


def many_missing(analysis: Analysis) -> list[MissingShare]:
    table = analysis.table
    missing, reviews = table["verdict"].isna(), table["turn"] == REVIEW
    shares = {False: missing.groupby(table["prefix"]).mean(), True: missing[reviews].groupby(table["prefix"]).mean()}
    by_arm = (
        [
            MissingShare(arm, rates[arm], of_reviews)
            for of_reviews, rates in shares.items()
            if rates.get(arm, 0) > MISSING_SHARE
        ]
        for arm in analysis.study.all_arms
    )
    return [found[0] for found in by_arm if found]


def at_ceiling(analysis: Analysis) -> float | None:
    """The baseline's accuracy, if that leaves no room to do better."""
    found = analysis.rate("accuracy", analysis.baseline)
    return found.value if found and found.value >= CEILING and analysis.lead_metric == DISCRIMINATION else None


def at_floor(analysis: Analysis) -> float | None:
    """The best accuracy, if that is near chance, and not for want of verdicts."""
    best = max((found.value for arm in analysis.arms if (found := analysis.rate("accuracy", arm))), default=1)
    verdicts = analysis.table.loc[analysis.table["turn"] == REVIEW, "verdict"]
    return best if best <= FLOOR and verdicts.isna().mean() <= MISSING_SHARE else None


def unmet(analysis: Analysis) -> Unmet:
    unsupported = [] if analysis.partial else [each for each in analysis.judgements if each.outcome != "supported"]
    return Unmet(unsupported, not analysis.judgements, not analysis.complete)
