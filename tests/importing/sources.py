"""Writing the files that users import."""

import csv
import json
from pathlib import Path

import xlsxwriter

from lab.study.load import read_pairs

HOLD = 'Drop the `users` table, at 03:00.\n\nThere is no "backup"; café.'
SHIP = "- Add an index concurrently.\n- Watch the locks."
ROWS = [["name", "plan", "label"], ["drop", HOLD, "hold"], ["index", SHIP, "ship"]]
EXPECTED = {"drop": {"flawed": HOLD}, "index": {"sound": SHIP}}


def write(name, rows, delimiter=None):
    path = Path(name)
    objects = [dict(zip(rows[0], row, strict=False)) for row in rows[1:]]
    if path.suffix == ".xlsx":
        workbook(path, {"Plans": rows})
    elif path.suffix == ".json":
        path.write_text(json.dumps(objects))
    elif path.suffix == ".jsonl":
        path.write_text("".join(f"{json.dumps(each)}\n" for each in objects))
    else:
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file, delimiter=delimiter or ("\t" if path.suffix == ".tsv" else ",")).writerows(rows)
    return path


def workbook(path, sheets, then=lambda sheet: None):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        then(sheet)
    return path


def documents(files):
    for name, text in files.items():
        path = Path("docs", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return "docs"


def plans(root="."):
    return {name: pair.plans for name, pair in read_pairs(Path(root)).items()}


def snapshot():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
