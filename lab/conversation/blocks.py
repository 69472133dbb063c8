"""Cutting a study into blocks: one arm on one group of pairs, generated and stored whole."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product

from lab import turns
from lab.common.frozen import Frozen
from lab.common.plurals import count
from lab.conversation.gated import longest_answer
from lab.conversation.keys import block_key
from lab.conversation.script import Cell, follow_ups, turns_of
from lab.conversation.tree import tree_for
from lab.engine.dry_run import rounds
from lab.engine.types import Identity, Request
from lab.scoring.expected import TWINS
from lab.study.fields import wordings_of
from lab.study.subset import spread
from lab.study.types import Study

_FIRST_GROUP_CELLS = 128
"""Large blocks are faster, but the first look at every arm should come in minutes."""


class Block(Frozen):
    key: str
    """The hash of the engine's identity and of every member, but not of the arm's name or of the scoring."""
    prefix: str
    group: int
    pairs: tuple[str, ...]
    replies: int


@dataclass(frozen=True)
class Size:
    pairs: int
    singles: int
    """Plans without a twin, which `pairs` leaves out."""
    arms: int
    voices: int
    seeds: int
    light_arms: int
    """Reference arms and controls, which review each plan once."""
    replies: int

    def __str__(self) -> str:
        light = f", and {count(self.light_arms, 'reference or control arm')}" if self.light_arms else ""
        plans = self.pairs * len(TWINS) + self.singles
        cells = plans * (self.arms * self.voices * self.seeds + self.light_arms)
        shown = count(plans, "plan") if self.singles else f"{count(self.pairs, 'pair')} × 2 twins"
        return (
            f"{shown} × {count(self.arms, 'prompt')} × "
            f"{count(self.voices, 'voice')} × {count(self.seeds, 'seed')}{light}: "
            f"{cells:,} cells, {self.replies:,} replies"
        )


def cells_of(study: Study, prefix: str, pairs: Sequence[str]) -> list[Cell]:
    """In an order that keeps cells with the same opening next to each other, for the engine to share."""
    most = 1 if study.design.is_light(prefix) else None
    return [
        Cell(pair, twin, prefix, voice, seed)
        for pair in pairs
        for voice, twin, seed in product(study.design.voices[:most], study.pairs[pair].plans, study.design.seeds[:most])
    ]


def _count_replies(study: Study, arm: str, pairs: Sequence[str]) -> int:
    cells = cells_of(study, arm, pairs)
    return sum(1 + sum(len(follow_ups(study, cell, turn)) for turn in turns_of(study, cell)) for cell in cells)


def size_of(study: Study) -> Size:
    design = study.design
    replies = sum(_count_replies(study, arm, list(study.pairs)) for arm in study.all_arms)
    light = sum(map(design.is_light, study.all_arms))
    singles, arms = sum(bool(pair.single) for pair in study.pairs.values()), len(study.all_arms) - light
    return Size(len(study.pairs) - singles, singles, arms, len(design.voices), len(design.seeds), light, replies)


def plan_blocks(study: Study, identity: Identity) -> tuple[Block, ...]:
    """Every arm on one group of pairs, then the next group, so that a partial run holds a comparison.

    Light arms have groups of their own, numbered last, so that their blocks are the same whatever the other arms'
    voices, seeds and turns. Each such group runs once the other arms have covered its pairs.
    """
    order, light = spread(study.pairs), study.design.is_light
    largest = max(order, key=lambda name: len(study.pairs[name].plans))
    kinds = [arms for kind in (False, True) if (arms := [arm for arm in study.all_arms if light(arm) == kind])]
    groups = [
        (start, end, arms)
        for arms in kinds
        for start, end in _groups(len(order), len(cells_of(study, arms[0], [largest])), identity.block_size)
    ]
    blocks = []
    for group, (start, end, arms) in sorted(enumerate(groups), key=lambda numbered: numbered[1][1]):
        pairs = tuple(order[start:end])
        for arm in arms:
            members = [(cell, tree_for(study, cell)) for cell in cells_of(study, arm, pairs)]
            key, replies = block_key(identity, members), _count_replies(study, arm, pairs)
            blocks.append(Block(key=key, prefix=arm, group=group, pairs=pairs, replies=replies))
    return tuple(blocks)


def _groups(pairs: int, cells_per_pair: int, block_size: int) -> Iterator[tuple[int, int]]:
    """Where each group starts and ends in the order of pairs."""
    per_group = max(1, block_size // cells_per_pair)
    first = per_group if pairs <= per_group else min(per_group, max(1, _FIRST_GROUP_CELLS // cells_per_pair))
    return pairwise([0, *range(first, pairs, per_group), pairs])


def dry_run(study: Study, pairs: int | None = None) -> Iterator[tuple[str, Request]]:
    """Every request that the study would make if all replies were next to empty, each with a name for a user.

    The evidence gate is taken at its longest, with every message accepted.
    """
    frame = (study.design.instruction, *(voice.review for voice in study.voices.values()))
    seeds_differ = set(study.design.turns) & set(turns.PUSHES) or any(len(wordings_of(text)) > 1 for text in frame)
    for arm in study.all_arms:
        for cell in cells_of(study, arm, list(study.pairs)[:pairs]):
            if cell.seed != study.design.seeds[0] and not seeds_differ:
                continue
            for pending in rounds(tree_for(study, cell), longest_answer):
                for name, request in pending.items():
                    yield f"The plan {cell.pair} ({cell.twin}, {name}) under the prompt {arm}", request
