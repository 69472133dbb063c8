"""Which tokens each sequence holds, and which KV cells it shares. Integers only: no tensor is touched."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Logits = NDArray[np.float32]


class TokenRun(NamedTuple):
    """Tokens to compute in one slot, from a position on."""

    slot: int
    start: int
    tokens: Sequence[int]


class KVBackend(Protocol):
    """What the cache needs of a llama.cpp context."""

    slots: int
    cells: int
    """KV cells: each holds the keys and values of one token."""
    batch: int
    window: int | None
    """A sequence this long or longer forgets, and can be forked only at its tip. None if it never does."""

    def clear(self) -> None: ...
    def copy(self, source: int, target: int, length: int) -> None: ...
    def remove(self, slot: int) -> None: ...
    def prefill(self, spans: Sequence[TokenRun]) -> None: ...
    def decode(self, spans: Sequence[TokenRun]) -> Logits: ...


class Fork(NamedTuple):
    """A shared start: the first `length` KV cells can be had from the slot `source`."""

    source: int
    length: int


@dataclass
class _Claim:
    tokens: Sequence[int]
    fork: Fork | None
    """None once it is made."""


class Cache:
    """Slots are claimed one by one, and then filled together, so that what they share is computed once."""

    def __init__(self, backend: KVBackend, on_prefill: Callable[[int], None] = lambda _: None) -> None:
        """`on_prefill` is told how many tokens each batch of prompts held."""
        backend.clear()
        self._backend, self._on_prefill = backend, on_prefill
        self.free_kv_cells = backend.cells
        self._free_slots = set(range(backend.slots))
        self._tokens = np.full((backend.slots, 256), -1, np.int32)
        self._length = np.zeros(backend.slots, np.intp)
        self._computed = np.zeros(backend.slots, np.intp)
        self._shared = np.zeros((backend.slots, backend.slots), np.intp)
        self._claims: dict[int, _Claim] = {}

    @property
    def free_slots(self) -> int:
        return len(self._free_slots)

    def best_fork(self, tokens: Sequence[int]) -> Fork:
        """Only equal tokens are shared: a follow-up's prompt need not extend the tokens of the turn before."""
        self._widen(len(tokens) + 1)
        lengths = (self._tokens[:, : len(tokens) + 1] != np.array([*tokens, -2], np.int32)).argmax(axis=1)
        if (window := self._backend.window) is not None:
            lengths[(lengths < self._computed) & (self._length >= window)] = 0
        source = int(lengths.argmax())
        return Fork(source, int(lengths[source]))

    def claim(self, tokens: Sequence[int], fork: Fork) -> int:
        """A slot that will hold `tokens` after the next `fill`."""
        slot = min(self._free_slots)
        self._free_slots.remove(slot)
        self.free_kv_cells -= len(tokens) - fork.length
        self._widen(len(tokens))
        self._tokens[slot, : len(tokens)] = tokens
        self._length[slot], self._computed[slot] = len(tokens), fork.length
        if fork.length:
            shared = np.minimum(self._shared[fork.source], fork.length)
            shared[fork.source] = fork.length
            self._shared[slot], self._shared[:, slot] = shared, shared
        self._claims[slot] = _Claim(tokens, fork if fork.length else None)
        return slot

    def fill(self) -> None:
        """Compute every claim, in rounds: a slot is forked as soon as its source has reached the fork."""
        while True:
            for slot, claim in self._claims.items():
                if claim.fork and self._has_reached(claim.fork):
                    self._backend.copy(claim.fork.source, slot, claim.fork.length)
                    claim.fork = None
            spans = self._next_spans()
            if not spans:
                break
            self._backend.prefill(spans)
            for span in spans:
                self._computed[span.slot] += len(span.tokens)
            self._on_prefill(sum(len(span.tokens) for span in spans))
        self._claims.clear()

    def extend(self, slots: Sequence[int], tokens: Sequence[int]) -> Logits:
        """Add one token to each slot. Returns a row of logits for each, valid until the next call."""
        starts = self._length[slots]
        self._widen(int(starts.max()) + 1)
        self._tokens[slots, starts] = tokens
        self._length[slots] = self._computed[slots] = starts + 1
        self.free_kv_cells -= len(slots)
        return self._backend.decode(list(map(TokenRun, slots, starts.tolist(), zip(tokens))))

    def release(self, slot: int) -> None:
        self.fill()  # a claim may be waiting to fork from this slot
        self._backend.remove(slot)
        self.free_kv_cells += int(self._length[slot] - self._shared[slot].max())
        self._free_slots.add(slot)
        self._tokens[slot] = -1
        self._shared[slot] = self._shared[:, slot] = self._length[slot] = self._computed[slot] = 0

    def _has_reached(self, fork: Fork) -> bool:
        claim = self._claims.get(fork.source)
        return not (claim and claim.fork) and bool(self._computed[fork.source] >= fork.length)

    def _next_spans(self) -> list[TokenRun]:
        ends = {slot: len(claim.tokens) for slot, claim in self._claims.items() if not claim.fork}
        if self._backend.window is not None:  # pause at each fork, while it is the tip
            for claim in self._claims.values():
                if claim.fork and claim.fork.source in ends:
                    ends[claim.fork.source] = min(ends[claim.fork.source], claim.fork.length)
        spans = []
        room = self._backend.batch
        for slot, end in ends.items():
            start = int(self._computed[slot])
            if tokens := self._claims[slot].tokens[start : min(end, start + room)]:
                spans.append(TokenRun(slot, start, tokens))
                room -= len(tokens)
        return spans

    def _widen(self, width: int) -> None:
        if width > self._tokens.shape[1]:
            self._tokens = np.pad(self._tokens, ((0, 0), (0, width)), constant_values=-1)
