"""Generating part of a run again, and comparing."""

from dataclasses import dataclass

from lab.conversation.blocks import Block
from lab.engine.types import Engine, Tick
from lab.errors import BadInput
from lab.run.generate import generate_blocks
from lab.store.run import Row, Run


@dataclass(frozen=True)
class Replayed:
    replies: int
    different: list[str]
    """A name for each reply that came out differently."""


def choose_blocks(run: Run, count: int) -> list[Block]:
    """Stored blocks evenly spaced back from the last, which is the likeliest to show a dependence on the past."""
    stored = run.stored_blocks()
    if not stored:
        raise BadInput(f"The run {run.name} has no replies yet. Resume it first.")
    return stored[:: -max(1, len(stored) // count)][:count]


def replay(run: Run, blocks: list[Block], engine: Engine, tick: Tick) -> Replayed:
    different: list[str] = []

    def compare(block: Block, rows: list[Row]) -> None:
        different.extend(
            f"{new['pair']} ({new['twin']}), {block.prefix}, {new['voice']}, seed {new['seed']}, {new['turn']}"
            for old, new in zip(run.read(block), rows, strict=True)
            if old != new
        )

    engine.start()
    generate_blocks(run.manifest.study, blocks, engine, tick, compare)
    return Replayed(sum(block.replies for block in blocks), different)
