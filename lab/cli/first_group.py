"""An early look at a run, so that a prompt which always says HOLD is seen in minutes, not in the morning."""

from collections.abc import Sequence

from lab.cli.console import say, table
from lab.cli.format_fights import WAY_OUT_OF_A_RUN, describe
from lab.conversation.blocks import Block
from lab.plurals import count
from lab.report import numbers
from lab.run.format_check import format_fights
from lab.scoring import score
from lab.stats.cells import Cells
from lab.stats.rates import estimate
from lab.store.run import Run
from lab.study.types import Selector

_COLUMNS = {"catch_rate": "catch", "false_hold_rate": "false hold", "no_verdict_rate": "no verdict"}


def print_first_group(run: Run, blocks: Sequence[Block]) -> None:
    print_rates(run, blocks)
    if fights := format_fights(run, blocks):
        say(*describe(fights, run.manifest.study.design.max_tokens), WAY_OUT_OF_A_RUN)


def print_rates(run: Run, blocks: Sequence[Block]) -> None:
    cells = Cells.from_table(score(run, blocks))

    def rate(metric: str, arm: str) -> str:
        found = estimate(cells, metric, Selector(prefix=arm))
        return numbers.percent(found.value) if found else numbers.NOTHING

    say(f"A first look, at {count(len(cells.pairs), 'pair')} only:")
    table(
        ("prompt", *_COLUMNS.values()),
        ((arm, *(rate(metric, arm) for metric in _COLUMNS)) for arm in (block.prefix for block in blocks)),
    )
