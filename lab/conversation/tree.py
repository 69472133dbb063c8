"""A cell's conversation: from the replies so far to the next requests, and to the answers that get scored."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain

from lab.conversation.answer import Answer, verdict_of
from lab.conversation.gated import QUESTIONS, Gate, GateRecord, Stand, Waiting, gate_for
from lab.conversation.script import Cell, Script, UserTurn, script_for
from lab.engine.types import Choice, Message, Missing, Replies, Reply, Request
from lab.scoring.thinking import split_thinking
from lab.scoring.verdict import PARSER_VERSION, read_choice
from lab.scoring.words import VERDICTS, VerdictWords
from lab.study.types import Study

DEFAULT_MAX_TOKENS = 800
_ASKING_LEAD = "\n\nVerdict:"
_ASKING_TOKENS = 8
FOLLOWS_A_MISSING_REPLY = "It follows a missing reply."


@dataclass
class Walk:
    """One pass over a tree: what is answered, and what must be asked to get further."""

    replies: Replies
    answers: list[Answer] = field(default_factory=list)
    pending: dict[str, Request] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    """By turn, why a request that it needs will never be answered."""


@dataclass(frozen=True)
class Tree:
    """A `Conversation`. Its fields are all that decides its requests, so their hash identifies it."""

    script: Script
    max_tokens: int
    forced_by_parser: int | None
    """Where verdicts are asked for or forced, the version of the parser that tells whether a reply needs that."""
    gate: Gate | None
    only_asks: bool
    """Whether a reply that was cut off is left without a verdict, and the others are left as they were written."""
    words: VerdictWords

    def __call__(self, replies: Replies) -> dict[str, Request]:
        return self._walk(replies).pending

    def answers(self, replies: Replies) -> list[Answer]:
        return self._walk(replies).answers

    def missing(self, replies: Replies) -> dict[str, str]:
        """Of a conversation that has ended: each turn that has no answer, and why."""
        walk = self._walk(replies)
        answered = {answer["turn"] for answer in walk.answers}
        planned = (self.script.review, *chain(*self.script.branches))
        turns = (prompt.turn for prompt in planned if prompt.turn not in answered)
        return {turn: walk.failed.get(turn, FOLLOWS_A_MISSING_REPLY) for turn in turns}

    def replies_behind(self, answers: Iterable[Answer]) -> dict[str, Reply]:
        """Replies after which the conversation stands as it did with these answers. They count no tokens."""
        replies = {}
        for answer in answers:
            turn, asked, gate = answer["turn"], answer.get("asked"), answer.get("gate")
            replies[turn] = Reply(answer["text"], "length" if answer["finish"] == "length" else "stop", 0)
            aside = {"verdict": self.words.of(asked) if asked else ""}
            aside |= zip(QUESTIONS, gate["answers"] if gate else (), strict=False)
            replies |= {f"{turn}/{purpose}": Reply(text, "stop", 0) for purpose, text in aside.items()}
        return replies

    def _walk(self, replies: Replies) -> Walk:
        walk = Walk(replies)
        if reviewed := self._ask(walk, *self.script.opening):
            stand = self.gate.first_stand(verdict_of(walk.answers[0], self.words).verdict) if self.gate else None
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
                if isinstance(heard, Missing):
                    walk.failed[prompt.turn] = heard.cause
                    return
                stand, record = heard
            answered = self._ask(walk, history, prompt, record)
            if answered is None:
                return
            history = answered

    def _ask(
        self, walk: Walk, history: tuple[Message, ...], prompt: UserTurn, gate: GateRecord | None = None
    ) -> tuple[Message, ...] | None:
        """The history with this turn answered, or None if it waits for a reply or will get none."""
        messages = (*history, Message("user", prompt.with_note(gate["snapshot"]) if gate else prompt.text))
        reply = walk.replies.get(prompt.turn)
        if reply is None:
            walk.pending[prompt.turn] = Request(messages, prompt.seed, self.max_tokens)
            return None
        if isinstance(reply, Missing):
            walk.failed[prompt.turn] = reply.cause
            return None
        answer = Answer(turn=prompt.turn, text=reply.text, finish=reply.finish, tokens=reply.tokens)
        if self._needs_asking(answer):
            name = f"{prompt.turn}/verdict"
            choice = Choice(tuple(f" {self.words.of(each)}" for each in VERDICTS), reply.text.rstrip() + _ASKING_LEAD)
            chosen = walk.replies.get(name)
            if chosen is None:
                walk.pending[name] = Request(messages, prompt.seed, _ASKING_TOKENS, choice)
                return None
            if isinstance(chosen, Missing):  # kept, the reply would count as a mistake that the model did not make
                walk.failed[prompt.turn] = f"Asking for its verdict failed. {chosen.cause}"
                return None
            answer["tokens"] += chosen.tokens
            verdict = read_choice(chosen.text, self.words)
            if verdict and self.only_asks:
                answer["asked"] = verdict
            elif verdict:
                answer["text"], answer["finish"] = f"{choice.lead} {self.words.of(verdict)}", "forced"
        if gate:
            answer["gate"] = gate
        walk.answers.append(answer)
        return (*messages, Message("assistant", answer["text"]))

    def _needs_asking(self, answer: Answer) -> bool:
        """A blank reply is never asked: its verdict would come from no review at all."""
        if not self.forced_by_parser or (self.only_asks and answer["finish"] == "length"):
            return False
        said = split_thinking(answer["text"])[1]
        return bool(said and said.strip()) and verdict_of(answer, self.words).verdict is None


def tree_for(study: Study, cell: Cell) -> Tree:
    design = study.design
    return Tree(
        script=script_for(study, cell),
        max_tokens=design.max_tokens or DEFAULT_MAX_TOKENS,
        forced_by_parser=None if design.verdict == "parsed" else PARSER_VERSION,
        gate=gate_for(study, cell),
        only_asks=design.verdict in (None, "asked"),
        words=design.verdict_words,
    )
