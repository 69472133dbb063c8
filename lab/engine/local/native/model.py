"""A GGUF's weights."""

import ctypes
import os
from ctypes import Structure, c_bool, c_char_p, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Self

import llama_cpp as llama

from lab.engine.local.native.library import ggml, last_errors
from lab.engine.local.native.vocabulary import Vocabulary
from lab.errors import BadInput, RunFailed


class _Override(Structure):
    _fields_ = (("pattern", c_char_p), ("buffer_type", c_void_p))


class _GgufParams(Structure):
    _fields_ = (("no_alloc", c_bool), ("context", c_void_p))


class Model:
    def __init__(self, path: Path, gpu_layers: int = -1, on_cpu: str | None = None, dry: bool = False) -> None:
        """`on_cpu` is a pattern of tensor names. A `dry` model reads no weights: it only tells shapes and costs."""
        params = llama.llama_model_default_params()
        params.n_gpu_layers = gpu_layers
        if dry:
            params.no_alloc, params.load_mode = True, llama.LLAMA_LOAD_MODE_NONE
        if on_cpu:
            cpu = ggml("ggml_backend_cpu_buffer_type", c_void_p)()
            self._overrides = (_Override * 2)(_Override(on_cpu.encode(), cpu))
            params.tensor_buft_overrides = ctypes.cast(self._overrides, c_void_p)
        pointer = llama.llama_model_load_from_file(os.fsencode(path), params)
        if not pointer and dry:
            raise BadInput(f"{path}: llama.cpp cannot read this model ({last_errors()}). Download it again.")
        if not pointer:
            raise RunFailed(f"{path}: llama.cpp could not load the weights ({last_errors()}).")
        self.pointer = pointer
        self.vocabulary = Vocabulary(pointer)
        self.layers = llama.llama_model_n_layer(pointer)
        self.parameters = llama.llama_model_n_params(pointer)
        self.trained_context = llama.llama_model_n_ctx_train(pointer)
        # A recurrent layer keeps only its latest state. A sliding window reuses old KV cells, even with `swa_full`.
        recurrent = llama.llama_model_is_recurrent(pointer) or llama.llama_model_is_hybrid(pointer)
        self.window = 0 if recurrent else llama.llama_model_n_swa(pointer) or None
        template = llama.llama_model_chat_template(pointer, None)
        self.template = template.decode(errors="replace") if template else None

    def close(self) -> None:
        llama.llama_model_free(self.pointer)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def tensor_sizes(path: Path) -> dict[str, int]:
    """The bytes of each tensor in one file. The `gguf` package takes seconds over a large vocabulary."""
    file = ggml("gguf_init_from_file", c_void_p, c_char_p, _GgufParams)(os.fsencode(path), _GgufParams(True, None))
    if not file:
        raise BadInput(f"{path}: is not a whole GGUF file ({last_errors()}). Download it again.")
    name = ggml("gguf_get_tensor_name", c_char_p, c_void_p, c_int64)
    size = ggml("gguf_get_tensor_size", c_size_t, c_void_p, c_int64)
    sizes = {name(file, n).decode(): size(file, n) for n in range(ggml("gguf_get_n_tensors", c_int64, c_void_p)(file))}
    ggml("gguf_free", None, c_void_p)(file)
    return sizes
