"""A stand-in for a model that is still on the hub, on which llama.cpp can work out the fit."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from lab.engine.local.native.model import tensor_sizes
from lab.errors import BadInput
from lab.models import hub

_TRIES = (1 << 20, 8 << 20, 24 << 20, 96 << 20)
"""A header does not give its own length. Nearly all of it is the vocabulary: 6 MB for Qwen's, and 16 for Gemma's."""


@contextmanager
def headers_only(files: Sequence[hub.HubFile]) -> Iterator[Path]:
    """The first of sparse files that have the parts' headers and lengths, and nothing where the weights would be."""
    with TemporaryDirectory() as folder:
        paths = [Path(folder, PurePosixPath(file.name).name) for file in files]
        for file, path in zip(files, paths, strict=True):
            _fetch_header(file, path)
            with path.open("r+b") as sparse:
                sparse.truncate(file.size)
        yield paths[0]


def _fetch_header(file: hub.HubFile, path: Path) -> None:
    for size in _TRIES:
        path.write_bytes(start := hub.read_start(file, size))
        with suppress(BadInput):
            tensor_sizes(path)
            return
        if size >= file.size or not start.startswith(b"GGUF"):
            break
    raise BadInput(f"{file.repo}: {file.name} is not a GGUF file that llama.cpp can read. Name another.")
