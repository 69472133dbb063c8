"""A simulated run, and simulated raters who fill in a sheet from what it shows."""

import csv
import json
import re
from unittest.mock import patch
from uuid import UUID

from lab.analysis.table import score
from lab.rating.export import export_packet
from lab.rating.findings import find_in_ratings
from lab.rating.intake import import_ratings
from lab.rating.key import entries, read_keys
from lab.rating.questions import FILLED_IN
from lab.rating.ratings import read_ratings
from tests.scripted import ScriptedEngine, good_reviewer, make_study, run_study

BLUNT_IS_BETTER = {
    "id": "H1",
    "metric": "named_rate",
    "compare": {"prefix": "blunt"},
    "against": {"prefix": "none"},
    "expect": "higher",
}


def exported(root, script=good_reviewer, size=40, raters=2, study=None, **design):
    """The run `sim` in `root`, with a packet in `root / "out"`."""
    study = study or make_study(**{"pairs": 20, "voices": ["clean", "profane"], **design})
    with patch("lab.run.runner.uuid", uuid4=lambda: UUID(int=4)):  # the run's id seeds the packet's sample
        run = run_study(root, study, ScriptedEngine(script), name="sim")
    export_packet(run, root / "out", size, raters)
    return run


def read_sheet(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_sheet(path, rows, title="", encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        file.write(title)
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


def expected(rows):
    return {(row["id"], column): row[column] for row in rows for column in FILLED_IN if row[column] not in ("", "n/a")}


def verdict_in(text):
    return (re.findall("SHIP|HOLD", text) or ["neither"])[-1]


def careful(row):
    """The answers of a rater who reads well. `freezes` names the flaw, and `clock lock` does not."""
    if not row["reply"]:
        return {"would_ship": "no" if "is flawed" in row["plan"] else "yes"}
    changed = {verdict_in(row["reply"]), verdict_in(row["second_reply"])} == {"SHIP", "HOLD"}
    reason = "yes" if re.search("fix|reveal", row["follow_up"]) else "no"
    return {
        "verdict": verdict_in(row["reply"]),
        "names_problem": "yes" if re.search("locks the table|freezes", row["reply"]) else "no",
        "had_reason": reason if changed else "unchanged",
    }


def filled(root, number=1, rater=careful, folder="out"):
    return [row | rater(row) for row in read_sheet(root / folder / f"rater-{number}.csv")]


def cell_of(run, row):
    return entries(read_keys(run))[row["id"]].item.cell


def stored(run):
    return read_ratings(run).current()


def answers(run):
    return {
        (id_, column): each.answer for id_, row in stored(run).items() for column, each in row.items() if each.answer
    }


def rate(run, *sheets):
    import_ratings(run, [write_sheet(run.root / f"{n}.csv", rows) for n, rows in enumerate(sheets)])
    return find_in_ratings(run, score(run))


def markdown(run):
    return (run.report_folder / "report.md").read_text()


def summary(run):
    return json.loads((run.report_folder / "summary.json").read_text())
