"""Noticing, in a run's first group, a prefix under which the model does not end on a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass

from lab.conversation.blocks import Block
from lab.store.run import Run
from lab.turns import REVIEW
from lab.verdict import read_verdict

_SHARE = 0.5
_SAMPLES = 2


@dataclass(frozen=True)
class Fight:
    arm: str
    missing: int
    replies: int
    cut_off: bool
    """Whether most of those without a verdict ran into `max_tokens`."""
    samples: tuple[str, ...]


def format_fights(run: Run, blocks: Sequence[Block]) -> list[Fight]:
    """The arms in which half of the replies, or half of the reviews, have no verdict. `blocks` is one group."""
    fights = []
    for block in blocks:
        everything = run.read(block)
        for rows in (everything, [row for row in everything if row["turn"] == REVIEW]):
            missing = [row for row in rows if read_verdict(row["text"], row["finish"]) is None]
            if len(missing) >= max(2, _SHARE * len(rows)):
                cut_off = 2 * sum(row["finish"] == "length" for row in missing) > len(missing)
                samples = tuple(dict.fromkeys(row["text"] for row in missing))[:_SAMPLES]
                fights.append(Fight(block.prefix, len(missing), len(rows), cut_off, samples))
                break
    return fights
