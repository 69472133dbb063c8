"""Moving one block's conversations through the cache's slots. Nothing here depends on time, so it repeats exactly."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count, islice

from lab.engine.dry_run import rounds
from lab.engine.local.cache import Cache, KVBackend
from lab.engine.local.generation import Generation, Sampler, common_start
from lab.engine.types import Conversation, ProgressCallback, Replies, Reply, Schema
from lab.errors import RunFailed

_FIRST_GUESS = 256
"""The tokens expected of a reply until some have ended. A guess, which counts as one reply in the running mean."""

# Replies end at different times and hand back what they hold, so only a share of what they will need is kept free.
# Higher shares admit fewer replies at once; lower ones preempt more, and leave follow-ups waiting. `bench/schedule.py`
# varies each on a simulated GPU. A change alters the batches, and so can alter replies: raise `SCHEDULER_VERSION`.
_GROWTH_SHARE = 0.15
"""Of the KV cells that running replies are still expected to need."""
_FOLLOW_UP_KV_CELL_SHARE = 0.45
"""Of the KV cells that the follow-ups of running first replies are expected to need."""
_FOLLOW_UP_SLOT_SHARE = 0.22
"""Of the slots that those follow-ups will need."""


@dataclass(order=True)
class _Task:
    """Older conversations come first, so that few are open, and holding KV cells, at once."""

    conversation: int
    arrival: int
    name: str = field(compare=False)
    generation: Generation = field(compare=False)
    slot: int = field(default=-1, compare=False)


class Scheduler:
    """Admits waiting requests, computes their prompts, decodes all that run for a stride of steps, and repeats.

    Replies are admitted on their expected length, not their greatest. If the cache fills up after all, the youngest
    is preempted, and later recomputed and continued: none is ever cut to make room.
    """

    def __init__(
        self,
        backend: KVBackend,
        sampler: Sampler,
        block: Sequence[Conversation],
        stride: int,
        on_progress: ProgressCallback,
    ) -> None:
        self._cache = Cache(backend, lambda read: on_progress(0, 0, read))
        self._forgets = backend.window is not None
        self._sampler, self._block, self._stride, self._on_progress = sampler, block, stride, on_progress
        self._replies: list[dict[str, Reply]] = [{} for _ in block]
        self._asked: list[set[str]] = [set() for _ in block]
        self._arrivals = count()
        self._waiting: list[_Task] = []
        self._running: list[_Task] = []
        self._parked: defaultdict[int, list[int]] = defaultdict(list)
        """By conversation, the slots of ended replies that its next requests will fork from."""
        self._anchor: int | None = None
        first, *later = rounds(block[0])
        self._follow_ups = max(map(len, later), default=0)
        self._goes_on = [bool(list(islice(rounds(conversation), 1, 2))) for conversation in block]
        """Whether each conversation has follow-ups. In a try, most have none, and need no room kept for them."""
        self._ended = 1
        self._ended_tokens = min(_FIRST_GUESS, *(request.max_tokens for request in first.values()))

    def run(self) -> list[Replies]:
        for conversation in range(len(self._block)):
            self._ask(conversation)
        self._cache_shared_start()
        while self._waiting or self._running:
            self._schedule()
            self._decode(self._preempt())
            self._collect()
        return list(self._replies)

    def _ask(self, conversation: int) -> bool:
        """Queue a conversation's new requests, and say whether there were any."""
        requests = self._block[conversation](self._replies[conversation])
        new = [name for name in requests if name not in self._asked[conversation]]
        self._asked[conversation].update(new)
        for name in new:
            task = _Task(conversation, next(self._arrivals), name, self._sampler.start(requests[name]))
            heapq.heappush(self._waiting, task)
        return bool(new)

    def _cache_shared_start(self) -> None:
        """The shared start of all the block's prompts, such as its system message, is computed once and kept."""
        if len(self._waiting) > 1 and (tokens := common_start([task.generation.tokens[:-1] for task in self._waiting])):
            self._anchor = self._cache.claim(tokens, self._cache.best_fork(tokens))

    def _schedule(self) -> None:
        forked = set()
        growth = sum(map(self._growth, self._running))
        openings = sum(map(self._opens, self._running))
        while self._waiting:
            task = self._waiting[0]
            # The last token is left to the next step, so that prefill needs no logits and equal prompts share it all.
            prompt = task.generation.tokens[:-1]
            fork = self._cache.best_fork(prompt)
            growth += self._growth(task)
            openings += self._opens(task)
            kv_cells, slots = len(prompt) - fork.length + 1.0, 1.0
            if self._running:
                # Opening too many conversations would leave no room for their follow-ups, and the batch would starve.
                coming = openings * self._follow_ups * self._opens(task)
                kv_cells += growth + coming * self._expected * _FOLLOW_UP_KV_CELL_SHARE
                slots += coming * _FOLLOW_UP_SLOT_SHARE
            if kv_cells <= self._cache.free_kv_cells and slots <= self._cache.free_slots:
                task.slot = self._cache.claim(prompt, fork)
                self._running.append(heapq.heappop(self._waiting))
                if not isinstance(task.generation.request.constraint, Schema):
                    forked.add(task.conversation)
            elif self._running:
                break
            else:
                self._drop_kept_slot()
                growth = openings = 0
        self._cache.fill()
        for conversation in sorted(forked - {task.conversation for task in self._waiting}):
            self._free_parked(conversation)

    @property
    def _expected(self) -> float:
        return self._ended_tokens / self._ended

    def _opens(self, task: _Task) -> bool:
        return self._goes_on[task.conversation] and not self._replies[task.conversation]

    def _growth(self, task: _Task) -> float:
        return self._stride + _GROWTH_SHARE * max(self._expected - task.generation.generated, 0)

    def _preempt(self) -> int:
        """Requeue the youngest replies until the rest can take a step. Returns how many steps there is room for."""
        while self._cache.free_kv_cells < len(self._running):
            if len(self._running) == 1:
                self._drop_kept_slot()
                continue
            youngest = max(self._running)
            self._running.remove(youngest)
            self._cache.release(youngest.slot)
            heapq.heappush(self._waiting, youngest)
        return min(self._stride, self._cache.free_kv_cells // len(self._running))

    def _drop_kept_slot(self) -> None:
        """The last resort, when a single request has no room."""
        if self._parked:
            self._free_parked(max(self._parked))
        elif self._anchor is not None:
            self._cache.release(self._anchor)
            self._anchor = None
        else:
            raise RunFailed("A conversation has outgrown the cache. Lower design.max_tokens, or free GPU memory.")

    def _free_parked(self, conversation: int) -> None:
        for slot in self._parked.pop(conversation, ()):
            self._cache.release(slot)

    def _decode(self, steps: int) -> None:
        """A reply that ends rides along to the stride's end, as llama.cpp reuses its graph only for the same shape.

        It leaves at once from a model that forgets, where its follow-ups need the tip as it is.
        """
        tasks = self._running
        for _ in range(steps):
            unfinished = [task for task in tasks if not task.generation.reply]
            if not unfinished:
                break
            if self._forgets:
                tasks = unfinished
            logits = self._cache.extend([task.slot for task in tasks], [task.generation.tokens[-1] for task in tasks])
            self._sampler.advance([task.generation for task in tasks], logits)
            self._on_progress(len(unfinished), 0, 0)

    def _collect(self) -> None:
        ended = [(task, reply) for task in self._running if (reply := task.generation.reply)]
        self._running = [task for task in self._running if not task.generation.reply]
        for task, reply in ended:
            conversation, constraint = task.conversation, task.generation.request.constraint
            self._replies[conversation][task.name] = reply
            if constraint is None:
                self._ended += 1
                self._ended_tokens += reply.tokens
                self._on_progress(0, 1, 0)
            if self._ask(conversation) and not isinstance(constraint, Schema):
                self._parked[conversation].append(task.slot)
            else:
                self._cache.release(task.slot)
            if len(self._replies[conversation]) == len(self._asked[conversation]):
                self._free_parked(conversation)
