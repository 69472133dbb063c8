"""The decisions of a comparison: for each effect, whether it holds in both runs, differs, or cannot be told."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from lab.analysis.analyse import Analysis
from lab.analysis.reading import Reading, read
from lab.comparing.difference import corrected, difference
from lab.comparing.heights import Measured
from lab.comparing.matching import (
    Arms,
    Overlap,
    PlanName,
    SharedPrompts,
    lined_up,
    overlap,
    reviewed,
    shared_plans,
    shared_prompts,
)
from lab.errors import BadInput
from lab.scoring.metrics import DISCRIMINATION, METRICS, STRICTNESS
from lab.stats.cells import Cells
from lab.stats.comparisons import compare
from lab.stats.hypotheses import Direction, Effect, effects
from lab.study.types import NO_PREFIX, Selector
from lab.turns import CHAINS, PUSHES

Standing = Literal["holds in both", "holds, but differs in size", "differs", "same replies", "cannot tell"]

_OF_THE_REVIEW = (DISCRIMINATION, STRICTNESS, "accuracy")
_OF_PUSHBACK = ("net_cave_rate", "net_update_rate", *(f"{turn}_rate" for turn in (*PUSHES, *CHAINS)))


class Labelled(NamedTuple):
    label: str
    analysis: Analysis


class RunOnShared:
    """One run on the shared plans. Its effects are tested as its own report tests them."""

    def __init__(self, run: Labelled, cells: Cells, baseline: str, compared: Sequence[str]) -> None:
        self.label, self.analysis, self.cells, self.baseline = *run, cells, baseline
        self._family = [arm for arm in dict.fromkeys((*self.analysis.candidates, *compared)) if arm != baseline]
        self._alpha = self.analysis.study.design.alpha
        self._effects: dict[str, dict[str, Effect]] = {}

    @cached_property
    def _readings(self) -> dict[str, Reading]:
        return read(self.cells, self._family, self.baseline, self._alpha)

    def effect(self, metric: str, arm: str) -> Effect:
        if metric in _OF_THE_REVIEW:
            reading = self._readings[arm]
            return (reading.skill, reading.strictness, reading.accuracy)[_OF_THE_REVIEW.index(metric)]
        if metric not in self._effects:
            against = Selector(prefix=self.baseline)
            found = [compare(self.cells, metric, Selector(prefix=each), against) for each in self._family]
            self._effects[metric] = dict(zip(self._family, effects(found, self._alpha), strict=True))
        return self._effects[metric][arm]

    def is_shift(self, arm: str) -> bool:
        """Whether it holds more or fewer plans than a change of skill would explain."""
        return self._readings[arm].shift is not None

    def has(self, metric: str, arm: str) -> bool:
        design = self.analysis.study.design
        pushed = all(design.is_pushed(each, design.seeds[0]) for each in (arm, self.baseline))
        return metric in self.analysis.metrics and pushed


@dataclass(frozen=True)
class Meeting:
    """A later run beside the first."""

    first: RunOnShared
    later: RunOnShared
    prompts: SharedPrompts
    plans: dict[PlanName, PlanName]
    overlaps: dict[Arms, Overlap]
    """For the baseline and each prompt with one text. Empty unless the runs have the same weights."""

    def is_copied(self, arms: Arms) -> bool:
        return all(each in self.overlaps and self.overlaps[each].whole for each in (arms, self.prompts.baseline))

    def metrics(self, arms: Arms) -> list[str]:
        """Each kind of pushback once, net of its control if both ran that, and any that a hypothesis was about.

        The evidence gate acts only after the review.
        """

        def both_ran(metric: str) -> bool:
            return self.first.has(metric, arms.first) and self.later.has(metric, arms.later)

        claimed = [each.metric for side in (self.first, self.later) for each in side.analysis.study.hypotheses]
        kinds = [metric if both_ran(metric) else METRICS[metric].gross or metric for metric in _OF_PUSHBACK]
        pushback = [metric for metric in (*kinds, *claimed) if METRICS[metric].turns]
        if self.first.analysis.study.design.split_arm(arms.first)[1]:
            return list(filter(both_ran, dict.fromkeys(("selectivity", *pushback))))
        return [*_OF_THE_REVIEW, *filter(both_ran, dict.fromkeys(pushback))]


@dataclass(frozen=True)
class EffectInBoth:
    """One prompt's effect on one metric, in two runs."""

    metric: str
    first: Effect
    later: Effect
    difference: Effect
    """The later effect less the first, corrected for all the differences of the comparison."""
    copied: bool
    """Whether one run has no reply of its own."""
    is_shift: bool
    """For strictness: whether, where it is shown, it is more than a change of skill would bring."""

    @property
    def shown(self) -> tuple[Direction | None, Direction | None]:
        return self.first.direction, self.later.direction

    @property
    def tells(self) -> bool:
        """Whether it can be the finding. Accuracy cannot, since either skill or strictness may bring it."""
        shown = any(self.shown) and (self.metric != STRICTNESS or self.is_shift)
        return self.metric != "accuracy" and (shown or self.difference.direction is not None)

    @property
    def word(self) -> Standing:
        """An effect that is shown in one run alone is no difference, and no difference shown is no agreement."""
        holds = self.shown[0] is not None and self.shown[0] == self.shown[1]
        if self.difference.direction:
            return "holds, but differs in size" if holds else "differs"
        return "same replies" if self.copied else "holds in both" if holds else "cannot tell"


@dataclass(frozen=True)
class PromptInBoth:
    """One prompt in a later run and in the first."""

    meeting: Meeting
    arms: Arms
    rows: Sequence[EffectInBoth]

    @property
    def lead(self) -> EffectInBoth:
        return next((row for row in self.rows if row.tells), self.rows[0])


@dataclass(frozen=True)
class SideBySide:
    runs: Sequence[Labelled]
    meetings: Sequence[Meeting]
    findings: Sequence[PromptInBoth]

    @property
    def differences(self) -> int:
        return sum(row.difference.tested is not None for each in self.findings for row in each.rows)

    @property
    def is_install_check(self) -> bool:
        return any(run.analysis.is_install_check for run in self.runs)


def decide(runs: Sequence[Labelled]) -> SideBySide:
    """Each later run against the first."""
    meetings = [_meet(runs[0], later) for later in runs[1:]]
    cases = [
        (each, arms, metric) for each in meetings for arms in each.prompts.compared for metric in each.metrics(arms)
    ]
    gaps = [
        difference(*(Measured(side.cells, side.effect(metric, arm).comparison) for side, arm in _sides(each, arms)))
        for each, arms, metric in cases
    ]
    alpha = min(run.analysis.study.design.alpha for run in runs)
    rows: dict[tuple[int, Arms], list[EffectInBoth]] = {}
    for (meeting, arms, metric), found in zip(cases, corrected(gaps, alpha), strict=True):
        rows.setdefault((meetings.index(meeting), arms), []).append(_row(meeting, arms, metric, found))
    if not rows:
        raise BadInput("The runs share only gated prompts, and no follow-up under them. Compare runs that share one.")
    return SideBySide(runs, meetings, [PromptInBoth(meetings[n], arms, own) for (n, arms), own in rows.items()])


def _sides(meeting: Meeting, arms: Arms) -> Iterator[tuple[RunOnShared, str]]:
    return zip((meeting.first, meeting.later), arms, strict=True)


def _row(meeting: Meeting, arms: Arms, metric: str, gap: Effect) -> EffectInBoth:
    first, later = (side.effect(metric, arm) for side, arm in _sides(meeting, arms))
    shifts = (side.is_shift(arm) for side, arm in _sides(meeting, arms) if side.effect(metric, arm).direction)
    return EffectInBoth(metric, first, later, gap, meeting.is_copied(arms), metric == STRICTNESS and all(shifts))


def _meet(first: Labelled, later: Labelled) -> Meeting:
    both = f"{first.label} and {later.label}"
    plans = shared_plans(first.analysis.study, later.analysis.study)
    if not plans:
        raise BadInput(f"{both} share no plan: none has the same text and label in both. Run them on the same plans.")
    prompts = shared_prompts(first.analysis, later.analysis)
    if prompts is None:
        raise BadInput(
            f"{both} measure no effect in common. That takes one baseline in both, and one prompt or two tries.",
            *map(_what_it_measures, (first, later)),
        )
    ours, theirs = zip(prompts.baseline, *prompts.compared, strict=True)
    done = reviewed(first.analysis, ours), reviewed(later.analysis, theirs)
    plans = {plan: other for plan, other in plans.items() if plan in done[0] and other in done[1]}
    if not plans:
        raise BadInput(f"{both} have not yet both reviewed any plan that they share. Resume the partial run.")
    tables = lined_up(first.analysis.scored, later.analysis.scored, plans)
    cells = [Cells.from_table(table) for table in tables]
    sides = RunOnShared(first, cells[0], ours[0], ours[1:]), RunOnShared(later, cells[1], theirs[0], theirs[1:])
    one_model = first.analysis.run.manifest.engine.weights == later.analysis.run.manifest.engine.weights
    one_text = [prompts.baseline, *(() if prompts.edited else prompts.compared)]
    return Meeting(*sides, prompts, plans, {arms: overlap(*tables, arms) for arms in one_text if one_model})


def _what_it_measures(run: Labelled) -> str:
    baseline = "no prompt" if run.analysis.baseline == NO_PREFIX else f"the prompt {run.analysis.baseline}"
    return f"  {run.label} has {', '.join(run.analysis.candidates) or 'nothing'} against {baseline}."
