"""The public API, which the `lab` command calls too. It prints nothing unless asked, and raises only `LabError`."""

from lab.api.calls import forecast_study, forecast_try, load_run, run_study, try_prompt
from lab.api.compared import ComparedRuns, compare_runs
from lab.api.results import Results
from lab.run.forecast import RunForecast

__all__ = [
    "ComparedRuns",
    "Results",
    "RunForecast",
    "compare_runs",
    "forecast_study",
    "forecast_try",
    "load_run",
    "run_study",
    "try_prompt",
]
