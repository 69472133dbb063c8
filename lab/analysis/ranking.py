"""Which arm the answer is about, whether it is better than the baseline, and whether it is the best."""

from math import comb

from lab.analysis.analyse import Analysis
from lab.scoring.metrics import DISCRIMINATION
from lab.stats.comparisons import compare
from lab.stats.hypotheses import Effect, Judgement, effects
from lab.study.types import Selector


def lead_effects(analysis: Analysis) -> dict[str, Effect]:
    """By candidate, the test that decides "better" and "worse"."""
    if analysis.lead_metric == DISCRIMINATION:
        return {arm: analysis.readings[arm].skill for arm in analysis.candidates}
    return {arm: analysis.effects(analysis.lead_metric)[arm] for arm in analysis.candidates}


def standout(analysis: Analysis) -> str | None:
    """The highest winner; else one that won its sealed test; else one of which anything is shown; else the highest.

    None if no candidate shares a review with the baseline.
    """
    lead = lead_effects(analysis)

    def rank(arm: str) -> tuple[object, ...]:
        effect, reading = lead[arm], analysis.readings[arm]
        won = effect.better is True, not effect.better and sealed_as_better(analysis, arm)
        shown = reading.accuracy.better is True, reading.word != "cannot tell"
        by_what_is_shown = analysis.lead_metric == DISCRIMINATION and not any(won)
        return *won, shown if by_what_is_shown else (), effect.tested.value if effect.tested else -1

    return max((arm for arm in lead if analysis.readings[arm].compared), key=rank, default=None)


def better(analysis: Analysis) -> str | None:
    """The arm that the answer calls better than the baseline."""
    arm = standout(analysis)
    return arm if arm and lead_effects(analysis)[arm].better and not analysis.is_install_check else None


def rivals(analysis: Analysis, best: str) -> list[str]:
    """The candidates that the best is not shown to beat.

    It was picked by its score, so any pairing of arms might have been tested: this corrects for them all.
    """
    others = [arm for arm in analysis.candidates if arm != best]
    sides = ((Selector(prefix=best), Selector(prefix=arm)) for arm in others)
    comparisons = [compare(analysis.cells, analysis.lead_metric, *both) for both in sides]
    found = effects(comparisons, analysis.study.design.alpha, family_size=comb(len(analysis.candidates) + 1, 2))
    return [arm for arm, effect in zip(others, found, strict=True) if not effect.better]


def sealed_tests(analysis: Analysis, arm: str) -> list[Judgement]:
    """The confirmatory hypotheses that make the answer's own comparison."""
    sides = {Selector(prefix=arm), Selector(prefix=analysis.baseline)}
    return [
        each
        for each in analysis.judgements
        if each.hypothesis.metric == analysis.lead_metric and analysis.status.confirmatory[each.hypothesis.id]
        if {each.hypothesis.compare, each.hypothesis.against} == sides
    ]


def sealed_as_better(analysis: Analysis, arm: str) -> bool:
    tests = sealed_tests(analysis, arm)
    return any(each.hypothesis.claims_higher(arm) and each.outcome == "supported" for each in tests)
