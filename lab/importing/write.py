"""Writing fixtures: all of them or none, over nothing, and only once the loader has read each back unchanged."""

import re
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from lab.common.files import MAX_TEXT_BYTES
from lab.importing.candidates import Candidate
from lab.importing.source import refuse
from lab.study.load import read_pair
from lab.study.pair import Pair

_NEEDS_ESCAPES = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def fixture_text(pair: Pair) -> str:
    """A text of several lines stays as typed, under `|-`, where people can edit it.

    PyYAML would quote and escape a whole document for one tab or trailing space, and is slow on long ones.
    """
    parts = []
    for key, value in pair.model_dump(mode="json", exclude_defaults=True).items():
        if isinstance(value, str) and "\n" in value and not _NEEDS_ESCAPES.search(value):
            parts.append(f"{key}: |-\n" + "".join(f"  {line}\n" if line else "\n" for line in value.split("\n")))
        else:
            parts.append(yaml.dump({key: value}, Dumper=yaml.CSafeDumper, allow_unicode=True, width=110))
    return "".join(parts)


def write_fixtures(root: Path, named: Mapping[str, Candidate]) -> None:
    folder = root / "fixtures"
    with ExitStack() as undo:
        for level in reversed((folder, *folder.parents)):
            if not level.exists():
                level.mkdir()
                undo.callback(level.rmdir)
        with TemporaryDirectory(prefix=".import-", dir=folder) as scratch:
            staged = {Path(scratch, f"{name}.yaml"): each for name, each in named.items()}
            refuse(
                [f"{each.where}: {problem}" for path, each in staged.items() if (problem := _stage(path, each.pair))]
            )
            for path in staged:
                target = folder / path.name
                target.touch(exist_ok=False)  # `replace` alone would overwrite a file that has appeared meanwhile
                undo.callback(target.unlink)
                path.replace(target)
        undo.pop_all()


def _stage(path: Path, pair: Pair) -> str | None:
    """Write it, or say why not."""
    content = fixture_text(pair).encode()
    if len(content) > MAX_TEXT_BYTES:
        return f"would make a fixture of over {MAX_TEXT_BYTES:,} bytes, which is the limit. Shorten it."
    try:
        path.write_bytes(content)
    except UnicodeEncodeError:
        return f"this locale cannot name a file {path.name}. Set PYTHONUTF8=1, and import again."
    return None if read_pair(path) == pair else "holds a character that a fixture cannot keep. Remove it."
