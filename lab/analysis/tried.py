"""The decisions of a try: how its hypotheses are tested, which show harm, and whether its gate passes."""

from collections.abc import Sequence
from typing import Literal

from lab.analysis.reading import Reading
from lab.metrics import DISCRIMINATION, METRICS
from lab.stats.cells import Cells
from lab.stats.hypotheses import Judgement, judge
from lab.store.trial import Trial
from lab.study.types import Hypothesis, Study

Result = Literal["no worse", "worse", "cannot tell"]


def is_primary(hypothesis: Hypothesis) -> bool:
    """A try's one question, "is it better?", is tested alone at alpha. Its other hypotheses share another alpha."""
    return hypothesis.metric == DISCRIMINATION and hypothesis.is_directed


def judge_try(cells: Cells, study: Study, trial: Trial, family_size: int = 0) -> list[Judgement]:
    alpha, primary = study.design.alpha, [each for each in study.hypotheses if is_primary(each)]
    others = [each for each in study.hypotheses if each not in primary]
    return [
        *judge(cells, primary, alpha),
        *judge(cells, others, alpha, family_size=family_size - len(primary), all_must_pass=trial.gate),
    ]


def goes_the_wrong_way(judgement: Judgement) -> bool:
    """Whether the tested interval lies wholly on the bad side of 0, and is not shown to be within the margin."""
    tested = judgement.tested
    if tested is None or judgement.outcome == "supported":
        return False
    p = tested.p_below(0) if METRICS[judgement.hypothesis.metric].higher_is_better else tested.p_above(0)
    return p <= tested.tail


def harms(judgements: Sequence[Judgement], reading: Reading) -> list[str]:
    """The metrics in which the prompt does worse. A loss of skill must exceed its margin, or what rewording does."""
    return [
        each.hypothesis.metric
        for each in judgements
        if goes_the_wrong_way(each)
        if each.hypothesis.metric != DISCRIMINATION or each.outcome == "refuted" or reading.word == "worse"
    ]


def result_of_update(judgements: Sequence[Judgement], reading: Reading) -> Result:
    if harms(judgements, reading):
        return "worse"
    return "no worse" if {each.outcome for each in judgements} == {"supported"} else "cannot tell"
