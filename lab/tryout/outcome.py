"""The decisions of a try: how it is judged, what does harm, which prompt is best, and whether its gate passes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from lab.analysis import ranking
from lab.analysis.analyse import Analysis, Rules, analyse
from lab.analysis.ranking import Placing
from lab.analysis.reading import Reading
from lab.scoring.metrics import DISCRIMINATION, METRICS
from lab.stats.hypotheses import Judgement
from lab.store.run import Run
from lab.store.tryout import Tryout
from lab.study.types import Study
from lab.tryout.ablation.stages import AblationResult, ablation_result
from lab.tryout.design import is_primary
from lab.tryout.mistakes import NewMistakes, new_mistakes

UpdateResult = Literal["no worse", "worse", "cannot tell"]
GateResult = Literal["pass", "worse", "cannot tell"]


@dataclass(frozen=True)
class TryOutcome:
    analysis: Analysis
    tryout: Tryout
    ablation: AblationResult | None
    """None unless there is one, and it is finished."""

    @cached_property
    def standings(self) -> list[Placing]:
        """Empty unless several prompts are ranked."""
        analysis = self.analysis
        readings = [analysis.readings[arm] for arm in self.tryout.candidates]
        return ranking.standings(analysis.cells, readings, analysis.study.design.alpha) if self.tryout.others else []

    @cached_property
    def subject(self) -> str:
        """The prompt that the answer is about: in a ranking, the highest that is better, or else the first."""
        if not self.standings:
            return self.tryout.prompt
        return self.best or ranking.winner(self.analysis) or self.standings[0].arm

    @property
    def standing(self) -> Placing:
        return next(each for each in self.standings if each.arm == self.subject)

    @property
    def best(self) -> str | None:
        return best_of(self.standings, self.analysis.readings)

    @property
    def reading(self) -> Reading:
        return self.analysis.readings[self.subject]

    @property
    def judgements(self) -> list[Judgement]:
        """Those about the subject."""
        return [each for each in self.analysis.judgements if each.hypothesis.compare.prefix == self.subject]

    @property
    def unmet(self) -> list[Judgement]:
        return [each for each in self.judgements if each.outcome != "supported"]

    @property
    def harms(self) -> list[str]:
        return harms(self.judgements, self.reading)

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

    @cached_property
    def mistakes(self) -> Sequence[NewMistakes]:
        return new_mistakes(self.analysis, self.subject, self.harms, [each.hypothesis.metric for each in self.unmet])


def analyse_try(run: Run, tryout: Tryout, flaw_words: Mapping[str, Sequence[str]] | None = None) -> TryOutcome:
    ablation = ablation_result(run)
    rules = rules_for(run.manifest.study, tryout, more_to_come=bool(tryout.ablation) and ablation is None)
    return TryOutcome(analyse(run, flaw_words, rules), tryout, ablation)


def rules_for(study: Study, tryout: Tryout, more_to_come: bool = False) -> Rules:
    primary = tuple(each.id for each in study.hypotheses if is_primary(each))
    return Rules(tryout.candidates, primary, tryout.regression_gate, more_to_come, iterative=tryout.half != "reserve")


def best_of(standings: Sequence[Placing], readings: Mapping[str, Reading]) -> str | None:
    """It must beat every other prompt, and no prompt at all."""
    return next((each.arm for each in standings if each.places == (1, 1) and readings[each.arm].skill.better), None)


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
