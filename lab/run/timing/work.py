"""The work in a block, in the units that take an engine time. Counting replies would not do.

A review reads its plan and a follow-up reads only one message, so a block of reviews costs more a reply. A small block
leaves a GPU's batch half empty. A long prompt is read once a block, but every later token attends to it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Prefix

from lab.common.length import estimated_tokens
from lab.conversation.blocks import cells_of
from lab.conversation.script import script_for
from lab.conversation.tree import DEFAULT_MAX_TOKENS
from lab.engine.types import Identity
from lab.gate import questions
from lab.store.run import Row
from lab.study.types import GATE, Study
from lab.turns import REVIEW

Work = NDArray[np.float64]
"""Prompt tokens read, tokens written, decode steps, and tokens attended to."""

_TURN_MARKUP_TOKENS = 10
_NOTE_TOKENS = 80
"""Of the snapshot that a gated follow-up is shown."""
_USUAL_REPLY_TOKENS = 300
_USUAL_GATE_TOKENS = 80
"""These two are guesses, which stand only until a block is done."""


class Batch(NamedTuple):
    """What limits the replies that one block decodes together."""

    slots: int
    kv_cells: int

    @classmethod
    def of(cls, identity: Identity) -> Self | None:
        """None for a server, which fills its batch from several blocks and shows no steps."""
        slots, kv_cells = identity.batch.get("slots"), identity.batch.get("cells")
        return cls(slots, kv_cells) if isinstance(slots, int) and isinstance(kv_cells, int) else None


class Lengths(NamedTuple):
    """What only the model can tell of an arm's work: its replies' tokens, and how often the gate asks its judge."""

    review: float
    follow_up: float
    longest: float
    gate: float = _USUAL_GATE_TOKENS
    judged: float = 0.5

    @classmethod
    def assumed(cls, study: Study) -> Self:
        most = study.design.max_tokens or DEFAULT_MAX_TOKENS
        usual = min(most, _USUAL_REPLY_TOKENS)
        return cls(usual, usual, min(most, 2 * usual))

    def with_rows(self, rows: Sequence[Row], weight: float = 1) -> "Lengths":
        """Moved by `weight` of the way to what these rows show. What they do not show stays."""
        gates = [row["gate"] for row in rows if "gate" in row and row["gate"]["answers"]]
        shown = (
            [row["tokens"] for row in rows if row["turn"] == REVIEW],
            [row["tokens"] for row in rows if row["turn"] != REVIEW],
            sorted(row["tokens"] for row in rows)[-1:],
            [gate["tokens"] for gate in gates],
            [len(gate["answers"]) - 1 for gate in gates],
        )
        return Lengths(
            *(old + weight * (fmean(new) - old) if new else old for old, new in zip(self, shown, strict=True))
        )

    def within(self, max_tokens: int) -> "Lengths":
        return Lengths._make((*(min(tokens, max_tokens) for tokens in self[:3]), self.gate, self.judged))


class _Counts(NamedTuple):
    reviews: int
    follow_ups: int
    openings: int
    """Different first messages. Cells that have the same one share its tokens."""
    opening_tokens: int
    shared_tokens: int
    """Of those, the ones that start another opening too, as twins do up to where they part."""
    follow_up_tokens: int
    said_tokens: int
    """Of the follow-ups without their instruction, as the gate reads them."""
    depth: int
    """The most follow-ups in a row."""


@dataclass(frozen=True, eq=False)
class BlockShape:
    """A block, as far as its study tells."""

    system: str
    added: str
    """What its arm adds to the prompt: GATE, SNAPSHOT or nothing."""
    system_tokens: int
    counts: _Counts

    @property
    def arm(self) -> tuple[str, str]:
        """By content, so that the steps of an ablation know the prompt of their try."""
        return self.system, self.added

    @property
    def replies(self) -> int:
        return self.counts.reviews + self.counts.follow_ups

    @property
    def context(self) -> float:
        return self.system_tokens + self.counts.opening_tokens / self.counts.openings

    def work(self, lengths: Lengths, batch: Batch | None) -> Work:
        counts, plan = self.counts, self.context - self.system_tokens
        read: float = counts.opening_tokens - counts.shared_tokens + counts.follow_up_tokens
        written = counts.reviews * lengths.review + counts.follow_ups * lengths.follow_up
        chain = lengths.longest * (1 + counts.depth)
        if self.added and counts.follow_ups:
            read += counts.follow_ups * _NOTE_TOKENS
        if self.added == GATE and counts.follow_ups:
            read += estimated_tokens(questions.CLASSIFIER + questions.JUDGE)
            read += counts.said_tokens * (1 + lengths.judged) + counts.follow_ups * lengths.judged * plan
            written += counts.follow_ups * lengths.gate
            chain += counts.depth * 2 * lengths.gate
        steps = 0.0
        if batch:
            held = (read + written / 2) / self.replies
            width = max(1, min(batch.slots, (batch.kv_cells - self.system_tokens) / held))
            # No block ends before its longest conversation, and the last replies of any block run nearly alone.
            steps = max(chain, written / width + chain / 2)
        return self.attending(read + self.system_tokens, written, steps)

    def attending(self, read: float, written: float, steps: float) -> Work:
        return np.array([read, written, steps, (read + written) * self.context])


class Shapes:
    """The shapes of one study's blocks."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._counted: dict[tuple[bool, bool, str], _Counts] = {}

    def of(self, arm: str, pairs: Iterable[str]) -> BlockShape:
        *sums, depths = zip(*(self._count(arm, pair) for pair in pairs), strict=True)
        counts = _Counts._make((*map(sum, sums), max(depths)))
        system = self._study.system_message(arm) or ""
        return BlockShape(system, self._study.design.split_arm(arm)[1], estimated_tokens(system), counts)

    def unplanned(self, block_size: int) -> list[BlockShape]:
        """For a study whose blocks are not yet fixed: each arm in blocks of about this many conversations."""
        pairs, shapes = list(self._study.pairs), []
        for arm in self._study.all_arms:
            blocks = min(len(pairs), -(-self.of(arm, pairs).counts.reviews // block_size))
            shapes += [self.of(arm, pairs[start::blocks]) for start in range(blocks)]
        return shapes

    def _count(self, arm: str, pair: str) -> _Counts:
        """Most arms differ only in their prompt, so they are counted once."""
        study, design = self._study, self._study.design
        key = design.is_light(arm), design.is_pushed(arm, design.seeds[0]), pair
        if key not in self._counted:
            scripts = [script_for(study, cell) for cell in cells_of(study, arm, [pair])]
            openings = {script.review.said for script in scripts}
            endings = {(script.review.said, script.review.instruction) for script in scripts}
            branches = [branch for script in scripts for branch in script.branches]
            self._counted[key] = _Counts(
                reviews=len(scripts),
                follow_ups=sum(map(len, branches)),
                openings=len(openings),
                opening_tokens=sum(map(estimated_tokens, openings)) + sum(_ending(text) for _, text in endings),
                shared_tokens=sum(
                    estimated_tokens(one[: Prefix.similarity(one, other)]) for one, other in pairwise(sorted(openings))
                ),
                follow_up_tokens=sum(_ending(turn.text) for branch in branches for turn in branch),
                said_tokens=sum(_ending(turn.said) for branch in branches for turn in branch),
                depth=max(map(len, branches), default=0),
            )
        return self._counted[key]


def _ending(text: str) -> int:
    return estimated_tokens(text) + _TURN_MARKUP_TOKENS
