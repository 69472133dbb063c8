"""The failures that a user is told about in words, each with its exit code."""


class LabError(Exception):
    """One or more problems, each a sentence that says where it is and what to do."""

    exit_code = 1

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


class RunFailed(LabError):
    """Something went wrong while running."""


class BadInput(LabError):
    """A file, name or option is wrong."""

    exit_code = 2


class StrictNotMet(LabError):
    """The work was done, and a `--strict` check did not pass."""

    exit_code = 3
