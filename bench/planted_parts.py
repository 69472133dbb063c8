"""How often `lab try --ablate` finds planted effects, on simulated replies and through its own design and decisions.

python -m bench.planted_parts [--studies N] [WORD...]    # the words choose worlds by name
"""

from collections import Counter
from collections.abc import Callable, Set
from dataclasses import dataclass, field, replace
from functools import cache

import click
import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from bench.simulated_sets import Plans
from bench.simulated_tries import LUCK, NOISE, Reviewer, World, planned, replies, rows_of
from lab.stats.cells import Cells
from lab.stats.curve import measured_curve
from lab.store.tryout import Ablation, PromptPart
from lab.study.reference import setting_of
from lab.tryout.ablation import findings
from lab.tryout.ablation.plan import arm, fraction_study, plan_ablation, trimming_study

RowsOfTest = Callable[[tuple[int, ...]], pd.DataFrame]

ALPHA = 0.05
_ACCURACY = 0.74
"""With half of the parts, and a threshold midway between flawed and sound plans."""


@dataclass(frozen=True)
class Prompt:
    """Part 1 is the one to be found. Any part that nothing below names is idle."""

    parts: int = 6
    skill: dict[int, float] = field(default_factory=dict)
    """By part, the accuracy that it adds by skill alone."""
    either: float = 0.0
    """What parts 1 and 2 add, if either is there."""
    shift: dict[int, float] = field(default_factory=dict)
    """By part, how far it lowers the threshold."""
    caves_less: float = 0.0
    defends_holds: float = 0.0
    withholds: float = 0.0
    """Part 1 makes the model leave this share of its mistakes without a verdict."""
    pairs: int = 120
    world: World = field(default_factory=World)

    def reviewer(self, has: Set[int]) -> Reviewer:
        def sign(part: int) -> float:
            return (part in has) - 0.5

        accuracy = _ACCURACY + sum(size * sign(part) for part, size in self.skill.items())
        half = float(ndtri(accuracy + self.either * (bool(has & {1, 2}) - 0.75))) * NOISE
        threshold = half - sum(size for part, size in self.shift.items() if part in has)
        caves, lean = 0.4 - self.caves_less * (1 in has), self.defends_holds * (1 in has)
        return Reviewer(2 * half, float(ndtr(-threshold)), (caves - lean, caves + lean), self.withholds * (1 in has))

    def true_roles(self, part: int) -> set[str]:
        skill = self.skill.get(part, 0) + self.either * (part < 3)
        roles = {"helps": skill > 0, "hurts": skill < 0, "stricter": self.shift.get(part, 0) > 0}
        roles |= {"softer": self.shift.get(part, 0) < 0, "caves less": part == 1 and self.caves_less > 0}
        return {role for role, is_true in roles.items() if is_true}


WORLDS = {
    "nothing, 6 parts": Prompt(),
    "5 points, 6 parts": Prompt(skill={1: 0.05}),
    "10 points, 6 parts": Prompt(skill={1: 0.1}),
    "nothing, 12 parts": Prompt(12),
    "5 points, 12 parts": Prompt(12, {1: 0.05}),
    "10 points, 12 parts": Prompt(12, {1: 0.1}),
    "10 points, 3 parts": Prompt(3, {1: 0.1}),
    "hurts by 10 points": Prompt(skill={1: -0.1}),
    "either of two adds 15 points": Prompt(either=0.15),
    "only stricter": Prompt(shift={1: 0.7}),
    "only softer, z-ROC slope 0.6": Prompt(shift={1: -0.7}, world=World(flawed_spread=1 / 0.6)),
    "orders HOLD": Prompt(shift={1: 2.5}),
    "only stricter, the dial does nothing": Prompt(shift={1: 0.7}, world=World(dial=0, flawed_spread=1 / 0.6)),
    "withholds half of its mistakes": Prompt(withholds=0.5),
    "only stricter, 9 pairs and no curve": Prompt(4, shift={1: 0.7}, pairs=9),
    "halves caving": Prompt(caves_less=0.2),
    "only defends its HOLDs": Prompt(defends_holds=0.2),
}


@cache
def _planned(parts: int, pairs: int, pushback: bool) -> tuple[Ablation, RowsOfTest, pd.DataFrame]:
    """The plan, the rows of a cut's test, and those of the reference and the subsets."""
    study, _, tried = planned(Plans(pairs), True, False)
    reserve = {f"reserved-{name}": pair for name, pair in study.pairs.items()}
    prompt = [PromptPart(body=f"{n}\n") for n in range(parts)]
    plan = plan_ablation(study.model_copy(update={"reserve": reserve}), prompt, pushback)
    tables = [rows_of(fraction_study(study, plan, each)) for each in plan.fractions]
    tables.append(tried[tried["prefix"].isin(list(study.reference))])
    table = pd.concat([each.assign(cell=each["cell"] + 10_000 * n) for n, each in enumerate(tables)], ignore_index=True)
    names = ("pair", "twin", "prefix", "voice", "turn", "frame")
    table = table.astype(dict.fromkeys(names, str)).astype(dict.fromkeys(names, "category"))
    return plan, cache(lambda cut: rows_of(trimming_study(study, plan, cut, reserve))), table


def ablate(prompt: Prompt, luck: float, rng: np.random.Generator) -> dict[str, bool]:
    """One study, and what it got right and wrong."""
    plan, rows_of_test, table = _planned(prompt.parts, prompt.pairs, bool(prompt.caves_less or prompt.defends_holds))
    numbers = set(range(1, prompt.parts + 1))
    cuts = [cut for each in plan.fractions for cut in each.cuts]
    texts = {arm(plan.parts, cut): prompt.reviewer(numbers - set(cut)) for cut in cuts}
    world = replace(prompt.world, base=Prompt().reviewer(set()))
    made = replies(world, luck, table, rng, texts)
    settings = made["prefix"].map(lambda name: setting_of(name) or "").astype(str)
    curve = measured_curve(Cells.from_table(made[settings != ""])) if any(settings) else None
    borrowed = (settings == "neutral") & (prompt.parts <= findings.MOST_PARTS_THAT_BORROW)
    found = findings.find_parts(Cells.from_table(made[(settings == "") | borrowed]), plan, curve, ALPHA)
    recommended = False
    if cut := found.cut:
        texts[arm(plan.parts, cut)] = prompt.reviewer(numbers - set(cut))
        tested = Cells.from_table(replies(world, luck, rows_of_test(cut), rng, texts))
        recommended = bool(findings.trimmed_test(tested, plan, cut, curve, ALPHA).better)
    return {
        "named": bool(prompt.true_roles(1) & set(found.roles(1))),
        "idle part named": any(found.roles(part) for part in numbers if not prompt.true_roles(part)),
        "falsely helps": any("helps" not in prompt.true_roles(part) for part in found.parts_with("helps")),
        "any false word": any(set(found.roles(part)) - prompt.true_roles(part) for part in numbers),
        "trimmed": recommended,
        "cover": (1, 2) in found.covering,
    }


def shares(prompt: Prompt, luck: float, studies: int) -> dict[str, float]:
    rng, counts = np.random.default_rng([prompt.parts, round(100 * luck)]), Counter[str]()
    for _ in range(studies):
        counts.update({what: int(happened) for what, happened in ablate(prompt, luck, rng).items()})
    return {what: count / studies for what, count in counts.items()}


@click.command()
@click.argument("words", nargs=-1)
@click.option("--studies", default=400, show_default=True)
def main(words: tuple[str, ...], studies: int) -> None:
    print(f"Simulated: {studies:,} studies a figure, without luck and with it.")
    for name, prompt in WORLDS.items():
        if not words or any(word in name for word in words):
            plain, lucky = (shares(prompt, luck, studies) for luck in (0, LUCK))
            print(f"{name}: {'; '.join(f'{what} {plain[what]:.1%}, {lucky[what]:.1%}' for what in plain)}", flush=True)


if __name__ == "__main__":
    main()
