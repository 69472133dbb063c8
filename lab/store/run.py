"""A run's folder: its manifest, its own copy of the study, and the blocks generated so far."""

import gzip
import json
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import NotRequired, TypedDict

import regex
from filelock import FileLock, Timeout
from pydantic import ConfigDict

from lab.common.files import write_whole
from lab.common.frozen import Frozen, digest
from lab.conversation.answer import Answer
from lab.conversation.blocks import Block
from lab.errors import BadInput, RunFailed
from lab.scoring.expected import Twin
from lab.store.manifest import Manifest
from lab.store.records import newer, read_record
from lab.store.tryout import HELD_OUT, stage_name
from lab.study.save import save_study

_LATEST_BLOCK_VERSION = 2
_NAME = regex.compile(r"\w[\w.+\-]{0,99}")


class Row(Answer):
    """A stored reply. Its prefix is that of the block, so that a renamed prefix keeps its blocks."""

    pair: str
    twin: Twin
    voice: str
    seed: int


class MissingRow(TypedDict):
    """A planned reply that could not be had. It is stored apart from the rows, so that nothing reads it as one."""

    pair: str
    twin: Twin
    voice: str
    seed: int
    turn: str
    missing_because: str


class _StoredBlock(TypedDict):
    version: int
    key: str
    rows: list[Row]
    missing: NotRequired[Sequence[MissingRow]]


class _Head(Frozen):
    """The start of a manifest, which is read many times faster than all of it."""

    model_config = ConfigDict(extra="ignore")

    id: str
    sealed_at: datetime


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
    def packets_folder(self) -> Path:
        return self.folder / "packets"

    @property
    def exists(self) -> bool:
        return (self.folder / "run.json").is_file()

    @cached_property
    def manifest(self) -> Manifest:
        return read_record(self.folder / "run.json", Manifest)

    @property
    def short_id(self) -> str:
        """By this the ledger knows it."""
        return self._head.id[:12]

    @property
    def manifest_hash(self) -> str:
        """From the file, so that a later version's new defaults do not change it; without the model's private path."""
        fields = json.loads((self.folder / "run.json").read_bytes())
        return digest({key: value for key, value in fields.items() if key != "source"})

    @property
    def last_worked_on(self) -> datetime:
        """From what its files hold, since their own times do not survive a copy."""
        with suppress(OSError, ValueError):
            return datetime.fromisoformat((self.folder / "last-run").read_text("ascii")).astimezone(UTC)
        with suppress(BadInput):
            return self._head.sealed_at
        return datetime.min.replace(tzinfo=UTC)

    def mark_worked_on(self) -> None:
        write_whole(self.folder / "last-run", datetime.now(UTC).isoformat())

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

    def stored_keys(self) -> set[str]:
        return {path.name.partition(".")[0] for path in self.folder.glob("blocks/*.json.gz")}

    def stored_blocks(self) -> list[Block]:
        return [block for block in self.manifest.blocks if self.has(block)]

    @property
    def finished(self) -> bool:
        """Whether every planned block is stored."""
        return all(map(self.has, self.manifest.blocks))

    @property
    def ended(self) -> bool:
        """Whether it is finished, and so is its ablation if it has one."""
        tryout = self.manifest.tryout
        if not (tryout and tryout.ablation):
            return self.finished
        last = Run(self.root, stage_name(self.name, self.manifest.id, HELD_OUT))
        return self.finished and (last.finished if last.exists else (self.folder / "ended").exists())

    def mark_ended(self) -> None:
        """An ablation that cuts nothing has no last step to show it."""
        write_whole(self.folder / "ended", "")

    def write(self, block: Block, rows: list[Row], missing: Sequence[MissingRow] = ()) -> None:
        """Version 2 adds `missing`. A block that needs none keeps the bytes of version 1."""
        stored = _StoredBlock(version=2 if missing else 1, key=block.key, rows=rows)
        if missing:
            stored["missing"] = missing
        write_whole(self._path(block), gzip.compress(json.dumps(stored).encode(), compresslevel=6, mtime=0))

    def read(self, block: Block) -> list[Row]:
        rows = self.intact_rows(block)
        if rows is None:
            raise RunFailed(f"{self._path(block)}: is damaged. Resume the run to generate it again.")
        return rows

    def intact_rows(self, block: Block) -> list[Row] | None:
        return stored["rows"] if (stored := self._intact(block)) else None

    def missing(self, block: Block) -> list[MissingRow]:
        return list(stored.get("missing", ())) if (stored := self._intact(block)) else []

    def drop(self, block: Block) -> None:
        self._path(block).unlink(missing_ok=True)

    def _intact(self, block: Block) -> _StoredBlock | None:
        """Gzip's checksum and the key inside tell a whole block from a damaged or misplaced one."""
        try:
            stored: _StoredBlock = json.loads(gzip.decompress(self._path(block).read_bytes()))
        except (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error, ValueError):
            return None
        if stored["version"] > _LATEST_BLOCK_VERSION:
            raise newer(self._path(block))
        return stored if stored["key"] == block.key else None

    def _path(self, block: Block) -> Path:
        return self.folder / "blocks" / f"{block.key}.json.gz"

    @cached_property
    def _head(self) -> _Head:
        return read_record(self.folder / "run.json", _Head)


def list_runs(root: Path) -> list[Run]:
    """A study's runs, the one most recently worked on last."""
    names = sorted(path.parent.name for path in root.glob("runs/*/run.json") if _NAME.fullmatch(path.parent.name))
    return sorted((Run(root, name) for name in names), key=lambda run: run.last_worked_on)
