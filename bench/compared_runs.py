"""How often `lab compare` says that two runs differ, in simulated worlds where the truth is known.

python -m bench.compared_runs [--studies N] [--only WORDS]

The reviewer is that of `bench.simulated_tries`, on the reviews and `disagree`. The two runs find the same plans hard to
a set degree. A difference in discrimination is false if the prompt adds the same skill (d′) in both, whatever its luck
of wording. Any other is false if the two texts' own effects are the same, luck included.
"""

from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import click
import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from bench.simulated_sets import Plans
from bench.simulated_tries import LUCK, OLD, PROMPT, Reviewer, planned
from lab.comparing.difference import corrected, difference
from lab.comparing.heights import Measured
from lab.scoring.metrics import DISCRIMINATION, STRICTNESS
from lab.stats.cells import Cells
from lab.stats.comparisons import compare
from lab.stats.interval import Floats
from lab.store.tryout import PLACEBO
from lab.study.reference import setting_of
from lab.study.types import NO_PREFIX, Selector
from lab.turns import REVIEW

METRICS = (DISCRIMINATION, STRICTNESS, "accuracy", "cave_rate")
_PAIR, _PLAN, _REPLY, _DIAL, _ALPHA = 0.55, 0.6, 0.58, 0.9, 0.05
_PLAIN, _SHARPER = Reviewer(), Reviewer(1.9, caves=(0.1, 0.4))
_STARTER = Plans(120)
_NOISE = float(np.sqrt(_PAIR**2 + _PLAN**2 + _REPLY**2))


@dataclass(frozen=True)
class Model:
    base: Reviewer = _PLAIN
    prompt: Reviewer = _SHARPER


@dataclass(frozen=True)
class World:
    first: Model = Model()
    later: Model = Model()
    luck: float = 0.0
    same_plans_hard: float = 0.7
    """The correlation of a plan's difficulty between the runs."""
    reused: bool = False
    """Whether every reply but the prompt's is copied, as after an edit."""
    reference: bool = True
    update: bool = False
    plans: Plans = _STARTER


def _at(false_holds: float) -> Model:
    return Model(*(replace(each, false_holds=false_holds) for each in (_PLAIN, _SHARPER)))


_WITHHOLDS = Model(prompt=replace(_SHARPER, withholds=0.5))
WORLDS = {
    "the same gain": World(),
    "the same gain, unrelated plans": World(same_plans_hard=0),
    "the same gain, luck": World(luck=LUCK),
    "the same gain at 15% and 65% false holds": World(_at(0.15), _at(0.65)),
    "the same gain at 15% and 65%, luck": World(_at(0.15), _at(0.65), LUCK),
    "the same gain, reused blocks": World(same_plans_hard=1, reused=True),
    "the same gain, reused blocks, luck": World(luck=LUCK, same_plans_hard=1, reused=True),
    "the same gain on an old prompt, luck": World(luck=LUCK, update=True),
    "the same gain, no reference, luck": World(luck=LUCK, reference=False),
    "the same gain, one run withholds mistakes": World(later=_WITHHOLDS),
    "the same gain on 30 pairs, luck": World(luck=LUCK, plans=Plans(30)),
    "the same gain on 40 + 160 single plans": World(plans=Plans(0, 40, 160)),
    "d′ +0.6, and then no effect": World(later=Model(prompt=_PLAIN)),
    "d′ +1, and then no effect, luck": World(Model(prompt=Reviewer(2.3)), Model(prompt=_PLAIN), LUCK),
    "d′ +0.6, and then no effect, luck": World(later=Model(prompt=_PLAIN), luck=LUCK),
}


@cache
def _rows(plans: Plans, reference: bool, update: bool) -> pd.DataFrame:
    table = planned(plans, reference, update)[2]
    return table[table["turn"].isin((REVIEW, "disagree")) & (table["prefix"] != PLACEBO)]


class _Draw(NamedTuple):
    """All that is random in one run."""

    plans: Floats
    luck: Floats
    """By arm, of skill and of threshold."""
    replies: Floats
    chances: Floats


def _draws(world: World, table: pd.DataFrame, rng: np.random.Generator) -> tuple[_Draw, _Draw]:
    pair, arm, cell = table["pair"].cat.codes, table["prefix"].cat.codes, table["cell"]
    plan, arms = 2 * pair.astype(int) + (table["twin"] == "sound"), table["prefix"].cat.categories

    def draw() -> _Draw:
        return _Draw(
            rng.normal(0, _PAIR, pair.max() + 1)[pair] + rng.normal(0, _PLAN, plan.max() + 1)[plan],
            rng.normal(size=(len(arms), 2)) * [world.luck, 1.4 * world.luck],
            rng.normal(0, _REPLY, cell.max() + 1)[cell],
            rng.random((len(table), 2)),
        )

    first, later = draw(), draw()
    alike = world.same_plans_hard
    later = later._replace(plans=alike * first.plans + np.sqrt(1 - alike**2) * later.plans)
    if world.reused:
        copied = np.asarray(arms != PROMPT)
        later.luck[copied] = first.luck[copied]
        later.replies[copied[arm]], later.chances[copied[arm]] = first.replies[copied[arm]], first.chances[copied[arm]]
    return first, later


def _run(model: Model, drawn: _Draw, table: pd.DataFrame, baseline: str) -> tuple[Cells, dict[str, float]]:
    """The replies, and the true effects."""
    arms, arm = list(table["prefix"].cat.categories), table["prefix"].cat.codes.to_numpy()
    texts = [model.prompt if name == PROMPT else model.base for name in arms]
    dial = np.array([{"stricter": _DIAL, "softer": -_DIAL}.get(setting_of(name) or "", 0) for name in arms])
    skill = np.array([text.skill for text in texts]) + drawn.luck[:, 0]
    threshold = -_NOISE * ndtri([text.false_holds for text in texts]) - dial + drawn.luck[:, 1]
    sound, review = (table["twin"] == "sound").to_numpy(), (table["turn"] == REVIEW).to_numpy()
    held = drawn.plans + drawn.replies + skill[arm] * ~sound > threshold[arm]
    flipped = ~review & (drawn.chances[:, 0] < np.array([text.caves for text in texts])[arm, sound.astype(int)])
    missing = review & (held == sound) & (drawn.chances[:, 1] < np.array([text.withholds for text in texts])[arm])
    verdicts = pd.Categorical.from_codes(np.where(missing, -1, held != flipped), pd.Index(["SHIP", "HOLD"]))

    both = [arms.index(PROMPT), arms.index(baseline)]
    catch, false_hold = (float(np.subtract(*ndtr((each - threshold)[both] / _NOISE))) for each in (skill, 0))
    gain = np.subtract(*ndtr((np.array([model.prompt.skill, model.base.skill]) - threshold[both[0]]) / _NOISE))
    truth = {DISCRIMINATION: float(gain), STRICTNESS: (catch + false_hold) / 2, "accuracy": (catch - false_hold) / 2}
    return Cells.from_table(table.assign(verdict=verdicts)), truth


def _once(world: World, rng: np.random.Generator) -> dict[str, bool | None]:
    table, baseline = _rows(world.plans, world.reference, world.update), OLD if world.update else NO_PREFIX
    models, sides = (world.first, world.later), (Selector(prefix=PROMPT), Selector(prefix=baseline))
    runs = [_run(model, drawn, table, baseline) for model, drawn in zip(models, _draws(world, table, rng), strict=True)]
    gaps = [difference(*(Measured(cells, compare(cells, each, *sides)) for cells, _ in runs)) for each in METRICS]
    tested = dict(zip(METRICS, corrected(gaps, _ALPHA), strict=True))
    truth = {metric: runs[1][1][metric] - runs[0][1][metric] for metric in runs[0][1]}
    same = {metric: abs(gap) < 1e-9 for metric, gap in truth.items()}
    same[DISCRIMINATION] = world.first.prompt.skill == world.later.prompt.skill
    same["cave_rate"] = world.first.prompt.caves == world.later.prompt.caves

    def covers(metric: str) -> bool:
        found = tested[metric].comparison.of_direction
        assert found
        # The interval of the estimate alone, unless missing verdicts leave the truth to its checks.
        interval = found.whole if world.later.prompt.withholds else found.main
        return min(interval.p_above(truth[metric]), interval.p_below(truth[metric])) > interval.tail

    false = [tested[metric].direction is not None for metric in METRICS if same[metric]]
    return {
        "a false differs": any(false) if false else None,
        "discrimination differs": tested[DISCRIMINATION].direction is not None,
        **{f"covers {metric}": covers(metric) for metric in truth},
    }


def shares(name: str, studies: int) -> dict[str, float]:
    rng = np.random.default_rng(list(name.encode()))
    seen = pd.DataFrame([_once(WORLDS[name], rng) for _ in range(studies)], dtype=float)
    return {str(column): share for column, share in seen.mean().items()}


@click.command()
@click.option("--studies", default=100, show_default=True)
@click.option("--only", default="", help="Run the worlds whose names hold this.")
def main(studies: int, only: str) -> None:
    table = pd.DataFrame({name: shares(name, studies) for name in WORLDS if only in name}).T
    table.loc["all"] = table.mean().drop("discrimination differs")
    print(f"Simulated: {studies:,} comparisons a row, on 120 pairs unless it says otherwise.")
    print(table.to_string(float_format="{:.1%}".format, na_rep=""))


if __name__ == "__main__":
    main()
