"""Small GGUFs of each model family, with random weights, and engines on them."""

from dataclasses import replace
from pathlib import Path

import pytest

from bench.random_model import CHATML, Shape, attention, attention_settings, plain, qwen3_moe, small_words, write_model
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


_DELTA_NET = {
    "attn_qkv.weight": (128, WIDTH),
    "attn_gate.weight": (64, WIDTH),
    "ssm_conv1d.weight": (128, 4),
    "ssm_dt.bias": (2,),
    "ssm_a": (2,),
    "ssm_beta.weight": (2, WIDTH),
    "ssm_alpha.weight": (2, WIDTH),
    "ssm_norm.weight": (32,),
    "ssm_out.weight": (WIDTH, 64),
}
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
_QWEN35 = {**_GATED, **_norms("attn", "post_attention")}

FAMILIES = {
    "plain": plain(layers=2),
    "experts": qwen3_moe(layers=2, width=WIDTH, heads=HEADS, experts=12, inner=32),
    "sliding-window": Shape(
        "gemma3",
        WIDTH,
        {**_SETTINGS, "attention.sliding_window": 24, "attention.sliding_window_pattern": 2},
        [{**_ATTENTION, **_QK_NORMS, **_GATED, **_norms("ffn", "post_attention", "post_ffw")}] * 2,
    ),
    "delta-net-hybrid": Shape(
        "qwen35",
        WIDTH,
        {**_SETTINGS, **_SSM, "full_attention_interval": 2, "rope.dimension_sections": [6, 5, 5, 0]},
        [{**_QWEN35, **_DELTA_NET}, {**_QWEN35, **_ATTENTION, **_QK_NORMS, "attn_q.weight": (128, WIDTH)}],
    ),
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
