"""Which of a hub repository's GGUFs a name means."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from lab.errors import BadInput
from lab.models.weights import part_names

DEFAULT_QUANT = "Q4_K_M"

_COMPANION = re.compile(r"mmproj|^imatrix|\.imatrix|^(mtp|dflash|eagle3|dspark)-", re.IGNORECASE)
"""GGUFs that serve a model: vision projectors, importance matrices, and drafts for speculative decoding."""
_DRAFT = re.compile(r"(mtp|dflash|eagle3|dspark)-")
"""Within a name it marks a draft, as llama.cpp takes it, but it may also be part of a whole model's name."""


def choose(repo: str, wanted: str, files: Iterable[str]) -> list[str]:
    """All parts of the one GGUF that `wanted` means: a file, a quantisation, or nothing for the default."""
    ggufs = {file for file in files if file.lower().endswith(".gguf")}
    firsts = sorted({part_names(file)[0] for file in ggufs})
    if not firsts:
        raise BadInput(f"{repo}: holds no GGUF file. Name a repository that does; their names often end in -GGUF.")
    matches = _by_file(wanted, firsts) if wanted.lower().endswith(".gguf") else _by_quant(wanted, firsts)
    if len(matches) != 1:
        found = "more than one GGUF" if matches else "no GGUF"
        raise BadInput(
            f"{repo}: holds {found} for {wanted or DEFAULT_QUANT}. Name one of these:",
            *(f"  {repo}:{file}" for file in matches or firsts),
        )
    names = part_names(matches[0])
    if missing := [name for name in names if name not in ggufs]:
        raise BadInput(f"{repo}: lacks {', '.join(missing)}, so that model is not whole. Name another.")
    return names


def _by_file(wanted: str, files: list[str]) -> list[str]:
    first = part_names(wanted)[0]
    return [first] if first in files else [file for file in files if PurePosixPath(file).name == first]


def _by_quant(wanted: str, files: list[str]) -> list[str]:
    models = [file for file in files if not _COMPANION.search(PurePosixPath(file).name)]
    if not wanted and len(models) == 1:
        return models
    # Whole and last in the name, so that Q4_K is not Q4_K_M, Q4_K_M is not IQ4_K_M, and F16 is not BF16.
    ending = re.compile(rf"(^|[-._/]){re.escape(wanted or DEFAULT_QUANT)}(-\d{{5}}-of-\d{{5}})?\.gguf$", re.IGNORECASE)
    matches = [file for file in models if ending.search(file)]
    return [file for file in matches if not _DRAFT.search(PurePosixPath(file).name)] or matches
