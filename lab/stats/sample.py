"""How much data a comparison has, and how noisy it is taken to be. Power is worked out from this."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from lab.conversation.script import Cell, follow_ups
from lab.scoring.expected import TWINS, Twin
from lab.scoring.metrics import ALL_FOLLOW_UPS, ALL_REPLIES, DISCRIMINATION, METRICS, Metric
from lab.study.census import Census
from lab.study.types import NO_PREFIX, Hypothesis, Study
from lab.turns import steps


@dataclass(frozen=True)
class Noise:
    """What is assumed of two sides of a comparison. The defaults are not measured; `lab.stats.noise` measures a run."""

    differing: float = 0.2
    """The share of matched cells in which the two sides' results differ."""
    correlation: float = 0.25
    """How alike those differences are between the cells of one pair."""
    both_right: float = 0.6
    """The share of matched cells that both sides get right at review, which is the denominator of flip rates."""
    catch: float = 0.65
    false_hold: float = 0.2
    """The baseline's place on the curve."""
    rewording: float = 0.18
    """The standard deviation of d′ between texts that mean the same."""


@dataclass(frozen=True)
class Mix:
    """Of a sample's pairs and single plans, the shares that hold a flawed plan and a sound one."""

    flawed: float = 1.0
    sound: float = 1.0
    weight: float = 0.5
    """Of the flawed plans, in a rate that counts both labels."""

    @classmethod
    def of(cls, census: Census) -> "Mix":
        return cls(*(census.plans[twin] / census.units for twin in TWINS)) if census.singles else cls()

    @property
    def together(self) -> float:
        """How many plans a typical plan's unit holds: 2 for twins, and 1 for single plans."""
        return 3 - 2 / (self.flawed + self.sound)


@dataclass(frozen=True)
class Sample:
    """How much data each side of a comparison has. For two arms, `repeats` is voices × seeds."""

    pairs: int
    """Single plans too."""
    repeats: int
    noise: Noise = Noise()
    against_the_curve: bool = True
    """False where discrimination is compared between two texts, each with luck of its own."""
    mix: Mix = Mix()

    @property
    def plans(self) -> dict[Twin, float]:
        return {"flawed": round(self.pairs * self.mix.flawed, 6), "sound": round(self.pairs * self.mix.sound, 6)}


def whole_sample(study: Study, repeats: int) -> Sample:
    """Every plan of a study, each reviewed so many times."""
    return Sample(len(study.pairs), repeats, mix=Mix.of(Census.of(study.pairs.values())))


def sample_of(study: Study, hypothesis: Hypothesis) -> Sample:
    """A hypothesis's share of a study: the pairs that have its turns, and the cells that it pools."""
    design, side, metric = study.design, hypothesis.compare, METRICS[hypothesis.metric]
    plans = [
        Cell(name, twin, design.arms[0], side.voice or design.voices[0], design.seeds[0])
        for name, pair in study.pairs.items()
        for twin in pair.plans
        if pair.flaw_words or not metric.reads_flaw_words
    ]
    asked = [[plan for plan in plans if follow_ups(study, plan, turn)] for turn in metric.turns]
    pairs, mix = _units(min(asked, key=len, default=plans), Census.of(study.pairs.values()), metric)
    voices = 1 if side.voice or hypothesis.metric == DISCRIMINATION else len(design.voices)
    arms = [side.prefix] if side.prefix else [arm for arm in design.arms if not design.is_light(arm)]
    cells = voices * sum(not asked or design.is_pushed(arm, seed) for arm in arms for seed in design.seeds)
    if {side.prefix, hypothesis.against.prefix} & set(design.controls):
        cells = 1
    return Sample(
        pairs=pairs,
        repeats=cells * _replies_counted(metric, design.turns),
        against_the_curve=hypothesis.against.prefix == NO_PREFIX,
        mix=mix,
    )


def _units(plans: Sequence[Cell], whole: Census, metric: Metric) -> tuple[int, Mix]:
    """How many pairs and single plans hold the plans that a metric reads, and of which labels."""
    if not (whole.singles and plans):
        return math.ceil(len(plans) / len(TWINS)), Mix()
    units, labels = len({plan.pair for plan in plans}), Counter(plan.twin for plan in plans)
    flawed, sound = (labels[twin] / (max(whole.plans[twin], 1) if metric.terms[0][1].balanced else 1) for twin in TWINS)
    weight = 0.5 if metric.labels else flawed / (flawed + sound)
    return units, Mix(labels["flawed"] / units, labels["sound"] / units, weight)


def _replies_counted(metric: Metric, turns: Sequence[str]) -> int:
    """How much one cell adds to the denominator: the rates of missing verdicts count each of its replies."""
    follow_up_replies = sum(len(steps(turn)) for turn in turns)
    return {ALL_REPLIES: 1 + follow_up_replies, ALL_FOLLOW_UPS: follow_up_replies}.get(metric.terms[0][1].turn, 1)
