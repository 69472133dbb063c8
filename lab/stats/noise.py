"""The assumptions behind power, measured in an earlier run."""

from dataclasses import astuple, replace
from statistics import mean

from lab.scoring.expected import Twin
from lab.scoring.metrics import DISCRIMINATION, METRICS, STRICTNESS, Metric
from lab.stats.cells import Cells, twin_mask
from lab.stats.comparisons import compare, match
from lab.stats.curve import measured_curve, pairs_reviewed, point_of
from lab.stats.interval import RatioEstimate
from lab.stats.power import differing_variance
from lab.stats.sample import Noise
from lab.study.types import Hypothesis, Selector

FEWEST_PAIRS = 10


def measure_noise(cells: Cells, hypothesis: Hypothesis) -> Noise | None:
    """The noise of a hypothesis's comparison. None if the run has it on fewer than `FEWEST_PAIRS` pairs."""
    sides = (hypothesis.compare, hypothesis.against)
    if hypothesis.metric == DISCRIMINATION:
        return _of_the_curve(cells, hypothesis)
    # On single plans strictness counts the same cells as accuracy, and is as noisy.
    metric = METRICS["accuracy" if hypothesis.metric == STRICTNESS and not cells.paired else hypothesis.metric]
    comparison = compare(cells, metric.name, *sides)
    # Weights would pass for correlation, so labels that need them are measured apart.
    contrasts = [(None, comparison.overall)] if cells.paired else list(comparison.twins.items())
    found = [
        astuple(_of_a_rate(cells, metric, sides, contrast.difference, twin))
        for twin, contrast in contrasts
        if contrast and contrast.difference.pairs >= FEWEST_PAIRS
    ]
    return Noise(*map(mean, zip(*found, strict=True))) if found else None


def _of_a_rate(
    cells: Cells, metric: Metric, sides: tuple[Selector, Selector], difference: RatioEstimate, twin: Twin | None
) -> Noise:
    variance = sum(
        t.weight**2 * float((t.treatment.numerator - t.control.numerator)[t.denominator & twin_mask(twin)].var())
        for t in match(cells, metric.name, *sides)
    )
    cluster_size = difference.denominator / difference.effective_pairs
    correlation = Noise().correlation
    if variance and round(cluster_size, 6) > 1:
        inflation = difference.error**2 * difference.denominator / variance
        correlation = min(max((inflation - 1) / (cluster_size - 1), 0.0), 1.0)
    [reviews] = match(cells, "accuracy", *sides)
    both_right = (reviews.treatment.numerator * reviews.control.numerator)[reviews.denominator & twin_mask(twin)].mean()
    return Noise(variance / differing_variance(metric), correlation, float(both_right))


def _of_the_curve(cells: Cells, hypothesis: Hypothesis) -> Noise | None:
    """None unless the run measured a curve."""
    curve, noise = measured_curve(cells), measure_noise(cells, hypothesis.model_copy(update={"metric": "accuracy"}))
    if not (curve and noise):
        return None
    start = point_of(cells, hypothesis.against, pairs_reviewed(cells, [hypothesis.against]), "wrong")
    catch, false_hold = float(start.catch[0]), float(start.false_hold[0])
    return replace(noise, catch=catch, false_hold=false_hold, rewording=curve.rewording**0.5)
