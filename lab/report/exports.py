"""Every reply, for programs and spreadsheets: replies.jsonl and replies.csv."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from lab.analysis.table import COLUMNS
from lab.common.files import replacing
from lab.common.sheets import text_cell


def write_jsonl(path: Path, table: pd.DataFrame) -> None:
    """In ASCII, so that no reader splits a row at one of Unicode's other line ends."""
    with replacing(path) as scratch, scratch.open("w", encoding="ascii", newline="") as file:
        for row in _rows(table):
            file.write(json.dumps({key: value for key, value in row.items() if key != "gate" or value}) + "\n")


def write_csv(path: Path, table: pd.DataFrame) -> None:
    """Excel needs the byte-order mark to read UTF-8."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(COLUMNS)
        for row in _rows(table):
            row["flaw_hits"] = "; ".join(row["flaw_hits"] or ())
            writer.writerow(row[key] if isinstance(row[key], int) else text_cell(row[key] or "") for key in COLUMNS)


def _rows(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """In the order of the planned blocks, whenever they were generated."""
    keys = (*COLUMNS, "gate")
    columns = [table[key].astype(object).where(table[key].notna(), None).tolist() for key in keys]
    return (dict(zip(keys, values, strict=True)) for values in zip(*columns, strict=True))
