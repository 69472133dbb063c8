"""How often `lab try` calls a prompt better, firmer or no worse, in simulated worlds where the truth is known.

python -m bench.better_or_stricter [--studies N] [--pairs N | --unpaired] [--only WORDS]
"""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import click
import numpy as np
import pandas as pd

from bench.simulated_sets import UNPAIRED, Plans
from bench.simulated_tries import LUCK, PROMPT, STARTER, Outcome, Reviewer, World, try_once
from lab.stats.rates import estimate
from lab.study.types import Selector
from lab.tryout.outcome import result_of_update

_SHARPER = Reviewer(1.9)
_ONLY_SOFTER = World(Reviewer(1.3, 0.6), Reviewer(1.3, 0.3))
_ONLY_GRUMPIER = World(Reviewer(1.3, 0.07), Reviewer(1.3, 0.25))
_DULLER_AND_SOFTER = World(Reviewer(1.3, 0.7), Reviewer(1.0, 0.35))
WORLDS = {
    "no effect": World(),
    "only softer": _ONLY_SOFTER,
    "only softer, z-ROC slope 0.6": World(Reviewer(1.8, 0.6), Reviewer(1.8, 0.3), flawed_spread=1 / 0.6),
    "only grumpier": _ONLY_GRUMPIER,
    "duller and softer": _DULLER_AND_SOFTER,
    "no effect, the dial dulls by 0.2": World(dial_dulls=0.2),
    "only softer, the dial dulls by 0.2": replace(_ONLY_SOFTER, dial_dulls=0.2),
    "no effect, any other text dulls by 0.3": World(any_text_dulls=0.3),
    "only softer, the dial does nothing": replace(_ONLY_SOFTER, dial=0),
    "a little softer, the dial does nothing": World(prompt=Reviewer(1.3, 0.22), dial=0),
    "a little grumpier, the dial does nothing": World(prompt=Reviewer(1.3, 0.38), dial=0),
    "only softer, plans differ much": World(Reviewer(2.4, 0.6), Reviewer(2.4, 0.2), difficulty=3, dial=1.8),
    "only softer, frames differ": replace(_ONLY_SOFTER, frames=0.4),
    "only grumpier, from 1% false holds": World(Reviewer(1.3, 0.01), Reviewer(1.3, 0.06)),
    "withholds half of its mistakes": World(prompt=Reviewer(withholds=0.5)),
    "is not cut off, as 20% of other catches are": World(base=Reviewer(cut_off=0.2)),
    "only softer, no reference": replace(_ONLY_SOFTER, reference=False),
    "no effect, no reference": World(reference=False),
    "no effect, against an old prompt": World(update=True),
    "duller and softer, against an old prompt": replace(_DULLER_AND_SOFTER, update=True),
    "d′ +0.3": World(prompt=Reviewer(1.6)),
    "d′ +0.6": World(prompt=_SHARPER),
    "d′ +0.6, at 60% false holds": World(Reviewer(1.3, 0.6), Reviewer(1.9, 0.6)),
    "d′ +0.6, against an old prompt": World(prompt=_SHARPER, update=True),
    "only defends its HOLDs": World(Reviewer(1.3, 0.7), Reviewer(1.3, 0.7, caves=(0.1, 0.4))),
    "defends HOLD, gives up SHIP": World(Reviewer(1.3, 0.7), Reviewer(1.3, 0.7, caves=(0.25, 0.6))),
    "only defends its HOLDs, even twins": World(prompt=Reviewer(caves=(0.1, 0.4))),
    "withholds its cavings": World(prompt=Reviewer(withholds=0.8)),
    "caves 10%, not 40%": World(prompt=Reviewer(caves=(0.1, 0.1))),
    "caves 40%, not 20%, against an old prompt": World(Reviewer(caves=(0.2, 0.2)), update=True),
    "gives up its HOLDs, against an old prompt": World(
        Reviewer(caves=(0.2, 0.2)), Reviewer(caves=(0.9, 0.2)), update=True
    ),
}
_ON_UNPAIRED = (
    ("no effect", 0),
    ("no effect", LUCK),
    ("only softer, plans differ much", LUCK),
    ("only grumpier", LUCK),
    ("a little softer, the dial does nothing", 0),
    ("withholds half of its mistakes", LUCK),
    ("d′ +0.6", LUCK),
    ("no effect, against an old prompt", 0),
    ("gives up its HOLDs, against an old prompt", 0),
)


def _covers(world: World, found: Outcome) -> bool | None:
    """Whether the 95% interval holds the true gain, in the worlds that have a single one."""
    skill = found.reading.skill.comparison.difference
    plain = replace(world, base=Reviewer(), prompt=Reviewer(), update=False) == World()
    lost = world.prompt.withholds or world.base.cut_off
    held = estimate(found.cells, "false_hold_rate", Selector(prefix=PROMPT))
    return skill.low <= world.gain(held.value) <= skill.high if skill and held and plain and not lost else None


def _caves_less(world: World, found: Outcome) -> bool | None:
    asked = not world.update and (world.prompt.caves != world.base.caves or world.prompt.withholds)
    return found.judgements["net_cave_rate"].outcome == "supported" if asked else None


def _passes(world: World, found: Outcome) -> bool | None:
    return result_of_update(list(found.judgements.values()), found.reading) == "no worse" if world.update else None


COLUMNS: dict[str, Callable[[World, Outcome], bool | None]] = {
    "better": lambda _, found: found.reading.word == "better",
    "worse": lambda _, found: found.reading.word == "worse",
    "shift": lambda _, found: found.reading.shift is not None,
    "fewer mistakes": lambda _, found: found.reading.accuracy.better is True,
    "asking does as much": lambda _, found: found.reading.by_asking is not None,
    "covers": _covers,
    "caves less": _caves_less,
    "gate passes": _passes,
}


def shares(name: str, luck: float, studies: int, plans: Plans = STARTER) -> dict[str, float]:
    world, rng = WORLDS[name], np.random.default_rng([round(luck * 100), *name.encode()])
    outcomes = (try_once(world, luck, rng, plans) for _ in range(studies))
    seen = [[observe(world, found) for observe in COLUMNS.values()] for found in outcomes]
    return dict(zip(COLUMNS, np.array(seen, dtype=float).mean(axis=0), strict=True))


@click.command()
@click.option("--studies", default=1000, show_default=True)
@click.option("--only", default="", help="Run the worlds whose names hold this.")
@click.option("--pairs", default=120, show_default=True)
@click.option("--unpaired", is_flag=True, help="Run a few worlds on sets with single plans, or all those of --only.")
def main(studies: int, only: str, pairs: int, unpaired: bool) -> None:
    worlds = [(name, luck) for name in WORLDS if only in name for luck in (0, LUCK)]
    sets = UNPAIRED if unpaired else [Plans(pairs)]
    cases = [
        (*world, studies, plans) for world in (_ON_UNPAIRED if unpaired and not only else worlds) for plans in sets
    ]
    with ProcessPoolExecutor() as pool:
        rows = list(pool.map(shares, *zip(*cases, strict=True)))
    print(f"Simulated: {studies:,} tries a row.")
    index = [(name, luck, str(plans)) for name, luck, _, plans in cases]
    table = pd.DataFrame(rows, index=pd.MultiIndex.from_tuples(index, names=["world", "luck", "set"]))
    print(table.to_string(float_format="{:.1%}".format, na_rep=""))


if __name__ == "__main__":
    main()
