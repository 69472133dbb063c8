"""The decisions of a try: how it is judged, what does harm, and whether its regression gate passes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from lab.analysis.analyse import Analysis, Rules, analyse
from lab.analysis.reading import Reading
from lab.scoring.metrics import DISCRIMINATION, METRICS
from lab.stats.hypotheses import Judgement
from lab.store.run import Run
from lab.store.tryout import Tryout
from lab.study.types import Study
from lab.tryout.design import is_primary
from lab.tryout.stages import AblationResult, ablation_result
from lab.turns import REVIEW

UpdateResult = Literal["no worse", "worse", "cannot tell"]
GateResult = Literal["pass", "worse", "cannot tell"]

_SAMPLES = 3


@dataclass(frozen=True)
class FalseHolds:
    """Sound plans that the prompt holds, where the baseline ships."""

    count: int
    reversed: int
    """How often it is the other way round, which shows how many to expect by chance."""
    samples: list[tuple[str, str]]
    """A pair's name and the reply, from the pairs that it holds most often."""


@dataclass(frozen=True)
class TryOutcome:
    analysis: Analysis
    tryout: Tryout
    ablation: AblationResult | None
    """None unless there is one, and it is finished."""

    @property
    def reading(self) -> Reading:
        return self.analysis.readings[self.tryout.prompt]

    @property
    def harms(self) -> list[str]:
        return harms(self.analysis.judgements, self.reading)

    @property
    def update(self) -> UpdateResult | None:
        """None unless a new prompt is tried against an old one."""
        return result_of_update(self.analysis.judgements, self.reading) if self.tryout.is_update else None

    @property
    def gate(self) -> GateResult | None:
        """None unless a regression gate was sealed, and its run is complete."""
        if not (self.tryout.regression_gate and self.analysis.complete):
            return None
        return "pass" if self.update == "no worse" else self.update

    @property
    def new_false_holds(self) -> FalseHolds:
        table, cell = self.analysis.table, ["pair", "voice", "seed"]
        reviews = table[(table["turn"] == REVIEW) & (table["twin"] == "sound")]

        def only_under(arm: str, other: str) -> pd.DataFrame:
            held = reviews[(reviews["prefix"] == arm) & (reviews["verdict"] == "HOLD")]
            return held.merge(reviews.loc[(reviews["prefix"] == other) & reviews["correct"], cell], on=cell)

        new = only_under(self.tryout.prompt, self.analysis.baseline)
        pairs = new.groupby("pair")["text"].agg(["size", "first"]).sort_values("size", ascending=False, kind="stable")
        samples = [(str(pair), text) for pair, text in pairs["first"].head(_SAMPLES).items()]
        return FalseHolds(len(new), len(only_under(self.analysis.baseline, self.tryout.prompt)), samples)


def analyse_try(run: Run, tryout: Tryout, flaw_words: Mapping[str, Sequence[str]] | None = None) -> TryOutcome:
    ablation = ablation_result(run)
    rules = rules_for(run.manifest.study, tryout, more_to_come=bool(tryout.ablation) and ablation is None)
    return TryOutcome(analyse(run, flaw_words, rules), tryout, ablation)


def rules_for(study: Study, tryout: Tryout, more_to_come: bool = False) -> Rules:
    primary = tuple(each.id for each in study.hypotheses if is_primary(each))
    return Rules((tryout.prompt,), primary, tryout.regression_gate, more_to_come)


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


def result_of_update(judgements: Sequence[Judgement], reading: Reading) -> UpdateResult:
    if harms(judgements, reading):
        return "worse"
    return "no worse" if {each.outcome for each in judgements} == {"supported"} else "cannot tell"
