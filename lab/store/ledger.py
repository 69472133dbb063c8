"""`runs/ledger.jsonl`: what was sealed and what was generated, one line at a time and never rewritten.

Git keeps it and not the runs, so it stands alone. Materials appear in it only as short hashes of their content.
"""

import codecs
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, Literal, Self

from filelock import FileLock
from pydantic import AwareDatetime, Field, NonNegativeInt, TypeAdapter, ValidationError, model_validator

from lab.common.files import write_whole
from lab.common.frozen import Frozen
from lab.errors import BadInput
from lab.study.types import Expect

VERSION = 2
_NO_ENTRY = (b"<<<<<<<", b"=======", b">>>>>>>", b"|||||||")


class StoredClaim(Frozen):
    """All of a hypothesis that bears on its outcome. A side is an arm's name and a voice's, in the same seal."""

    id: str
    metric: str
    compare: tuple[str | None, str | None]
    against: tuple[str | None, str | None]
    expect: Expect
    margin: float


class Conditions(Frozen):
    """What a metric may read besides its arms and plans, as hashes."""

    settings: dict[str, str]
    seeds: tuple[int, ...]
    wordings: dict[str, dict[str, str]]
    """By voice and turn, of all the wordings that take turns."""
    plans: dict[str, tuple[str, str, str]]
    """By a plan's hash: its twin, the fact that turns its verdict round, and its aside."""


class _Entry(Frozen):
    run: str
    at: AwareDatetime


class Sealed(_Entry):
    """A run, before its first token."""

    version: Literal[1, 2] = 2
    event: Literal["sealed"] = "sealed"
    name: str
    hash: str
    """Of `run.json`, and so of the preregistration and every material."""
    preregistration: str | None
    """Of the study's own `preregistration.md`, if that is what was run."""
    model: str
    probes: tuple[str, ...]
    quick: bool
    alpha: float
    parser: int
    matcher: int
    claims: tuple[StoredClaim, ...]
    arms: dict[str, str]
    voices: dict[str, dict[str, str]]
    """Each voice's wording of each turn that is run."""
    groups: tuple[tuple[tuple[str, str, str], ...], ...]
    """The pairs, each as its flawed plan, its sound plan and its flaw words."""
    conditions: Conditions | None = None
    """None in version 1."""

    @model_validator(mode="after")
    def _claims_name_its_own_materials(self) -> Self:
        sides = [side for claim in self.claims for side in (claim.compare, claim.against)]
        if any(arm not in (None, *self.arms) or voice not in (None, *self.voices) for arm, voice in sides):
            raise ValueError("a claim names a prefix or a voice that the seal lacks")
        return self


class Stored(_Entry):
    """Blocks that are about to be stored, as the groups of each arm."""

    version: Literal[1] = 1
    event: Literal["generated", "reused"]
    blocks: dict[str, tuple[NonNegativeInt, ...]]

    def follows(self, seal: Sealed | None) -> bool:
        """A checkout in mid-run can take the seal away, and the lines after it then prove nothing."""
        if seal is None or self.at < seal.at:
            return False
        return all(arm in seal.arms and n < len(seal.groups) for arm, groups in self.blocks.items() for n in groups)


_ENTRY: TypeAdapter[Sealed | Stored] = TypeAdapter(Annotated[Sealed | Stored, Field(discriminator="event")])


def after(*times: datetime) -> datetime:
    """Now, or later still if a clock was wrong: a merge reorders lines, so only their times say what came first."""
    return max([datetime.now(UTC), *(time + timedelta(microseconds=1) for time in times)])


def seals_in(entries: Sequence[Sealed | Stored]) -> dict[str, Sealed]:
    """By run. A merge can bring a second seal of one run, and the first counts."""
    return {entry.run: entry for entry in reversed(entries) if isinstance(entry, Sealed)}


@dataclass(frozen=True)
class Ledger:
    root: Path
    """The study's folder."""

    @property
    def path(self) -> Path:
        return self.root / "runs" / "ledger.jsonl"

    def read(self) -> list[Sealed | Stored]:
        """Every whole entry, oldest first."""
        content = self.path.read_bytes().removeprefix(codecs.BOM_UTF8) if self.path.exists() else b""
        entries = (self._parse(line, number) for number, line in enumerate(content.splitlines(), 1))
        ordered = sorted(filter(None, entries), key=lambda entry: entry.at)
        seals = seals_in(ordered)
        return [entry for entry in ordered if isinstance(entry, Sealed) or entry.follows(seals.get(entry.run))]

    def append(self, entry: Sealed | Stored) -> None:
        """Returns once the entry is on disk."""
        line = json.dumps(entry.model_dump(mode="json"), separators=(",", ":")).encode() + b"\n"
        with FileLock(self.path.with_suffix(".lock")), self.path.open("ab+") as file:
            if not (attributes := self.path.with_name(".gitattributes")).exists():
                write_whole(attributes, f"{self.path.name} merge=union\n")  # git then keeps both branches' lines
            if size := file.tell():
                file.seek(size - 1)
                line = line if file.read(1) == b"\n" else b"\n" + line
            file.write(line)
            file.flush()
            os.fsync(file.fileno())

    def _parse(self, line: bytes, number: int) -> Sealed | Stored | None:
        line = line.strip(b"\0 \t")  # a power cut can leave zeros where a line was being written
        if not line or line.startswith(_NO_ENTRY):
            return None
        try:
            return _ENTRY.validate_json(line)
        except ValidationError as error:
            if error.errors()[0]["type"] != "json_invalid":
                fields = json.loads(line)
                if isinstance(fields, dict) and fields.get("version", 1) not in range(1, VERSION + 1):
                    raise BadInput(f"{self.path}:{number}: was written by a newer prefix-lab. Upgrade.") from None
            elif line.startswith(b"{"):
                return None  # torn by a kill or a full disk, so what it announced never happened
            raise BadInput(f"{self.path}:{number}: is not a ledger entry. Restore the file from git.") from None
