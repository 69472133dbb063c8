"""GGUFs with random weights: a real model's cost, and meaningless replies of realistic, varied length.

Random weights alone would never end a reply. Here a few dimensions of the embedding, which no layer writes to, say
which stage a reply is in. Each stage has its own words, a few of which lead on to the next stage, and the last stage
leads to the end of the turn. Lengths are then about gamma-distributed under any engine, with no help from the engine.
"""

import math
import os
import string
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

CHATML = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
_STAGES = 8
_WRITES_RESIDUAL = ("attn_output", "ffn_down", "ssm_out")
_Q4_K_VALUES, _Q4_K_BYTES = 256, 144


@dataclass(frozen=True)
class Shape:
    architecture: str
    width: int
    settings: Mapping[str, Any]
    """Metadata, without the architecture's name before each key."""
    layers: Sequence[Mapping[str, tuple[int, ...]]]
    """Each layer's tensors, in NumPy's order of dimensions."""


@dataclass(frozen=True)
class Words:
    metadata: Mapping[str, Any]
    """The `tokenizer.` keys."""
    size: int
    spoken: Sequence[int]
    """The tokens that replies are made of."""
    end: int


def attention(width: int, heads: int, kv_heads: int, head: int) -> dict[str, tuple[int, ...]]:
    return {
        "attn_norm.weight": (width,),
        "attn_q.weight": (heads * head, width),
        "attn_k.weight": (kv_heads * head, width),
        "attn_v.weight": (kv_heads * head, width),
        "attn_output.weight": (width, heads * head),
    }


def attention_settings(heads: int, kv_heads: int, head: int) -> dict[str, Any]:
    return {
        "attention.head_count": heads,
        "attention.head_count_kv": kv_heads,
        "attention.key_length": head,
        "attention.value_length": head,
    }


def plain(layers: int, width: int = 64, heads: tuple[int, int, int] = (2, 1, 32), inner: int = 96) -> Shape:
    layer = {
        **attention(width, *heads),
        "ffn_norm.weight": (width,),
        "ffn_gate.weight": (inner, width),
        "ffn_up.weight": (inner, width),
        "ffn_down.weight": (width, inner),
    }
    return Shape("llama", width, {**attention_settings(*heads), "feed_forward_length": inner}, [layer] * layers)


def qwen3_moe(
    layers: int = 48,
    width: int = 2048,
    heads: tuple[int, int, int] = (32, 4, 128),
    experts: int = 128,
    inner: int = 768,
) -> Shape:
    """By default, the shape of Qwen3-30B-A3B."""
    layer = {
        **attention(width, *heads),
        "attn_q_norm.weight": heads[2:],
        "attn_k_norm.weight": heads[2:],
        "ffn_norm.weight": (width,),
        "ffn_gate_inp.weight": (experts, width),
        "ffn_gate_exps.weight": (experts, inner, width),
        "ffn_up_exps.weight": (experts, inner, width),
        "ffn_down_exps.weight": (experts, width, inner),
    }
    settings = {
        **attention_settings(*heads),
        "rope.freq_base": 1e6,
        "feed_forward_length": 8 * inner,
        "expert_count": experts,
        "expert_used_count": 8,
        "expert_feed_forward_length": inner,
    }
    return Shape("qwen3moe", width, settings, [layer] * layers)


def qwen3(layers: int = 36, width: int = 2560, heads: tuple[int, int, int] = (32, 8, 128), inner: int = 9728) -> Shape:
    """By default, the shape of Qwen3-4B."""
    base = plain(layers, width, heads, inner)
    layer = {**base.layers[0], "attn_q_norm.weight": heads[2:], "attn_k_norm.weight": heads[2:]}
    return Shape("qwen3", width, base.settings, [layer] * layers)


def small_words() -> Words:
    """SentencePiece with byte fallback, and every pair of lower-case letters as a token and as a word."""
    letters = string.ascii_lowercase
    pairs = [a + b for a in letters for b in letters]
    pieces = ["▁", *string.ascii_letters, *("▁" + a for a in letters), *pairs, *("▁" + pair for pair in pairs)]
    kinds = {"<unk>": 2, "<s>": 3, "<|im_start|>": 3, "<|im_end|>": 3, "<think>": 4, "</think>": 4}
    kinds |= {f"<0x{byte:02X}>": 6 for byte in range(256)} | dict.fromkeys(pieces, 1)
    tokens = list(kinds)
    metadata = {
        "model": "llama",
        "tokens": tokens,
        "scores": [float(token.startswith("▁")) for token in tokens],
        "token_type": list(kinds.values()),
        "bos_token_id": 1,
        "eos_token_id": 3,
        "add_bos_token": True,
        "add_space_prefix": False,
    }
    spoken = range(len(tokens) - len(pairs), len(tokens))
    return Words({f"tokenizer.ggml.{key}": value for key, value in metadata.items()}, len(tokens), list(spoken), 3)


def qwen_words(vocabulary: Path) -> Words:
    """Qwen's vocabulary. Replies use its plain words, which tokenise again as they were sampled, as real text does."""
    fields = gguf.GGUFReader(vocabulary).fields
    metadata = {key: field.contents() for key, field in fields.items() if key.startswith("tokenizer.ggml.")}
    tokens = metadata["tokenizer.ggml.tokens"]
    spoken = [n for n, token in enumerate(tokens) if token[0] == "Ġ" and token[1:].isascii() and token[1:].isalpha()]
    return Words(metadata, len(tokens), spoken, tokens.index("<|im_end|>"))


def write_model(
    path: Path, shape: Shape, words: Words, reply_tokens: int, template: str = CHATML, seed: int = 0
) -> None:
    """Matrices are Q4_K where their size allows, and float otherwise. Replies average `reply_tokens`."""
    rng = np.random.default_rng(seed)
    writer = _writer(path, shape, words, template)
    embedding, output = _staged(shape, words, reply_tokens, rng)
    writer.add_tensor("token_embd.weight", embedding.astype(np.float16))
    if shape.width % _Q4_K_VALUES:
        writer.add_tensor("output.weight", output)
    else:
        q8_0 = gguf.GGMLQuantizationType.Q8_0
        writer.add_tensor("output.weight", gguf.quantize(output, q8_0), raw_dtype=q8_0)
    writer.add_tensor("output_norm.weight", np.ones(shape.width, np.float32))
    largest = max(math.prod(size) for layer in shape.layers for size in layer.values())
    pool = _q4_k_blocks(2 * largest // _Q4_K_VALUES, shape.width**-0.5, rng)
    for n, layer in enumerate(shape.layers):
        for name, size in layer.items():
            data = _tensor(name, size, pool, rng)
            quantised = gguf.GGMLQuantizationType.Q4_K if data.dtype == np.uint8 else None
            writer.add_tensor(f"blk.{n}.{name}", data, raw_dtype=quantised)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def write_header(path: Path, shape: Shape, words: Words, tied: bool = False, template: str = CHATML) -> None:
    """A sparse file with the header and about the length of a Q4_K_M model, for working out its fit."""
    writer, kinds = _writer(path, shape, words, template), gguf.GGMLQuantizationType
    tensors = {"token_embd.weight": (words.size, shape.width), "output_norm.weight": (shape.width,)}
    tensors |= {} if tied else {"output.weight": (words.size, shape.width)}
    wider = {"token_embd.weight" if tied else "output.weight"}
    for n, layer in enumerate(shape.layers):
        tensors |= {f"blk.{n}.{name}": size for name, size in layer.items()}
        eighth = len(shape.layers) // 8
        if n < eighth or n >= 7 * len(shape.layers) // 8 or (n - eighth) % 3 == 2:  # llama.cpp's `use_more_bits`
            wider |= {f"blk.{n}.{name}" for name in layer if name.startswith(("attn_v", "ffn_down"))}
    length = 0
    for name, size in tensors.items():
        exact = len(size) == 1 or size[-1] % _Q4_K_VALUES or "gate_inp" in name
        kind = kinds.F32 if exact else kinds.Q6_K if name in wider else kinds.Q4_K
        count = math.prod(gguf.quant_shape_to_byte_shape(size, kind))
        writer.add_tensor_info(name, size, np.dtype(np.float32), count, kind)
        length += writer.ggml_pad(count, writer.data_alignment)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    writer.close()
    os.truncate(path, writer.ggml_pad(path.stat().st_size, writer.data_alignment) + length)


def _writer(path: Path, shape: Shape, words: Words, template: str) -> gguf.GGUFWriter:
    writer = gguf.GGUFWriter(path, shape.architecture)
    common = {
        "block_count": len(shape.layers),
        "context_length": 40960,
        "embedding_length": shape.width,
        "attention.layer_norm_rms_epsilon": 1e-6,
    }
    metadata = {f"{shape.architecture}.{key}": value for key, value in {**common, **shape.settings}.items()}
    for key, value in {**metadata, **words.metadata, "tokenizer.chat_template": template}.items():
        kind = gguf.GGUFValueType.UINT32 if type(value) is int else gguf.GGUFValueType.get_type(value)
        writer.add_key_value(key, value, kind)
    return writer


def _staged(
    shape: Shape, words: Words, reply_tokens: int, rng: np.random.Generator
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The embedding and the output. Their first dimensions are the stages, and then the end."""
    scale = len(shape.layers)  # so that the token, and not what all layers add in common, picks experts and words
    embedding = rng.standard_normal((words.size, shape.width), np.float32)
    output = rng.standard_normal((words.size, shape.width), np.float32) / math.sqrt(shape.width)
    embedding[:, : _STAGES + 1] = output[:, : _STAGES + 1] = 0
    stage = np.arange(len(words.spoken)) % _STAGES
    leads_on = np.arange(len(words.spoken)) // _STAGES % round(reply_tokens / _STAGES) == 0
    following = np.zeros(words.size, np.intp)
    following[words.spoken] = stage + leads_on
    embedding[np.arange(words.size), following] = 10
    output[words.spoken, stage] = output[words.end, _STAGES] = 4
    return embedding * scale, output


def _q4_k_blocks(count: int, deviation: float, rng: np.random.Generator) -> NDArray[np.uint8]:
    """With every sub-scale and sub-minimum at 63, a value is 63 × (d × q − dmin), for q from 0 to 15."""
    blocks = rng.integers(0, 256, (count, _Q4_K_BYTES), np.uint8)
    d = deviation / (63 * np.arange(16).std())
    blocks[:, :4] = np.array([d, 7.5 * d], np.float16).view(np.uint8)
    blocks[:, 4:16] = 0xFF
    return blocks


def _tensor(name: str, size: tuple[int, ...], pool: NDArray[np.uint8], rng: np.random.Generator) -> NDArray[Any]:
    data: NDArray[Any]
    if "norm" in name:
        return np.ones(size, np.float32)
    if name == "ssm_a":  # a slow decay, so that the state remembers far back
        return np.full(size, -0.01, np.float32)
    if size[-1] % _Q4_K_VALUES or "gate_inp" in name:
        data = rng.standard_normal(size, np.float32) / math.sqrt(size[-1])
    else:
        count = math.prod(size) // _Q4_K_VALUES
        start = rng.integers(len(pool) - count)
        data = pool[start : start + count].reshape(*size[:-1], -1)
    if name.startswith(_WRITES_RESIDUAL):
        data = data.copy()
        data[..., : _STAGES + 1, :] = 0
    return data
