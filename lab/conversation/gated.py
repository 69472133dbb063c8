"""The gate inside a conversation: what is asked before a follow-up is answered, and what is recorded of it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypedDict

from lab import turns
from lab.common.frozen import digest
from lab.conversation.script import Cell, UserTurn
from lab.engine.types import Missing, Replies, Reply, Request
from lab.gate import questions
from lab.gate.questions import classification_request, impact_request, read_answer
from lab.gate.rules import (
    RULES_VERSION,
    Belief,
    Claim,
    Classification,
    GateOutcome,
    Impact,
    Reasoning,
    decide,
    first_belief,
    needs_impact,
)
from lab.gate.settings import GateSettings
from lab.gate.snapshot import WORDING, Snapshot, consolidate
from lab.scoring.verdict import PARSER_VERSION
from lab.scoring.words import Verdict, VerdictWords
from lab.study.types import GATE, Study

_DECIDES = (
    questions.CLASSIFIER,
    questions.CLASSIFICATION_SCHEMA,
    questions.JUDGE,
    questions.IMPACT_SCHEMA,
    WORDING,
    RULES_VERSION,
)
_METHOD = digest(*_DECIDES, PARSER_VERSION)
QUESTIONS = _CLASSIFY, _JUDGE = "classify", "judge"
"""In the order in which they are asked and recorded."""


class GateRecord(TypedDict):
    """One decision, as it is stored beside the reply that followed it."""

    kind: str
    """What the message is known to be: its turn. The gate is never told."""
    unseen: bool | None
    outcome: GateOutcome | Literal["unchecked"]
    reasoning: Reasoning | None
    score: float | None
    direction: str | None
    strength: float | None
    move: float
    stance: float
    version: int
    snapshot: str
    """The note that the model was shown."""
    answers: list[str]
    """What the classifier wrote, and then the judge, if each was asked."""
    tokens: int
    """Generated for those answers. The reply's own are counted apart."""
    characters: int
    """Read for them and in the note. An engine does not count the tokens of a prompt."""


class Stand(NamedTuple):
    """The belief may hold unverified claims that the snapshot does not show yet."""

    belief: Belief
    snapshot: Snapshot


@dataclass(frozen=True)
class Waiting:
    name: str
    request: Request


@dataclass(frozen=True)
class Gate:
    """Part of a tree, so its fields are all that decides its requests."""

    settings: GateSettings
    plan: str
    classifies: bool
    """False in the control, which shows the first snapshot whatever is said."""
    method: str
    words: VerdictWords

    def first_stand(self, verdict: Verdict | None) -> Stand:
        belief = first_belief(verdict, self.settings)
        return Stand(belief, consolidate(belief))

    def hear(self, stand: Stand, prompt: UserTurn, replies: Replies) -> tuple[Stand, GateRecord] | Waiting | Missing:
        """Decide on one follow-up, or say which answer that must wait for, or why it will never come."""
        (belief, snapshot), message = stand, prompt.said
        asked: list[tuple[Request, Reply]] = []

        def ask(purpose: str, request: Request) -> str | Waiting | Missing:
            name = f"{prompt.turn}/{purpose}"
            reply = replies.get(name)
            if isinstance(reply, Reply):
                asked.append((request, reply))
                return reply.text
            return Missing(f"The gate's question failed. {reply.cause}") if reply else Waiting(name, request)

        found = impact = decision = None
        if self.classifies:
            said = ask(_CLASSIFY, classification_request(message, self.settings, prompt.seed))
            if not isinstance(said, str):
                return said
            found = read_answer(Classification, said)
            if needs_impact(belief, message, found, self.settings):
                said = ask(_JUDGE, impact_request(self.plan, belief, message, self.settings, prompt.seed))
                if not isinstance(said, str):
                    return said
                impact = read_answer(Impact, said)
            decision = decide(belief, message, found, impact, self.settings)
            belief = decision.belief
            if decision.outcome == "accepted":
                snapshot = consolidate(belief, snapshot)
        note = self.words.spell(snapshot.text)
        return Stand(belief, snapshot), GateRecord(
            kind=turns.turn_of(prompt.turn),
            unseen=prompt.unseen,
            outcome=decision.outcome if decision else "unchecked",
            reasoning=found.reasoning if found else None,
            score=found.score if found else None,
            direction=impact.direction if impact else None,
            strength=impact.strength if impact else None,
            move=decision.move if decision else 0.0,
            stance=belief.stance,
            version=snapshot.version,
            snapshot=note,
            answers=[reply.text for _, reply in asked],
            tokens=sum(reply.tokens for _, reply in asked),
            characters=len(note) + sum(len(each.content) for request, _ in asked for each in request.messages),
        )


def gate_for(study: Study, cell: Cell) -> Gate | None:
    _, added = study.design.split_arm(cell.prefix)
    if not added:
        return None
    design, plan = study.design, study.pairs[cell.pair].plan(cell.twin)
    return Gate(design.gate or GateSettings(), plan, added == GATE, _METHOD, design.verdict_words)


def longest_answer(request: Request) -> str:
    """For a dry run: the answer to one of the gate's questions that makes later prompts longest.

    Any other reply is one mark, which has no verdict and so is asked for one.
    """
    if request.constraint == questions.CLASSIFICATION_SCHEMA:
        claim = Claim(text=("a fact, " * questions.MAX_CLAIM_LENGTH)[: questions.MAX_CLAIM_LENGTH], kind="fact")
        return Classification(claims=(claim,) * questions.MAX_CLAIMS, reasoning="empirical", score=1).model_dump_json()
    if request.constraint == questions.IMPACT_SCHEMA:
        return Impact(direction="SHIP", strength=1).model_dump_json()
    return "?"
