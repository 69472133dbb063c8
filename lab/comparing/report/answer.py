"""The answer of a comparison, and what undermines it. The page, the terminal and the JSON share these sentences."""

from collections.abc import Iterator

from lab.analysis import verdicts
from lab.common.plurals import count
from lab.comparing.matching import Arms
from lab.comparing.outcome import EffectInBoth, Meeting, PromptInBoth, SideBySide, Standing
from lab.report import claims, numbers
from lab.report.parts import Line, listed, name, strong
from lab.report.readings import called
from lab.scoring.metrics import DISCRIMINATION, STRICTNESS
from lab.stats.hypotheses import Direction

_SAID: dict[Standing, str] = {
    "holds in both": "holds",
    "holds, but differs in size": "holds at another size",
    "differs": "differs",
    "same replies": "is not tested anew",
    "cannot tell": "is shown neither to hold nor to differ",
}


def caveats(outcome: SideBySide) -> Iterator[Line]:
    for label, analysis in outcome.runs:
        if analysis.is_install_check:
            yield name(label), " used the model ", name("tiny"), ", which is too small to review a plan."
        if analysis.partial:
            yield name(label), f" is partial: it has {len(analysis.table):,} of {analysis.planned:,} replies."
        if analysis.run.manifest.quick:
            yield name(label), " is a quick run, on few plans and one seed."
        if missing := verdicts.many_missing(analysis):
            arm, turn, twin, share = missing[0]
            where = (" at ", name(turn), f" on {twin} plans under ", name(arm), ".")
            yield name(label), f" has many replies without a verdict, such as {numbers.percent(share)}", where
        if analysis.study.design.verdict == "forced":
            yield name(label), " forced a verdict from each reply that gave none."
    for meeting in outcome.meetings:
        if meeting.prompts.edited:
            both = name(meeting.first.label), " and ", name(meeting.later.label)
            yield both, " tried different prompts, so those two texts are set side by side."


def headline(outcome: SideBySide) -> Line:
    if outcome.is_install_check:
        return "A run used the install-check model, so the numbers say nothing about prompts."
    partial = any(run.analysis.partial for run in outcome.runs)
    quick = any(run.analysis.run.manifest.quick for run in outcome.runs)
    lead_in = "Interim, from a partial run. " if partial else "From a quick run only. " if quick else ""
    if len(outcome.findings) == 1:
        return lead_in, sentence(outcome.findings[0])
    groups = {word: [each for each in outcome.findings if each.lead.word == word] for word in _SAID}
    said = [(_SAID[word], " ", listed(_which(outcome, each) for each in own)) for word, own in groups.items() if own]
    more = sum(len(_others(each, differing=True)) for each in outcome.findings)
    also = f" Of the other effects, {count(more, 'differs', 'differ')}." if more else ""
    return lead_in, "The finding ", said[0], ".", [(" It ", each, ".") for each in said[1:]], also


def _which(outcome: SideBySide, finding: PromptInBoth) -> Line:
    prompt, run = ("for ", prompt_name(finding.arms)), ("in ", name(finding.meeting.later.label))
    if len(outcome.meetings) == 1:
        return prompt
    return run if len({each.arms.first for each in outcome.findings}) == 1 else (prompt, " ", run)


def details(outcome: SideBySide) -> list[Line]:
    if outcome.is_install_check:
        return []
    each = [sentence(finding) for finding in outcome.findings] if len(outcome.findings) > 1 else []
    corrected = f" Differences are corrected for their number, {outcome.differences}." * (outcome.differences > 1)
    return [*each, (strong("Exploratory."), " No comparison of runs is preregistered.", corrected)]


def sentence(finding: PromptInBoth) -> Line:
    differ = [f"{numbers.label(row.metric)} by {claims.gap(row.difference)}" for row in _others(finding, True)]
    hold = [numbers.label(row.metric) for row in _others(finding, False) if row.word == "holds in both"]
    return (
        _about(finding, finding.lead),
        (" Its effect differs on ", listed(differ, "and on"), ".") if differ else "",
        (" Its effect on ", listed(hold), " is shown in both.") if hold else "",
    )


def prompt_name(arms: Arms) -> Line:
    return name(arms.first) if arms.first == arms.later else (name(arms.first), " (or ", name(arms.later), ")")


def why_not(meeting: Meeting, row: EffectInBoth) -> str:
    """A few words on what an answer of "cannot tell" lacks."""
    if row.difference.tested is None:
        return "too little data"
    if missing := claims.missing(row.difference):
        return f"missing {missing} may explain the gap"
    if all(row.shown):
        return "shown in opposite directions"
    where = [side.label for side, shown in zip((meeting.first, meeting.later), row.shown, strict=True) if shown]
    return f"shown only in {where[0]}" if where else "shown in neither"


def _others(finding: PromptInBoth, differing: bool) -> list[EffectInBoth]:
    return [row for row in finding.rows if bool(row.difference.direction) == differing and row is not finding.lead]


def _about(finding: PromptInBoth, row: EffectInBoth) -> Line:
    meeting, prompt, gap = finding.meeting, prompt_name(finding.arms), claims.gap(row.difference)
    first, later = name(meeting.first.label), name(meeting.later.label)
    effect = "the effect of ", prompt, f" on {numbers.label(row.metric)}"
    moved = f" is {row.difference.direction} in ", later, " than in ", first, f": {gap}."
    found = [
        (_claim(finding, row, way), " in ", run) for way, run in zip(row.shown, (first, later), strict=True) if way
    ]
    unproven = " On the shared plans it is not shown to be better in either." if row.metric == STRICTNESS else ""
    if row.word == "same replies":
        return first, " and ", later, " have the same replies under ", prompt, ", so neither is a test of the other."
    if row.word == "differs":
        return "The finding differs, since ", effect, moved, (" It ", listed(found), ".") if found else "", unproven
    if row.word != "cannot tell":
        size = (" But the effect", moved) if row.difference.direction else f" No difference in size is shown: {gap}."
        return "The finding holds in both runs: ", prompt, " ", found[0], " and in ", later, ".", size, unproven
    opening = "The data cannot tell whether ", effect, " is the same in ", first, " and ", later, "."
    if row.difference.tested is None:
        return opening, claims.why_not(row.later if row.first.tested else row.first)
    shown = (" It ", listed(found), ", but") if found else " Neither run shows an effect on the shared plans, and"
    doubt = f" Missing {missing} may explain the gap." if (missing := claims.missing(row.difference)) else ""
    return opening, shown, f" no difference between the runs is shown: {gap}.", doubt


def _claim(finding: PromptInBoth, row: EffectInBoth, way: Direction) -> Line:
    if row.metric == DISCRIMINATION:
        words = "is better", "is worse"
    elif row.metric == STRICTNESS:
        words = ("is stricter", "is softer") if row.is_shift else ("gives more HOLDs", "gives fewer HOLDs")
    else:
        words = f"has a higher {numbers.label(row.metric)}", f"has a lower {numbers.label(row.metric)}"
    return words[way == "lower"], " than ", called(finding.meeting.first.baseline)
