"""Where a prompt and its imports are read from, and which files there may be sent to a model."""

import os
from contextlib import suppress
from pathlib import Path

import regex

from lab.common.files import read_text
from lab.errors import BadInput
from lab.tryout.prompt_files.git import GitFailed, git, repository_of

_SECRET_FOLDERS = {".git", ".ssh", ".aws", ".gnupg", ".kube", ".docker"}
_SECRET_FILE = regex.compile(
    r"""\.env(rc|[._-](?!example$|sample$|template$).*)? | .*\.(env|pem|key|tfvars) | id_(rsa|dsa|ecdsa|ed25519)
      | \.(netrc|npmrc|pypirc|pgpass|git-credentials) | \.?(credentials|secrets?)(\.(json|ya?ml|toml))?""",
    regex.VERBOSE | regex.IGNORECASE,
)
_DESCRIPTOR = regex.compile(r"/dev/(stdin|fd/\d+)|/proc/\w+/fd/\d+")
_MARKDOWN = (".md", ".mdc")


class PromptSource:
    """The files on disk, from one prompt's point of view."""

    def __init__(self, given: Path) -> None:
        self.given = given
        self.label = str(given)
        self.file = self.resolve(given)
        self.root = repository_of(self.file.parent) or self.file.parent
        """Imports stay inside it."""

    def prompt(self) -> str:
        if self.file.name != self.given.name and _is_secret(self.file):
            raise BadInput(f"{self.label}: is a link to {self.name(self.file)}, which may hold secrets.")
        return self.read(self.file)

    def name(self, file: Path) -> str:
        """For messages."""
        return self.label if file == self.file and file.name == self.given.name else os.path.relpath(file)

    def resolve(self, path: Path) -> Path:
        return Path(os.path.realpath(path))

    def has(self, file: Path) -> bool:
        with suppress(OSError):
            return file.is_file()
        return False

    def read(self, file: Path) -> str:
        return read_text(Path(self.name(file)))

    def objection(self, file: Path) -> str | None:
        """Why this resolved path is not imported, if it is not."""
        if not file.is_relative_to(self.root):
            where = "repository" if repository_of(self.root) else "folder"
            return f"is outside the prompt's {where}, {self.root}. Copy it inside"
        if _is_secret(file.relative_to(self.root)):
            return "may hold secrets. Copy what the model needs to another file"
        if not self.has(file):
            return f"is missing: there is no file {self.name(file)}. Mend the path"
        return self._kept_private(file)

    def _kept_private(self, file: Path) -> str | None:
        if not repository_of(self.root):
            return None
        try:
            # Drafts in an ignored folder may import each other.
            if _ignored(file) and not (file.suffix in _MARKDOWN and _ignored(self.file)):
                return "is ignored by git, so it may be private. Track it with `git add -f`"
        except GitFailed as failure:
            if file.suffix not in _MARKDOWN:
                return f"may be private, and git cannot say whether it is ignored ({failure}). Mend that"
        return None


class Pipe(PromptSource):
    """It has no folder. The files `beside` it only tell an import from a mention, and are never read."""

    def __init__(self, given: Path, beside: Path) -> None:
        super().__init__(beside)
        self.given, self.label = given, str(given)
        self.file = self.file.parent / "<pipe>"

    def prompt(self) -> str:
        return read_text(self.given)

    def name(self, file: Path) -> str:
        return self.label

    def objection(self, file: Path) -> str:
        return "cannot be found from a pipe. Give the prompt as a file, or take an old one from git with --base"


def is_pipe(path: Path) -> bool:
    """`/dev/stdin < file` leads to a regular file, but is not that file's name."""
    with suppress(OSError):
        return bool(_DESCRIPTOR.fullmatch(str(path))) or path.is_fifo() or path.is_char_device()
    return False


def _is_secret(path: Path) -> bool:
    return any(part.casefold() in _SECRET_FOLDERS for part in path.parts) or bool(_SECRET_FILE.fullmatch(path.name))


def _ignored(file: Path) -> bool:
    """Asked from the file's own folder, so that a submodule answers for itself."""
    return bool(git(file.parent, "check-ignore", "--", f"./{file.name}"))
