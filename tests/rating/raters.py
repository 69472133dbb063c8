"""A simulated run, and simulated raters who fill in a sheet from what it shows."""

import csv
import json
import re
from unittest.mock import patch
from uuid import UUID

from lab.rating.export import export_packet
from lab.rating.key import entries, read_keys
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
    path = run.folder / "packets" / "ratings.json"
    return json.loads(path.read_text())["by_id"] if path.exists() else {}


def summary(run):
    return json.loads((run.report_folder / "summary.json").read_text())
