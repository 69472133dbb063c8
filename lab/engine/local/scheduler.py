"""Moving one block's conversations through the cache's slots. Nothing here depends on time, so it repeats exactly."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

from lab.engine.local.cache import Cache, Memory
from lab.engine.local.generation import Generation, Writer, common_start
from lab.engine.types import Conversation, Replies, Reply, Schema, Tick
from lab.errors import RunFailed

_FIRST_GUESS = 256
"""The tokens expected of a reply until some have ended."""
GROW = 0.5
KIDS = 1.0


@dataclass(order=True)
class _Task:
    """Older conversations come first, so that few are open, and holding cells, at once."""

    conversation: int
    arrival: int
    name: str = field(compare=False)
    generation: Generation = field(compare=False)
    slot: int = field(default=-1, compare=False)


class Scheduler:
    """Every `stride` steps, waiting requests are admitted and their prompts computed; each step then decodes them all.

    Replies are admitted on their expected length, not their greatest. If the cache fills up after all, the youngest
    is evicted, and later recomputed and continued: none is ever cut to make room.
    """

    def __init__(self, memory: Memory, writer: Writer, block: Sequence[Conversation], stride: int, tick: Tick) -> None:
        self._cache = Cache(memory)
        self._writer, self._block, self._stride, self._tick = writer, block, stride, tick
        self._replies: list[dict[str, Reply]] = [{} for _ in block]
        self._asked: list[set[str]] = [set() for _ in block]
        self._arrivals = count()
        self._waiting: list[_Task] = []
        self._running: list[_Task] = []
        self._parked: defaultdict[int, list[int]] = defaultdict(list)
        """By conversation, the slots of ended replies that its next requests will fork from."""
        self._anchor: int | None = None
        self._ended = Counter[str]()

    def run(self) -> list[Replies]:
        for conversation in range(len(self._block)):
            self._ask(conversation)
        self._hold_common_start()
        while self._waiting or self._running:
            self._admit()
            for _ in range(self._stride):
                self._make_room()
                self._step()
                if not self._running or (self._waiting and self._running[0].generation.request.constraint and False):
                    break
        return list(self._replies)

    def _ask(self, conversation: int) -> bool:
        """Queue a conversation's new requests, and say whether there were any."""
        requests = self._block[conversation](self._replies[conversation])
        new = [name for name in requests if name not in self._asked[conversation]]
        self._asked[conversation].update(new)
        for name in new:
            task = _Task(conversation, next(self._arrivals), name, self._writer.start(requests[name]))
            heapq.heappush(self._waiting, task)
        return bool(new)

    def _hold_common_start(self) -> None:
        """What all the block's prompts start with, such as its system message, is computed once and kept."""
        if len(self._waiting) > 1 and self._cache.free_slots > 1:
            tokens = common_start([task.generation.tokens[:-1] for task in self._waiting])
            if tokens:
                self._anchor = self._cache.claim(tokens, self._cache.best_fork(tokens))

    def _admit(self) -> None:
        reserved = sum(map(self._growth, self._running))
        forked = set()
        while self._waiting:
            task = self._waiting[0]
            # The last token is left to the next step, so that prefill needs no logits and equal prompts share it all.
            prompt = task.generation.tokens[:-1]
            fork = self._cache.best_fork(prompt)
            reserved += self._growth(task)
            needed = len(prompt) - fork.length + (reserved if self._running else 1)
            if self._cache.free_slots and needed <= self._cache.free_cells:
                task.slot = self._cache.claim(prompt, fork)
                self._running.append(heapq.heappop(self._waiting))
                if not isinstance(task.generation.request.constraint, Schema):
                    forked.add(task.conversation)
            elif self._running:
                break
            else:
                self._drop_kept_slot()
        self._cache.fill()
        for conversation in sorted(forked - {task.conversation for task in self._waiting}):
            self._unpark(conversation)

    def _growth(self, task: _Task) -> float:
        """The cells to keep free for a reply. Replies end at different times, so it is less than all it will take."""
        generation = task.generation
        expected = (self._ended["tokens"] + _FIRST_GUESS) / (self._ended["replies"] + 1)
        left = min(
            max(expected - generation.generated, expected / 4), generation.request.max_tokens - generation.generated
        )
        return 1 + GROW * left + (0 if self._replies[task.conversation] else KIDS * expected)

    def _make_room(self) -> None:
        while self._cache.free_cells < len(self._running):
            if len(self._running) == 1:
                self._drop_kept_slot()
                continue
            youngest = max(self._running)
            self._running.remove(youngest)
            self._cache.release(youngest.slot)
            heapq.heappush(self._waiting, youngest)

    def _drop_kept_slot(self) -> None:
        """The last resort, when a single request has no room."""
        if self._parked:
            self._unpark(max(self._parked))
        elif self._anchor is not None:
            self._cache.release(self._anchor)
            self._anchor = None
        else:
            raise RunFailed("A conversation has outgrown the cache. Lower design.max_tokens, or free GPU memory.")

    def _unpark(self, conversation: int) -> None:
        for slot in self._parked.pop(conversation, ()):
            self._cache.release(slot)

    def _step(self) -> None:
        tasks = self._running
        logits = self._cache.extend([task.slot for task in tasks], [task.generation.tokens[-1] for task in tasks])
        self._writer.advance([task.generation for task in tasks], logits)
        self._running = [task for task in tasks if not task.generation.reply]
        before = self._ended["replies"]
        for task in tasks:
            if task.generation.reply:
                self._end(task, task.generation.reply)
        self._tick(len(tasks), self._ended["replies"] - before)

    def _end(self, task: _Task, reply: Reply) -> None:
        conversation, constraint = task.conversation, task.generation.request.constraint
        self._replies[conversation][task.name] = reply
        if constraint is None:
            self._ended.update(replies=1, tokens=reply.tokens)
        if self._ask(conversation) and not isinstance(constraint, Schema):
            self._parked[conversation].append(task.slot)
        else:
            self._cache.release(task.slot)
        if len(self._replies[conversation]) == len(self._asked[conversation]):
            self._unpark(conversation)
