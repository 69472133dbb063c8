"""A GGUF's weights."""

import ctypes
import os
from collections.abc import Sequence
from ctypes import Structure, c_bool, c_char_p, c_float, c_int64, c_size_t, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import llama_cpp as llama

from lab.engine.local.native.devices import Gpu
from lab.engine.local.native.library import ggml, last_errors
from lab.engine.local.native.vocabulary import Vocabulary
from lab.errors import BadInput, DeviceFailed


class _Override(Structure):
    _fields_ = (("pattern", c_char_p), ("buffer_type", c_void_p))


class _GgufParams(Structure):
    _fields_ = (("no_alloc", c_bool), ("context", c_void_p))


@dataclass(frozen=True)
class Offload:
    """Where the weights go. By default, all on the GPUs."""

    gpu_layers: int = -1
    on_cpu: str | None = None
    """A pattern of tensor names."""
    split: tuple[int, ...] = ()
    """The layers on each GPU. Without it, llama.cpp shares them out in proportion to free memory."""


class Model:
    def __init__(
        self,
        path: Path,
        gpus: Sequence[Gpu] = (),
        offload: Offload | None = None,
        dry: bool = False,
        blank_words: "Model | None" = None,
    ) -> None:
        """A `dry` model reads no weights: it only tells shapes and costs.

        With `blank_words`, it gets as many tokens as that model but not their texts, which take most of a dry load.
        """
        offload = offload or Offload()
        params = llama.llama_model_default_params()
        self._devices = (c_void_p * (len(gpus) + 1))(*(gpu.pointer for gpu in gpus))
        params.devices = ctypes.cast(self._devices, c_void_p)
        params.n_gpu_layers = offload.gpu_layers
        params.tensor_split = (c_float * llama.llama_max_devices())(*offload.split)
        if blank_words:
            params.kv_overrides = self._metadata = _without_words(blank_words)
        if dry:
            params.no_alloc, params.load_mode = True, llama.LLAMA_LOAD_MODE_NONE
        if offload.on_cpu:
            cpu = ggml("ggml_backend_cpu_buffer_type", c_void_p)()
            self._overrides = (_Override * 2)(_Override(offload.on_cpu.encode(), cpu))
            params.tensor_buft_overrides = ctypes.cast(self._overrides, c_void_p)
        pointer = llama.llama_model_load_from_file(os.fsencode(path), params)
        if not pointer and dry:
            raise BadInput(
                f"{path}: llama.cpp cannot read this model ({last_errors()}). "
                "Download it again, unless it is of a newer kind."
            )
        if not pointer:
            raise DeviceFailed(f"{path}: llama.cpp could not load the weights ({last_errors()}).")
        self.pointer = pointer
        self.vocabulary = Vocabulary(pointer)
        self.layers = llama.llama_model_n_layer(pointer)
        # What `gpu_layers` counts: also the output, and layers for multi-token prediction, which are never loaded.
        self.all_layers = self.layers + llama.llama_model_n_layer_nextn(pointer) + 1
        self.architecture = self._text("general.architecture")
        self.experts = int(self._text(f"{self.architecture}.expert_count") or 0)
        used = self._text(f"{self.architecture}.expert_used_count")
        self.used_experts = int(used) if used.isdigit() else self.experts
        self.parameters = llama.llama_model_n_params(pointer)
        self.trained_context = llama.llama_model_n_ctx_train(pointer)
        # A recurrent layer keeps only its latest state. A sliding window reuses old KV cells, even with `swa_full`.
        recurrent = llama.llama_model_is_recurrent(pointer) or llama.llama_model_is_hybrid(pointer)
        self.window = 0 if recurrent else llama.llama_model_n_swa(pointer) or None
        template = llama.llama_model_chat_template(pointer, None)
        self.template = template.decode(errors="replace") if template else None

    def _text(self, key: str) -> str:
        value = ctypes.create_string_buffer(128)
        llama.llama_model_meta_val_str(self.pointer, key.encode(), value, len(value))
        return value.value.decode(errors="replace")

    def close(self) -> None:
        llama.llama_model_free(self.pointer)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _without_words(like: Model) -> Any:
    overrides: Any = (llama.llama_model_kv_override * 3)()
    kind, size, _ = overrides
    kind.tag, kind.key, kind.value.val_str = llama.LLAMA_KV_OVERRIDE_TYPE_STR, b"tokenizer.ggml.model", b"none"
    size.tag, size.key = llama.LLAMA_KV_OVERRIDE_TYPE_INT, f"{like.architecture}.vocab_size".encode()
    size.value.val_i64 = like.vocabulary.size
    return overrides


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
