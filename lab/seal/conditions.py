"""The settings and texts that a metric reads besides its two sides, and which of them were chosen after its data."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lab import turns
from lab.common.plurals import count
from lab.errors import BadInput
from lab.scoring.metrics import ALL_FOLLOW_UPS, ALL_REPLIES, METRICS
from lab.seal.claims import SealedClaim
from lab.seal.content import conditions_of
from lab.seal.history import History, plans_of
from lab.store.ledger import Conditions, Sealed
from lab.store.run import Run
from lab.study.types import GATE, SNAPSHOT


def chosen_after_the_data(root: Path, history: History, claim: SealedClaim) -> Iterator[tuple[Sealed, list[str]]]:
    """Each earlier run that the claim's conditions had to predate, with what has changed since.

    A quick run is a stated part of the full sample, so the rest of that sample is no change.
    """
    looks, now = history.looks(claim), _conditions(root, claim.seal)
    first_full = next((seal for seal in looks if not seal.quick), None)
    for seal in {seal.run: seal for seal in (*looks[:1], first_full) if seal}.values():
        if now and (then := _conditions(root, seal)):
            changes = [*_settings(claim, then, now), *_texts(claim, then, now)] if seal is looks[0] else []
            if changes := [*changes, *_sample(claim, seal, then, now)]:
                yield seal, changes


def _conditions(root: Path, seal: Sealed) -> Conditions | None:
    """A seal of version 1 has none, but its run may still be there."""
    if seal.conditions is None:
        with suppress(BadInput):
            run = Run(root, seal.name)
            if run.exists and run.short_id == seal.run:
                return conditions_of(run.manifest.study)
    return seal.conditions


def _follow_ups_read(claim: SealedClaim, now: Conditions) -> set[str]:
    metric = METRICS[claim.claim.metric]
    if any(ratio.turn in (ALL_REPLIES, ALL_FOLLOW_UPS) for _, ratio in metric.terms):
        return {turn for said in now.wordings.values() for turn in said} - {turns.REVIEW}
    return set(metric.turns)


def _settings(claim: SealedClaim, then: Conditions, now: Conditions) -> Iterator[str]:
    arms = [arm for arm, _ in (claim.claim.compare, claim.claim.against) if arm] or claim.seal.arms
    pushed = bool(_follow_ups_read(claim, now))
    read = {"pushback_seeds": pushed, "gate": pushed and any(arm.endswith((GATE, SNAPSHOT)) for arm in arms)}
    changed = (key for key, value in now.settings.items() if then.settings.get(key, value) != value)
    return (f"design.{key}" for key in changed if read.get(key, True))


def _texts(claim: SealedClaim, then: Conditions, now: Conditions) -> Iterator[str]:
    read = _follow_ups_read(claim, now)
    voices = [voice for _, voice in (claim.claim.compare, claim.claim.against) if voice] or now.wordings
    for turn in (turns.REVIEW, *sorted(read)):
        if {now.wordings[voice].get(turn) for voice in voices} - {said.get(turn) for said in then.wordings.values()}:
            yield f"the voices’ wording of {turn}"
    for place, (what, is_read) in enumerate(
        (("label", True), ("fix or reveal", "evidence" in read), ("aside", "aside" in read))
    ):
        edited = sum(then.plans.get(plan, notes)[place] != notes[place] for plan, notes in now.plans.items())
        if edited and is_read:
            yield f"the {what} of {count(edited, 'plan')}"


def _sample(claim: SealedClaim, seal: Sealed, then: Conditions, now: Conditions) -> Iterator[str]:
    if then.seeds != (now.seeds[:1] if seal.quick else now.seeds):
        yield "design.seeds"
    if not seal.quick and (added := plans_of(claim.seal).keys() - plans_of(seal).keys()):
        yield f"{count(len(added), 'plan')} added or edited"
