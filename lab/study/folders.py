"""Which files in `fixtures/`, `voices/` and `prefixes/` are a study's, and what each is called."""

import logging
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import TypeVar
from unicodedata import normalize

from lab.common.files import read_text
from lab.errors import BadInput

_SUFFIXES = {"fixtures": (".yaml", ".yml"), "voices": (".yaml", ".yml"), "prefixes": (".md",)}
_TELLING_KEYS = {"fixtures": "flawed|sound|plan", "voices": "review"}
_TEXT_SUFFIXES = ("", ".txt", ".md", ".json", ".jsonl", ".toml")
_LITTER = re.compile(r"\..*|.*(~|\.bak|\.orig)|#.*#|thumbs\.db|desktop\.ini", re.IGNORECASE | re.DOTALL)
_NOTES = re.compile(r"(readme|licen[cs]e)(\.\w+)?", re.IGNORECASE)
_UNWRITABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")

T = TypeVar("T")


def attempt(problems: list[str], read: Callable[[], T]) -> T | None:
    try:
        return read()
    except BadInput as error:
        problems += error.problems
        return None


def plain_file(path: Path) -> Path:
    """Opening a pipe would wait for a writer, for ever."""
    if not path.is_file():
        raise BadInput(f"{path}: is a folder, pipe, device or broken link. Put a file in its place.")
    return path


def read_folder(folder: Path, read: Callable[[Path], T], problems: list[str]) -> dict[str, T | None]:
    """Each file of a folder by name, with None for one that has problems."""
    return {name: attempt(problems, partial(read, path)) for name, path in list_folder(folder, problems).items()}


def list_folder(folder: Path, problems: list[str]) -> dict[str, Path]:
    """The files to read, by name. Any other is a problem if it was meant to be read, and else is named in a warning."""
    try:
        paths = sorted(folder.iterdir(), key=lambda path: (path.stem, path.suffix))
    except FileNotFoundError:
        return {}
    except OSError as error:
        problems.append(f"{folder}: cannot be read as a folder ({error.strerror}).")
        return {}
    found: dict[str, Path] = {}
    suffixes = _SUFFIXES[folder.name]
    wanted = f"Only files named {folder.name}/<name>{suffixes[0]} are read"
    for path in (path for path in paths if not _LITTER.fullmatch(path.name)):
        if path.suffix.lower() not in suffixes:
            if _NOTES.fullmatch(path.name):
                continue
            if _was_meant(path):
                problems.append(f"{path}: would be left out. {wanted}. Rename it, or move it away.")
            else:
                _warn_once(f"{path}: is left out. {wanted}.")
        elif _UNWRITABLE.search(path.name):
            problems.append(f"{path}: has a name that is not UTF-8 text on one line. Rename it.")
        elif attempt(problems, partial(plain_file, path)):
            other = found.setdefault(normalize("NFC", path.stem), path)
            if other != path:
                problems.append(f"{path}: has the same name as {other.name}. Rename one.")
    return {path.stem: path for path in found.values()}


def spelled_as(names: Iterable[str], found: Mapping[str, T]) -> dict[str, T]:
    """`found` under the spelling of `names`, since a file system may store `é` as `e` and an accent."""
    typed = {normalize("NFC", name): name for name in names}
    return {typed.get(normalize("NFC", name), name): value for name, value in found.items()}


def _was_meant(path: Path) -> bool:
    """Whether a study would be another one without it. A prefix never is, since a design lists each by name."""
    folder = path.parent.name
    if folder == "fixtures" and (path.is_dir() or path.match("*.y*ml.txt")):
        return True
    if folder not in _TELLING_KEYS or path.suffix.lower() not in _TEXT_SUFFIXES:
        return False
    text = attempt([], lambda: read_text(plain_file(path))) or ""
    return bool(re.search(rf'(^|")({_TELLING_KEYS[folder]})"? *[:=]', text, re.MULTILINE))


@cache
def _warn_once(message: str) -> None:
    logging.getLogger("lab").warning(_UNWRITABLE.sub("\ufffd", message))
