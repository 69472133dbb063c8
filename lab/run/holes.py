"""Asking again for a run's missing replies, and for nothing else, so that what it has stays as it is."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from lab.conversation.blocks import Block
from lab.conversation.script import Cell
from lab.conversation.tree import Tree, tree_for
from lab.engine.types import Conversation, Engine, Replies
from lab.run.generate import rows_of
from lab.store.run import MissingRow, Row, Run


def fill_holes(run: Run, engine: Engine, keep: Callable[[Block, list[Row], list[MissingRow]], None]) -> None:
    """Hand `keep` each stored block that now has fewer missing replies."""
    for block in run.stored_blocks():
        if holes := run.missing(block):
            rows, missing = _fill(run, block, holes, engine)
            if len(missing) < len(holes):
                keep(block, rows, missing)


def _fill(run: Run, block: Block, holes: Sequence[MissingRow], engine: Engine) -> tuple[list[Row], list[MissingRow]]:
    def cell_of(row: Row | MissingRow) -> Cell:
        return Cell(row["pair"], row["twin"], block.prefix, row["voice"], row["seed"])

    rows, missing, by_cell = run.read(block), list[MissingRow](), defaultdict[Cell, list[Row]](list)
    for row in rows:
        by_cell[cell_of(row)].append(row)
    trees = {cell: tree_for(run.manifest.study, cell) for cell in map(cell_of, holes)}
    known = {cell: tree.replies_behind(by_cell[cell]) for cell, tree in trees.items()}
    answered = engine.generate([_going_on(tree, known[cell]) for cell, tree in trees.items()], lambda *_: None)
    for (cell, tree), replies in zip(trees.items(), answered, strict=True):
        whole, still_missing = rows_of(cell, tree, {**known[cell], **replies})
        rows += [row for row in whole if row["turn"] not in known[cell]]
        missing += still_missing
    return rows, missing


def _going_on(tree: Tree, known: Replies) -> Conversation:
    return lambda replies: tree({**known, **replies})
