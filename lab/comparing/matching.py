"""What two runs have in common. Plans and prompts are matched by what the model read, and never by name."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from lab.analysis.analyse import Analysis
from lab.scoring.expected import Twin
from lab.study.types import NO_PREFIX, Study

PlanName = tuple[str, Twin]
"""A fixture's name, and which of its plans."""


class Arms(NamedTuple):
    """One prompt, by its name in each run."""

    first: str
    later: str


class Overlap(NamedTuple):
    """Under one prompt, the replies that are the same in both runs."""

    replies: int
    whole: bool
    """Whether one run has no others."""


@dataclass(frozen=True)
class SharedPrompts:
    baseline: Arms
    compared: tuple[Arms, ...]
    edited: bool
    """Whether these are the different prompts of two tries, which share no other."""


def shared_prompts(first: Analysis, later: Analysis) -> SharedPrompts | None:
    """None unless each run has a prompt to compare, and the two have one baseline for it."""
    ours, theirs = _arms(first.study), _arms(later.study)
    shared = [Arms(arm, theirs[content]) for content, arm in ours.items() if content in theirs]
    tried = [tryout.prompt for each in (first, later) if (tryout := each.run.manifest.tryout) and not tryout.others]
    baselines = [arms for arms in shared if arms.first == first.baseline or arms.later == later.baseline]
    for baseline in sorted(baselines, key=lambda arms: (arms.first != NO_PREFIX, arms.first != first.baseline)):
        others = [arms for arms in shared if arms != baseline]
        if compared := [each for each in others if each.first in first.candidates or each.later in later.candidates]:
            return SharedPrompts(baseline, tuple(compared), edited=False)
        if len(tried) == 2 and all(a != b for a, b in zip(tried, baseline, strict=True)):
            return SharedPrompts(baseline, (Arms(*tried),), edited=True)
    return None


def _arms(study: Study) -> dict[tuple[str | None, str], str]:
    """By its text, and by whether it is gated. Of arms that are alike, the first."""
    arms: dict[tuple[str | None, str], str] = {}
    for arm in study.design.arms:
        arms.setdefault((study.system_message(arm), study.design.split_arm(arm)[1]), arm)
    return arms


def shared_plans(first: Study, later: Study) -> dict[PlanName, PlanName]:
    """The later study's plan for each of the first's that has the same label and the same words."""
    ours, theirs = _plans(first), _plans(later)
    return {plan: theirs[content] for content, plan in ours.items() if content in theirs}


def _plans(study: Study) -> dict[tuple[Twin, str, int], PlanName]:
    """A plan that serves in several pairs is numbered, in an order that does not depend on their names."""
    texts = {
        name: [(twin, " ".join(text.split())) for twin, text in pair.plans.items()]
        for name, pair in study.pairs.items()
    }
    seen: Counter[tuple[Twin, str]] = Counter()
    plans = {}
    for name in sorted(texts, key=texts.__getitem__):
        for twin, text in texts[name]:
            plans[twin, text, seen[twin, text]] = (name, twin)
            seen[twin, text] += 1
    return plans


def reviewed(analysis: Analysis, arms: Collection[str]) -> set[PlanName]:
    """The plans that these arms and those of the curve have all reviewed. Arms not yet begun are passed over."""
    table = analysis.scored[analysis.scored["prefix"].isin([*arms, NO_PREFIX, *analysis.study.reference])]
    seen = Counter(zip(*(table.drop_duplicates(["pair", "twin", "prefix"])[k] for k in ("pair", "twin")), strict=True))
    begun = table["prefix"].nunique()
    return {plan for plan, times in seen.items() if times == begun}


def lined_up(
    first: pd.DataFrame, later: pd.DataFrame, plans: dict[PlanName, PlanName]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both runs' replies on these plans, with the same units in the same order.

    Twins are one unit even if the other run has them as single plans.
    """
    names = min(([name for name, _ in side] for side in (plans, plans.values())), key=lambda each: len(set(each)))

    def replies(table: pd.DataFrame, own: Collection[PlanName]) -> pd.DataFrame:
        units = dict(zip(own, names, strict=True))
        renamed = table.assign(pair=[units.get(plan, "") for plan in zip(table["pair"], table["twin"], strict=True)])
        return renamed[renamed["pair"] != ""].sort_values("pair", kind="stable")

    return replies(first, plans), replies(later, plans.values())


def overlap(first: pd.DataFrame, later: pd.DataFrame, arms: Arms) -> Overlap:
    """Of two tables that are lined up. One model repeats its reply to one seed, even where none was copied."""
    ours, theirs = (
        table[(table["prefix"] == arm) & table["text"].notna()] for table, arm in zip((first, later), arms, strict=True)
    )
    same = len(ours.merge(theirs, on=["pair", "twin", "voice", "seed", "turn", "text"]))
    return Overlap(same, same == min(len(ours), len(theirs)) > 0)
