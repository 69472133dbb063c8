"""What every section of a report is made from: one scoring of the blocks that a run has stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import comb

import pandas as pd

from lab.analysis import tried
from lab.analysis.reading import Reading, read
from lab.metrics import DISCRIMINATION, METRICS
from lab.packet.findings import Findings, find_in_ratings
from lab.plurals import count
from lab.scoring import score
from lab.seal.standing import Standing, standing
from lab.stats.cells import Cells
from lab.stats.comparisons import compare
from lab.stats.estimate import Estimate
from lab.stats.hypotheses import Effect, Judgement, effects, judge
from lab.stats.rates import estimate
from lab.store.run import Run
from lab.study.types import Selector, Study
from lab.trial import stages


@dataclass(frozen=True, eq=False)
class Analysis:
    run: Run
    table: pd.DataFrame
    cells: Cells
    standing: Standing
    judgements: Sequence[Judgement]
    flaw_words: Mapping[str, Sequence[str]]
    """By pair, the words that were scored in place of the sealed ones."""
    _effects: dict[str, dict[str, Effect]] = field(default_factory=dict)

    @property
    def study(self) -> Study:
        return self.run.manifest.study

    @property
    def arms(self) -> tuple[str, ...]:
        return self.study.design.arms

    @property
    def baseline(self) -> str:
        return self.study.design.baseline

    @property
    def others(self) -> tuple[str, ...]:
        return tuple(arm for arm in self.arms if arm != self.baseline)

    @property
    def candidates(self) -> tuple[str, ...]:
        """The arms that the answer may be about."""
        if trial := self.run.manifest.trial:
            return (trial.prompt,)
        return tuple(arm for arm in self.others if arm not in self.study.design.controls)

    @property
    def is_install_check(self) -> bool:
        return self.study.design.model == "tiny"

    @property
    def planned(self) -> int:
        """How many replies the finished run has."""
        return sum(block.replies for block in self.run.manifest.blocks)

    @property
    def partial(self) -> bool:
        """Told from the table, and not from the store, which may have grown since."""
        return len(self.table) < self.planned

    @property
    def complete(self) -> bool:
        return not (self.partial or self.run.manifest.quick or self.ablation_unfinished)

    @property
    def ablation_unfinished(self) -> bool:
        trial = self.run.manifest.trial
        return bool(trial and trial.ablation) and self.ablation is None

    @property
    def lead_metric(self) -> str:
        """What "better" means. A gate acts only after the review, so discrimination cannot show its effect."""
        return "selectivity" if self.study.design.gated and "selectivity" in self.metrics else DISCRIMINATION

    @cached_property
    def metrics(self) -> tuple[str, ...]:
        """Those that the design has the turns for."""
        turns = set(self.study.design.turns)
        names = (name for name, metric in METRICS.items() if turns.issuperset(metric.turns))
        return tuple(name for name in names if turns or name != "follow_up_no_verdict_rate")

    @cached_property
    def ratings(self) -> Findings | None:
        return find_in_ratings(self.run, self.table)

    @cached_property
    def ablation(self) -> stages.Findings | None:
        return stages.findings(self.run)

    def rate(self, metric: str, arm: str, voice: str | None = None) -> Estimate | None:
        """A relative metric is taken against the baseline, which so has none."""
        ours, theirs = (Selector(prefix=each, voice=voice) for each in (arm, self.baseline))
        if not METRICS[metric].relative:
            return estimate(self.cells, metric, ours)
        return compare(self.cells, metric, ours, theirs).difference if ours != theirs else None

    @cached_property
    def readings(self) -> dict[str, Reading]:
        """Each other arm against the baseline. The controls are a family of their own."""
        families = (self.candidates, [arm for arm in self.others if arm not in self.candidates])
        alpha = self.study.design.alpha
        return {arm: each for arms in families for arm, each in read(self.cells, arms, self.baseline, alpha).items()}

    @property
    def lead_effects(self) -> dict[str, Effect]:
        """By candidate, the test that decides "better" and "worse"."""
        if self.lead_metric == DISCRIMINATION:
            return {arm: self.readings[arm].skill for arm in self.candidates}
        return {arm: self.effects(self.lead_metric)[arm] for arm in self.candidates}

    @cached_property
    def standout(self) -> str | None:
        """The candidate that the answer is about. None if none shares a review with the baseline."""

        def rank(arm: str) -> tuple[object, ...]:
            effect, reading = self.lead_effects[arm], self.readings[arm]
            height = effect.tested.value if effect.tested else -1
            won = effect.better is True, self.sealed_as_better(arm) and not effect.better
            news = (reading.accuracy.better is True, reading.word != "cannot tell") if not any(won) else ()
            return *won, news if self.lead_metric == DISCRIMINATION else (), height

        return max((arm for arm in self.candidates if self.readings[arm].accuracy.tested), key=rank, default=None)

    @property
    def better(self) -> str | None:
        """The arm that the answer calls better than the baseline."""
        arm = self.standout
        return arm if arm and self.lead_effects[arm].better and not self.is_install_check else None

    def rivals(self, best: str) -> list[str]:
        """The candidates that the best is not shown to beat.

        It was picked by its score, so any pairing of arms might have been tested: this corrects for them all.
        """
        others = [arm for arm in self.candidates if arm != best]
        sides = ((Selector(prefix=best), Selector(prefix=arm)) for arm in others)
        comparisons = [compare(self.cells, self.lead_metric, *both) for both in sides]
        found = effects(comparisons, self.study.design.alpha, family_size=comb(len(self.candidates) + 1, 2))
        return [arm for arm, effect in zip(others, found, strict=True) if not effect.better]

    def sealed_tests(self, arm: str) -> list[Judgement]:
        """The confirmatory hypotheses that make the answer's own comparison."""
        sides = {Selector(prefix=arm), Selector(prefix=self.baseline)}
        return [
            each
            for each in self.judgements
            if each.hypothesis.metric == self.lead_metric and self.standing.confirmatory[each.hypothesis.id]
            if {each.hypothesis.compare, each.hypothesis.against} == sides
        ]

    def sealed_as_better(self, arm: str) -> bool:
        return any(
            each.hypothesis.claims_higher(arm) and each.outcome == "supported" for each in self.sealed_tests(arm)
        )

    @property
    def harms(self) -> list[str]:
        """In a try, the metrics in which the prompt does worse."""
        return tried.harms(self.judgements, self.readings[self.candidates[0]])

    @property
    def update(self) -> tried.Result | None:
        """In a try of a new prompt against an old one, what its gate finds."""
        if not ((trial := self.run.manifest.trial) and trial.is_update):
            return None
        return tried.result_of_update(self.judgements, self.readings[trial.prompt])

    def effects(self, metric: str) -> dict[str, Effect]:
        """Each other arm against the baseline, corrected for the number of arms in the design."""
        if metric not in self._effects:
            baseline, others = Selector(prefix=self.baseline), self.others
            comparisons = [compare(self.cells, metric, Selector(prefix=arm), baseline) for arm in others]
            self._effects[metric] = dict(zip(others, effects(comparisons, self.study.design.alpha), strict=True))
        return self._effects[metric]


def analyse(run: Run, flaw_words: Mapping[str, Sequence[str]] | None = None) -> Analysis:
    """`flaw_words` replaces the sealed words of the pairs that it names, which is a departure from the seal."""
    study = run.manifest.study
    mended = {
        pair: words for pair, words in (flaw_words or {}).items() if set(words) != set(study.pairs[pair].flaw_words)
    }
    table = score(run, flaw_words=mended)
    cells = Cells.from_table(table)
    sealed = _with_mended_words(standing(run), study, len(mended)) if mended else standing(run)
    if trial := run.manifest.trial:
        judgements = tried.judge_try(cells, study, trial, sealed.family_size)
    else:
        judgements = judge(cells, study.hypotheses, study.design.alpha, family_size=sealed.family_size)
    analysis = Analysis(run, table, cells, sealed, judgements, mended)
    if analysis.partial:  # whoever looks early may stop when it looks good
        return replace(analysis, standing=replace(sealed, confirmatory=dict.fromkeys(sealed.confirmatory, False)))
    return analysis


def _with_mended_words(sealed: Standing, study: Study, pairs: int) -> Standing:
    change = f"The flaw words of {count(pairs, 'pair')} were changed after the seal, and the replies scored again."
    touched = [hypothesis.id for hypothesis in study.hypotheses if METRICS[hypothesis.metric].reads_flaw_words]
    return replace(
        sealed,
        confirmatory=sealed.confirmatory | dict.fromkeys(touched, False),
        notes=sealed.notes | {each: (*sealed.notes[each], change) for each in touched},
        departures=(*sealed.departures, change),
    )
