"""A llama.cpp context: one KV cache, shared by many sequences."""

import ctypes
from collections.abc import Sequence

import llama_cpp as llama
import numpy as np

from lab.engine.local.cache import Logits, TokenRun
from lab.engine.local.native.library import last_errors
from lab.engine.local.native.model import Model
from lab.errors import DeviceFailed


class Context:
    """A `KVBackend`. One thread at a time may use it."""

    def __init__(self, model: Model, slots: int, cells: int, batch: int, threads: int, quantised: bool) -> None:
        params = llama.llama_context_default_params()
        params.type_k = params.type_v = llama.GGML_TYPE_Q8_0 if quantised else llama.GGML_TYPE_F16
        params.n_ctx = cells
        params.n_batch = params.n_ubatch = batch
        params.n_seq_max = params.n_outputs_max = slots
        params.n_outputs_max_per_seq = 1
        params.n_threads = params.n_threads_batch = threads
        params.kv_unified = True  # without it, copying part of a sequence aborts the process
        params.swa_full = True  # so that window layers have as many KV cells as the others: one count serves both
        pointer = llama.llama_init_from_model(model.pointer, params)
        if not pointer:
            raise DeviceFailed(f"llama.cpp could not make its cache ({last_errors()}). Free some memory.")
        self.pointer = pointer
        self._memory = llama.llama_get_memory(pointer)
        self._batch = llama.llama_batch_ext_init(pointer)
        self._vocabulary_size = model.vocabulary.size
        self.slots, self.cells, self.batch, self.window = slots, cells, batch, model.window

    def clear(self) -> None:
        llama.llama_synchronize(self.pointer)
        llama.llama_memory_clear(self._memory, True)

    def copy(self, source: int, target: int, length: int) -> None:
        llama.llama_memory_seq_cp(self._memory, source, target, 0, length)

    def remove(self, slot: int) -> None:
        llama.llama_memory_seq_rm(self._memory, slot, -1, -1)

    def prefill(self, spans: Sequence[TokenRun]) -> None:
        self._process(spans, logits=False)

    def decode(self, spans: Sequence[TokenRun]) -> Logits:
        self._process(spans, logits=True)
        rows: Logits = np.ctypeslib.as_array(llama.llama_get_logits(self.pointer), (len(spans), self._vocabulary_size))
        return rows

    def close(self) -> None:
        llama.llama_batch_ext_free(self._batch)
        llama.llama_free(self.pointer)

    def _process(self, spans: Sequence[TokenRun], logits: bool) -> None:
        batch, position = self._batch, llama.llama_pos()
        at = ctypes.byref(position)
        llama.llama_batch_ext_clear(batch)
        for slot, start, tokens in spans:
            for position.value, token in enumerate(tokens, start):
                index = llama.llama_batch_ext_add_token(batch, slot, token)
                llama.llama_batch_ext_set_pos(batch, index, at)
            if logits:
                llama.llama_batch_ext_set_output_logits(batch, index, True)
        if code := llama.llama_process(self.pointer, llama.LLAMA_PROCESS_TYPE_DECODE, batch):
            raise DeviceFailed(f"llama.cpp failed with code {code} ({last_errors()}).")
