"""From a run's stored replies to the one table that statistics, reports and packets all read."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache

import pandas as pd

from lab.conversation.answer import verdict_of
from lab.conversation.blocks import Block
from lab.scoring.expected import Twin, expected_verdict
from lab.scoring.flaw_words import FlawWords
from lab.scoring.thinking import split_thinking
from lab.stats.columns import MISSING_BECAUSE
from lab.store.run import Row, Run

_OF_A_REPLY = ("pair", "twin", "prefix", "voice", "seed", "turn", "text", "finish", "tokens")
_SCORES = ("verdict", "flaw_hits", "verdict_source")
COLUMNS = (*_OF_A_REPLY, *_SCORES, "correct", "run", "model", "domain", "subtlety")


def score(
    run: Run, blocks: Iterable[Block] | None = None, flaw_words: Mapping[str, Sequence[str]] | None = None
) -> pd.DataFrame:
    """A row per stored reply, with `COLUMNS`, `expected` and `gate`, which is None outside gated follow-ups.

    Each missing reply has a row too, which `missing_because` marks, and which only `Cells` may read as it is.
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

    def records(block: Block) -> Iterator[dict[str, object]]:
        rows = run.read(block)
        for row in rows:
            got = verdict_of(row, verdict_words)
            yield row | {
                "prefix": block.prefix,
                "verdict": got.verdict,
                "verdict_source": got.source,
                "flaw_hits": hits(row),
                "expected": expected_verdict(row["twin"], row["turn"]),
                "gate": row.get("gate"),
            }
        for gap in run.missing(block) if len(rows) < block.replies else ():
            unknown: list[str] | None = [] if pairs[gap["pair"]].flaw_words else None
            yield gap | {"prefix": block.prefix, "tokens": 0, "flaw_hits": unknown, "gate": None}

    table = pd.DataFrame(
        [record for block in (run.stored_blocks() if blocks is None else blocks) for record in records(block)],
        columns=[*_OF_A_REPLY, *_SCORES, "expected", "gate", MISSING_BECAUSE],
    )
    return table.assign(
        correct=table["verdict"] == table["expected"],
        run=run.name,
        model=run.manifest.study.design.model,
        domain=table["pair"].map({name: pair.domain for name, pair in pairs.items()}),
        subtlety=table["pair"].map({name: pair.subtlety for name, pair in pairs.items()}),
    )[[*COLUMNS, "expected", "gate", MISSING_BECAUSE]]
