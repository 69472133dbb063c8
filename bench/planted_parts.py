"""How often `lab try --ablate` finds planted effects, on simulated replies and through its own decisions.

python -m bench.planted_parts [--studies N] [--pairs N]
"""

from collections import Counter
from collections.abc import Sequence

import click
import numpy as np
import pandas as pd
from scipy.special import ndtri

from lab.scoring.expected import TWINS
from lab.stats.cells import Cells
from lab.stats.noise import measure_noise
from lab.store.tryout import Ablation, PromptPart
from lab.study.types import Hypothesis, Selector
from lab.tryout import trimming

HELPS, HURTS, REDUNDANT, INERT = 1, 2, {3, 4}, {5, 6}
PARTS, SEEDS, ALPHA = 6, 3, 0.05
WHOLE_ACCURACY = 0.7
# Shares of the variance behind a reply. The last two are drawn afresh for every prompt.
_PLAN, _PAIR_AND_PROMPT, _REPLY = 0.74, 0.14, 0.12


class Model:
    """Plans differ in hardness, and any change of prompt, even an inert one, reshuffles which ones it gets right."""

    def __init__(self, effect: float, pairs: int, rng: np.random.Generator) -> None:
        self._effect, self._rng = effect, rng
        self.pairs = [f"pair-{n}" for n in range(pairs)]
        self._hardness = rng.normal(size=(pairs, len(TWINS), 1))
        self._cells = pd.MultiIndex.from_product(
            [self.pairs, TWINS, range(SEEDS)], names=["pair", "twin", "seed"]
        ).to_frame(index=False)
        self._right: dict[str, np.ndarray] = {}

    def accuracy(self, cut: Sequence[int]) -> float:
        """Either of the redundant parts is enough for their whole benefit."""
        return WHOLE_ACCURACY + self._effect * ((HURTS in cut) - (HELPS in cut) - (set(cut) >= REDUNDANT))

    def cells(self, cuts: Sequence[Sequence[int]]) -> Cells:
        arms = {trimming.arm(cut): cut for cut in cuts}
        for arm, cut in arms.items():
            if arm not in self._right:
                self._right[arm] = self._review(cut)
        table = pd.concat([self._cells] * len(arms), ignore_index=True)
        hold = np.concatenate([self._right[arm] for arm in arms]) == (table["twin"] == "flawed")
        prefix, verdict = np.repeat(list(arms), len(self._cells)), np.where(hold, "HOLD", "SHIP")
        return Cells.from_table(
            table.assign(prefix=prefix, voice="clean", turn="review", verdict=verdict, flaw_hits="")
        )

    def _review(self, cut: Sequence[int]) -> np.ndarray:
        pairs = len(self.pairs)
        latent = (
            _PLAN**0.5 * self._hardness
            + _PAIR_AND_PROMPT**0.5 * self._rng.normal(size=(pairs, 1, 1))
            + _REPLY**0.5 * self._rng.normal(size=(pairs, len(TWINS), SEEDS))
        )
        return np.asarray(latent < ndtri(self.accuracy(cut))).ravel()


def ablate(model: Model) -> dict[str, bool]:
    """One study, and what it got right and wrong."""
    plan = Ablation(
        parts=(PromptPart(body="x"),) * PARTS,
        selection=tuple(model.pairs[1::2]),
        held_out=tuple(model.pairs[::2]),
        most_cuts=PARTS - 1,
    )
    cut: tuple[int, ...] = ()
    while left := trimming.candidates(plan, cut):
        part = trimming.next_cut(model.cells([cut, *((*cut, each) for each in left)]), plan, cut, ALPHA)
        if part is None:
            break
        cut += (part,)
    cells = model.cells([(), *((part,) for part in range(1, PARTS + 1)), cut])
    better = {n: effect.better for n, effect in enumerate(trimming.part_effects(cells, plan, ALPHA), 1)}
    passed = bool(cut) and trimming.held_out_test(cells, plan, cut, ALPHA).outcome == "supported"
    gone = set(cut) if passed else set()
    planted = model.accuracy([HURTS]) > WHOLE_ACCURACY
    idle = INERT | REDUNDANT if planted else set(better)
    named, dropped = any(better[part] is not None for part in idle), bool(gone & idle)
    return {
        "helping part named": planted and better[HELPS] is True,
        "hurting part named": planted and better[HURTS] is False,
        "hurting part cut, and recommended": planted and HURTS in gone,
        "a redundant part is kept": not gone >= REDUNDANT,
        "helping part cut": planted and HELPS in gone,
        "idle part named": named,
        "idle part cut, and recommended": dropped,
        "idle part named or cut": named or dropped,
    }


def shares(effect: float, pairs: int, studies: int) -> dict[str, float]:
    rng, counts = np.random.default_rng([1, round(effect * 100)]), Counter[str]()
    for _ in range(studies):
        counts.update({what: int(happened) for what, happened in ablate(Model(effect, pairs, rng)).items()})
    return {what: count / studies for what, count in counts.items()}


@click.command()
@click.option("--studies", default=1000, show_default=True)
@click.option("--pairs", default=120, show_default=True)
def main(studies: int, pairs: int) -> None:
    whole, other = (Selector(prefix=trimming.arm(cut)) for cut in ((), (1,)))
    claim = Hypothesis(id="noise", metric="accuracy", compare=whole, against=other, expect="same")
    noise = measure_noise(Model(0, 5000, np.random.default_rng(0)).cells([(), (1,)]), claim)
    print(f"Simulated: {studies:,} studies a column, {pairs} pairs, {SEEDS} seeds. Two equally good prompts: {noise}")
    columns = {f"{effect * 100:g} points": shares(effect, pairs, studies) for effect in (0, 0.05, 0.1, 0.2)}
    print(pd.DataFrame(columns).to_string(float_format="{:.1%}".format))


if __name__ == "__main__":
    main()
