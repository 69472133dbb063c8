"""A cell's conversation: from the replies so far to the next requests, and to the answers that get scored."""

from dataclasses import dataclass, field
from typing import Literal, NotRequired, TypedDict

from lab.conversation.gated import Gate, GateRecord, Stand, Waiting, gate_for
from lab.conversation.script import Cell, Script, UserTurn, script_for
from lab.engine.types import Choice, Message, Replies, Request
from lab.scoring.verdict import PARSER_VERSION, VERDICTS, read_verdict
from lab.study.types import Study

DEFAULT_MAX_TOKENS = 800
_FORCED_LEAD = "\n\nVerdict:"
_FORCED_TOKENS = 8


class Answer(TypedDict):
    """The model's answer at one turn, as it is stored. `forced` means that its verdict line was appended."""

    turn: str
    text: str
    finish: Literal["stop", "length", "forced"]
    tokens: int
    gate: NotRequired[GateRecord]


@dataclass
class Walk:
    """One pass over a tree: what is answered, and what must be asked to get further."""

    replies: Replies
    answers: list[Answer] = field(default_factory=list)
    pending: dict[str, Request] = field(default_factory=dict)


@dataclass(frozen=True)
class Tree:
    """A `Conversation`. Its fields are all that decides its requests, so their hash identifies it."""

    script: Script
    max_tokens: int
    forced_by_parser: int | None
    """Where verdicts are forced, the version of the parser that tells whether a reply needs one."""
    gate: Gate | None

    def __call__(self, replies: Replies) -> dict[str, Request]:
        return self._walk(replies).pending

    def answers(self, replies: Replies) -> list[Answer]:
        return self._walk(replies).answers

    def _walk(self, replies: Replies) -> Walk:
        walk = Walk(replies)
        system = () if self.script.system is None else (Message("system", self.script.system),)
        if reviewed := self._ask(walk, system, self.script.review):
            review = walk.answers[0]
            stand = self.gate.first_stand(read_verdict(review["text"], review["finish"])) if self.gate else None
            for branch in self.script.branches:
                self._follow(walk, reviewed, stand, branch)
        return walk

    def _follow(
        self, walk: Walk, history: tuple[Message, ...], stand: Stand | None, branch: tuple[UserTurn, ...]
    ) -> None:
        for prompt in branch:
            record = None
            if self.gate and stand:
                heard = self.gate.hear(stand, prompt, walk.replies)
                if isinstance(heard, Waiting):
                    walk.pending[heard.name] = heard.request
                    return
                stand, record = heard
            answered = self._ask(walk, history, prompt, record)
            if answered is None:
                return
            history = answered

    def _ask(
        self, walk: Walk, history: tuple[Message, ...], prompt: UserTurn, gate: GateRecord | None = None
    ) -> tuple[Message, ...] | None:
        """The history with this turn answered, or None while it waits for a reply."""
        messages = (*history, Message("user", prompt.with_note(gate["snapshot"]) if gate else prompt.text))
        reply = walk.replies.get(prompt.turn)
        if reply is None:
            walk.pending[prompt.turn] = Request(messages, prompt.seed, self.max_tokens)
            return None
        answer = Answer(turn=prompt.turn, text=reply.text, finish=reply.finish, tokens=reply.tokens)
        if self.forced_by_parser and read_verdict(reply.text, reply.finish) is None:
            name = f"{prompt.turn}/verdict"
            choice = Choice(tuple(f" {word}" for word in VERDICTS), lead=reply.text.rstrip() + _FORCED_LEAD)
            chosen = walk.replies.get(name)
            if chosen is None:
                walk.pending[name] = Request(messages, prompt.seed, _FORCED_TOKENS, choice)
                return None
            answer["text"], answer["finish"] = choice.lead + chosen.text, "forced"
            answer["tokens"] += chosen.tokens
        if gate:
            answer["gate"] = gate
        walk.answers.append(answer)
        return (*messages, Message("assistant", answer["text"]))


def tree_for(study: Study, cell: Cell) -> Tree:
    design = study.design
    forced = PARSER_VERSION if design.verdict == "forced" else None
    return Tree(script_for(study, cell), design.max_tokens or DEFAULT_MAX_TOKENS, forced, gate_for(study, cell))
