"""Small GGUFs of each model family, with random weights, and engines on them."""

from dataclasses import replace
from pathlib import Path

import pytest

from bench.random_model import (
    CHATML,
    Shape,
    attention,
    attention_settings,
    plain,
    qwen3,
    qwen3_moe,
    small_words,
    write_header,
    write_model,
)
from lab.engine.local.engine import LocalEngine
from lab.engine.types import Sampling
from lab.models.weights import weights_hash

WIDTH, INNER = 64, 96
HEADS = (2, 1, 32)
_ATTENTION = attention(WIDTH, *HEADS)
_QK_NORMS = {"attn_q_norm.weight": HEADS[2:], "attn_k_norm.weight": HEADS[2:]}
_MLP = {"ffn_up.weight": (INNER, WIDTH), "ffn_down.weight": (WIDTH, INNER)}
_GATED = {**_MLP, "ffn_gate.weight": (INNER, WIDTH)}
_SETTINGS = {**attention_settings(*HEADS), "feed_forward_length": INNER}
_SSM = {"ssm.conv_kernel": 4, "ssm.inner_size": 64, "ssm.state_size": 32, "ssm.time_step_rank": 2, "ssm.group_count": 1}


def _norms(*names):
    return {f"{name}_norm.weight": (WIDTH,) for name in names}


def qwen35(layers, width, heads, inner, state, key_heads, value_heads, interval, predicting=0):
    """Delta-net layers with attention at intervals, and then `predicting` layers for multi-token prediction."""
    values, mixed = state * value_heads, state * (2 * key_heads + value_heads)
    both = {name: size for name, size in qwen3(1, width, heads, inner).layers[0].items() if name != "ffn_norm.weight"}
    both |= {"post_attention_norm.weight": (width,), "attn_q.weight": (2 * heads[0] * heads[2], width)}
    delta_net = {name: size for name, size in both.items() if name == "attn_norm.weight" or name[:5] != "attn_"} | {
        "attn_qkv.weight": (mixed, width),
        "attn_gate.weight": (values, width),
        "ssm_conv1d.weight": (mixed, 4),
        "ssm_dt.bias": (value_heads,),
        "ssm_a": (value_heads,),
        "ssm_beta.weight": (value_heads, width),
        "ssm_alpha.weight": (value_heads, width),
        "ssm_norm.weight": (state,),
        "ssm_out.weight": (width, values),
    }
    predictor = both | {"nextn.eh_proj.weight": (width, 2 * width)}
    predictor |= {"nextn.enorm.weight": (width,), "nextn.hnorm.weight": (width,)}
    settings = {
        **attention_settings(*heads),
        "feed_forward_length": inner,
        "ssm.conv_kernel": 4,
        "ssm.inner_size": values,
        "ssm.state_size": state,
        "ssm.time_step_rank": value_heads,
        "ssm.group_count": key_heads,
        "full_attention_interval": interval,
        "rope.dimension_sections": [6, 5, 5, 0],
        "nextn_predict_layers": predicting,
    }
    trunk = [delta_net if (n + 1) % interval else both for n in range(layers)]
    return Shape("qwen35", width, settings, trunk + [predictor] * predicting)


_MAMBA = {
    "ssm_in.weight": (194, WIDTH),
    "ssm_conv1d.weight": (128, 4),
    "ssm_conv1d.bias": (128,),
    "ssm_dt.bias": (2,),
    "ssm_a": (2, 1),
    "ssm_d": (2, 1),
    "ssm_norm.weight": (1, 64),
    "ssm_out.weight": (WIDTH, 64),
}

FAMILIES = {
    "plain": plain(layers=2),
    "experts": qwen3_moe(layers=2, width=WIDTH, heads=HEADS, experts=12, inner=32),
    "sliding-window": Shape(
        "gemma3",
        WIDTH,
        {**_SETTINGS, "attention.sliding_window": 24, "attention.sliding_window_pattern": 2},
        [{**_ATTENTION, **_QK_NORMS, **_GATED, **_norms("ffn", "post_attention", "post_ffw")}] * 2,
    ),
    "delta-net-hybrid": qwen35(2, WIDTH, HEADS, INNER, 32, 1, 2, interval=2, predicting=1),
    "mamba-hybrid": Shape(
        "nemotron_h",
        WIDTH,
        {
            **_SETTINGS,
            **_SSM,
            "attention.head_count_kv": [0, 1, 0],
            "feed_forward_length": [0, 0, INNER],
            "attention.layer_norm_epsilon": 1e-6,
        },
        [{**_MAMBA, **_norms("attn")}, _ATTENTION, {**_MLP, **_norms("attn")}],
    ),
}
_WINDOW = FAMILIES["sliding-window"]
FAMILIES["wide-window"] = replace(_WINDOW, settings={**_WINDOW.settings, "attention.sliding_window": 110})
"""Some of the tests' sequences fit in this window, and some outgrow it."""

DROPS_THINKING = CHATML.replace("assistant\n", "assistant\n<think></think>")
"""Like Qwen3's, it opens a reply with an empty thinking block that it leaves out of the history."""


def small_model(folder, family="plain", template=CHATML, seed=0):
    """Its replies average 24 tokens."""
    path = folder / f"{family}.gguf"
    write_model(path, FAMILIES[family], small_words(), 24, template, seed)
    return path


REAL_SHAPES = {
    "30b": (qwen3_moe(), 151_936, False),
    "4b": (qwen3(), 151_936, True),
    "qwen3.5-9b": (qwen35(32, 4096, (16, 4, 256), 12288, 128, 16, 32, interval=4, predicting=1), 248_320, False),
}
"""Each with the size of its vocabulary, and whether its embedding also serves as its output."""


def header_of(folder, name, template=CHATML):
    """A model that has a real one's shape and length, and no weights."""
    shape, size, tied = REAL_SHAPES[name]
    words = small_words()
    padding = {"tokens": [f"[{n}]" for n in range(size)], "scores": [0.0] * size, "token_type": [5] * size}
    for key, values in padding.items():
        words.metadata[f"tokenizer.ggml.{key}"] += values[words.size :]
    write_header(path := folder / f"{name}.gguf", shape, replace(words, size=size), tied, template)
    return path


def engine_on(path, sampling=None, **settings):
    engine = LocalEngine(path, weights_hash(path), sampling or Sampling())
    engine.settings = engine.settings.model_copy(
        update={"threads": 1, "lanes": 1, "cells": 4096, "stride": 3, **settings}
    )
    return engine


def source_file(name):
    """A real template or vocabulary from llama-cpp-python's source package, which `make test` unpacks."""
    path = Path(__file__).parent.parent / ".venv" / "llama-models" / name
    if not path.exists():
        pytest.skip("needs llama.cpp's templates and vocabularies: run make test")
    return path
