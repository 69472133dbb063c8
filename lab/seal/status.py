"""A run's preregistration status, by the ledger: which hypotheses are confirmatory, and in how large a family."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lab.errors import BadInput
from lab.scoring import flaw_words, verdict
from lab.seal import content, first_parser
from lab.seal.claims import SealedClaim, claims_of
from lab.seal.conditions import chosen_after_the_data
from lab.seal.history import History, plans_of
from lab.seal.lost import entries_with_lost_runs
from lab.seal.record import find_seal, unrecorded_blocks
from lab.store.ledger import Sealed, Stored
from lab.store.run import Run
from lab.store.tryout import PLACEBO, try_of
from lab.study.reference import setting_of
from lab.study.types import NO_PREFIX


@dataclass(frozen=True)
class PreregistrationStatus:
    confirmatory: dict[str, bool]
    notes: dict[str, tuple[str, ...]]
    """By hypothesis id: why it is exploratory, and what changed from what to what. Empty if it is confirmatory."""
    dropped: tuple[str, ...]
    """A sentence for each hypothesis that was tested beside these ones, and has since been removed or edited."""
    family_size: int
    """How many hypotheses to correct for."""
    earlier_attempts: int
    """How many other runs had replies on any of these pairs before this one."""
    other_prompts: int
    """How many of those had a prompt that this one lacks."""
    departures: tuple[str, ...]
    materials: dict[str, str]
    seal_hash: str


def preregistration_status(run: Run) -> PreregistrationStatus:
    study = run.manifest.study
    entries = entries_with_lost_runs(run)
    seal = find_seal(entries, run)
    actual_hash = run.manifest_hash
    unproven = tuple(_unproven(run, entries, seal, actual_hash))
    general = (*unproven, *(["A quick run is never confirmatory."] if run.manifest.quick else []))
    notes = {hypothesis.id: general for hypothesis in study.hypotheses}
    departures = [*run.manifest.departures, *_partial(run), *unproven]
    dropped: list[str] = []
    family_size, earlier = len(notes), list[Sealed]()
    if seal:
        history = History(entries, seal)
        claims = claims_of(seal)
        others = history.attempts()
        related = [other for other in others if any(_shared(history, other, claim) for claim in claims)]
        parser = seal.parser if _reads_alike(run, seal) else verdict.PARSER_VERSION
        for claim in claims:
            if claim.claim.id in notes:
                edited = (*_late(history, claim), *_narrowed(history, claim, related))
                notes[claim.claim.id] += (*(edited or _retuned(run, history, claim)), *_rescored(claim, parser))
        dropped = _dropped(seal, related)
        family_size = max(family_size, len(claims), *(_family_size(seal, other) for other in related))
        earlier = [other for other in others if other.at < seal.at or other in related]
        earlier = [other for other in earlier if _attempt(other) != _attempt(seal)]
        departures += _edited(run, seal)
    return PreregistrationStatus(
        confirmatory={id_: not reasons for id_, reasons in notes.items()},
        notes=notes,
        dropped=tuple(dropped),
        family_size=family_size,
        earlier_attempts=len(set(map(_attempt, earlier))),
        other_prompts=sum(_has_other_prompts(other, seal) for other in earlier if seal and not try_of(other.name)),
        departures=tuple(departures),
        materials=content.material_hashes(study),
        seal_hash=seal.hash if seal else actual_hash,
    )


def _unproven(run: Run, entries: Sequence[Sealed | Stored], seal: Sealed | None, actual_hash: str) -> Iterator[str]:
    if seal is None:
        yield "The run is not in runs/ledger.jsonl, so nothing shows what was sealed before its replies."
    elif seal.hash != actual_hash:
        yield "The run's run.json was edited after it was sealed: its hash is not the one in the ledger."
    elif unrecorded_blocks(entries, run):
        yield "The run holds replies that runs/ledger.jsonl does not record."


def _partial(run: Run) -> Iterator[str]:
    stored, planned = (sum(block.replies for block in blocks) for blocks in (run.stored_blocks(), run.manifest.blocks))
    if stored < planned:
        yield f"A partial run: {stored:,} of {planned:,} replies."


def _edited(run: Run, seal: Sealed) -> list[str]:
    try:
        unchanged = seal.preregistration in (None, content.short_hash(content.current_preregistration(run)))
    except BadInput:  # it could be read when it was sealed
        unchanged = False
    return [] if unchanged else ["preregistration.md has changed since the seal. The run is judged by what it sealed."]


def _named(seal: Sealed) -> str:
    return f"run {seal.name} ({seal.at:%Y-%m-%d %H:%M} UTC)"


def _shared(history: History, other: Sealed, claim: SealedClaim) -> bool:
    """Whether another run held this claim's comparison on any of this run's pairs."""
    return any(plans & history.plans.keys() for plans in history.compared(other, claim).values())


def _late(history: History, claim: SealedClaim) -> Iterator[str]:
    """Why the claim does not predate its data.

    The run that first generated the comparison must itself have sealed it. Any earlier seal would not do, or one
    could seal every variant in runs that generate nothing, and afterwards resume the one that passes.
    """
    firsts = history.firsts(claim)
    if not firsts:
        return
    first = firsts[0][1].seal
    if first is None:
        yield "Its comparison was first generated by a run that the ledger does not record, and may predate it."
    elif claim.key not in (old.key for old in claims_of(first)):
        yield f"Its comparison was first generated by {_named(first)}, which had not sealed it as it now stands."
        yield from _changes(claim, first)
    elif claim.reads_flaw_words:
        seals = {sighting.seal.run: sighting.seal for _, sighting in firsts if sighting.seal}
        words = {run: plans_of(seal) for run, seal in seals.items()}
        edited = {plan for plan, seen in firsts if seen.seal and words[seen.seal.run][plan] != history.plans[plan]}
        if edited:
            yield f"The flaw words of {_pairs(claim.seal, edited)} were edited after the replies were generated."


def _changes(claim: SealedClaim, earlier: Sealed) -> Iterator[str]:
    kept = {each.key for each in claims_of(claim.seal)}
    gone = [old for old in claims_of(earlier) if old.key not in kept]
    same_id = (old for old in gone if old.claim.id == claim.claim.id)
    same_sides = (old for old in gone if set(old.sides) == set(claim.sides))
    if old := next(same_id, None) or next(same_sides, None):
        yield f"Changed since it was sealed there as {old.claim.id}: {'; '.join(claim.changes_from(old))}."
    else:
        yield "It was written afterwards."


def _narrowed(history: History, claim: SealedClaim, related: Sequence[Sealed]) -> Iterator[str]:
    """Leaving out what was seen to go badly edits a claim as surely as a new margin does. Quick runs are exempt."""
    comparisons = claim.comparisons
    for other in related:
        old = next((old for old in claims_of(other) if old.key == claim.key), None)
        if old is None or other.quick or not _shared(history, other, claim):
            continue
        seen = history.compared(other, old)
        if lost := set().union(*seen.values()) - history.plans.keys():
            yield f"It was tested by {_named(other)}, and {_pairs(other, lost)} seen there left out or edited since."
            return
        if seen.keys() - comparisons:
            pooled = "prefix" if claim.claim.compare[0] is None else "voice"
            yield f"It was tested by {_named(other)}, and a {pooled} that it pooled there left out or edited since."
            return


def _pairs(seal: Sealed, plans: set[str]) -> str:
    count = sum(flawed in plans or sound in plans for group in seal.groups for flawed, sound, _ in group)
    return f"{count} pair{'s' * (count != 1)}"


def _attempt(seal: Sealed) -> str:
    """The steps of an ablation are part of their try."""
    return try_of(seal.name) or seal.run[:6]


def _has_other_prompts(other: Sealed, seal: Sealed) -> bool:
    prompts = {text for arm, text in other.arms.items() if arm not in (NO_PREFIX, PLACEBO) and not setting_of(arm)}
    return bool(prompts - set(seal.arms.values()))


def _retuned(run: Run, history: History, claim: SealedClaim) -> Iterator[str]:
    for seal, changes in chosen_after_the_data(run.root, history, claim):
        yield f"Its comparison was seen in {_named(seal)}. Changed since: {'; '.join(changes)}."


def _reads_alike(run: Run, seal: Sealed) -> bool:
    """Whether today's parser gives every reply the verdict that the sealed one gave."""
    replies = ((row["text"], row["finish"]) for block in run.stored_blocks() for row in run.read(block))
    return seal.parser == 1 and all(first_parser.read_verdict(*each) == verdict.read_verdict(*each) for each in replies)


def _rescored(claim: SealedClaim, parser: int) -> Iterator[str]:
    today = claim.seal.model_copy(update={"parser": parser, "matcher": flaw_words.MATCHER_VERSION})
    if changes := list(SealedClaim(today, claim.claim).changes_from(claim)):
        yield f"It is scored otherwise than it was sealed. Changed: {'; '.join(changes)}."


def _dropped(seal: Sealed, related: Sequence[Sealed]) -> list[str]:
    kept = {claim.key for claim in claims_of(seal)}
    sentences: dict[object, str] = {}
    for other in related:
        for old in claims_of(other):
            if old.key not in kept:
                sentences.setdefault(old.key, f"{old} was sealed in {_named(other)}, and has been removed or edited.")
    return list(sentences.values())


def _family_size(seal: Sealed, other: Sealed) -> int:
    """This run's claims and those of the other that are gone, but for claims on a prompt that a new one replaces."""

    def on_other_prompts(claims: Sequence[SealedClaim], elsewhere: Sealed) -> int:
        return sum(any(side.arm not in ("", *elsewhere.arms.values()) for side in claim.sides) for claim in claims)

    claims = claims_of(seal)
    kept = {claim.key for claim in claims}
    gone = [old for old in claims_of(other) if old.key not in kept]
    return len(claims) + len(gone) - min(on_other_prompts(gone, seal), on_other_prompts(claims, other))
