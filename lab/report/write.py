"""Writing `reports/<name>/`."""

import json
from pathlib import Path

from lab.files import write_whole
from lab.report.analysis import Analysis
from lab.scoring import COLUMNS


def write_report(analysis: Analysis) -> Path:
    path = analysis.run.report_folder / "replies.jsonl"
    write_whole(
        path,
        "".join(
            json.dumps(row) + "\n"
            for row in analysis.table[list(COLUMNS)]
            .astype(object)
            .where(analysis.table.notna(), None)
            .to_dict("records")
        ),
    )
    return path
