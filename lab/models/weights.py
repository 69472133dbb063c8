"""A GGUF on disk: its parts, whether it is one at all, and the hash that identifies it."""

import hashlib
import re
import time
from contextlib import suppress
from pathlib import Path

from lab.common.files import cache_folder, write_whole
from lab.errors import BadInput, RunFailed

_SPLIT = re.compile(r"(?P<stem>.*)-\d{5}-of-(?P<count>(?!00000)\d{5})(?P<suffix>\.gguf)", re.IGNORECASE | re.DOTALL)
_LFS_POINTER = b"version https://git-lfs"
_CHUNK_BYTES = 1 << 22
_SAMPLES = 64
_SAMPLE_BYTES = 4096
_CLOCK_TICK_NS = 2_000_000_000  # the coarsest that file systems keep time


def part_names(name: str) -> list[str]:
    """The names of all parts of a GGUF, in order, from the name of any one."""
    split = _SPLIT.fullmatch(name)
    if not split:
        return [name]
    stem, count, suffix = split.groups()
    return [f"{stem}-{number:05}-of-{count}{suffix}" for number in range(1, int(count) + 1)]


def parts(path: Path) -> list[Path]:
    """All parts of a GGUF, each checked. llama.cpp is given the first, and finds the others by their names."""
    if path.is_dir():
        inside = sorted({part_names(file.name)[0] for file in path.glob("*.gguf")})
        held = f" It holds: {', '.join(inside)}." if inside else ""
        raise BadInput(f"{path}: is a folder. Name a .gguf file.{held}")
    files = [path.with_name(name) for name in part_names(path.name)]
    missing = [file.name for file in files if not file.exists()]
    if len(missing) == len(files):
        raise BadInput(f"{path}: there is no such file. Give the path of a .gguf file.")
    if missing:
        raise BadInput(f"{path}: is one of {len(files)} parts. Put the missing ones beside it: {', '.join(missing)}.")
    for file in files:
        _check_start(file)
    return files


def _check_start(path: Path) -> None:
    if not path.is_file():
        raise BadInput(f"{path}: is not an ordinary file. Name a .gguf file.")
    try:
        with path.open("rb") as file:
            start = file.read(len(_LFS_POINTER))
    except OSError as error:
        raise BadInput(f"{path}: cannot be read ({error.strerror}).") from None
    if not start:
        raise BadInput(f"{path}: is empty, so it is not a GGUF file. Download it again.")
    if start == _LFS_POINTER:
        raise BadInput(f"{path}: is a Git LFS pointer, not a GGUF file. Fetch the weights with `git lfs pull`.")
    if not start.startswith(b"GGUF"):
        raise BadInput(f"{path}: is not a GGUF file. Name a model in GGUF format, or download it again.")


def weights_hash(path: Path) -> str:
    """The SHA-256 of all parts' bytes, remembered for as long as the files are untouched."""
    if remembered := remembered_hash(path):
        return remembered
    files = parts(path)
    started = time.time_ns()
    state = _state(files)
    digest = _hash(files)
    if _state(files) != state:
        raise RunFailed(f"{path}: changed while it was being read. Wait until it is whole, and try again.")
    # A file written within the clock's last tick could be written again without its times moving.
    if all(started - file.stat().st_ctime_ns > _CLOCK_TICK_NS for file in files):
        write_whole(_note(state), digest)
    return digest


def remembered_hash(path: Path) -> str | None:
    note = _note(_state(parts(path)))
    with suppress(OSError, UnicodeDecodeError):
        if re.fullmatch(r"[0-9a-f]{64}", remembered := note.read_text(encoding="ascii")):
            return remembered
    return None


def _note(state: str) -> Path:
    return cache_folder() / "hashes-v1" / state


def _hash(files: list[Path]) -> str:
    digest = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                digest.update(chunk)
    return digest.hexdigest()


def _state(files: list[Path]) -> str:
    """A digest that moves whenever the files do.

    `cp -p` and `touch` can put back a size and an mtime, but not a ctime. Samples of the content cover the file
    systems that keep none.
    """
    digest = hashlib.sha256()
    for path in files:
        status = path.stat()
        digest.update(ascii((str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns)).encode())
        with path.open("rb") as file:
            for sample in range(_SAMPLES):
                file.seek(status.st_size * sample // _SAMPLES)
                digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest()
