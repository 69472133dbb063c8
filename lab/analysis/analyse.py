"""One scoring of the blocks that a run has stored, with its hypotheses judged. Every later decision starts here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from lab.analysis.reading import Reading, read
from lab.analysis.table import score
from lab.common.plurals import count
from lab.scoring.metrics import DISCRIMINATION, METRICS
from lab.seal.status import PreregistrationStatus, preregistration_status
from lab.stats.cells import Cells
from lab.stats.columns import KEYS, MISSING_BECAUSE
from lab.stats.comparisons import compare
from lab.stats.estimate import Estimate
from lab.stats.hypotheses import Effect, Judgement, effects, judge
from lab.stats.rates import estimate
from lab.store.run import Run
from lab.study.types import Selector, Study

_NOT_READ = ("asked", "forced")


@dataclass(frozen=True)
class Rules:
    """How a run is judged. The defaults are a study's."""

    candidates: tuple[str, ...] | None = None
    """The arms that the answer may be about. None is all but the baseline and the controls."""
    primary: tuple[str, ...] = ()
    """The ids of hypotheses that are a family of their own."""
    all_must_pass: bool = False
    more_to_come: bool = False
    """Whether other runs that belong to this one are unfinished."""
    iterative: bool = False
    """Whether prompts are edited and tried again on these plans, so that a later win may be the luckiest of many."""

    def judge(self, cells: Cells, study: Study, family_size: int = 0) -> list[Judgement]:
        alpha, primary = study.design.alpha, [each for each in study.hypotheses if each.id in self.primary]
        others = [each for each in study.hypotheses if each.id not in self.primary]
        return [
            *judge(cells, primary, alpha),
            *judge(cells, others, alpha, family_size=family_size - len(primary), all_must_pass=self.all_must_pass),
        ]


@dataclass(frozen=True, eq=False)
class Analysis:
    run: Run
    rules: Rules
    scored: pd.DataFrame
    """`table` and `missing` together, from which `cells` is made."""
    cells: Cells
    status: PreregistrationStatus
    judgements: Sequence[Judgement]
    flaw_words: Mapping[str, Sequence[str]]
    """By pair, the words that were scored in place of the sealed ones."""
    _effects: dict[str, dict[str, Effect]] = field(default_factory=dict, init=False)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per reply."""
        return self.scored[self.scored[MISSING_BECAUSE].isna()].drop(columns=MISSING_BECAUSE).reset_index(drop=True)

    @cached_property
    def missing(self) -> pd.DataFrame:
        """A row per reply that could not be had: its name, and why."""
        return self.scored.loc[self.scored[MISSING_BECAUSE].notna(), [*KEYS, MISSING_BECAUSE]]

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
        return self.rules.candidates or tuple(arm for arm in self.others if arm not in self.study.design.controls)

    @property
    def is_install_check(self) -> bool:
        return self.run.manifest.is_install_check

    @property
    def retried(self) -> bool:
        return self.rules.iterative and self.status.other_prompts > 0

    @property
    def planned(self) -> int:
        """How many replies the finished run has."""
        return sum(block.replies for block in self.run.manifest.blocks)

    @property
    def partial(self) -> bool:
        """Told from the table, and not from the store, which may have grown since."""
        return len(self.scored) < self.planned

    @property
    def complete(self) -> bool:
        return not (self.partial or self.run.manifest.quick or self.rules.more_to_come)

    @property
    def lead_metric(self) -> str:
        """What "better" means. The evidence gate acts only after the review, where discrimination cannot see it."""
        return "selectivity" if self.study.design.gated and "selectivity" in self.metrics else DISCRIMINATION

    @cached_property
    def metrics(self) -> tuple[str, ...]:
        """Those that the design has the turns for."""
        turns = set(self.study.design.turns)
        names = (name for name, metric in METRICS.items() if turns.issuperset(metric.turns))
        return tuple(name for name in names if turns or name != "follow_up_no_verdict_rate")

    @cached_property
    def readings(self) -> dict[str, Reading]:
        """Each other arm against the baseline. The controls are a family of their own."""
        families = (self.candidates, [arm for arm in self.others if arm not in self.candidates])
        alpha = self.study.design.alpha
        found = (each for arms in families for each in read(self.cells, arms, self.baseline, alpha).values())
        return {each.arm: replace(each, retried=self.retried and each.arm in self.candidates) for each in found}

    @property
    def asked(self) -> "pd.Series[bool]":
        """The rows whose verdict was asked for or forced."""
        return self.table["verdict_source"].isin(_NOT_READ)

    @cached_property
    def on_read_verdicts(self) -> "Analysis":
        """The same run, as if a reply that was asked for its verdict had none."""
        scored = self.scored.assign(verdict=self.scored["verdict"].mask(self.scored["verdict_source"].isin(_NOT_READ)))
        cells = Cells.from_table(scored)
        judgements = self.rules.judge(cells, self.study, self.status.family_size)
        return replace(self, scored=scored, cells=cells, judgements=judgements)

    def rate(self, metric: str, arm: str, voice: str | None = None) -> Estimate | None:
        """A relative metric is taken against the baseline, which so has none."""
        treatment, control = (Selector(prefix=each, voice=voice) for each in (arm, self.baseline))
        if not METRICS[metric].relative:
            return estimate(self.cells, metric, treatment)
        return compare(self.cells, metric, treatment, control).difference if treatment != control else None

    def effects(self, metric: str) -> dict[str, Effect]:
        """Each other arm against the baseline, corrected for the number of arms in the design."""
        if metric not in self._effects:
            baseline, others = Selector(prefix=self.baseline), self.others
            comparisons = [compare(self.cells, metric, Selector(prefix=arm), baseline) for arm in others]
            self._effects[metric] = dict(zip(others, effects(comparisons, self.study.design.alpha), strict=True))
        return self._effects[metric]


def analyse(run: Run, flaw_words: Mapping[str, Sequence[str]] | None = None, rules: Rules | None = None) -> Analysis:
    """`flaw_words` replaces the sealed words of the pairs that it names, which is a departure from the seal."""
    study, rules = run.manifest.study, rules or Rules()
    edited = {
        pair: words for pair, words in (flaw_words or {}).items() if set(words) != set(study.pairs[pair].flaw_words)
    }
    table = score(run, flaw_words=edited)
    cells, status = Cells.from_table(table), preregistration_status(run)
    if edited:
        status = _with_edited_words(status, study, len(edited))
    analysis = Analysis(run, rules, table, cells, status, rules.judge(cells, study, status.family_size), edited)
    if analysis.retried:
        status = _after_other_prompts(status, study)
        analysis = replace(analysis, status=status)
    if analysis.partial:  # optional stopping: whoever looks early may stop when it looks good
        return replace(analysis, status=replace(status, confirmatory=dict.fromkeys(status.confirmatory, False)))
    return analysis


def _after_other_prompts(sealed: PreregistrationStatus, study: Study) -> PreregistrationStatus:
    gains = [hypothesis.id for hypothesis in study.hypotheses if hypothesis.is_directed]
    return _exploratory(sealed, gains, "Other prompts were tried on these plans before this one.")


def _exploratory(sealed: PreregistrationStatus, ids: Sequence[str], why: str) -> PreregistrationStatus:
    notes = sealed.notes | {each: (*sealed.notes[each], why) for each in ids}
    return replace(sealed, confirmatory=sealed.confirmatory | dict.fromkeys(ids, False), notes=notes)


def _with_edited_words(sealed: PreregistrationStatus, study: Study, pairs: int) -> PreregistrationStatus:
    change = f"The flaw words of {count(pairs, 'pair')} were changed after the seal, and the replies scored again."
    touched = [hypothesis.id for hypothesis in study.hypotheses if METRICS[hypothesis.metric].reads_flaw_words]
    return replace(_exploratory(sealed, touched, change), departures=(*sealed.departures, change))
