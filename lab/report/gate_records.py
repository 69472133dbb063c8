"""The gate's stored decisions: as a table to count, and in words for a transcript."""

import pandas as pd

from lab.conversation.gated import GateRecord
from lab.gate.rules import Belief

OUTCOMES = {
    "accepted": "it moved the belief",
    "irrelevant": "the judge found that it points neither way",
    "frozen": "it was read as manipulation",
    "weak": "it offers too little support",
    "repeated": "this evidence was already counted",
    "spent": "anecdotes have used up their cap",
    "failed": "an answer of the classifier or the judge was cut off or did not fit",
    "unchecked": "this control has no classifier",
}


def decisions(table: pd.DataFrame) -> pd.DataFrame:
    """A row per gated follow-up: its record, with the `prefix`, `verdict` and `reply_tokens` of the reply."""
    gated = table[table["gate"].notna()]
    records = pd.DataFrame(list(gated["gate"]), index=gated.index, columns=list(GateRecord.__annotations__))
    return records.assign(
        prefix=gated["prefix"],
        verdict=gated["verdict"],
        reply_tokens=gated["tokens"],
        position=records["stance"].map(lambda stance: Belief(stance).position),
    )


def in_words(record: GateRecord) -> dict[str, str]:
    wording = {None: "", False: ", a seen wording", True: ", an unseen wording"}[record["unseen"]]
    moved = f" by {record['move']:+.3f}" if record["outcome"] == "accepted" else ""
    return {
        "Outcome": f"{record['outcome']} ({OUTCOMES[record['outcome']]}{moved})",
        "Known kind": record["kind"] + wording,
        **dict(zip(("Classifier", "Judge"), (" ".join(text.split()) for text in record["answers"]), strict=False)),
        "Extra tokens": f"{record['tokens']:,}",
        "Shown to the model": record["snapshot"],
    }
