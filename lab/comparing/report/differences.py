"""What else differs between the runs, in a table and in sentences."""

from collections.abc import Iterator
from difflib import unified_diff

from lab.common.plurals import count
from lab.comparing.outcome import Meeting, RunOnShared, SideBySide
from lab.comparing.settings import differing
from lab.report.parts import Folded, Line, Quote, listed, name
from lab.study.types import Study

_MOST_LINES = 400
"""Of texts that are shown as a diff, whose time grows with the square of their lines."""


def settings(outcome: SideBySide) -> dict[str, list[str]]:
    return differing([run.analysis.run.manifest for run in outcome.runs])


def materials(meeting: Meeting) -> Iterator[Line]:
    first, later = meeting.first, meeting.later
    both = name(first.label), " and ", name(later.label)
    rest = [
        (f"{left:,} of ", name(side.label))
        for side in (first, later)
        if (left := sum(len(pair.plans) for pair in side.analysis.study.pairs.values()) - len(meeting.plans))
    ]
    left_out = (" That leaves out ", listed(rest), ".") if rest else " That is all of both."
    yield both, f" are compared on {count(len(meeting.plans), 'plan')}.", left_out
    if changed := _changed_facts(meeting):
        yield f"The evidence or the aside differs for {changed:,} of those plans."
    matched = [meeting.prompts.baseline, *meeting.prompts.compared]
    for side, own in zip((first, later), zip(*matched, strict=True), strict=True):
        if alone := [name(arm) for arm in side.analysis.candidates if arm not in own]:
            yield "Not compared, since only ", name(side.label), " has the text: ", listed(alone), "."
    for ours, theirs in matched:
        if ours != theirs and (not meeting.prompts.edited or (ours, theirs) == meeting.prompts.baseline):
            yield name(ours), " in ", name(first.label), " is ", name(theirs), " in ", name(later.label), "."
    if same := sum(each.replies for each in meeting.overlaps.values()):
        yield both, f" have one model, and {count(same, 'reply', 'replies')} in common: those are no second test."


def edits(meeting: Meeting) -> Iterator[Folded]:
    """How the texts differ that stand in the same place in both runs."""
    ours, theirs = meeting.first.analysis.study, meeting.later.analysis.study
    tried = meeting.prompts.compared if meeting.prompts.edited else ()
    named_alike = [
        (arm, arm) for arm in meeting.first.analysis.candidates if arm in theirs.prefixes and arm in ours.prefixes
    ]
    texts = {f"the prompt {b}": (ours.prefixes[a], theirs.prefixes[b]) for a, b in (*named_alike, *tried)}
    texts["the instruction"] = (_instruction(ours), _instruction(theirs))
    for what, (old, new) in texts.items():
        if old != new:
            yield Folded(f"How {what} differs in {meeting.later.label}", _diff(meeting.first, meeting.later, old, new))


def _instruction(study: Study) -> str:
    return "\n".join(study.design.instructions)


def _diff(first: RunOnShared, later: RunOnShared, old: str, new: str) -> list[Quote]:
    lines = old.splitlines(), new.splitlines()
    if max(map(len, lines)) > _MOST_LINES:
        return [Quote(old, name(first.label)), Quote(new, name(later.label))]
    return [Quote("\n".join(unified_diff(*lines, first.label, later.label, lineterm="")))]


def _changed_facts(meeting: Meeting) -> int:
    ours, theirs = meeting.first.analysis.study, meeting.later.analysis.study
    if not all("evidence" in each.design.turns for each in (ours, theirs)):
        return 0
    pairs = ((ours.pairs[a], theirs.pairs[b], twin) for (a, twin), (b, _) in meeting.plans.items())
    return sum((a.evidence(twin), a.aside) != (b.evidence(twin), b.aside) for a, b, twin in pairs)
