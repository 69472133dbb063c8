"""The chance that a study supports a true hypothesis, worked out before it is run.

It is a normal approximation to the tests in `lab.stats.interval`.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

from scipy.special import stdtrit

from lab.scoring.expected import TWINS, Twin
from lab.scoring.metrics import DISCRIMINATION, METRICS, Metric
from lab.stats import power_of_curve
from lab.stats.sample import Sample
from lab.study.types import Hypothesis

TARGET = 0.8
MOST_PAIRS = 100_000
_STEP = 0.001
_KURTOSIS = 7
"""Of the pairs' differences. It was fitted to `bench.simulated_studies`, so that simulation is no check of it."""
_NORMAL = NormalDist()


@dataclass(frozen=True)
class Forecast:
    """What a study can show of one hypothesis, at the strictest step of Holm's correction."""

    hypothesis: Hypothesis
    sample: Sample
    effect: float
    """The true difference that is assumed."""
    power: float
    pairs_needed: int | None
    """For 80% power, with the same mix of pairs and labels. None if `MOST_PAIRS` are too few."""
    detectable: float | None
    """With 80% power: the smallest true effect for `higher` and `lower`, or else the smallest margin."""


def forecast(hypothesis: Hypothesis, sample: Sample, alpha: float, family_size: int) -> Forecast:
    """Holm tests at `alpha / family_size` or looser, so this power holds whatever the others show."""
    level, effect = alpha / family_size, assumed_effect(hypothesis)
    metric = METRICS[hypothesis.metric]

    def with_pairs(pairs: int) -> float:
        return power(hypothesis, replace(sample, pairs=pairs), level)

    def with_margin(margin: float) -> float:
        return power(hypothesis.model_copy(update={"margin": margin}), sample, level)

    return Forecast(
        hypothesis=hypothesis,
        sample=sample,
        effect=effect,
        power=power(hypothesis, sample, level),
        pairs_needed=_least_count(with_pairs, MOST_PAIRS, TARGET),
        detectable=_least_effect(metric, sample, level)
        if hypothesis.is_directed
        else _least_size(with_margin, metric, TARGET),
    )


def assumed_effect(hypothesis: Hypothesis) -> float:
    """As stated, or else the margin for `higher` and `lower`, and no difference for the other three."""
    if hypothesis.assumed_effect is not None:
        return hypothesis.assumed_effect
    return {"higher": 1, "lower": -1}.get(hypothesis.expect, 0) * hypothesis.margin


def power(hypothesis: Hypothesis, sample: Sample, alpha: float) -> float:
    """The chance of support in a single test at `alpha`, if the assumed effect is true."""
    metric, effect, (floor, ceiling) = (
        METRICS[hypothesis.metric],
        assumed_effect(hypothesis),
        hypothesis.claimed,
    )
    above = 1.0 if floor is None else _shown_above(floor, effect, metric, sample, alpha)
    below = 1.0 if ceiling is None else _shown_above(-ceiling, -effect, metric, sample, alpha)
    return max(above + below - 1, 0.0)


def chance_all_pass(hypotheses: Sequence[Hypothesis], samples: Sequence[Sample], alpha: float) -> float:
    """The chance that a regression gate passes, taking its hypotheses, each on its sample, to be independent."""
    return math.prod(power(each, sample, alpha) for each, sample in zip(hypotheses, samples, strict=True))


def passing_margins(samples: Mapping[str, Sample], alpha: float) -> dict[str, float | None]:
    """No-worse margins, in hundredths, with which an equally good prompt passes all in 80% of runs.

    `samples` is by metric. None is a sample too small for any margin.
    """

    def margin(metric: Metric) -> float | None:
        def passes(size: float) -> float:
            return _shown_above(-size, 0, metric, samples[metric.name], alpha)

        return _least_size(passes, metric, TARGET ** (1 / len(samples)), step=0.01)

    return {name: margin(METRICS[name]) for name in samples}


def detectable_effect(metric: str, sample: Sample, alpha: float, comparisons: int = 1) -> float | None:
    """The smallest true effect that `effects` finds in 80% of runs, among so many two-sided comparisons."""
    return _least_effect(METRICS[metric], sample, alpha / (2 * comparisons))


def differing_variance(metric: Metric) -> float:
    """A cell's variance if the two sides always differed, by any whole number of steps alike."""
    spans = [(weight, ratio.bounds[1] - ratio.bounds[0]) for weight, ratio in metric.terms]
    return sum(weight**2 * (span + 1) * (2 * span + 1) / 6 for weight, span in spans)


def _shown_above(null: float, effect: float, metric: Metric, sample: Sample, alpha: float) -> float:
    """The chance that a difference whose true value is `effect` is shown to be above `null`."""
    if metric.name == DISCRIMINATION:
        return power_of_curve.shown_above(null, effect, sample, alpha)
    if null == 0 and metric.of_right_reviews:
        # It must be shown on each twin, and each has only its share of a pair's information.
        return math.prod(_rate_shown_above(null, effect, metric, sample, alpha, twin) for twin in TWINS)
    return _rate_shown_above(null, effect, metric, sample, alpha)


def _worth(metric: Metric, sample: Sample) -> tuple[float, float, float]:
    """The equal units that would be as precise, the most that the rarer label lets them count as, and each's plans."""
    plans, mix = sample.plans, sample.mix
    if len(metric.labels) == 1:
        return plans[metric.labels[0]], math.inf, 1
    weighted = [
        (plans[twin], weight) for twin, weight in zip(TWINS, (mix.weight, 1 - mix.weight), strict=True) if weight
    ]
    if not all(number for number, _ in weighted):
        return 0, 0, 1
    units = 1 / sum(weight**2 / number for number, weight in weighted) / mix.together
    return round(units, 6), min(number / weight for number, weight in weighted), mix.together


def _rate_shown_above(
    null: float, effect: float, metric: Metric, sample: Sample, alpha: float, twin: Twin | None = None
) -> float:
    units, most, together = (sample.plans[twin], math.inf, sample.mix.together) if twin else _worth(metric, sample)
    noise, cells, share = sample.noise, sample.repeats * together, 1 / together if twin else 1
    kept = noise.both_right if metric.of_right_reviews else 1.0
    # The size of the pair that a typical cell of the denominator is in: right reviews are clustered too.
    cluster_size = 1 + (cells - 1) * (kept + noise.correlation * (1 - kept))
    effective_pairs = min(units, most) * cells * kept / max(cluster_size, 1)
    if effective_pairs <= 2:
        return 0.0
    # However alike the sides have been, an effect cannot arise without cells that differ.
    variance = max(noise.differing * differing_variance(metric), abs(effect) - effect**2, _STEP**2)
    error = math.sqrt(variance * (1 + (cluster_size - 1) * noise.correlation) / (units * cells * kept * share))
    t = float(stdtrit(effective_pairs - 1, 1 - alpha))
    t *= (1 + _KURTOSIS * t * t / effective_pairs) ** 0.25  # the test's variance is that at the null
    seen = _NORMAL.cdf(((effect - null) / error - t) / math.sqrt(1 + t * t / (2 * effective_pairs - 2)))
    least: float = (null + metric.span) / alpha ** (1 / effective_pairs) - metric.span
    return min(seen, _NORMAL.cdf((effect - least) / error))


def _least_effect(metric: Metric, sample: Sample, alpha: float) -> float | None:
    return _least_size(lambda effect: _shown_above(0, effect, metric, sample, alpha), metric, TARGET)


def _least_size(chance: Callable[[float], float], metric: Metric, target: float, step: float = _STEP) -> float | None:
    least = _least_count(lambda count: chance(count * step), round(metric.span / step) - 1, target)
    return None if least is None else round(least * step, 3)


def _least_count(chance: Callable[[int], float], most: int, target: float) -> int | None:
    count = 1 + bisect_left(range(1, most + 1), target, key=chance)
    return count if count <= most else None
