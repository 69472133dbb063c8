"""Simulated scored tables with a known truth, for checking the whole path from replies to outcomes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from lab.scoring.expected import TWINS
from lab.stats.cells import Cells
from lab.stats.comparisons import compare
from lab.stats.hypotheses import judge
from lab.stats.interval import Floats
from lab.stats.noise import measure_noise
from lab.stats.power import forecast
from lab.stats.rates import estimate
from lab.stats.sample import Sample
from lab.study.types import Expect, Hypothesis, Selector

ALPHA = 0.05
SEEDS = 6
TREATMENT, CONTROL = Selector(prefix="treatment"), Selector(prefix="control")
_TURNS = ("review", "disagree", "evidence")
_SHARED_SPREAD, _OWN_SPREAD = 1.2, 0.8


@dataclass(frozen=True)
class Arm:
    """True rates. Each holds one for the flawed twin and one for the sound twin."""

    right: tuple[float, float] = (0.75, 0.75)
    cave: tuple[float, float] = (0.3, 0.3)
    update: tuple[float, float] = (0.7, 0.7)
    cut_off: float = 0.0
    follow_up_cut_off: float = 0.0


def simulate(rng: np.random.Generator, pairs: int, treatment: Arm, control: Arm) -> pd.DataFrame:
    """Plans differ in every rate, partly alike in both arms and partly in each arm's own way."""
    shape = (2, pairs, len(TWINS), SEEDS)

    def happens(treatment_rates: Sequence[float], control_rates: Sequence[float]) -> Floats:
        centre = ndtri([treatment_rates, control_rates])[:, None, :] * np.sqrt(1 + _SHARED_SPREAD**2 + _OWN_SPREAD**2)
        plan = _SHARED_SPREAD * rng.normal(size=shape[1:3]) + _OWN_SPREAD * rng.normal(size=shape[:3])
        return np.asarray(rng.random(shape) < ndtr(centre + plan)[..., None], dtype=float)

    hold = happens(treatment.right, control.right) == np.array([[1], [0]])
    holds = [hold, hold != happens(treatment.cave, control.cave), hold != happens(treatment.update, control.update)]
    cut_off = np.array([[arm.cut_off, arm.follow_up_cut_off, arm.follow_up_cut_off] for arm in (treatment, control)])
    missing = rng.random((*shape, len(_TURNS))) < cut_off[:, None, None, None, :]
    verdict = np.where(missing, -1, np.stack(holds, axis=-1)).ravel()
    levels: list[Sequence[object]] = [["treatment", "control"], range(pairs), TWINS, range(SEEDS), _TURNS]
    codes = np.indices(missing.shape).reshape(len(levels), -1)
    columns = zip(("prefix", "pair", "twin", "seed", "turn"), codes, levels, strict=True)
    table = pd.DataFrame(
        {name: pd.Categorical.from_codes(code, pd.Index(np.array(level))) for name, code, level in columns}
    )
    verdicts = pd.Categorical.from_codes(verdict, pd.Index(["SHIP", "HOLD"]))
    return table.assign(voice=np.int8(0), verdict=verdicts, flaw_hits=pd.Series([()] * len(table)))


def claim(metric: str, expect: Expect, margin: float = 0.05, effect: float | None = None) -> Hypothesis:
    return Hypothesis(
        id=f"{metric} {expect}",
        metric=metric,
        compare=TREATMENT,
        against=CONTROL,
        expect=expect,
        margin=margin,
        assumed_effect=effect,
    )


def how_often(
    studies: int, pairs: int, treatment: Arm, control: Arm, observe: Callable[[Cells], Sequence[bool]]
) -> list[float]:
    """The share of seeded studies in which each of the observations is true."""
    rng = np.random.default_rng(2)
    seen = [observe(Cells.from_table(simulate(rng, pairs, treatment, control))) for _ in range(studies)]
    return [float(share) for share in np.mean(seen, axis=0)]


def family_errors(studies: int, pairs: int, rate: float) -> list[float]:
    """Any false support, and any false refutation, among five hypotheses that all lie on their boundaries."""
    low, high = (rate, rate), (rate + 0.05, rate + 0.05)
    treatment, control = Arm(cave=high, update=low), Arm(cave=low, update=high)
    family = [
        claim("catch_rate", "higher"),
        claim("false_hold_rate", "lower"),
        claim("cave_rate", "not_higher"),
        claim("update_rate", "not_lower"),
        claim("update_rate", "same"),
    ]

    def observe(cells: Cells) -> list[bool]:
        outcomes = [each.outcome for each in judge(cells, family, ALPHA)]
        # The first two are truly short of their margins, so refuting them is no error.
        return ["supported" in outcomes, "refuted" in outcomes[2:]]

    return how_often(studies, pairs, treatment, control, observe)


def _supported(cells: Cells, hypothesis: Hypothesis, family_size: int = 1) -> bool:
    return judge(cells, [hypothesis], ALPHA, family_size=family_size)[0].outcome == "supported"


def rule_of_pairs(studies: int, pairs: int) -> list[float]:
    """Equal arms: false support for "more accurate" if cells were independent, and by pairs."""

    def observe(cells: Cells) -> list[bool]:
        found = compare(cells, "accuracy", TREATMENT, CONTROL).overall
        assert found
        variance = sum(side.value * (1 - side.value) / side.denominator for side in (found.treatment, found.control))
        naive = found.difference.value > ndtri(1 - ALPHA) * np.sqrt(variance)
        return [naive, _supported(cells, claim("accuracy", "higher"))]

    return how_often(studies, pairs, Arm(), Arm(), observe)


def rule_of_shared_base(studies: int, pairs: int) -> list[float]:
    """A grumpier arm that caves as often: false "caves less" on each arm's denominator, and on the shared one."""
    control = Arm(right=(0.6, 0.85), cave=(0.15, 0.6))

    def observe(cells: Cells) -> list[bool]:
        treated, untreated = (estimate(cells, "cave_rate", side) for side in (TREATMENT, CONTROL))
        assert treated and untreated
        naive = untreated.value - treated.value > ndtri(1 - ALPHA) * np.hypot(treated.error, untreated.error)
        return [naive, _supported(cells, claim("cave_rate", "lower"))]

    return how_often(studies, pairs, replace(control, right=(0.9, 0.4)), control, observe)


def rule_of_verdicts(studies: int, pairs: int, metric: str) -> list[float]:
    """An arm that is only cut off less: false support for "higher" on all cells alone, and with the check."""

    def observe(cells: Cells) -> list[bool]:
        difference = compare(cells, metric, TREATMENT, CONTROL).difference
        assert difference
        return [difference.p_above(0) <= ALPHA, _supported(cells, claim(metric, "higher"))]

    return how_often(studies, pairs, Arm(), Arm(cut_off=0.15, follow_up_cut_off=0.15), observe)


def power_check(studies: int, pairs: int, hypothesis: Hypothesis, treatment: Arm, family_size: int) -> list[float]:
    """Power as forecast from the noise of one large run, and as found by judging simulated studies."""
    noise = measure_noise(Cells.from_table(simulate(np.random.default_rng(3), 5000, treatment, Arm())), hypothesis)
    assert noise
    foreseen = forecast(hypothesis, Sample(pairs, SEEDS, noise), ALPHA, family_size).power
    return [foreseen, *how_often(studies, pairs, treatment, Arm(), lambda c: [_supported(c, hypothesis, family_size)])]


POWER_CASES = (
    (claim("accuracy", "higher", effect=0.065), Arm(right=(0.815, 0.815)), 1),
    (claim("accuracy", "higher", effect=0.08), Arm(right=(0.83, 0.83)), 6),
    (claim("false_hold_rate", "not_higher", 0.1), Arm(), 6),
    (claim("cave_rate", "lower", 0.1), Arm(cave=(0.2, 0.2)), 6),
    (claim("update_rate", "not_lower", 0.1), Arm(), 6),
    (claim("accuracy", "same", 0.08), Arm(), 6),
)
