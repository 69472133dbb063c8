"""Noticing, in a run's first group, a prefix under which the model does not end on a verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lab.common.excerpt import excerpt
from lab.conversation.answer import verdict_of
from lab.conversation.blocks import Block
from lab.store.run import Run
from lab.study.types import NO_PREFIX
from lab.turns import REVIEW

_SHARE = 0.5
_SAMPLES = 2


@dataclass(frozen=True)
class FormatFailure:
    arm: str
    missing: int
    replies: int
    cut_off: bool
    """Whether most of those without a verdict ran into `max_tokens`."""
    samples: tuple[str, ...]


def format_failures(run: Run, blocks: Sequence[Block]) -> list[FormatFailure]:
    """The arms in which half of the replies, or half of the reviews, have no verdict. `blocks` is one group."""
    failures, words = [], run.manifest.study.design.verdict_words
    for block in blocks:
        everything = run.read(block)
        for rows in (everything, [row for row in everything if row["turn"] == REVIEW]):
            missing = [row for row in rows if verdict_of(row, words).verdict is None]
            if len(missing) >= max(2, _SHARE * len(rows)):
                cut_off = 2 * sum(row["finish"] == "length" for row in missing) > len(missing)
                samples = tuple(dict.fromkeys(row["text"] for row in missing))[:_SAMPLES]
                failures.append(FormatFailure(block.prefix, len(missing), len(rows), cut_off, samples))
                break
    return failures


def describe(failures: Sequence[FormatFailure], max_tokens: int | None) -> Iterator[str]:
    for failure in failures:
        cause = (
            f"They are cut off at design.max_tokens, {max_tokens}." if failure.cut_off else "They do not end on one."
        )
        yield (
            f"Under {failure.arm}, {failure.missing:,} of the first {failure.replies:,} replies have no verdict. "
            f"{cause} For example:"
        )
        yield from (f"  > {excerpt(sample) or '(an empty reply)'}" for sample in failure.samples)
    if any(failure.arm == NO_PREFIX for failure in failures):
        yield "It happens with no prompt at all, so the cause is the model or its settings."
