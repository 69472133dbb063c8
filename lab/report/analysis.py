"""What every section of a report is made from: one scoring of the blocks that a run has stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from lab.metrics import METRICS
from lab.packet.findings import Findings, find_in_ratings
from lab.plurals import count
from lab.scoring import score
from lab.seal.standing import Standing, standing
from lab.stats.cells import Cells
from lab.stats.comparisons import compare
from lab.stats.estimates import estimate
from lab.stats.hypotheses import Effect, Judgement, effects, judge
from lab.stats.interval import Estimate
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
        return self.arms[0]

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
        return not (self.partial or self.run.manifest.quick)

    @property
    def lead_metric(self) -> str:
        """What "better" means. A gate acts only after the review, so accuracy cannot show its effect."""
        return "selectivity" if self.study.design.gated and "selectivity" in self.metrics else "accuracy"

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
        return estimate(self.cells, metric, Selector(prefix=arm, voice=voice))

    def effects(self, metric: str) -> dict[str, Effect]:
        """Each other arm against the baseline, corrected for the number of arms in the design."""
        if metric not in self._effects:
            baseline, others = Selector(prefix=self.baseline), self.arms[1:]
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
    gate = run.manifest.trial is not None and run.manifest.trial.gate
    judgements = judge(cells, study.hypotheses, study.design.alpha, family_size=sealed.family_size, all_must_pass=gate)
    return Analysis(run, table, cells, sealed, judgements, mended)


def _with_mended_words(sealed: Standing, study: Study, pairs: int) -> Standing:
    change = f"The flaw words of {count(pairs, 'pair')} were changed after the seal, and the replies scored again."
    touched = [hypothesis.id for hypothesis in study.hypotheses if METRICS[hypothesis.metric].reads_flaw_words]
    return replace(
        sealed,
        confirmatory=sealed.confirmatory | dict.fromkeys(touched, False),
        notes=sealed.notes | {each: (*sealed.notes[each], change) for each in touched},
        departures=(*sealed.departures, change),
    )
