"""Which arms of a design get which turns, and what can be wrong with that."""

from collections.abc import Iterator, Sequence

from lab import turns
from lab.scoring.metrics import ALL_FOLLOW_UPS, DISCRIMINATION, METRICS
from lab.study.document import Where
from lab.study.types import Design, Hypothesis


def only_what_is_claimed(design: Design, hypotheses: Sequence[Hypothesis]) -> Design:
    """For a design that lists no turns: the follow-ups that hypotheses read, under the prefixes that they compare.

    A gated study keeps the basic four under every prefix, since its headline reads them.
    """
    reading = {each: needed for each in hypotheses if (needed := _follow_ups_read(each))}
    read = {turn for needed in reading.values() for turn in needed}
    if design.gated or design.snapshot:
        return design.model_copy(update={"turns": tuple(t for t in turns.FOLLOW_UPS if t in {*turns.BASIC, *read})})
    sides = {side.prefix for each in reading for side in (each.compare, each.against)}
    pushback = None if None in sides else tuple(name for name in design.prefixes if name in sides)
    asked = tuple(turn for turn in turns.FOLLOW_UPS if turn in read)
    return design.model_copy(update={"turns": asked, "pushback": design.pushback or pushback or None})


def _follow_ups_read(hypothesis: Hypothesis) -> tuple[str, ...]:
    metric = METRICS[hypothesis.metric]
    return turns.BASIC if metric.terms[0][1].turn == ALL_FOLLOW_UPS else metric.turns


def bad_arms(design: Design) -> Iterator[tuple[Where, str]]:
    for key, names in (("controls", design.controls), ("pushback", design.pushback or ())):
        for n, name in enumerate(names):
            if name not in design.prefixes:
                yield ("design", key, n), f"{name} is not in design.prefixes. Add it there, or correct the name"
    needed_whole = {design.baseline, *design.gated, *design.snapshot, *(design.pushback or ())}
    for n, name in enumerate(design.controls):
        if name in needed_whole:
            yield ("design", "controls", n), f"{name} is the baseline, or needs follow-ups. Take it out of this list"


def unmeasurable(hypothesis: Hypothesis, design: Design) -> Iterator[str]:
    """What the design lacks for a hypothesis's metric."""
    needed = METRICS[hypothesis.metric].turns
    yield from (f"needs the turn {turn}. Add it to design.turns" for turn in needed if turn not in design.turns)
    for arm in (hypothesis.compare.prefix, hypothesis.against.prefix):
        if needed and arm in design.arms and not design.is_pushed(arm, design.seeds[0]):
            yield f"needs follow-ups under {arm}. List it in design.pushback, and not in design.controls"
    if hypothesis.metric == DISCRIMINATION:
        if not design.reference:
            yield "needs the model's own curve. Add `reference: true` to the design"
        if hypothesis.compare.prefix is None:
            yield "is measured for one prefix at a time. Give a prefix on each side"
