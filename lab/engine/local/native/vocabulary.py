"""A model's tokens, and grammars over them."""

import ctypes
from collections.abc import Iterable

import llama_cpp as llama
import numpy as np
from llama_cpp.llama_grammar import json_schema_to_gbnf
from numpy.typing import NDArray

from lab.engine.local.native.library import last_errors
from lab.errors import RunFailed

_CANDIDATE = np.dtype([("id", np.int32), ("logit", np.float32), ("p", np.float32)])


class Vocabulary:
    def __init__(self, model: llama.llama_model_p) -> None:
        pointer = llama.llama_model_get_vocab(model)
        assert pointer
        self.pointer = pointer
        self.size = llama.llama_vocab_n_tokens(pointer)
        self.bos = llama.llama_vocab_bos(pointer)
        self.eos = llama.llama_vocab_eos(pointer)
        self.adds_bos = llama.llama_vocab_get_add_bos(pointer)
        self._pieces: dict[int, bytes] = {}

    def encode(self, text: str) -> list[int]:
        """With special tokens read as such, and no BOS added."""
        data = text.encode()
        tokens = (llama.llama_token * (len(data) + 8))()
        count = llama.llama_tokenize(self.pointer, data, len(data), tokens, len(tokens), False, True)
        return tokens[:count]

    def decode(self, tokens: Iterable[int]) -> str:
        """With special tokens written out, so that thinking tags can be seen."""
        return b"".join(map(self._piece, tokens)).decode(errors="replace")

    def ends_turn(self, token: int) -> bool:
        return bool(llama.llama_vocab_is_eog(self.pointer, token))

    def special_texts(self) -> tuple[list[str], list[str]]:
        """The texts that tokenise as a control token, and those that tokenise as a user-defined one."""
        kinds = [llama.llama_vocab_get_attr(self.pointer, token) for token in range(self.size)]

        def texts(kind: int) -> list[str]:
            raw = (llama.llama_vocab_get_text(self.pointer, token) for token, k in enumerate(kinds) if k & kind)
            return [text.decode(errors="replace") for text in raw]

        control = llama.LLAMA_TOKEN_ATTR_CONTROL | llama.LLAMA_TOKEN_ATTR_UNKNOWN
        return texts(control), texts(llama.LLAMA_TOKEN_ATTR_USER_DEFINED)

    def _piece(self, token: int) -> bytes:
        if token not in self._pieces:
            size = abs(llama.llama_token_to_piece(self.pointer, token, None, 0, 0, True))
            buffer = ctypes.create_string_buffer(size)
            llama.llama_token_to_piece(self.pointer, token, buffer, size, 0, True)
            self._pieces[token] = buffer.raw
        return self._pieces[token]


class Grammar:
    """How far a reply has come in a JSON schema."""

    def __init__(self, vocabulary: Vocabulary, schema: str) -> None:
        self._sampler = llama.llama_sampler_init_grammar(
            vocabulary.pointer, json_schema_to_gbnf(schema).encode(), b"root"
        )
        if not self._sampler:
            raise RunFailed(f"llama.cpp cannot follow a JSON schema ({last_errors()}).")

    def allows(self, tokens: NDArray[np.intp]) -> NDArray[np.bool_]:
        candidates = np.zeros(len(tokens), _CANDIDATE)
        candidates["id"] = tokens
        data = candidates.ctypes.data_as(llama.llama_token_data_p)
        llama.llama_sampler_apply(
            self._sampler, ctypes.byref(llama.llama_token_data_array(data, len(tokens), -1, False))
        )
        allowed: NDArray[np.bool_] = np.isfinite(candidates["logit"])
        return allowed

    def accept(self, token: int) -> None:
        llama.llama_sampler_accept(self._sampler, token)

    def __del__(self) -> None:
        if getattr(self, "_sampler", None):
            llama.llama_sampler_free(self._sampler)
