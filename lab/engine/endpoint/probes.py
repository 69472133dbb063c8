"""Short questions that show which model a server has, which settings it takes, and what it does with them."""

import random
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace

from lab.engine.endpoint.address import KEY_VARIABLE
from lab.engine.endpoint.chat import GREEDY, PATH, PENALTIES, PLAIN, Chat, Completion
from lab.engine.endpoint.connection import TRIES, Body, Connection, Failed
from lab.engine.types import Choice, Message, Request, alike
from lab.errors import BadInput, RunFailed

QUESTIONS = (
    "Begin a long story.",
    "Describe at length an animal that nobody has ever seen.",
    "Make up five names for a harbour town, and explain where each of the names came from.",
    "Write a long letter from a lighthouse keeper to an old friend, about the strangest thing that happened this year.",
)
"""Open-ended, so that models differ, and seeds too."""
FILLER = " the"
"""One token, however often it is repeated."""
_PROBE_TOKENS, _PADDING = 24, 40
_WILD: Body = {"temperature": 1.5}
_UNCACHED: Body = {"cache_prompt": False}
"""What a server has cached changes its arithmetic, and so can change a greedy reply."""
_LEAVES_ONE_TOKEN = {"temperature": 0, "top_k": 1, "top_p": 1e-6, "min_p": 1.0}


@dataclass(frozen=True)
class Probed:
    chat: Chat
    replies: tuple[str, ...]
    """Empty if the server does not repeat them, and so they cannot tell models apart."""
    answers_as: str | None
    """The model's name in its completions."""
    counts_prompts: bool
    counts_replies: bool
    """Whether it stopped at the limit and said so. If not, nothing can be learned from a few tokens."""
    not_taken: tuple[str, ...]
    """The settings that it refuses or ignores."""


async def probe(connection: Connection, wanted: Chat) -> Probed:
    chat = await _as_accepted(connection, wanted)
    answers, repeated = await greedy_replies(connection, chat), False
    if not any(each.reply.text.strip() for each in answers):
        raise RunFailed("The server answers every question with an empty reply. Mend it, or give it another model.")
    for _ in range(2):
        if not repeated:
            before, answers = answers, await greedy_replies(connection, chat)
            repeated = alike([each.reply.text for each in before], [each.reply.text for each in answers])
    counts_prompts = await _grows(connection, chat, "user")
    # Some templates refuse a system message, and some drop it without a word.
    lacks_system = counts_prompts is not None and await _grows(connection, chat, "system") not in (True, counts_prompts)
    return Probed(
        replace(chat, takes_system=not lacks_system),
        replies=tuple(each.reply.text for each in answers if repeated),
        answers_as=answers[0].model,
        counts_prompts=bool(counts_prompts),
        counts_replies=any(each.tokens == _PROBE_TOKENS for each in answers),
        not_taken=tuple([name async for name in _not_taken(connection, chat, answers)]),
    )


async def greedy_replies(connection: Connection, chat: Chat, tries: int | None = TRIES) -> list[Completion]:
    greedy = replace(chat, sampling=GREEDY | _UNCACHED)
    return [await greedy.complete(connection, _asking(question, 1), tries) for question in QUESTIONS]


async def count_prompt(connection: Connection, chat: Chat, first: Message, *rest: Message) -> int:
    """It opens with new digits each time, since some servers do not count what they have cached."""
    opening = Message(first.role, " ".join([*random.Random().choices("0123456789", k=12), first.content]))
    return (await chat.complete(connection, Request((opening, *rest), 1, 1))).prompt_tokens


def _asking(question: str, seed: int) -> Request:
    return Request((Message("user", question),), seed, _PROBE_TOKENS)


async def _as_accepted(connection: Connection, chat: Chat) -> Chat:
    """If the server refuses a request with every field, it gets the least one, and then each field in turn."""
    request = _asking(QUESTIONS[0], 1)

    async def failure(*refused: str, asked: Request = request) -> Failed | None:
        try:
            await replace(chat, sampling=chat.sampling | _UNCACHED, refused=refused).complete(connection, asked)
        except Failed as failed:
            return failed
        return None

    refused = ["seed", *chat.sampling, *PLAIN, *_UNCACHED] if await failure() else []
    optional = tuple(refused)
    if refused and (failed := await failure(*refused)):
        refused.append("max_tokens")
        if await failure(*refused):
            host, advice = connection.link.address.host, f"Check --endpoint, --model and {KEY_VARIABLE}."
            raise BadInput(f"The server at {host} does not answer the plainest request. {failed}", advice)
    for name in optional:
        if not await failure(*(others := [each for each in refused if each != name])):
            refused = others
    if await failure(*refused, asked=replace(request, constraint=Choice(("yes", "no"), QUESTIONS[0]))):
        refused.append("response_format")
    return replace(chat, refused=tuple(refused))


async def _grows(connection: Connection, chat: Chat, role: str) -> bool | None:
    """Whether the count of a prompt grows with a message of this role. None if the server takes no such message."""
    rest = [Message("user", QUESTIONS[0])] if role == "system" else []
    messages = [Message("system" if rest else "user", "Answer" + FILLER * padding) for padding in (0, _PADDING)]
    try:
        short, long = [await count_prompt(connection, chat, each, *rest) for each in messages]
    except Failed:
        return None
    return long - short > _PADDING / 2


async def _not_taken(connection: Connection, chat: Chat, greedy: list[Completion]) -> AsyncIterator[str]:
    """A sampler is tried at a value that leaves no choice, so that two seeds must agree."""

    async def sample(question: str, seed: int, sampling: Body) -> str | None:
        """None if it fails, as on some servers when wild sampling writes bytes that are not UTF-8."""
        body = replace(chat, sampling=sampling | _UNCACHED).body(_asking(question, seed))
        return found.reply.text if (found := await connection.find(Completion, PATH, body)) else None

    async def mostly(agree: bool, one: Body, other: Body, seed: int = 2) -> bool:
        """One question may go the other way: a near tie can part greedy replies, and a sure model repeat itself."""
        found: list[bool] = []
        for question in QUESTIONS:
            pair = [await sample(question, 1, one), await sample(question, seed, other)]
            found += [] if None in pair else [(pair[0] == pair[1]) == agree]
            if found.count(False) > 1:
                return False
        return found.count(True) > found.count(False)

    for name, value in _LEAVES_ONE_TOKEN.items() if chat.sampling["temperature"] else GREEDY.items():
        if name in chat.refused or await mostly(False, _WILD | {name: value}, _WILD | {name: value}):
            yield name
    if "seed" in chat.refused or (chat.sampling["temperature"] and await mostly(True, _WILD, _WILD)):
        yield "seed"
    if await mostly(True, GREEDY, GREEDY | dict.fromkeys(PENALTIES, 2.0), seed=1):
        yield PENALTIES[0]
    if any(each.tokens > _PROBE_TOKENS + 1 for each in greedy):  # some servers count the token that ends the reply
        yield "max_tokens"
