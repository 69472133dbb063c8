"""Plans that are documents, sorted into folders named for their labels."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from lab.common.files import read_text
from lab.common.lists import listed
from lab.common.plurals import count
from lab.errors import BadInput
from lab.importing.columns import NAME
from lab.importing.labels import SKIP, Labels
from lab.importing.source import MAX_BYTES, Source, SourceRow, within_limit
from lab.study.twins import identity, is_revision

_TO_CONVERT = (".docx", ".doc", ".odt", ".rtf", ".pdf", ".pages", ".pptx", ".gdoc")
_NO_PLANS = (
    *(".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".bmp", ".drawio", ".excalidraw", ".mp4", ".mov"),
    *(".zip", ".gz", ".xlsx", ".css", ".bak", ".orig", ".swp", ".tmp"),
)
_CLUTTER = ("thumbs.db", "desktop.ini")


def read_folder(folder: Path, labels: Labels) -> Source:
    source, unused = Source(), []
    files: list[tuple[Path, Path]] = []
    for top in sorted(folder.iterdir()):
        if top.is_dir() and labels.meaning(top.name) not in (None, SKIP):
            for path in _walk(top):
                if _is_document(path, top):
                    files.append((top, path))
                    within_limit(folder, len(files))
                else:
                    unused.append(path)
        else:
            unused.append(top)
    names = listed(path.relative_to(folder).as_posix() + "/" * path.is_dir() for path in unused)
    if not files:
        raise BadInput(
            f"{folder}: has no documents in ship/ or hold/. It holds {names or 'nothing'}.",
            "Sort them into those two folders, or say what your folders mean, as in: --label old=hold",
        )
    if sum(path.stat().st_size for _, path in files) > MAX_BYTES:
        raise BadInput(f"{folder}: holds more than the limit of {MAX_BYTES:,} bytes. Split it.")
    by_name = defaultdict(list)
    for top, path in files:
        name = path.relative_to(top).with_suffix("").as_posix()
        try:
            by_name[name].append(SourceRow(str(path), {NAME: name, "plan": _text(path), "label": top.name}))
        except BadInput as error:
            source.problems += error.problems
    source.entries = [entry for namesakes in by_name.values() for entry in _paired(namesakes, labels)]
    if twins := [entry.values[NAME] for entry in source.entries if "flawed" in entry.values]:
        source.remarks.append(
            f"Read as {count(len(twins), 'pair')}, being under both labels with much the same text: {listed(twins)}."
        )
    if unused:
        source.remarks.append(f"Unused files: {names}.")
    return source


def _walk(folder: Path) -> Iterator[Path]:
    """Unlike `rglob`, it fails on a folder that it cannot read, and yields the folders that it does not enter."""
    for path in sorted(folder.iterdir()):
        if path.is_dir() and not path.is_symlink() and not path.name.startswith("."):
            yield from _walk(path)
        else:
            yield path


def _is_document(path: Path, top: Path) -> bool:
    name = path.name.lower()
    about_the_folder = path.parent == top and path.stem.lower() == "readme"
    clutter = name.startswith((".", "~$")) or name.endswith(("~", *_NO_PLANS)) or name in _CLUTTER
    return path.is_file() and not clutter and not about_the_folder


def _text(path: Path) -> str:
    if path.suffix.lower() in _TO_CONVERT:
        raise BadInput(f"{path}: is not plain text. Put a Markdown or text export of it in its place.")
    if not (text := read_text(path)).strip():
        raise BadInput(f"{path}: is empty. Remove it.")
    return text


def _paired(namesakes: list[SourceRow], labels: Labels) -> list[SourceRow]:
    """A document and its revision are one unit of inference, and not two."""
    by_label = {labels.meaning(str(entry.values["label"])): entry for entry in namesakes}
    if len(namesakes) == len(by_label) == 2:
        hold, ship = by_label["hold"], by_label["ship"]
        flawed, sound = str(hold.values["plan"]), str(ship.values["plan"])
        if identity(flawed) != identity(sound) and is_revision(flawed, sound):
            values = {NAME: hold.values[NAME], "flawed": flawed, "sound": sound}
            return [SourceRow(f"{hold.where} and {ship.where}", values)]
    return namesakes
