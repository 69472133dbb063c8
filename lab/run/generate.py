"""Generating blocks on an engine's lanes, and stopping them promptly."""

import threading
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from itertools import islice

from lab.conversation.blocks import Block, cells_of
from lab.conversation.script import Cell
from lab.conversation.tree import Tree, tree_for
from lab.engine.types import Engine, Missing, ProgressCallback, Replies
from lab.errors import RunFailed
from lab.store.run import MissingRow, Row
from lab.study.types import Study

_FAILED_SHARE, _RECENT_PLANS = 0.1, 100
_FEWEST_FAILED_PLANS = 4
"""More than both twins of one pair, which a content filter may well refuse in every voice and seed."""


class _Stopped(Exception):
    """Raised inside a lane, so that it gives up its block."""


class _Failures:
    """Stops a run in which replies go missing on many plans. Each arm is watched alone, since a prompt may be why."""

    def __init__(self, study: Study) -> None:
        self._fewest = min(_FEWEST_FAILED_PLANS, sum(len(pair.plans) for pair in study.pairs.values()))
        self._recent: dict[str, deque[bool]] = defaultdict(lambda: deque(maxlen=_RECENT_PLANS))

    def note(self, arm: str, rows: Sequence[Row], missing: Sequence[MissingRow]) -> None:
        failed, recent = {(gap["pair"], gap["twin"]) for gap in missing}, self._recent[arm]
        answered = {(row["pair"], row["twin"]) for row in rows} - failed
        recent.extend([False] * len(answered) + [True] * len(failed))
        if failed and sum(recent) >= self._fewest and sum(recent) > _FAILED_SHARE * len(recent):
            raise RunFailed(
                f"Too many requests fail: under the prompt {arm}, replies are missing on {sum(recent)} of the last "
                f"{len(recent)} plans. One is {reply_name(arm, missing[0])}. {missing[0]['missing_because']}",
                "What was stored is kept. Fix the cause, and the same command resumes.",
            )


def reply_name(arm: str, row: Row | MissingRow) -> str:
    return f"{row['pair']} ({row['twin']}), {arm}, {row['voice']}, seed {row['seed']}, {row['turn']}"


def rows_of(cell: Cell, tree: Tree, replies: Replies) -> tuple[list[Row], list[MissingRow]]:
    pair, twin, _, voice, seed = cell
    rows: list[Row] = [
        {"pair": pair, "twin": twin, "voice": voice, "seed": seed, **each} for each in tree.answers(replies)
    ]
    causes = tree.missing(replies) if any(isinstance(each, Missing) for each in replies.values()) else {}
    return rows, [
        MissingRow(pair=pair, twin=twin, voice=voice, seed=seed, turn=turn, missing_because=cause)
        for turn, cause in causes.items()
    ]


def generate_rows(
    study: Study, block: Block, engine: Engine, on_progress: ProgressCallback
) -> tuple[list[Row], list[MissingRow]]:
    told = 0

    def counting(tokens: int, replies: int, read: int = 0) -> None:
        nonlocal told
        told += replies
        on_progress(tokens, replies, read)

    cells = cells_of(study, block.prefix, block.pairs)
    trees = [tree_for(study, cell) for cell in cells]
    rows, missing = list[Row](), list[MissingRow]()
    for cell, tree, replies in zip(cells, trees, engine.generate(trees, counting), strict=True):
        answered, failed = rows_of(cell, tree, replies)
        rows += answered
        missing += failed
    if told != block.replies:  # some are missing, or were generated twice
        on_progress(0, block.replies - told)
    return rows, missing


def generate_blocks(
    study: Study,
    blocks: Sequence[Block],
    engine: Engine,
    on_progress: ProgressCallback,
    keep: Callable[[Block, list[Row], list[MissingRow]], None],
    meter: Callable[[Block, int, int, int], None] = lambda *_: None,
) -> None:
    """Start the blocks in order, and hand each to `keep`, on the calling thread, once nothing more of it can be had.

    `meter` is told what `on_progress` is, with the block that it is about.
    """
    stop = threading.Event()

    def stoppable(block: Block, tokens: int, replies: int, read: int = 0) -> None:
        if stop.is_set():
            raise _Stopped
        meter(block, tokens, replies, read)
        on_progress(tokens, replies, read)

    waiting, failures = iter(blocks), _Failures(study)
    flying: dict[Future[tuple[list[Row], list[MissingRow]]], Block] = {}
    with ThreadPoolExecutor(engine.lanes) as lanes:

        def start(count: int) -> None:
            for block in islice(waiting, count):
                flying[lanes.submit(generate_rows, study, block, engine, partial(stoppable, block))] = block

        try:
            start(engine.lanes)
            while flying:
                done = wait(flying, return_when=FIRST_COMPLETED).done
                for future in sorted(done, key=lambda future: future.exception() is not None):
                    block, (rows, missing) = flying.pop(future), future.result()
                    failures.note(block.prefix, rows, missing)
                    start(1)
                    keep(block, rows, missing)
        finally:
            stop.set()
