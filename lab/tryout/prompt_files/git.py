"""Asking the user's own git, which knows their revisions and ignore rules."""

import os
import subprocess
from pathlib import Path

# A hook sets these for its own working folder, and they would override the folder that is asked about.
_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


class GitFailed(Exception):
    """Its text is the reason."""


def repository_of(folder: Path) -> Path | None:
    """Found without git, which may not be installed."""
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)


def git(folder: Path, *words: str) -> bytes:
    """What the command prints. Exit code 1 is git's "no", and gives nothing."""
    command = ("git", "-c", "core.fsmonitor=false", "-C", str(folder), *words)  # a monitor is a program that it runs
    environment = {name: value for name, value in os.environ.items() if name not in _LOCATING}
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=environment)
    except FileNotFoundError:
        raise GitFailed("git is not installed") from None
    if done.returncode not in (0, 1):
        raise GitFailed(f"git says: {' '.join(done.stderr.decode(errors='replace').split())}")
    return done.stdout
