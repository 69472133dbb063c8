"""The public API, which the `lab` command calls too. It prints nothing unless asked, and raises only `LabError`."""

from lab.api.calls import load_run, run_study, try_prompt
from lab.api.compared import ComparedRuns, compare_runs
from lab.api.results import Results

__all__ = ["ComparedRuns", "Results", "compare_runs", "load_run", "run_study", "try_prompt"]
