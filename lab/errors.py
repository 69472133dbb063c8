"""The failures that a user is told about in words, each with its exit code."""

from collections.abc import Iterator
from contextlib import contextmanager


class LabError(Exception):
    """One or more problems, each a sentence that says where it is and what to do."""

    exit_code = 1

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


class RunFailed(LabError):
    """Something went wrong while running."""


class DeviceFailed(RunFailed):
    """The GPU refused memory or work, as when another program holds it. A run waits, and starts its engine again."""


class BadInput(LabError):
    """A file, name or option is wrong."""

    exit_code = 2


class SamePrompt(BadInput):
    """The old prompt and the new one are the same text, so nothing was run. The command takes that for a pass."""


class StrictNotMet(LabError):
    """The work was done, and a `--strict` check did not pass."""

    exit_code = 3


@contextmanager
def explaining_os_errors() -> Iterator[None]:
    """A full disk or a folder that cannot be written is a `RunFailed`. A closed pipe is the caller's to handle."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise of_os_error(error) from error


def of_os_error(error: OSError) -> RunFailed:
    where = f"{error.filename}: " if error.filename else ""
    failure = RunFailed(f"{where}{error.strerror or error}. Fix that, and the same command resumes.")
    for note in notes_of(error):
        failure.add_note(note)
    return failure


def notes_of(failure: BaseException) -> list[str]:
    """A run that stops adds where its report is, and how to resume it."""
    return list(getattr(failure, "__notes__", ()))
