"""A run's folder: its manifest, its own copy of the study, and the blocks generated so far."""

import gzip
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import regex
from filelock import FileLock, Timeout

from lab.common.files import write_whole
from lab.conversation.blocks import Block
from lab.conversation.tree import Answer
from lab.errors import BadInput, RunFailed
from lab.scoring.expected import Twin
from lab.store.manifest import Manifest
from lab.store.records import read_record
from lab.study.save import save_study

_BLOCK_VERSION = 1
_NAME = regex.compile(r"\w[\w.+\-]{0,99}")


class Row(Answer):
    """A stored reply. Its prefix is that of the block, so that a renamed prefix keeps its blocks."""

    pair: str
    twin: Twin
    voice: str
    seed: int


@dataclass(frozen=True)
class Run:
    root: Path
    """The study's folder."""
    name: str

    def __post_init__(self) -> None:
        if not _NAME.fullmatch(self.name) or self.name.startswith("ledger."):
            raise BadInput(f"`{self.name}` cannot name a run. Use up to 100 letters, digits, `.`, `_` and `-`.")

    @property
    def folder(self) -> Path:
        return self.root / "runs" / self.name

    @property
    def report_folder(self) -> Path:
        return self.root / "reports" / self.name

    @property
    def exists(self) -> bool:
        return (self.folder / "run.json").is_file()

    @cached_property
    def manifest(self) -> Manifest:
        return read_record(self.folder / "run.json", Manifest)

    def create(self, manifest: Manifest) -> None:
        """The manifest is written last: a folder without one is not yet a run."""
        save_study(manifest.study, self.folder / "study")
        write_whole(self.folder / "run.json", manifest.model_dump_json(indent=1))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes out. The system lets go of the lock however this process ends."""
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.folder / "lock", blocking=False).acquire()
        except Timeout:
            raise BadInput(f"Another process is working on the run {self.name}. Wait for it, or stop it.") from None
        with lock:
            for scratch in self.folder.rglob(".*.part"):
                scratch.unlink()
            yield

    def has(self, block: Block) -> bool:
        return self._path(block).is_file()

    def stored_blocks(self) -> list[Block]:
        return [block for block in self.manifest.blocks if self.has(block)]

    @property
    def finished(self) -> bool:
        """Whether every planned block is stored."""
        return all(map(self.has, self.manifest.blocks))

    def write(self, block: Block, rows: list[Row]) -> None:
        content = json.dumps({"version": _BLOCK_VERSION, "key": block.key, "rows": rows}).encode()
        write_whole(self._path(block), gzip.compress(content, compresslevel=6, mtime=0))

    def read(self, block: Block) -> list[Row]:
        rows = self._intact_rows(block)
        if rows is None:
            raise RunFailed(f"{self._path(block)}: is damaged. Resume the run to generate it again.")
        return rows

    def gather(self) -> int:
        """Drop damaged blocks, and copy those that other runs made from identical inputs. Returns how many."""
        others = [run for run in list_runs(self.root) if run != self and self._may_copy_from(run)]
        copied = 0
        for block in self.manifest.blocks:
            if self._intact_rows(block) is not None:
                continue
            self._path(block).unlink(missing_ok=True)
            if rows := next(filter(None, (run._intact_rows(block) for run in others)), None):
                self.write(block, rows)
                copied += 1
        return copied

    def _may_copy_from(self, other: "Run") -> bool:
        if not any(map(other.has, self.manifest.blocks)):
            return False
        try:
            return other.manifest.engine.answers_like(self.manifest.engine)
        except BadInput:
            return False

    def _path(self, block: Block) -> Path:
        return self.folder / "blocks" / f"{block.key}.json.gz"

    def _intact_rows(self, block: Block) -> list[Row] | None:
        """Gzip's checksum and the key inside tell a whole block from a damaged or misplaced one."""
        try:
            stored = json.loads(gzip.decompress(self._path(block).read_bytes()))
        except (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error, ValueError):
            return None
        rows: list[Row] = stored["rows"]
        return rows if stored["key"] == block.key else None


def list_runs(root: Path) -> list[Run]:
    """A study's runs, the one most recently worked on last."""

    def last_change(folder: Path) -> int:
        return max(path.stat().st_mtime_ns for path in (folder / "run.json", *folder.glob("blocks")))

    folders = [path.parent for path in root.glob("runs/*/run.json") if _NAME.fullmatch(path.parent.name)]
    return [Run(root, folder.name) for folder in sorted(folders, key=last_change)]
