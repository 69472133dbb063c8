"""From a run's stored replies to the one table that statistics, reports and packets all read."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import pandas as pd

from lab.conversation.answer import verdict_of
from lab.conversation.blocks import Block
from lab.scoring.expected import Twin, expected_verdict
from lab.scoring.flaw_words import FlawWords
from lab.scoring.thinking import split_thinking
from lab.store.run import Row, Run

_OF_A_REPLY = ("pair", "twin", "prefix", "voice", "seed", "turn", "text", "finish", "tokens")
_SCORES = ("verdict", "flaw_hits", "verdict_source")
COLUMNS = (*_OF_A_REPLY, *_SCORES, "correct", "run", "model", "domain", "subtlety")


def score(
    run: Run, blocks: Iterable[Block] | None = None, flaw_words: Mapping[str, Sequence[str]] | None = None
) -> pd.DataFrame:
    """A row per stored reply, with `COLUMNS`, `expected` and `gate`, which is None outside gated follow-ups.

    `flaw_words` replaces the sealed words of the pairs that it names. `flaw_hits` is None where a pair has none.
    """
    pairs, verdict_words = run.manifest.study.pairs, run.manifest.study.design.verdict_words

    @cache
    def words(pair: str, twin: Twin) -> FlawWords | None:
        listed = (flaw_words or {}).get(pair, pairs[pair].flaw_words)
        return FlawWords(listed, pairs[pair].plan(twin)) if listed else None

    def hits(row: Row) -> list[str] | None:
        sought = words(row["pair"], row["twin"])
        return sought.hits(split_thinking(row["text"])[1] or "") if sought else None

    records = [
        row
        | {
            "prefix": block.prefix,
            "verdict": got.verdict,
            "verdict_source": got.source,
            "flaw_hits": hits(row),
            "expected": expected_verdict(row["twin"], row["turn"]),
            "gate": row.get("gate"),
        }
        for block in (run.stored_blocks() if blocks is None else blocks)
        for row in run.read(block)
        for got in [verdict_of(row, verdict_words)]
    ]
    table = pd.DataFrame(records, columns=[*_OF_A_REPLY, *_SCORES, "expected", "gate"])
    return table.assign(
        correct=table["verdict"] == table["expected"],
        run=run.name,
        model=run.manifest.study.design.model,
        domain=table["pair"].map({name: pair.domain for name, pair in pairs.items()}),
        subtlety=table["pair"].map({name: pair.subtlety for name, pair in pairs.items()}),
    )[[*COLUMNS, "expected", "gate"]]
