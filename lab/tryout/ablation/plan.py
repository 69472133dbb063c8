"""What an ablation runs. All of it is sealed with the try."""

from collections.abc import Collection, Mapping, Sequence

from lab.conversation.blocks import size_of
from lab.errors import BadInput
from lab.scoring.metrics import METRICS
from lab.stats.factorial import subsets
from lab.stats.power_of_curve import FEWEST_PAIRS
from lab.store.tryout import Ablation, Fraction, PromptPart
from lab.study.census import Census
from lab.study.pair import Pair
from lab.study.subset import halves, spread, with_design, with_pairs
from lab.study.types import NO_PREFIX, Study
from lab.tryout.ablation.parts import without
from lab.tryout.design import with_arms

CAVING = "net_cave_rate"
_REVIEWS_OF_A_PLAN = 16
_TEST_SEEDS = 2


def plan_ablation(study: Study, parts: Sequence[PromptPart], pushback: bool) -> Ablation:
    """Without a reserve the pairs are halved, by themselves alone, so that trying again never moves one."""
    reserve = study.reserve
    if (census := Census.of(study.pairs.values())).fewest < 2:
        raise BadInput(
            "--ablate needs plans of both labels to choose cuts on, and others to test them on. "
            f"Add {census.wanted} to the study."
        )
    if pushback and not set(METRICS[CAVING].turns) <= set(study.design.turns):
        raise BadInput("--pushback needs the turns disagree and agree. List disagree in the study's design.turns.")
    selection, held_out = (tuple(study.pairs), spread(reserve)[: len(study.pairs)]) if reserve else halves(study.pairs)
    chosen, (first, second) = {name: study.pairs[name] for name in selection}, subsets(len(parts))
    # More subsets on fewer plans each cost the same, and average out more luck.
    if len(first) >= _REVIEWS_OF_A_PLAN and Census.of(chosen.values()).fewest >= 2 * FEWEST_PAIRS:
        fractions = [
            Fraction(pairs=pairs, cuts=cuts) for pairs, cuts in zip(halves(chosen), (first, second), strict=True)
        ]
    else:
        fractions = [Fraction(pairs=selection, cuts=(*first, *second))]
    return Ablation(
        parts=tuple(parts),
        selection=selection,
        held_out=tuple(held_out),
        on_reserve=bool(reserve),
        fractions=tuple(fractions),
        seeds=max(1, min(_REVIEWS_OF_A_PLAN, (len(parts) + 1) * len(study.design.seeds)) // len(fractions[0].cuts)),
        turns=METRICS[CAVING].turns if pushback else (),
    )


def arm(parts: Sequence[PromptPart], cut: Collection[int]) -> str:
    """The name of the prompt without these parts."""
    if _text(parts, cut) is None:
        return NO_PREFIX
    return "-".join(("without", *map(str, sorted(cut)))) if cut else "whole"


def fraction_study(study: Study, plan: Ablation, fraction: Fraction) -> Study:
    return _step(with_pairs(study, fraction.pairs), plan, fraction.cuts, plan.seeds, plan.turns)


def trimming_study(study: Study, plan: Ablation, cut: tuple[int, ...], reserve: Mapping[str, Pair]) -> Study:
    pairs = reserve if plan.on_reserve else study.pairs
    if missing := [name for name in plan.held_out if name not in pairs]:
        raise BadInput(
            f"The reserve no longer holds {missing[0]}, on which this try tests a trimmed prompt. Put it back."
        )
    held_out = with_pairs(study.model_copy(update={"pairs": dict(pairs)}), plan.held_out)
    return _step(held_out, plan, [(), cut], _TEST_SEEDS, ())


def steps_at_most(study: Study, plan: Ablation | None, quick: bool = False) -> list[Study]:
    """For an estimate: the subsets, and a trimmed prompt's test, whose plans are taken to be like the others."""
    if plan is None:
        return []
    steps = [fraction_study(study, plan, each) for each in plan.fractions]
    stand_ins = with_pairs(study, list(study.pairs)[: len(plan.held_out)])
    return steps if quick else [*steps, _step(stand_ins, plan, [(), (1,)], _TEST_SEEDS, ())]


def replies_at_most(study: Study, plan: Ablation) -> int:
    return sum(size_of(step).replies for step in steps_at_most(study, plan))


def _step(study: Study, plan: Ablation, cuts: Sequence[Collection[int]], seeds: int, turns: tuple[str, ...]) -> Study:
    design = study.design
    settings = with_design(
        study, voices=design.voices[:1], seeds=design.seeds[:seeds], turns=turns, pushback_seeds=1, reference=False
    )
    return with_arms(settings, {arm(plan.parts, cut): _text(plan.parts, cut) for cut in cuts})


def _text(parts: Sequence[PromptPart], cut: Collection[int]) -> str | None:
    text = without(parts, cut)
    return text if text.strip() else None
