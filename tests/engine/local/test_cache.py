"""The cache's bookkeeping, against a memory that keeps real cells."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lab.engine.local.cache import Cache


class Cells:
    slots, cells, batch = 6, 1000, 5

    def __init__(self, window):
        self.window = window

    def clear(self):
        self.held = {slot: [] for slot in range(self.slots)}

    def copy(self, source, target, length):
        have = len(self.held[source])
        assert not self.held[target]
        assert length == have or (length < have and (self.window is None or have < self.window))
        self.held[target] = self.held[source][:length]

    def remove(self, slot):
        self.held[slot] = []

    def prefill(self, spans):
        assert sum(len(span.tokens) for span in spans) <= self.batch
        self.decode(spans)

    def decode(self, spans):
        for slot, start, tokens in spans:
            assert start == len(self.held[slot])
            self.held[slot] += [[token] for token in tokens]
        return np.zeros((len(spans), 1))


PROMPTS = st.lists(st.lists(st.integers(0, 1), max_size=12), min_size=1, max_size=3)


@given(st.lists(PROMPTS, max_size=10), st.sampled_from([None, 0, 6]), st.randoms())
def test_slots_hold_their_tokens_and_free_cells_are_counted_exactly(waves, window, random):
    backend = Cells(window)
    cache = Cache(backend)
    live = {}
    for prompts in waves:
        while cache.free_slots < len(prompts):
            cache.release(slot := random.choice(list(live)))
            del live[slot]
        for prompt in prompts:
            live[cache.claim(prompt, cache.best_fork(prompt))] = list(prompt)
        cache.fill()
        cache.extend(list(live), [1] * len(live))
        for slot, tokens in live.items():
            tokens.append(1)
            assert [cell[0] for cell in backend.held[slot]] == tokens
        assert cache.free_kv_cells == backend.cells - len({id(cell) for held in backend.held.values() for cell in held})
