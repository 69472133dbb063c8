"""A prompt and its imports as a git revision has them. Nothing is checked out."""

import os
import shlex
from pathlib import Path
from tempfile import TemporaryDirectory

from lab.common.files import MAX_TEXT_BYTES, read_text
from lab.errors import BadInput
from lab.tryout.prompt_files.git import GitFailed, git, repository_of
from lab.tryout.prompt_files.sources import PromptSource

_LINK, _SUBMODULE = "120000", "160000"
_MOST_LINKS = 40


class Revision(PromptSource):
    def __init__(self, given: Path, revision: str) -> None:
        self.given, self.revision = given, revision
        # Links inside the repository are left for the revision to resolve, since they may have led elsewhere then.
        path = Path(os.path.normpath(given.absolute()))
        if not repository_of(path.parent):
            path = super().resolve(given)
        if not (root := repository_of(path.parent)):
            raise BadInput(f"--base needs a git repository, and {given} is in none. Give the old prompt as a file.")
        self.root = root.resolve()
        self.commit = self._commit()
        self._entries = self._list()
        path = self.root / path.relative_to(root)
        self.file = self.resolve(path)
        self.label = f"{revision}:{path.relative_to(self.root).as_posix()}"

    def prompt(self) -> str:
        if not self.file.is_relative_to(self.root):
            raise BadInput(f"{self.label}: is a link out of the repository. Give the old prompt as a file.")
        if not self.has(self.file):
            raise BadInput(
                f"{self.name(self.file)}: is not in that revision, so there is no old prompt to compare with.",
                "If the prompt is new, leave out --base. If it was renamed, give the old one as a file.",
            )
        return super().prompt()

    def name(self, file: Path) -> str:
        return f"{self.revision}:{Path(os.path.relpath(file, self.root)).as_posix()}"

    def resolve(self, path: Path) -> Path:
        here, ahead, links = Path(), list(reversed(path.parts)), 0
        while ahead:
            part = ahead.pop()
            here = here.parent if part == ".." else here / part
            mode, blob = self._entry(here)
            if mode == _SUBMODULE and ahead:
                raise BadInput(f"{self.name(here)}: is a submodule, which --base cannot read. Give an old checkout.")
            if mode == _LINK:
                if (links := links + 1) > _MOST_LINKS:
                    raise BadInput(f"{self.name(here)}: is a link that leads back to itself.")
                ahead += reversed(Path(self._text(here, blob)).parts)
                here = here.parent
        return here

    def has(self, file: Path) -> bool:
        return self._entry(file)[0] not in ("", _SUBMODULE)

    def read(self, file: Path) -> str:
        return self._text(file, self._entry(file)[1])

    def _kept_private(self, file: Path) -> None:
        """What was committed is not."""

    def _entry(self, path: Path) -> tuple[str, str]:
        """Its mode and object, which are empty if it is not there."""
        return self._entries.get(path.as_posix(), ("", ""))

    def _list(self) -> dict[str, tuple[str, str]]:
        entries, root = {}, self.root.as_posix().rstrip("/")
        for line in os.fsdecode(self._git("ls-tree", "-r", "-z", self.commit)).split("\0")[:-1]:
            mode, _, blob = line[: line.index("\t")].split()
            entries[root + "/" + line.partition("\t")[2]] = (mode, blob)
        return entries

    def _text(self, file: Path, blob: str) -> str:
        if int(self._git("cat-file", "-s", blob)) > MAX_TEXT_BYTES:
            raise BadInput(f"{self.name(file)}: is larger than the limit of {MAX_TEXT_BYTES:,} bytes.")
        # Through a file, so that it is decoded exactly as its working copy is.
        with TemporaryDirectory() as folder:
            copy = Path(folder, blob)
            copy.write_bytes(self._git("cat-file", "blob", blob))
            try:
                return read_text(copy)
            except BadInput as error:
                raise BadInput(str(error).replace(str(copy), self.name(file))) from None

    def _commit(self) -> str:
        asked = self.revision
        if not asked.strip() or asked.startswith(("-", "^")) or ".." in asked or not asked.isprintable():
            raise BadInput(f"--base takes one branch, tag or commit, such as main, and not {asked!r}.")
        if commit := self._find(asked):
            return commit
        missing = f"--base {asked}: the repository at {self.root} has no such revision."
        if self._find(f"origin/{asked}"):
            raise BadInput(f"{missing} Use --base origin/{asked}.")
        branch = asked.removeprefix("origin/")
        if "~" in asked or "^" in asked:
            fetch = "git fetch --unshallow"
        else:
            fetch = f"git fetch origin {shlex.quote(branch)}, and use --base FETCH_HEAD"
        raise BadInput(
            f"{missing} Check its spelling.",
            f"A shallow clone, as in CI, lacks it until you run {fetch}. Or give actions/checkout `fetch-depth: 0`.",
        )

    def _find(self, revision: str) -> str:
        return self._git("rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}").decode().strip()

    def _git(self, *words: str) -> bytes:
        try:
            return git(self.root, *words)
        except GitFailed as failure:
            raise BadInput(
                f"--base {self.revision}: {failure}", "Mend that, or give the old prompt as a file."
            ) from None
