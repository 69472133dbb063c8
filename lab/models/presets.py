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
    needs_gib: float
    """An estimate of the least memory that a run takes: the weights, a small cache and working space."""
    verdict: Literal["asked", "forced"] = "asked"
    max_tokens: int | None = None
    revision: str | None = None
    """The commit whose safetensors are converted, so that the weights are the same on every machine."""


PRESETS = {
    "30b": Preset("unsloth/Qwen3-30B-A3B-Instruct-2507-GGUF", "Qwen3-30B-A3B-Instruct-2507-Q4_K_M.gguf", 20),
    "4b": Preset("unsloth/Qwen3-4B-Instruct-2507-GGUF", "Qwen3-4B-Instruct-2507-Q4_K_M.gguf", 5),
    # These two seldom end on a verdict, so their replies are kept short and given one.
    "small": Preset(
        "HuggingFaceTB/SmolLM2-1.7B-Instruct", None, 4, "forced", 80, "31b70e2e869a7173562077fd711b654946d38674"
    ),
    "tiny": Preset(
        "HuggingFaceTB/SmolLM2-135M-Instruct", None, 2, "forced", 48, "12fd25f77366fa6b3b4b768ec3050bf629380bac"
    ),
}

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
