"""Following an engine's work, block by block, to tell the time that is left."""

import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from math import log
from time import monotonic

import numpy as np

from lab.conversation.tree import DEFAULT_MAX_TOKENS
from lab.engine.types import Identity
from lab.run.timing.costs import CostFit, assumed_costs
from lab.run.timing.pace import Pace
from lab.run.timing.work import Batch, BlockShape, Lengths, Work
from lab.store.run import Row
from lab.study.types import GATE, Study

_Arm = tuple[str, str]
_SECONDS_THAT_REPLACE_AN_EARLIER_PACE = 20
_ROWS_OF_A_GUESS = 4
"""What is borrowed from other arms counts as this many of an arm's own replies."""


@dataclass
class _Flight:
    """What is done of a block."""

    work: Work = field(default_factory=lambda: np.zeros(4))
    replies: int = 0
    running: int = 0
    """The replies that were in its last step, where the engine shows steps."""


class Meter:
    """One serves all the runs of a command. Any thread may call it."""

    def __init__(self, study: Study, identity: Identity, earlier: Pace | None = None) -> None:
        self._lock = threading.RLock()
        self._batch, self._block_size, self._earlier = Batch.of(identity), identity.block_size, earlier
        self._max_tokens = study.design.max_tokens or DEFAULT_MAX_TOKENS
        self._costs = CostFit(assumed_costs(self._batch))
        self._pooled = earlier.lengths.within(self._max_tokens) if earlier else Lengths.assumed(study)
        self._lengths: dict[_Arm, Lengths] = {}
        self._rows = Counter[_Arm]()
        self._seen: dict[_Arm, int] = {}
        """The tokens of each arm's prompt, for the arms whose replies have been seen."""
        self._done: dict[str, tuple[Work, Work]] = {}
        """By what an arm adds to its prompt, the work that finished blocks took, and what their shapes foretold."""
        self.replies = 0
        self._reports_reading = self._distracted = False
        self._waiting: dict[BlockShape, _Flight | None] = {}
        self._last = monotonic()

    def expect(self, shapes: Iterable[BlockShape]) -> None:
        """All that is still to do. The clock starts anew, so that loading and waiting count as no work's cost."""
        with self._lock:
            self._waiting, self._last = dict.fromkeys(shapes), monotonic()

    def advance(self, shape: BlockShape, tokens: int, replies: int, read: float) -> None:
        """As an engine's `ProgressCallback` tells. Where none tells of reading, a reply brings its share of that."""
        with self._lock:
            if shape not in self._waiting or replies < 0 or not (tokens or replies or read):
                return
            self._reports_reading |= bool(read)
            if replies and not self._reports_reading:
                read = shape.work(self._lengths_of(shape), None)[0] * replies / shape.replies
            flight = self._waiting[shape] = self._waiting[shape] or _Flight()
            work, now = shape.attending(read, tokens, bool(self._batch and tokens)), monotonic()
            flight.work += work
            flight.replies += replies
            self.replies += replies
            if self._batch:
                flight.running = max(0, (tokens or flight.running) - replies)
            if not self._distracted:
                self._costs.add(now - self._last, work)
            self._last = now

    def distract(self, distracted: bool) -> None:
        """While the process does something else too, work counts as done, but its time says nothing of its cost."""
        with self._lock:
            self._distracted, self._last = distracted, monotonic()

    def learn(self, shape: BlockShape, rows: Sequence[Row]) -> None:
        """From a whole block, whether it was just generated or is from before."""
        with self._lock:
            flight = self._waiting.pop(shape, None)
            if not rows:
                return
            lengths, before = self._lengths_of(shape), self._rows[shape.arm]
            borrowed = _ROWS_OF_A_GUESS if self._seen else 0
            self._lengths[shape.arm] = lengths.with_rows(rows, len(rows) / (len(rows) + before + borrowed))
            self._pooled = self._pooled.with_rows(rows, len(rows) / (len(rows) + self._rows.total()))
            self._rows[shape.arm] += len(rows)
            self._seen[shape.arm] = shape.system_tokens
            if flight:
                took, foretold = self._done.get(shape.added, (0, 0))
                own = shape.work(lengths.with_rows(rows), self._batch)
                self._done[shape.added] = took + flight.work, foretold + own

    def has_seen(self, shape: BlockShape) -> bool:
        return shape.arm in self._seen

    def seconds_left(self) -> float | None:
        """None while nothing is known of the engine's speed."""
        with self._lock:
            too_soon = self._earlier and self._costs.seconds < _SECONDS_THAT_REPLACE_AN_EARLIER_PACE
            costs = None if too_soon else self._fitted()
            if costs is None and self._earlier:
                costs = np.array(self._earlier.costs) / self._correction("")
            if costs is None:
                return None
            lengths: dict[_Arm, Lengths] = {}
            correction, left = cache(self._correction), np.zeros(4)
            for shape, flight in self._waiting.items():
                if shape.arm not in lengths:
                    lengths[shape.arm] = self._lengths_of(shape)
                work = shape.work(lengths[shape.arm], self._batch) * correction(shape.added)
                left += np.maximum(work - flight.work, 0) if flight else work
            return float(costs @ left)

    def pace(self) -> Pace | None:
        """What was measured. None until a reply has ended."""
        with self._lock:
            if (costs := self._fitted()) is None:
                return None
            return Pace(
                costs=tuple(costs * self._correction("")),
                lengths=self._pooled if self._seen else self._lengths_in_flight(),
                batch=self._batch,
                block_size=self._block_size,
                measured=date.today(),
            )

    @property
    def seconds_measured(self) -> float:
        with self._lock:
            return self._costs.seconds

    def _fitted(self) -> Work | None:
        return self._costs.fitted() if self.replies else None

    def _lengths_of(self, shape: BlockShape) -> Lengths:
        """An arm that has not run takes the replies of those whose prompts are most alike in length."""
        if shape.arm in self._lengths:
            return self._lengths[shape.arm]
        if not self._seen:
            return self._lengths_in_flight()
        size = log(100 + shape.system_tokens)
        weights = [1 / (0.3 + abs(log(100 + tokens) - size)) ** 2 for tokens in self._seen.values()]
        alike = np.average([self._lengths[arm][:3] for arm in self._seen], axis=0, weights=weights)
        return self._pooled._replace(review=alike[0], follow_up=alike[1], longest=alike[2])

    def _lengths_in_flight(self) -> Lengths:
        """Before any block is whole: the tokens for each reply, of which a running one is taken to be half done."""
        flights = [each for shape, each in self._waiting.items() if each and shape.added != GATE]
        if not (ended := sum(each.replies for each in flights)):
            return self._pooled
        usual = sum(each.work[1] for each in flights) / (ended + sum(each.running for each in flights) / 2)
        return self._pooled._replace(review=usual, follow_up=usual, longest=2 * usual).within(self._max_tokens)

    def _correction(self, added: str) -> Work:
        """For what a shape cannot know, such as the tokenizer, and what the engine's cache really shares."""
        if not (found := self._done.get(added) or self._done.get("")):
            return np.ones(4)
        correction: Work = (found[0] + 1) / (found[1] + 1)
        return correction
