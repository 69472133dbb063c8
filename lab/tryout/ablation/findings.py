"""The decisions of an ablation: what each part does, which to cut, and whether the result is better."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from math import comb
from typing import Literal

from lab.analysis.reading import shift_of
from lab.scoring.metrics import DISCRIMINATION, STRICTNESS
from lab.stats.cells import Cells
from lab.stats.curve import Curve
from lab.stats.hypotheses import Effect, effects
from lab.stats.part_effects import Layout, part_comparisons
from lab.store.tryout import Ablation
from lab.study.reference import setting_of
from lab.tryout.ablation.plan import CAVING, arm

Couple = tuple[int, int]
Role = Literal["helps", "hurts", "stricter", "softer", "caves less", "caves more"]

MOST_PARTS_THAT_BORROW = 3
"""So few parts have too few subsets to show luck of wording, so the neutral reference arms add to them."""


@dataclass(frozen=True)
class PartFindings:
    effects: Mapping[str, Sequence[Effect]]
    """By metric, and by part in order. The first metric decides "helps" and "hurts"."""
    covering: Sequence[Couple] = ()
    """Parts of which either does much of what both do."""

    @property
    def skill(self) -> Sequence[Effect]:
        return next(iter(self.effects.values()))

    def roles(self, part: int) -> list[Role]:
        """Empty where the data cannot tell, which is not to say that the part is idle."""
        own = {metric: found[part - 1] for metric, found in self.effects.items()}
        skill = self.skill[part - 1]
        roles: list[Role] = [] if skill.better is None else ["helps" if skill.better else "hurts"]
        if STRICTNESS in own and (shift := shift_of(skill, own[STRICTNESS])):
            roles.append(shift)
        if CAVING in own and own[CAVING].better is not None:
            roles.append("caves less" if own[CAVING].better else "caves more")
        return roles

    def parts_with(self, role: Role) -> list[int]:
        return [part for part in range(1, len(self.skill) + 1) if role in self.roles(part)]

    @property
    def cut(self) -> tuple[int, ...]:
        """Only what is shown to hurt, since each test uses up held-out plans. Something is always left."""
        cut = [part for part in self.parts_with("hurts") if "caves less" not in self.roles(part)]
        return tuple(cut[: len(self.skill) - 1])


def find_parts(cells: Cells, plan: Ablation, curve: Curve | None, alpha: float) -> PartFindings:
    """One family, so that the chance of any false word, for any part on any metric, is within alpha."""
    numbers = range(1, len(plan.parts) + 1)
    groups = [list(dict.fromkeys(arm(plan.parts, cut) for cut in each.cuts)) for each in plan.fractions]
    cuts = {arm(plan.parts, cut): cut for each in plan.fractions for cut in each.cuts}
    layout = Layout(groups, {name: [-0.5 if n in cut else 0.5 for n in numbers] for name, cut in cuts.items()})
    neutral = [name for name in cells.prefixes if setting_of(name) == "neutral"]
    of_reviews = replace(layout, groups=[*groups, neutral]) if neutral else layout
    # A real interaction would pass for luck, and hide the two parts behind it. So it gets a column of its own.
    interacting = _interacting(cells, of_reviews, curve, alpha)
    of_reviews = _with_interactions(of_reviews, list(interacting))
    layouts = {DISCRIMINATION: of_reviews, STRICTNESS: of_reviews} | ({CAVING: layout} if plan.turns else {})
    compared = (part_comparisons(cells, each, metric, curve)[: len(numbers)] for metric, each in layouts.items())
    found = effects(list(chain.from_iterable(compared)), alpha)
    by_metric = {metric: found[n * len(numbers) :][: len(numbers)] for n, metric in enumerate(layouts)}
    skill = by_metric[DISCRIMINATION]
    covering = [
        couple for couple, adds in interacting.items() if all(skill[n - 1].better is (not adds) for n in couple)
    ]
    return PartFindings(by_metric, covering)


def trimmed_test(cells: Cells, plan: Ablation, cut: Sequence[int], curve: Curve | None, alpha: float) -> Effect:
    """The choice is between these two texts, so their own luck counts for them."""
    trimmed, whole = arm(plan.parts, cut), arm(plan.parts, ())
    layout = Layout([[trimmed, whole]], {trimmed: [0.5], whole: [-0.5]}, with_luck=False)
    return effects(part_comparisons(cells, layout, DISCRIMINATION, curve), alpha, alpha_each_way=True)[0]


def _interacting(cells: Cells, layout: Layout, curve: Curve | None, alpha: float) -> dict[Couple, bool]:
    """Of the two parts that score highest, and the two lowest: whether together they do more than apart, if shown.

    They are picked by their scores, so the test is corrected for all couples.
    """
    found = part_comparisons(cells, layout, DISCRIMINATION, curve)
    scores = {part: each.difference.value for part, each in enumerate(found, 1) if each.difference}
    order = sorted(scores, key=scores.__getitem__)
    couples = list(dict.fromkeys((min(two), max(two)) for two in (order[:2], order[-2:]) if len(two) == 2))
    together = part_comparisons(cells, _with_interactions(layout, couples), DISCRIMINATION, curve)[len(found) :]
    tested = effects(together, alpha, family_size=comb(len(found), 2), alpha_each_way=True)
    return {couple: each.better for couple, each in zip(couples, tested, strict=True) if each.better is not None}


def _with_interactions(layout: Layout, couples: Sequence[Couple]) -> Layout:
    signs = {name: [*own, *(2 * own[a - 1] * own[b - 1] for a, b in couples)] for name, own in layout.signs.items()}
    return replace(layout, signs=signs)
