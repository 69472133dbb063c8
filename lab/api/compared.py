"""Runs side by side."""

from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from lab.api.results import Results
from lab.comparing.find import find, labels_of
from lab.comparing.outcome import Labelled, SideBySide, decide
from lab.comparing.report.printed import print_comparison
from lab.comparing.report.summary import summarise
from lab.comparing.report.write import default_folder, write_comparison
from lab.errors import explaining_os_errors


class ComparedRuns:
    """What a comparison of runs found. Get one from `compare_runs`."""

    def __init__(self, outcome: SideBySide) -> None:
        self._outcome = outcome

    def __repr__(self) -> str:
        return f"<ComparedRuns: {self.answer}>"

    @property
    def answer(self) -> str:
        """The page's headline."""
        return str(self.summary["answer"])

    @property
    def effects(self) -> pd.DataFrame:
        """A row per later run, prompt and metric, as in `comparison.json`, with columns like `difference_estimate`."""
        return pd.json_normalize(self.summary["effects"], sep="_")

    @cached_property
    def summary(self) -> dict[str, Any]:
        """All of `comparison.json`."""
        return summarise(self._outcome)

    @explaining_os_errors()
    def write_report(self, out: str | PathLike[str] | None = None) -> Path:
        """Write the comparison to a folder, by default inside the first run's report, and return the page's path."""
        folder = default_folder(self._outcome) if out is None else Path(out)
        return write_comparison(self._outcome, self.summary, folder)


@explaining_os_errors()
def compare_runs(
    *runs: str | PathLike[str] | Results, study: str | PathLike[str] | None = None, verbose: bool = False
) -> ComparedRuns:
    """Set each later run beside the first, on the plans that they share, as `lab compare` does. Nothing is written.

    A run is a name as for `load_run`, the path of its folder, or its `Results`.
    """
    root = None if study is None else Path(study)
    found = [each._analysis.run if isinstance(each, Results) else find(each, root) for each in runs]
    labels = labels_of(found)
    scored = (each if isinstance(each, Results) else Results(run) for each, run in zip(runs, found, strict=True))
    outcome = decide([Labelled(label, each._analysis) for label, each in zip(labels, scored, strict=True)])
    if verbose:
        print_comparison(outcome)
    return ComparedRuns(outcome)
