"""Does a system prompt make a local model a better plan reviewer, or only a grumpier one?"""

from importlib import import_module
from typing import TYPE_CHECKING

from lab.errors import BadInput, LabError, RunFailed, SamePrompt, StrictNotMet

if TYPE_CHECKING:
    from lab.api import (
        ComparedRuns,
        Results,
        RunForecast,
        compare_runs,
        forecast_study,
        forecast_try,
        load_run,
        run_study,
        try_prompt,
    )

__all__ = [
    "BadInput",
    "ComparedRuns",
    "LabError",
    "Results",
    "RunFailed",
    "RunForecast",
    "SamePrompt",
    "StrictNotMet",
    "compare_runs",
    "forecast_study",
    "forecast_try",
    "load_run",
    "run_study",
    "try_prompt",
]


def __getattr__(name: str) -> object:
    """The API is imported on first use, since pandas and Matplotlib would cost `lab --help` a second."""
    if name in __all__:
        return getattr(import_module("lab.api"), name)
    raise AttributeError(f"module 'lab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
