"""Room on disk for a download."""

import math
import shutil
from collections.abc import Mapping
from pathlib import Path

_SPARE = 200_000_000
"""Left over, so that the run itself can be stored."""


def gigabytes(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 100_000_000 else f"{math.ceil(size / 1e6)} MB"


def free(folder: Path) -> int:
    return shutil.disk_usage(_existing(folder)).free


def shortfall(writes: Mapping[Path, int]) -> str | None:
    """What is lacking, in words, to write these bytes into these folders. Some may share a disk."""
    for folder in (folder for folder, size in writes.items() if size):
        need = _SPARE + sum(size for other, size in writes.items() if _disk(other) == _disk(folder))
        if need > free(folder):
            return f"it needs {gigabytes(need)} in {folder}, which has {gigabytes(free(folder))} free"
    return None


def _existing(folder: Path) -> Path:
    return next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())


def _disk(folder: Path) -> int:
    return _existing(folder).stat().st_dev
