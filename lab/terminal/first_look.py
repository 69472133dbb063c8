"""An early look at a run, so that a prompt which always says HOLD is seen in minutes, not in the morning."""

from collections.abc import Sequence

from lab.analysis.table import score
from lab.conversation.blocks import Block
from lab.report import numbers
from lab.run.format_check import describe, format_failures
from lab.stats.cells import Cells
from lab.stats.rates import estimate
from lab.store.run import Run
from lab.study.census import Census
from lab.study.types import Selector
from lab.terminal.console import say, table

_WAY_OUT = (
    "The run goes on, and such replies never count as right. To fix it, stop with Ctrl-C, and either reword the "
    "prompt or set `verdict: forced` in the design, which has the model choose a verdict after its reply."
)
_COLUMNS = {"catch_rate": "catch", "false_hold_rate": "false hold", "no_verdict_rate": "no verdict"}


def print_first_group(run: Run, blocks: Sequence[Block]) -> None:
    print_rates(run, blocks)
    if failures := format_failures(run, blocks):
        say(*describe(failures, run.manifest.study.design.max_tokens), _WAY_OUT)


def print_rates(run: Run, blocks: Sequence[Block]) -> None:
    cells = Cells.from_table(score(run, blocks))

    def rate(metric: str, arm: str) -> str:
        found = estimate(cells, metric, Selector(prefix=arm))
        return numbers.percent(found.value) if found else numbers.NOTHING

    say(f"A first look, at {Census.of(run.manifest.study.pairs[name] for name in cells.pairs)} only:")
    table(
        ("prompt", *_COLUMNS.values()),
        ((arm, *(rate(metric, arm) for metric in _COLUMNS)) for arm in (block.prefix for block in blocks)),
    )
