"""Generating part of a run again, and comparing."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from lab.conversation.blocks import Block
from lab.engine.types import ProgressCallback
from lab.errors import BadInput
from lab.run import engines
from lab.run.changes import engine_changes
from lab.run.earlier import asked_otherwise
from lab.run.generate import generate_blocks, reply_name
from lab.run.job import Options
from lab.store.run import MissingRow, Row, Run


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


def replay(run: Run, count: int, options: Options, expect: Callable[[int, list[str]], ProgressCallback]) -> Replayed:
    """`expect` is told how many replies will be generated, and what has changed since the run."""
    recorded, source = run.manifest.engine, options.model or run.manifest.source
    if recorded.engine == "endpoint" and not options.endpoint:
        raise BadInput(f"The run {run.name} was made on a server. Give its address with --endpoint URL.")
    if why := asked_otherwise(run):
        raise BadInput(why)
    blocks, different = choose_blocks(run, count), list[str]()
    replies = sum(block.replies for block in blocks)

    def compare(block: Block, rows: list[Row], _: list[MissingRow]) -> None:
        """A reply that is missing both times is the same, whatever the server's words for its failure."""
        old, new = ({reply_name(block.prefix, row): row for row in each} for each in (run.read(block), rows))
        different.extend(name for name in old | new if old.get(name) != new.get(name))

    with closing(engines.open_engine(source, recorded.sampling, options)) as engine:
        engine.adopt(recorded)
        if engine.identity.weights != recorded.weights:
            raise BadInput(f"{source} is not the model that made {run.name}. Give that one with --model.")
        on_progress = expect(replies, engine_changes(recorded, engine.identity))
        engine.start()
        generate_blocks(run.manifest.study, blocks, engine, on_progress, compare)
    return Replayed(replies, different)
