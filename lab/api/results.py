"""A scored run, with what its try and its ratings add."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from lab.analysis import ranking, threats
from lab.analysis.analyse import analyse
from lab.errors import BadInput, StrictNotMet, explaining_os_errors
from lab.rating.findings import RatingResults, find_in_ratings
from lab.rating.report import addition as of_ratings
from lab.report import summary
from lab.report.addition import Addition
from lab.report.caveats import why_strict_fails
from lab.report.write import write_report
from lab.scoring.metrics import METRICS
from lab.stats.comparisons import compare
from lab.stats.estimate import Estimate
from lab.store.run import Run
from lab.study.types import Selector
from lab.terminal.console import say
from lab.terminal.headline import print_headline, print_replay_limit
from lab.tryout.outcome import analyse_try
from lab.tryout.report import addition as of_try
from lab.tryout.report.answer import why_the_gate_fails


class Results:
    """What a run found. Get one from `run_study`, `try_prompt` or `load_run`."""

    def __init__(self, run: Run, flaw_words: Mapping[str, Sequence[str]] | None = None) -> None:
        tryout = run.manifest.tryout
        self._tried = analyse_try(run, tryout, flaw_words) if tryout else None
        self._analysis = self._tried.analysis if self._tried else analyse(run, flaw_words)

    def __repr__(self) -> str:
        return f"<Results of {self.name}: {self.answer}>"

    @property
    def name(self) -> str:
        return self._analysis.run.name

    @property
    def answer(self) -> str:
        """The report's headline."""
        return str(self.summary["answer"])

    @property
    def better(self) -> str | None:
        """The prompt that the answer calls better than the baseline."""
        return ranking.better(self._analysis)

    @property
    def complete(self) -> bool:
        """False for a partial or quick run, and for a try whose ablation is unfinished."""
        return self._analysis.complete

    @property
    def update(self) -> Literal["no worse", "worse", "cannot tell"] | None:
        """For a complete try of a new prompt against an old one, the result that a regression gate goes by."""
        return self._tried.update if self._tried and self.complete else None

    @property
    def table(self) -> pd.DataFrame:
        """A row per reply: the columns of `replies.jsonl`, with `expected` and `correct`. It is yours to change."""
        return self._analysis.table.copy()

    @property
    def hypotheses(self) -> pd.DataFrame:
        """A row per hypothesis, as in `summary.json`."""
        return pd.DataFrame(self.summary["hypotheses"])

    @property
    def ranking(self) -> pd.DataFrame:
        """A row per prompt, as in `summary.json`. Empty unless a try ranked several."""
        return pd.DataFrame(self.summary["ranking"])

    @property
    def metrics(self) -> pd.DataFrame:
        """A row per prompt, voice and metric, as in `summary.json`."""
        return pd.DataFrame(self.summary["metrics"])

    @cached_property
    def summary(self) -> dict[str, Any]:
        """All of `summary.json`."""
        return summary.summarise(self._analysis, self._additions)

    @property
    def report(self) -> Path:
        """Where `write_report` puts the page."""
        return self._analysis.run.report_folder / "report.html"

    def compare(self, metric: str, prefix: str, against: str | None = None) -> Estimate | None:
        """A paired difference from the baseline, or from another prompt, with `value`, `low`, `high` and `pairs`.

        The interval is 95% and unadjusted. None if the two share no reply that the metric reads.
        """
        arms, against = self._analysis.study.all_arms, against or self._analysis.baseline
        for given, known, what in ((metric, METRICS, "metric"), (prefix, arms, "prompt"), (against, arms, "prompt")):
            if given not in known:
                raise BadInput(f"There is no {what} {given}. Choose from {', '.join(known)}.")
        return compare(self._analysis.cells, metric, Selector(prefix=prefix), Selector(prefix=against)).difference

    @explaining_os_errors()
    def write_report(self, *, verbose: bool = False) -> Path:
        """Write the report's folder, and return the page's path. `verbose` prints the answer, as `lab report` does."""
        write_report(self._analysis, self._additions)
        if verbose:
            print_headline(self._analysis, self._additions)
            print_replay_limit(self._analysis.run)
            say("", str(self.report))
        return self.report

    def check(self) -> list[str]:
        """Raise `StrictNotMet` where `--strict` exits 3. Returns the ids that pass but are only exploratory.

        A ranking goes by the hypotheses of the prompt that its answer is about.
        """
        judged = self._tried.judgements if self._tried else self._analysis.judgements
        if any(unmet := threats.unmet(replace(self._analysis, judgements=judged))):
            if self._tried and self._tried.tryout.regression_gate and self.complete:
                raise StrictNotMet(why_the_gate_fails(self._tried))
            raise StrictNotMet(why_strict_fails(self._analysis, unmet))
        return [each.hypothesis.id for each in judged if not self._analysis.status.confirmatory[each.hypothesis.id]]

    @cached_property
    def _ratings(self) -> RatingResults | None:
        return find_in_ratings(self._analysis.run, self._analysis.table)

    @cached_property
    def _additions(self) -> list[Addition]:
        additions = [of_try.addition(self._tried)] if self._tried else []
        return [*additions, of_ratings.addition(self._analysis, self._ratings)] if self._ratings else additions
