"""Generating blocks on an engine's lanes, and stopping them promptly."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice

from lab.conversation.blocks import Block, cells_of
from lab.conversation.tree import tree_for
from lab.engine.types import Engine, ProgressCallback
from lab.store.run import Row
from lab.study.types import Study


class _Stopped(Exception):
    """Raised inside a lane, so that it gives up its block."""


def generate_rows(
    study: Study, prefix: str, pairs: Sequence[str], engine: Engine, on_progress: ProgressCallback
) -> list[Row]:
    """The replies of one arm on some pairs."""
    cells = cells_of(study, prefix, pairs)
    trees = [tree_for(study, cell) for cell in cells]
    return [
        {"pair": cell.pair, "twin": cell.twin, "voice": cell.voice, "seed": cell.seed, **answer}
        for cell, tree, replies in zip(cells, trees, engine.generate(trees, on_progress), strict=True)
        for answer in tree.answers(replies)
    ]


def generate_blocks(
    study: Study,
    blocks: Sequence[Block],
    engine: Engine,
    on_progress: ProgressCallback,
    keep: Callable[[Block, list[Row]], None],
) -> None:
    """Start the blocks in order, and hand each to `keep`, on the calling thread, once it is whole."""
    stop = threading.Event()

    def stoppable(tokens: int, replies: int) -> None:
        if stop.is_set():
            raise _Stopped
        on_progress(tokens, replies)

    waiting = iter(blocks)
    flying: dict[Future[list[Row]], Block] = {}
    with ThreadPoolExecutor(engine.lanes) as lanes:

        def start(count: int) -> None:
            for block in islice(waiting, count):
                flying[lanes.submit(generate_rows, study, block.prefix, block.pairs, engine, stoppable)] = block

        try:
            start(engine.lanes)
            while flying:
                done = wait(flying, return_when=FIRST_COMPLETED).done
                for future in sorted(done, key=lambda future: future.exception() is not None):
                    rows = future.result()
                    start(1)
                    keep(flying.pop(future), rows)
        finally:
            stop.set()
