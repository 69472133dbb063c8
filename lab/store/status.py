"""`status.json`: how the last command on a run went. It is there until a command ends well."""

import json
import os
import shlex
from contextlib import suppress
from typing import Literal

from pydantic import AwareDatetime

from lab.common.files import write_whole
from lab.common.frozen import Frozen
from lab.store.find import tries_folder
from lab.store.run import Run

URL, KEY = "URL", "KEY"
"""These stand for a server's address and its key, which are never stored."""
_FILE = "status.json"


class Command(Frozen):
    """What it takes to resume a run, besides its name and its place, which may change."""

    options: tuple[str, ...] = ()
    with_key: bool = False
    in_study: bool = True
    """False for a try that was given no --study."""

    def arguments(self, run: Run) -> list[str]:
        """A try is given its sealed prompts, since the user's files may have been edited, or have been pipes."""
        start = ["run"]
        if tryout := run.manifest.tryout:
            prefixes = run.folder.absolute() / "study" / "prefixes"
            start = ["try", *(str(prefixes / f"{arm}.md") for arm in tryout.as_given), "--raw"]
        study = ["--study", str(run.root.absolute())] if self.in_study else []
        return [*start, *study, "--name", run.name, *self.options]

    def line(self, run: Run) -> str:
        """For a shell, in any folder."""
        settings = [f"LAB_API_KEY={KEY}"] if self.with_key else []
        if not self.in_study and (os.environ.get("LAB_TRIES") or run.root.absolute() != tries_folder()):
            settings.append(f"LAB_TRIES={shlex.quote(str(run.root.absolute()))}")
        return " ".join([*settings, shlex.join(["lab", *self.arguments(run)])])

    def advice(self, run: Run) -> str:
        blanks = f", with the server's address for {URL}" if "--endpoint" in self.options else ""
        blanks += f" and its key for {KEY}" if self.with_key else ""
        return f"To resume{blanks}: {self.line(run)}"


class Status(Frozen):
    version: Literal[1] = 1
    command: Command | None
    worked_at: AwareDatetime
    """When the engine was last seen to work. A process that is killed can say no more than this."""
    seconds_left: float | None = None
    """As of `worked_at`."""
    waiting: str | None = None
    """The failure that is being waited out."""
    stopped_at: AwareDatetime | None = None
    cause: str | None = None


def write_status(run: Run, status: Status | None) -> None:
    if status is None:
        (run.folder / _FILE).unlink(missing_ok=True)
    else:  # `json` can escape a path that is not UTF-8
        write_whole(run.folder / _FILE, json.dumps(status.model_dump(), indent=1, default=str))


def read_status(run: Run) -> Status | None:
    """One that is damaged, or from a later release, only means that less is known."""
    with suppress(OSError, ValueError):
        return Status.model_validate(json.loads((run.folder / _FILE).read_bytes()))
    return None
