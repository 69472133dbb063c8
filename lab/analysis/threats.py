"""What undermines a run: a floor or a ceiling, and what `--strict` asks for."""

from typing import NamedTuple

from lab.analysis.analyse import Analysis
from lab.scoring.metrics import DISCRIMINATION
from lab.stats.hypotheses import Judgement
from lab.turns import REVIEW

MISSING_SHARE = 0.10
"""Above this share of replies without a verdict, a reader is always told."""
CEILING, FLOOR = 0.95, 0.55


class Unmet(NamedTuple):
    """Why a run does not pass `--strict`. It passes if all of these are empty or false."""

    unsupported: list[Judgement]
    no_hypotheses: bool
    incomplete: bool


def at_ceiling(analysis: Analysis) -> float | None:
    """The baseline's accuracy, if that leaves no room to do better."""
    found = analysis.rate("accuracy", analysis.baseline)
    return found.value if found and found.value >= CEILING and analysis.lead_metric == DISCRIMINATION else None


def at_floor(analysis: Analysis) -> tuple[float, str] | None:
    """The best accuracy and its arm, if that is near chance, and not for want of verdicts."""
    best = max(((found.value, arm) for arm in analysis.arms if (found := analysis.rate("accuracy", arm))), default=None)
    verdicts = analysis.table.loc[analysis.table["turn"] == REVIEW, "verdict"]
    return best if best and best[0] <= FLOOR and verdicts.isna().mean() <= MISSING_SHARE else None


def unmet(analysis: Analysis) -> Unmet:
    unsupported = [] if analysis.partial else [each for each in analysis.judgements if each.outcome != "supported"]
    return Unmet(unsupported, not analysis.judgements, not analysis.complete)
