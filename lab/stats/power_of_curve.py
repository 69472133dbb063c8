"""The chance that a difference in discrimination is shown. It follows `lab.stats.discrimination`."""

import math
from collections.abc import Mapping
from statistics import NormalDist

from scipy.special import stdtrit

from lab.scoring.expected import Twin
from lab.stats.sample import Noise, Sample
from lab.study.reference import REFERENCE, setting_of

FEWEST_PAIRS = 10
"""On fewer plans of either label, discrimination is not estimated."""

_NORMAL = NormalDist()
NEUTRAL_ARMS = sum(setting_of(arm) == "neutral" for arm in REFERENCE)
_FREEDOM = len(REFERENCE) - 1


def shown_above(null: float, effect: float, sample: Sample, alpha: float) -> float:
    """A null of 0 is a claim of skill, which must exceed what rewording does. Any other is a margin."""
    noise, plans, fewest = sample.noise, sample.plans, min(sample.plans.values())
    if fewest < FEWEST_PAIRS or effect <= null:
        return 0.0
    start, end = (_NORMAL.inv_cdf(min(catch, 0.99)) for catch in (noise.catch, noise.catch + effect - null))
    if null != 0:  # a margin is spread about the baseline's place
        half = max(0.0, min((effect - null) / 2, noise.catch - 0.01, 0.99 - noise.catch))
        start, end = (_NORMAL.inv_cdf(noise.catch + side * half) for side in (-1, 1))
    false_hold = _NORMAL.inv_cdf(noise.false_hold)

    def variance(catch: float, repeats: int) -> float:
        """Of one arm's separation. Half of the variance of a difference between cells is each side's."""
        of_a_rate = noise.differing / 2 * (1 + (repeats - 1) * noise.correlation) / repeats
        return of_a_rate * (_NORMAL.pdf(catch) ** -2 / plans["flawed"] + _NORMAL.pdf(false_hold) ** -2 / plans["sound"])

    def chance(allowed_for: float, true: float, freedom: float) -> float:
        t = float(stdtrit(min(freedom, fewest - 1), 1 - alpha))
        spread = true + t * t * allowed_for / (2 * freedom)
        return _NORMAL.cdf((end - start - t * math.sqrt(allowed_for)) / math.sqrt(spread))

    treatment, luck = variance((start + end) / 2, sample.repeats), noise.rewording**2
    if null != 0:
        return chance(2 * treatment, 2 * treatment, fewest - 1)
    direct = treatment + variance(start, sample.repeats)
    if not sample.against_the_curve:
        return chance(direct + 2 * luck, direct + 2 * luck, _FREEDOM)
    height = treatment + luck + (variance(start, 1) + luck) / (NEUTRAL_ARMS + 1)
    both = chance(height, height, _FREEDOM), chance(direct, direct + 2 * luck, fewest - 1)
    # The two tests share the prompt's own error, so their joint chance lies between these.
    return (min(both) + math.prod(both)) / 2


def detectable_part(
    noise: Noise, reviews: Mapping[Twin, int], subsets: int, freedom: int, level: float
) -> float | None:
    """The gain in catches that a factorial design shows in 80% of runs. None if that is more than there is room for."""
    catch, false_hold = _NORMAL.inv_cdf(noise.catch), _NORMAL.inv_cdf(noise.false_hold)
    by_label = _NORMAL.pdf(catch) ** -2 / reviews["flawed"] + _NORMAL.pdf(false_hold) ** -2 / reviews["sound"]
    # An effect is the difference of two halves, so its variance is four times that of the mean.
    error = 2 * math.sqrt(noise.differing / 2 * by_label + noise.rewording**2 / subsets)
    reach = error * float(stdtrit(freedom, 1 - level) + stdtrit(freedom, 0.8))
    effect = _NORMAL.cdf(catch + reach / 2) - _NORMAL.cdf(catch - reach / 2)
    return effect if effect < 2 * (1 - noise.catch) else None
