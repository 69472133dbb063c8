"""An import from its source to its last file."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lab.common.sheet_rows import WORKBOOKS
from lab.errors import BadInput
from lab.importing.candidates import Candidate, candidates
from lab.importing.columns import Columns
from lab.importing.from_folder import read_folder
from lab.importing.from_json import read_json
from lab.importing.from_sheet import read_table
from lab.importing.labels import Labels
from lab.importing.names import name_all
from lab.importing.repeats import Repeat, sift
from lab.importing.source import Source
from lab.importing.write import write_fixtures
from lab.study.folders import list_folder
from lab.study.load import PREREGISTRATION, load_study, read_pairs
from lab.study.pair import Pair
from lab.study.starter import ignore_results

_DELIMITED = (".csv", ".tsv", ".tab", ".txt")
_JSON = (".json", ".jsonl", ".ndjson")


@dataclass(frozen=True)
class ImportedPlans:
    added: dict[str, Pair]
    before: dict[str, Pair]
    in_study: list[Repeat]
    in_source: list[Repeat]
    remarks: list[str]


def import_plans(
    path: Path, root: Path, columns: Mapping[str, str], labels: Sequence[tuple[str, str]], sheet: str | None
) -> ImportedPlans:
    """Add a source's plans to the fixtures under `root`. If it raises, nothing has changed."""
    meanings, folder = Labels(labels), root / "fixtures"
    source = _read(path, columns, meanings, sheet)
    found = candidates(source, meanings)
    if not found:
        raise BadInput(f"{path}: holds no plans.", *source.remarks)
    before = read_pairs(root) if list_folder(folder, []) else {}
    present = [Candidate(str(folder / f"{name}.yaml"), name, pair) for name, pair in before.items()]
    sifted = sift(found, present)
    named = name_all(sifted.new, present)
    if named:
        with suppress(BadInput):  # a folder need not have a design, and `lab check` reports a broken one
            if load_study(root).design.pairs:
                source.remarks.append(
                    f"{root / PREREGISTRATION} lists its `pairs`. Add the new names there to run them."
                )
        write_fixtures(root, named)
        if not before and ignore_results(root):
            source.remarks.append(f"Added the lab's runs and reports to {root / '.gitignore'}.")
    added = {name: each.pair for name, each in named.items()}
    return ImportedPlans(added, before, sifted.in_study, sifted.in_source, source.remarks)


def _read(path: Path, columns: Mapping[str, str], labels: Labels, sheet: str | None) -> Source:
    suffix = path.suffix.lower()
    if not path.exists():
        raise BadInput(f"{path}: is missing. Name a file or a folder.")
    if sheet is not None and suffix not in WORKBOOKS:
        raise BadInput(f"{path}: is not a workbook. Leave out --sheet.")
    if path.is_dir():
        if columns:
            raise BadInput(f"{path}: is a folder, which has no columns. Leave out --column.")
        return read_folder(path, labels)
    if suffix in _JSON:
        return read_json(path, Columns(columns))
    if suffix in (*_DELIMITED, *WORKBOOKS):
        return read_table(path, Columns(columns), sheet)
    raise BadInput(
        f"{path}: cannot be imported. Name a .csv, .tsv, .xlsx, .json or .jsonl file, or a folder that holds "
        "documents in ship/ and hold/."
    )
