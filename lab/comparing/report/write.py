"""Writing a comparison's folder."""

import json
from collections.abc import Mapping
from pathlib import Path

from lab.common.files import write_whole
from lab.common.frozen import digest
from lab.comparing.outcome import SideBySide
from lab.comparing.report.document import document
from lab.errors import BadInput
from lab.report.html import to_html
from lab.report.markdown import to_markdown
from lab.report.parts import figures_in

_PAGE, _MARKDOWN, _SUMMARY = "comparison.html", "comparison.md", "comparison.json"


def default_folder(outcome: SideBySide) -> Path:
    """Inside the first run's report, where no other run's can be. Names may repeat across studies, but ids do not."""
    first, *later = (run.analysis.run for run in outcome.runs)
    return first.report_folder / f"beside-{later[0].name[:50]}-{digest([run.manifest.id for run in later])[:6]}"


def write_comparison(outcome: SideBySide, summary: Mapping[str, object], folder: Path) -> Path:
    """Returns the page's path."""
    if folder.exists() and not folder.is_dir():
        raise BadInput(f"{folder}: is a file. Give a folder as --out.")
    theirs = [folder / name for name in (_PAGE, _MARKDOWN) if (folder / name).exists()]
    if theirs and not (folder / _SUMMARY).exists():
        raise BadInput(f"{theirs[0]}: is not from `lab compare`, and is not overwritten. Give another --out.")
    report = document(outcome)
    write_whole(folder / _SUMMARY, json.dumps(summary, indent=1, allow_nan=False) + "\n")
    for figure in (each for section in report.sections for each in figures_in(section.parts)):
        write_whole(folder / "figures" / f"{figure.name}.svg", figure.svg)
    write_whole(folder / _MARKDOWN, to_markdown(report))
    write_whole(folder / _PAGE, "".join(to_html(report)))
    return folder / _PAGE
