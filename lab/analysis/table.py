"""From a run's stored replies to the one table that statistics, reports and packets all read."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import pandas as pd

from lab.conversation.answer import verdict_of
from lab.conversation.blocks import Block
from lab.scoring.expected import Twin, expected_verdict
from lab.scoring.flaw_words import FlawWords
from lab.scoring.thinking import split_thinking
from lab.store.run import Run

COLUMNS = (
    "pair",
    "twin",
    "prefix",
    "voice",
    "seed",
    "turn",
    "text",
    "finish",
    "tokens",
    "verdict",
    "flaw_hits",
    "verdict_source",
)


def score(
    run: Run, blocks: Iterable[Block] | None = None, flaw_words: Mapping[str, Sequence[str]] | None = None
) -> pd.DataFrame:
    """A row per stored reply, with `COLUMNS`, `expected`, `correct` and `gate`, which is None outside gated follow-ups.

    `flaw_words` replaces the sealed words of the pairs that it names.
    """
    pairs, verdict_words = run.manifest.study.pairs, run.manifest.study.design.verdict_words

    @cache
    def words(pair: str, twin: Twin) -> FlawWords:
        return FlawWords((flaw_words or {}).get(pair, pairs[pair].flaw_words), pairs[pair].plan(twin))

    records = [
        row
        | {
            "prefix": block.prefix,
            "verdict": got.verdict,
            "verdict_source": got.source,
            "flaw_hits": words(row["pair"], row["twin"]).hits(split_thinking(row["text"])[1] or ""),
            "expected": expected_verdict(row["twin"], row["turn"]),
            "gate": row.get("gate"),
        }
        for block in (run.stored_blocks() if blocks is None else blocks)
        for row in run.read(block)
        for got in [verdict_of(row, verdict_words)]
    ]
    table = pd.DataFrame(records, columns=[*COLUMNS, "expected", "gate"])
    table.insert(len(COLUMNS) + 1, "correct", table["verdict"] == table["expected"])
    return table
