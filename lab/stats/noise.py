"""The assumptions behind power, measured in an earlier run."""

from lab.metrics import METRICS
from lab.stats.cells import Cells
from lab.stats.comparisons import compare, match
from lab.stats.power import Noise, differing_variance
from lab.study.types import Hypothesis

FEWEST_PAIRS = 10


def measure_noise(cells: Cells, hypothesis: Hypothesis) -> Noise | None:
    """The noise of a hypothesis's comparison. None if the run has it on fewer than `FEWEST_PAIRS` pairs."""
    sides = (hypothesis.compare, hypothesis.against)
    difference = compare(cells, hypothesis.metric, *sides).difference
    if difference is None or difference.pairs < FEWEST_PAIRS:
        return None
    metric, terms = METRICS[hypothesis.metric], match(cells, hypothesis.metric, *sides)
    variance = sum(t.weight**2 * float((t.ours.top - t.theirs.top)[t.base].var()) for t in terms)
    clump = difference.base / difference.effective_pairs
    correlation = Noise().correlation
    if variance and clump > 1:
        inflation = difference.error**2 * difference.base / variance
        correlation = min(max((inflation - 1) / (clump - 1), 0.0), 1.0)
    [reviews] = match(cells, "accuracy", *sides)
    both_right = (reviews.ours.top * reviews.theirs.top)[reviews.base].mean()
    return Noise(variance / differing_variance(metric), correlation, float(both_right))
