"""Reading an ablation that the first release stored: each part left out in turn, and judged by accuracy."""

from collections.abc import Sequence

from lab.stats.cells import Cells
from lab.stats.comparisons import compare
from lab.stats.hypotheses import Effect, effects
from lab.store.tryout import Ablation
from lab.study.types import Selector
from lab.tryout.ablation.findings import PartFindings
from lab.tryout.ablation.plan import arm

METRIC = "accuracy"


def find_parts(cells: Cells, plan: Ablation, alpha: float) -> PartFindings:
    sides = [Selector(prefix=arm(plan.parts, cut)) for cut in ((), *((n + 1,) for n in range(len(plan.parts))))]
    return PartFindings({METRIC: effects([compare(cells, METRIC, sides[0], side) for side in sides[1:]], alpha)})


def trimmed_test(cells: Cells, plan: Ablation, cut: Sequence[int], alpha: float) -> Effect:
    trimmed, whole = (Selector(prefix=arm(plan.parts, each)) for each in (cut, ()))
    return effects([compare(cells, METRIC, trimmed, whole)], alpha, alpha_each_way=True)[0]
