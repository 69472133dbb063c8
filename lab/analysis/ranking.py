"""Which arm the answer is about, whether it is better than the baseline, whether it is the best, and every place."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb

from lab.analysis.analyse import Analysis
from lab.analysis.reading import Reading
from lab.scoring.metrics import DISCRIMINATION
from lab.stats.cells import Cells
from lab.stats.comparisons import compare
from lab.stats.hypotheses import Effect, Judgement, effects
from lab.study.types import Selector


@dataclass(frozen=True)
class Placing:
    arm: str
    place: int | None
    """Equal scores share one. None where discrimination was not measured."""
    beats: list[str]
    beaten_by: list[str]
    level_with: list[str]
    """Those that it cannot be told apart from. Two of them may still be told apart from each other."""
    duels: Mapping[str, Effect]
    """Its test against each arm that scores less."""

    @property
    def places(self) -> tuple[int, int]:
        """The highest and the lowest that it may truly hold."""
        return len(self.beaten_by) + 1, len(self.beaten_by) + len(self.level_with) + 1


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
    """The arm that the answer calls better than the baseline, and not just promising."""
    return None if analysis.retried else winner(analysis)


def winner(analysis: Analysis) -> str | None:
    arm = standout(analysis)
    return arm if arm and lead_effects(analysis)[arm].better and not analysis.is_install_check else None


def rivals(analysis: Analysis, best: str) -> list[str]:
    """The candidates that the best is not shown to beat."""
    pairings = [(best, arm) for arm in analysis.candidates if arm != best]
    alpha, candidates = analysis.study.design.alpha, len(analysis.candidates)
    found = _head_to_head(analysis.cells, analysis.lead_metric, pairings, candidates, alpha)
    return [arm for (_, arm), effect in found.items() if not effect.better]


def standings(cells: Cells, readings: Sequence[Reading], alpha: float) -> list[Placing]:
    """By discrimination against the baseline, highest first, and never above an arm that is shown to beat it."""
    scores = {each.arm: each.skill.tested.value if each.skill.tested else None for each in readings}
    left = sorted(scores, key=lambda arm: (scores[arm] is None, -(scores[arm] or 0)))
    duels = _head_to_head(cells, DISCRIMINATION, list(combinations(left, 2)), len(left), alpha)
    wins = {both if effect.better else both[::-1] for both, effect in duels.items() if effect.better is not None}
    order: list[str] = []
    while left:
        order.append(min(left, key=lambda arm: any((other, arm) in wins for other in left)))
        left.remove(order[-1])

    def standing(arm: str) -> Placing:
        others, above = [each for each in order if each != arm], order[: order.index(arm)]
        ahead = [n for n, each in enumerate(above, 1) if scores[each] != scores[arm] or (each, arm) in wins]
        return Placing(
            arm=arm,
            place=None if scores[arm] is None else max(ahead, default=0) + 1,
            beats=[each for each in others if (arm, each) in wins],
            beaten_by=[each for each in others if (each, arm) in wins],
            level_with=[each for each in others if wins.isdisjoint({(arm, each), (each, arm)})],
            duels={other: effect for (one, other), effect in duels.items() if one == arm},
        )

    return list(map(standing, order))


def _head_to_head(
    cells: Cells, metric: str, pairings: Sequence[tuple[str, str]], candidates: int, alpha: float
) -> dict[tuple[str, str], Effect]:
    """Arms are picked by their scores, so any pairing might have been tested, the baseline's too: all are counted."""
    found = [compare(cells, metric, Selector(prefix=one), Selector(prefix=other)) for one, other in pairings]
    return dict(zip(pairings, effects(found, alpha, family_size=comb(candidates + 1, 2)), strict=True))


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
