"""How often `lab try` calls one of several prompts better or best, or tells two apart, where the truth is known.

python -m bench.ranked_prompts [--studies N]
"""

from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import product

import click
import numpy as np
import pandas as pd

from bench.simulated_tries import LUCK, PROMPT, STARTER, Reviewer, World, planned, replies
from lab.analysis.ranking import standings
from lab.analysis.reading import read
from lab.stats.cells import Cells
from lab.store.tryout import PLACEBO
from lab.study.types import NO_PREFIX
from lab.tryout.outcome import best_of
from lab.turns import REVIEW

_FALSE_HOLDS = (0.3, 0.15, 0.5, 0.22, 0.4, 0.6)
"""Of each prompt. With no prompt it is 0.3."""
_FIRST = "first"


@cache
def _reviews(arms: tuple[str, ...]) -> pd.DataFrame:
    """Those of a single try, with its prompt's once for each arm and without the placebo's."""
    table = planned(STARTER, reference=True, update=False)[2].query(f"turn == '{REVIEW}'").astype({"prefix": str})
    own, shared = table[table["prefix"] == PROMPT], table[~table["prefix"].isin((PROMPT, PLACEBO))]
    whole = pd.concat([shared, *(own.assign(prefix=arm) for arm in arms)], ignore_index=True)
    return whole.astype({"prefix": "category"}).assign(cell=whole.index)


def ranked_once(prompts: Mapping[str, Reviewer], luck: float, seed: int) -> Cells:
    """A world has one prompt, so the same draws are made for each, and its own rows are kept."""
    table = _reviews(tuple(prompts))
    verdicts = None
    for arm, reviewer in prompts.items():
        as_prompt = table.assign(prefix=table["prefix"].cat.rename_categories({arm: PROMPT}))
        drawn = replies(World(prompt=reviewer), luck, as_prompt, np.random.default_rng(seed))["verdict"]
        verdicts = drawn if verdicts is None else verdicts.mask(table["prefix"] == arm, drawn)
    return Cells.from_table(table.assign(verdict=verdicts))


def shares(prompts: int, gain: float, luck: float, studies: int) -> dict[str, float]:
    """All have the skill of no prompt at all, but for the first, whose d′ is higher by `gain`."""
    arms = [_FIRST, *(f"other-{n}" for n in range(1, prompts))]
    tried = {arm: Reviewer(Reviewer().skill + gain * (arm == _FIRST), _FALSE_HOLDS[n]) for n, arm in enumerate(arms)}
    equal = {arm for arm in arms if not (gain and arm == _FIRST)}
    alpha, seen = planned(STARTER, reference=True, update=False)[0].design.alpha, []
    for seed in np.random.default_rng([prompts, round(gain * 100), round(luck * 100)]).integers(2**32, size=studies):
        cells = ranked_once(tried, luck, int(seed))
        readings = read(cells, arms, NO_PREFIX, alpha)
        order = standings(cells, list(readings.values()), alpha)
        best, first = best_of(order, readings), next(each for each in order if each.arm == _FIRST)
        wrong = {
            "falsely better": any(readings[arm].word == "better" for arm in equal),
            "falsely apart": any(each.beats for each in order if each.arm in equal),
            "falsely best": best in equal,
        }
        right = {"better": readings[_FIRST].word == "better", "first": first.place == 1, "best": best == _FIRST}
        seen.append(wrong | (right if gain else {}))
    return {str(column): share for column, share in pd.DataFrame(seen).mean().items()}


@click.command()
@click.option("--studies", default=200, show_default=True, help="For equal prompts; a quarter where one is sharper.")
def main(studies: int) -> None:
    cases = [
        (prompts, gain, luck, studies // 4 if gain else studies)
        for gain, prompts, luck in product((0, 0.6, 1.0), (3, 6), (0, LUCK))
    ]
    with ProcessPoolExecutor() as pool:
        rows = list(pool.map(shares, *zip(*cases, strict=True)))
    print("Simulated. The last three columns are of the prompt that is truly sharper.")
    index = pd.MultiIndex.from_tuples(cases, names=["prompts", "gain in d′", "luck", "tries"])
    print(pd.DataFrame(rows, index=index).to_string(float_format="{:.1%}".format, na_rep=""))


if __name__ == "__main__":
    main()
