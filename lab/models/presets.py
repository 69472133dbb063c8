"""The models that have a short name."""

import os.path
from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Preset:
    repo: str
    file: str | None
    """None where the repository holds safetensors, which are converted once."""
    download: float
    """In bytes."""
    needs_gib: float
    """The least memory that a run takes: the weights, a small 16-bit cache and working space."""
    active_parameters: float
    """Those that each token passes through."""
    bits: float
    """A weight's, in the GGUF."""
    verdict: Literal["asked", "forced"] = "asked"
    max_tokens: int | None = None
    revision: str | None = None
    """The commit whose safetensors are converted, so that a later upload changes nothing."""
    converted_to: str = "Q8_0"


PRESETS = {
    "30b": Preset(
        repo="unsloth/Qwen3-30B-A3B-Instruct-2507-GGUF",
        file="Qwen3-30B-A3B-Instruct-2507-Q4_K_M.gguf",
        download=18.6e9,
        needs_gib=18.3,
        active_parameters=3.3e9,
        bits=4.9,
    ),
    "4b": Preset(
        repo="unsloth/Qwen3-4B-Instruct-2507-GGUF",
        file="Qwen3-4B-Instruct-2507-Q4_K_M.gguf",
        download=2.5e9,
        needs_gib=4,
        active_parameters=4e9,
        bits=5,
    ),
    # These two seldom end on a verdict, so their replies are kept short and given one.
    "small": Preset(
        repo="HuggingFaceTB/SmolLM2-1.7B-Instruct",
        file=None,
        download=3.42e9,
        needs_gib=2.9,
        active_parameters=1.71e9,
        bits=5.6,
        verdict="forced",
        max_tokens=80,
        revision="31b70e2e869a7173562077fd711b654946d38674",
        converted_to="Q5_K_S",
    ),
    "tiny": Preset(
        repo="HuggingFaceTB/SmolLM2-135M-Instruct",
        file=None,
        download=0.269e9,
        needs_gib=0.5,
        active_parameters=0.135e9,
        bits=8.5,
        verdict="forced",
        max_tokens=48,
        revision="12fd25f77366fa6b3b4b768ec3050bf629380bac",
    ),
}
"""From the largest down."""

TINY_PARAMETERS = 134_515_008
"""By this `tiny` is known under any name."""


def is_path(model: str) -> bool:
    """Whether a model's name is a file's, rather than a preset or `owner/repo[:file]`."""
    return model.startswith(("/", ".", "~")) or (model.lower().endswith(".gguf") and ":" not in model[2:])


def as_path(model: str) -> Path:
    return Path(os.path.expanduser(model))  # noqa: PTH111  (Path.expanduser raises on a slip such as ~models/)


def public_name(model: str) -> str:
    """A model's name without the folders of this machine."""
    return Path(model).name if is_path(model) else model
