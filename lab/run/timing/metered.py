"""An engine that also tells which block its progress belongs to."""

from collections.abc import Callable, Sequence
from typing import cast

from lab.conversation.blocks import Block, cells_of
from lab.conversation.tree import tree_for
from lab.engine.types import Conversation, Engine, ProgressCallback
from lab.study.types import Study

Advance = Callable[[Block, int, int, int], None]


class _Metered:
    def __init__(self, engine: Engine, study: Study, blocks: Sequence[Block], advance: Advance) -> None:
        self._engine, self._advance, self.lanes = engine, advance, engine.lanes
        cells = ((cells_of(study, block.prefix, block.pairs), block) for block in blocks)
        self._blocks: dict[tuple[Conversation, int], Block] = {
            (tree_for(study, members[0]), len(members)): block for members, block in cells
        }

    def generate(self, trees: Sequence[Conversation], on_progress: ProgressCallback) -> object:
        block = self._blocks[trees[0], len(trees)]

        def both(tokens: int, replies: int, read: int = 0) -> None:
            self._advance(block, tokens, replies, read)
            on_progress(tokens, replies)

        return self._engine.generate(trees, both)


def metered(engine: Engine, study: Study, blocks: Sequence[Block], advance: Advance) -> Engine:
    """For `generate_blocks` on these blocks."""
    return cast(Engine, _Metered(engine, study, blocks, advance))
