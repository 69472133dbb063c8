"""The model's answer at one turn as it is stored, and its verdict. Nothing else works out how that was got."""

from typing import Literal, NamedTuple, NotRequired, TypedDict

from lab.conversation.gated import GateRecord
from lab.scoring.verdict import read_verdict
from lab.scoring.words import Verdict, VerdictWords

VerdictSource = Literal["read", "asked", "forced"]
SOURCES: tuple[VerdictSource, ...] = ("read", "asked", "forced")


class Answer(TypedDict):
    turn: str
    text: str
    finish: Literal["stop", "length", "forced"]
    """`forced` means that the text's last line was appended."""
    tokens: int
    asked: NotRequired[Verdict]
    """What the model said when it was asked for the verdict, aside from the conversation."""
    gate: NotRequired[GateRecord]


class Got(NamedTuple):
    verdict: Verdict | None
    source: VerdictSource | None


def verdict_of(answer: Answer, words: VerdictWords) -> Got:
    if verdict := read_verdict(answer["text"], answer["finish"], words):
        return Got(verdict, "forced" if answer["finish"] == "forced" else "read")
    return Got(answer["asked"], "asked") if "asked" in answer else Got(None, None)
