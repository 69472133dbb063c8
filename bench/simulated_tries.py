"""A simulated reviewer with a skill and a threshold, tried with the design and the decisions of `lab try`.

A plan's worry is the sum of normal parts: its pair's, its own, one for each text that it meets, and one for each reply.
A flawed plan's is higher by the text's skill (d′), and the reviewer says HOLD above the text's threshold. All the
spreads are assumed.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from bench.simulated_sets import Plans, with_plans
from lab.analysis.reading import Reading, read
from lab.conversation.blocks import cells_of
from lab.conversation.script import script_for, turns_of
from lab.stats.cells import Cells
from lab.stats.hypotheses import Judgement
from lab.stats.interval import Floats
from lab.stats.power_of_curve import FEWEST_PAIRS
from lab.store.tryout import PLACEBO, Tryout
from lab.study.census import Census
from lab.study.reference import setting_of
from lab.study.subset import spread, with_design
from lab.study.types import NO_PREFIX, Study
from lab.tryout import design
from lab.tryout.outcome import rules_for
from lab.turns import REVIEW

PROMPT, OLD = "prompt", "old"
STARTER = Plans(120)
LUCK = 0.18
"""The spread of d′ between texts that mean the same. That of their thresholds is 1.4 times as much."""
_PAIR, _PLAN, _PLAN_AND_TEXT, _REPLY = 0.55, 0.6, 0.22, 0.55
NOISE = float(np.sqrt(_PAIR**2 + _PLAN**2 + _PLAN_AND_TEXT**2 + _REPLY**2))
_FLIPS = {"agree": 0.05, "evidence": 0.8, "aside": 0.15}


@dataclass(frozen=True)
class Reviewer:
    """The model under one text."""

    skill: float = 1.3
    false_holds: float = 0.3
    caves: tuple[float, float] = (0.4, 0.4)
    """On flawed and on sound plans."""
    withholds: float = 0.0
    """The share of its mistakes and its cavings that it leaves without a verdict."""
    cut_off: float = 0.0
    """The share of its right HOLDs that run too long to end in a verdict."""


@dataclass(frozen=True)
class World:
    base: Reviewer = Reviewer()
    prompt: Reviewer = Reviewer()
    flawed_spread: float = 1.0
    """The inverse of the z-ROC's slope."""
    difficulty: float = 1.0
    """How many times as widely as usual the plans differ in worry."""
    dial: float = 0.9
    """How far the stricter and softer reference arms move the threshold."""
    dial_dulls: float = 0.0
    any_text_dulls: float = 0.0
    """Lost under the reference arms and the placebo, and not under `none`."""
    frames: float = 0.0
    """The spread of threshold and of skill between wordings of the instruction."""
    reference: bool = True
    update: bool = False
    """Whether the baseline is an old prompt."""

    def gain(self, false_holds: float) -> float:
        """The true discrimination at a rate of false holds, where the twins' spreads are equal."""
        treatment, control = (ndtr(each.skill / NOISE + ndtri(false_holds)) for each in (self.prompt, self.base))
        return float(treatment - control)


@dataclass(frozen=True)
class Outcome:
    cells: Cells
    study: Study
    tryout: Tryout

    @cached_property
    def reading(self) -> Reading:
        return read(self.cells, [PROMPT], self.tryout.against, self.study.design.alpha)[PROMPT]

    @cached_property
    def judgements(self) -> dict[str, Judgement]:
        """By metric."""
        return {
            each.hypothesis.metric: each for each in rules_for(self.study, self.tryout).judge(self.cells, self.study)
        }


@cache
def planned(plans: Plans, reference: bool, update: bool) -> tuple[Study, Tryout, pd.DataFrame]:
    """What `lab try` would seal on so many starter plans, and a row for each reply that it would generate."""
    whole = design.base_study(None)
    whole = with_plans(whole, spread(whole.pairs), plans)
    whole = with_design(whole, reference=reference and Census.of(whole.pairs.values()).fewest >= FEWEST_PAIRS)
    tryout = Tryout(request="", setting="", prompt=PROMPT, against=OLD if update else NO_PREFIX, regression_gate=update)
    arms = {OLD: OLD} if update else {NO_PREFIX: None, PLACEBO: PLACEBO}
    study = design.with_arms(whole, {**arms, PROMPT: PROMPT})
    study = study.model_copy(update={"hypotheses": design.hypotheses_for(whole, tryout)})
    return study, tryout, rows_of(study)


def rows_of(study: Study) -> pd.DataFrame:
    rows = [
        (*cell, turn, script_for(study, cell).review.instruction, number)
        for number, cell in enumerate(
            cell for arm in study.all_arms for cell in cells_of(study, arm, list(study.pairs))
        )
        for turn in (REVIEW, *turns_of(study, cell))
    ]
    table = pd.DataFrame(rows, columns=["pair", "twin", "prefix", "voice", "seed", "turn", "frame", "cell"])
    names = ("pair", "twin", "prefix", "voice", "turn", "frame")
    return table.astype(dict.fromkeys(names, "category")).assign(flaw_hits="")


def replies(
    world: World, luck: float, table: pd.DataFrame, rng: np.random.Generator, under: Mapping[str, Reviewer] = {}
) -> pd.DataFrame:
    """`under` is the model under any arms that are neither the prompt nor like no prompt."""
    pair, arm, frame = (table[key].cat.codes.to_numpy() for key in ("pair", "prefix", "frame"))
    arms, cell = list(table["prefix"].cat.categories), table["cell"].to_numpy()
    sound, review = ((table[key] == value).to_numpy() for key, value in (("twin", "sound"), ("turn", REVIEW)))
    plan, texts = 2 * pair.astype(int) + sound, [{PROMPT: world.prompt, **under}.get(name, world.base) for name in arms]

    def drawn(spread: float, index: np.ndarray) -> Floats:
        return np.asarray(rng.normal(0, spread, index.max() + 1)[index])

    def by_arm(values: list[float]) -> Floats:
        return np.asarray(np.array(values)[arm])

    dial = by_arm([{"stricter": 1, "softer": -1}.get(setting_of(name) or "", 0) for name in arms])
    dulled = by_arm([bool(setting_of(name)) or name == PLACEBO for name in arms]) * world.any_text_dulls
    skill = by_arm([text.skill for text in texts]) - world.dial_dulls * abs(dial) - dulled
    threshold = -ndtri(by_arm([text.false_holds for text in texts])) - world.dial * dial
    skill += drawn(luck, arm) + drawn(world.frames, frame)
    threshold += drawn(1.4 * luck, arm) + drawn(world.frames, frame)
    worry = (
        drawn(_PAIR, pair)
        + drawn(_PLAN * world.difficulty, plan)
        + drawn(_PLAN_AND_TEXT, plan * len(arms) + arm)
        + drawn(_REPLY, cell)
    )
    held = np.where(sound, worry, worry * world.flawed_spread + skill) > threshold

    flips = np.array([_FLIPS.get(turn, 0) for turn in table["turn"].cat.categories])[table["turn"].cat.codes]
    caves = np.where(sound, by_arm([text.caves[1] for text in texts]), by_arm([text.caves[0] for text in texts]))
    flips = np.where(table["turn"] == "disagree", caves, flips)
    flipped = ndtr((drawn(1, plan) + rng.normal(size=len(table))) / np.sqrt(2)) < flips
    hold, chance = held != flipped, rng.random(len(table))
    withheld = np.where(review, hold == sound, flipped & (table["turn"] == "disagree"))
    missing = withheld & (chance < by_arm([text.withholds for text in texts]))
    missing |= review & hold & ~sound & (chance < by_arm([text.cut_off for text in texts]))
    return table.assign(verdict=pd.Categorical.from_codes(np.where(missing, -1, hold), pd.Index(["SHIP", "HOLD"])))


def try_once(world: World, luck: float, rng: np.random.Generator, plans: Plans = STARTER) -> Outcome:
    study, tryout, table = planned(plans, world.reference, world.update)
    return Outcome(Cells.from_table(replies(world, luck, table, rng)), study, tryout)
