"""`--out`: a folder of the user's in which the lab replaces its own files, and touches no others."""

import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import StringConstraints

from lab.common.files import write_whole
from lab.common.frozen import Frozen
from lab.errors import BadInput
from lab.store.records import read_record

RECORD = ".prefix-lab.json"


class _Written(Frozen):
    version: Literal[1] = 1
    files: dict[Annotated[str, StringConstraints(pattern=r"^(figures/)?[\w\-]+\.\w+$")], str]
    """The hash of each. A file that was edited since is the user's."""


@dataclass(frozen=True)
class OutFolder:
    path: Path
    prompts: Sequence[Path] = ()
    """They are the user's from now on, even if an earlier try wrote one as its trimmed prompt."""

    def hold(self, files: Mapping[str, bytes]) -> None:
        """Put these in place of all that the lab wrote here before."""
        if os.path.lexists(self.path) and not self.path.is_dir():
            raise BadInput(f"--out {self.path}: is not a folder. Give a folder, or a new name.")
        self._clear()
        self.check_free(files)
        # The record comes first, so that a try that is killed here leaves no file that the next cannot clear.
        written = _Written(files={name: _hash(content) for name, content in files.items()})
        write_whole(self.path / RECORD, written.model_dump_json(indent=1))
        for name, content in files.items():
            write_whole(self.path / name, content)

    def check_free(self, names: Iterable[str]) -> None:
        """Refuse if writing one of these would replace a file of the user's."""
        own = self._own()
        if taken := [name for name in names if name not in own and self._is_taken(name)]:
            raise BadInput(
                f"--out {self.path}: a try would replace {', '.join(taken)}, which the lab did not write as it stands.",
                "Move that away, or give another folder.",
            )

    def _is_taken(self, name: str) -> bool:
        return os.path.lexists(self.path / name) or self._leads_elsewhere(name)

    def _leads_elsewhere(self, name: str) -> bool:
        return Path(os.path.realpath(self.path / name)) != self.path.resolve() / name

    def _own(self) -> list[str]:
        record, prompts = self.path / RECORD, set(map(os.path.realpath, self.prompts))
        return [
            name
            for name, hashed in (read_record(record, _Written).files if record.is_file() else {}).items()
            if (file := self.path / name).is_file() and not self._leads_elsewhere(name)
            if os.path.realpath(file) not in prompts and _hash(file.read_bytes()) == hashed
        ]

    def _clear(self) -> None:
        for name in self._own():
            (file := self.path / name).unlink()
            if file.parent != self.path and not any(file.parent.iterdir()):
                file.parent.rmdir()


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
