"""Cutting a study into blocks: one arm on one group of pairs, generated and stored whole."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product

from lab import turns
from lab.conversation.gated import longest_answer
from lab.conversation.script import Cell, follow_ups
from lab.conversation.tree import tree_for
from lab.engine.rehearsal import rounds
from lab.engine.types import Identity, Request
from lab.frozen import Frozen, digest
from lab.plurals import count
from lab.study.subset import spread
from lab.study.types import TWINS, Study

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
    arms: int
    voices: int
    seeds: int
    replies: int

    def __str__(self) -> str:
        return (
            f"{count(self.pairs, 'pair')} × 2 twins × {count(self.arms, 'prefix', 'prefixes')} × "
            f"{count(self.voices, 'voice')} × {count(self.seeds, 'seed')}: "
            f"{self.pairs * 2 * self.arms * self.voices * self.seeds:,} cells, {self.replies:,} replies"
        )


def cells_of(study: Study, prefix: str, pairs: Sequence[str]) -> list[Cell]:
    """In an order that keeps cells with the same opening next to each other, for the engine to share."""
    members = product(pairs, study.design.voices, TWINS, study.design.seeds)
    return [Cell(pair, twin, prefix, voice, seed) for pair, voice, twin, seed in members]


def _count_replies(study: Study, pairs: Sequence[str]) -> int:
    """The replies of one arm on some pairs."""
    cells = cells_of(study, study.design.arms[0], pairs)
    return sum(1 + sum(len(follow_ups(study, cell, turn)) for turn in study.design.turns) for cell in cells)


def size_of(study: Study) -> Size:
    design = study.design
    replies = _count_replies(study, list(study.pairs)) * len(design.arms)
    return Size(len(study.pairs), len(design.arms), len(design.voices), len(design.seeds), replies)


def plan_blocks(study: Study, identity: Identity) -> tuple[Block, ...]:
    """Every arm on one group of pairs, then the next group, so that a partial run holds a comparison."""
    order = spread(study.pairs)
    cells = len(cells_of(study, study.design.arms[0], order[:1]))
    per_group = max(1, identity.block_size // cells)
    first = per_group if len(order) <= per_group else min(per_group, max(1, _FIRST_GROUP_CELLS // cells))
    blocks = []
    for group, (start, end) in enumerate(pairwise([0, *range(first, len(order), per_group), len(order)])):
        pairs = tuple(order[start:end])
        replies = _count_replies(study, pairs)
        for arm in study.design.arms:
            members = [(cell._replace(prefix=""), tree_for(study, cell)) for cell in cells_of(study, arm, pairs)]
            key = digest(identity.key, members)[:32]
            blocks.append(Block(key=key, prefix=arm, group=group, pairs=pairs, replies=replies))
    return tuple(blocks)


def rehearse(study: Study, pairs: int | None = None) -> Iterator[tuple[str, Request]]:
    """Every request that the study would make if all replies were empty, each with a name for a user.

    A gate is rehearsed at its longest, with every message accepted.
    """
    for arm in study.design.arms:
        for cell in cells_of(study, arm, list(study.pairs)[:pairs]):
            if cell.seed != study.design.seeds[0] and not set(study.design.turns) & set(turns.PUSHES):
                continue  # only a push is worded differently from seed to seed
            for pending in rounds(tree_for(study, cell), longest_answer):
                for name, request in pending.items():
                    yield f"fixtures/{cell.pair}.yaml ({cell.twin}, {name}) under the prefix {arm}", request
