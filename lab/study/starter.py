"""The starter study, and copying it for a user."""

import shutil
from pathlib import Path

from lab.errors import BadInput
from lab.study.load import PREREGISTRATION

_PACKAGE = Path(__file__).resolve().parent.parent
STARTER = _PACKAGE / "starter" if (_PACKAGE / "starter").is_dir() else _PACKAGE.parent
"""Inside the package when installed from a wheel; in a checkout, the repository's root."""

_GITIGNORE = "/reports/\n/runs/*\n!/runs/ledger.jsonl\n"


def templates() -> dict[str, Path]:
    """The preregistrations that come with the starter materials, by name."""
    others = {path.stem: path for path in sorted((STARTER / "templates").glob("*.md"))}
    return {"starter": STARTER / PREREGISTRATION, **others}


def fixtures_of(template: str) -> Path:
    """A template's own pairs, or else the starter's."""
    own = STARTER / "templates" / template / "fixtures"
    return own if own.is_dir() else STARTER / "fixtures"


def copy_starter(root: Path, template: str) -> None:
    """Copy the starter materials under one of the preregistrations. Nothing is ever overwritten."""
    folders = {"fixtures": fixtures_of(template), "voices": STARTER / "voices", "prefixes": STARTER / "prefixes"}
    if root.exists() and not root.is_dir():
        raise BadInput(f"{root}: is a file. Name a folder.")
    if taken := [name for name in (*folders, PREREGISTRATION) if (root / name).exists()]:
        raise BadInput(f"{root}: already holds {', '.join(taken)}. Name a new folder.")
    for folder, source in folders.items():
        (root / folder).mkdir(parents=True)
        for file in source.iterdir():
            shutil.copyfile(file, root / folder / file.name)
    shutil.copyfile(templates()[template], root / PREREGISTRATION)
    ignore_results(root)


def ignore_results(root: Path) -> bool:
    """Keep a study's runs and reports out of git. Returns whether lines had to be added."""
    path = root / ".gitignore"
    if path.is_file() and set(_GITIGNORE.encode().split()) <= set(path.read_bytes().split()):
        return False
    with path.open("a", encoding="utf-8") as ignored:
        ignored.write(("\n" if ignored.tell() else "") + _GITIGNORE)
    return True
