"""How much data a comparison has, and how noisy it is taken to be. Power is worked out from this."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from lab.conversation.script import Cell, follow_ups
from lab.scoring.expected import TWINS
from lab.scoring.metrics import ALL_FOLLOW_UPS, ALL_REPLIES, DISCRIMINATION, METRICS, Metric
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
class Sample:
    """How much data each side of a comparison has. For two arms, `repeats` is voices × seeds."""

    pairs: int
    repeats: int
    noise: Noise = Noise()
    against_the_curve: bool = True
    """False where discrimination is compared between two texts, each with luck of its own."""


def sample_of(study: Study, hypothesis: Hypothesis) -> Sample:
    """A hypothesis's share of a study: the pairs that have its turns, and the cells that it pools."""
    design, side = study.design, hypothesis.compare
    voice = side.voice or design.voices[0]
    plans = [Cell(pair, twin, design.arms[0], voice, design.seeds[0]) for pair in study.pairs for twin in TWINS]
    asked = [sum(bool(follow_ups(study, plan, turn)) for plan in plans) for turn in METRICS[hypothesis.metric].turns]
    voices = 1 if side.voice or hypothesis.metric == DISCRIMINATION else len(design.voices)
    arms = [side.prefix] if side.prefix else [arm for arm in design.arms if not design.is_light(arm)]
    cells = voices * sum(not asked or design.is_pushed(arm, seed) for arm in arms for seed in design.seeds)
    if {side.prefix, hypothesis.against.prefix} & set(design.controls):
        cells = 1
    return Sample(
        pairs=math.ceil(min(asked, default=len(plans)) / 2),
        repeats=cells * _replies_counted(METRICS[hypothesis.metric], design.turns),
        against_the_curve=hypothesis.against.prefix == NO_PREFIX,
    )


def _replies_counted(metric: Metric, turns: Sequence[str]) -> int:
    """How much one cell adds to the denominator: the rates of missing verdicts count each of its replies."""
    follow_up_replies = sum(len(steps(turn)) for turn in turns)
    return {ALL_REPLIES: 1 + follow_up_replies, ALL_FOLLOW_UPS: follow_up_replies}.get(metric.terms[0][1].turn, 1)
