"""What a try will be able to show, in sentences, before it generates anything."""

from collections import Counter
from collections.abc import Iterator

from lab.report import numbers
from lab.scoring.expected import Twin
from lab.scoring.metrics import DISCRIMINATION
from lab.stats.power import chance_all_pass, detectable_effect
from lab.stats.power_of_curve import NEUTRAL_ARMS, detectable_part
from lab.stats.sample import sample_of, whole_sample
from lab.store.tryout import Ablation, Tryout
from lab.study.census import Census
from lab.study.types import Study
from lab.terminal.power import of_labels
from lab.tryout import sizing
from lab.tryout.ablation.findings import MOST_PARTS_THAT_BORROW
from lab.tryout.ablation.plan import steps_at_most

_USEFUL_EFFECT = 0.3
_USEFUL_CHANCE = 0.5


def chance_of_passing(study: Study, gate: bool) -> float:
    """For a new prompt that is exactly as good as the old. Without the gate's rule it is a lower bound."""
    alpha = study.design.alpha / (1 if gate else len(study.hypotheses))
    return chance_all_pass(study.hypotheses, [sample_of(study, each) for each in study.hypotheses], alpha)


def of_hypotheses(study: Study, tryout: Tryout, quick: bool) -> Iterator[str]:
    census = Census.of(study.pairs.values())
    if shortage := of_labels(census):
        yield shortage
    if tryout.is_update:
        chance = chance_of_passing(study, tryout.regression_gate)
        useful = chance >= _USEFUL_CHANCE
        rule = "As a gate, each is tested at unadjusted alpha. " if tryout.regression_gate else ""
        bound = "" if tryout.regression_gate else "at least "
        yield f"{rule}An equally good prompt has a chance of {bound}{int(chance * 100)}% to pass all, by assumed noise."
    else:
        # The test is one-sided, and `detectable_effect` shares alpha between two sides.
        sample = whole_sample(study, len(study.design.seeds))
        effect = detectable_effect(DISCRIMINATION, sample, 2 * study.design.alpha, len(tryout.candidates))
        useful = effect is not None and effect <= _USEFUL_EFFECT
        yield _can_detect("a gain in catches at the same false holds", effect, census)
        if tryout.others:
            yield f"That is corrected for {len(tryout.candidates)} prompts. Telling two apart takes a wider gap."
    if quick:
        yield "A quick run only shows that things work. Run it again without --quick for an answer."
    elif not useful and tryout.sizing and tryout.sizing.reduced:
        yield 'This time buys too little for a useful answer: expect "cannot tell". Give more --hours if you can.'
    elif not useful:
        yield f'This study is too small for a useful answer: expect "cannot tell". Add {census.wanted} if you can.'


def of_parts(study: Study, plan: Ablation) -> str:
    if not study.reference:
        return "With no curve, a part is seldom shown to help or hurt, though it may be shown to shift strictness."
    reviews = Counter[Twin]()
    for each in plan.fractions:
        plans = Census.of(study.pairs[name] for name in each.pairs).plans
        reviews.update(
            {twin: n * len(each.cuts) * min(plan.seeds, len(study.design.seeds)) for twin, n in plans.items()}
        )
    subsets, tests = sum(len(each.cuts) for each in plan.fractions), len(plan.parts) * (3 if plan.turns else 2)
    freedom = subsets - len(plan.parts) - len(plan.fractions)
    freedom += NEUTRAL_ARMS - 1 if len(plan.parts) <= MOST_PARTS_THAT_BORROW else 0
    effect = detectable_part(whole_sample(study, 1).noise, reviews, subsets, freedom, study.design.alpha / 2 / tests)
    return _can_detect("a part's effect on catches at the same false holds", effect, Census.of(study.pairs.values()))


def of_time(study: Study, tryout: Tryout) -> Iterator[str]:
    if kept := tryout.sizing:
        hours = sizing.hours_needed([study, *steps_at_most(study, tryout.ablation)], kept.replies_per_second)
        yield f"At the measured {kept.replies_per_second:,.2f} replies a second, allow {hours:.2g} hours."


def _can_detect(what: str, effect: float | None, census: Census) -> str:
    if effect is None:
        return f"There are too few {census.wanted} to detect {what}, of any size."
    return f"It can detect {what}, of about {numbers.size('accuracy', round(effect, 2))} (80% power, by assumed noise)."
