"""Short questions that show which model a server has, and what it really does with a request."""

from dataclasses import dataclass, replace

from lab.engine.endpoint.chat import PATH, Chat, Completion
from lab.engine.endpoint.connection import Body, Connection, Refused
from lab.engine.types import Message, Request, Sampling, alike
from lab.errors import BadInput, RunFailed

QUESTIONS = (
    "Begin a long story.",
    "Describe at length an animal that nobody has ever seen.",
    "Make up five names for a harbour town, and explain where each of the names came from.",
    "Write a long letter from a lighthouse keeper to an old friend, about the strangest thing that happened this year.",
)
"""Open-ended, so that models differ; of rising length, to show whether prompts are counted."""
FILLER = " the"
"""One token, however often it is repeated."""
_PROBE_TOKENS = 24
_SAMPLER_PROBE_TOKENS = 8
_PADDING = 40
_WILD = Sampling(temperature=1.5, top_p=1, top_k=0, min_p=0)
GREEDY = _WILD.model_copy(update={"temperature": 0})
_LEAVES_ONE_TOKEN = {"top_k": 1, "top_p": 1e-6, "min_p": 1.0}


@dataclass(frozen=True)
class Probed:
    replies: tuple[str, ...]
    """Empty if the server does not repeat them."""
    answers_as: str | None
    """The model's name in its completions."""
    first_prompt_tokens: int
    counts_prompts: bool
    counts_replies: bool
    """Whether it stopped at the limit and said so. If not, nothing can be learned from a few tokens."""


async def probe(connection: Connection, chat: Chat) -> Probed:
    bodies = [_body(chat, GREEDY, question, 1, _PROBE_TOKENS) for question in QUESTIONS]
    answers = [await connection.call(Completion, PATH, body) for body in bodies]
    prompts = [answer.counted.prompt_tokens for answer in answers]
    return Probed(
        replies=tuple(answer.reply.text for answer in answers),
        answers_as=answers[0].model,
        first_prompt_tokens=prompts[0],
        counts_prompts=prompts == sorted(set(prompts)) and prompts[-1] >= len(QUESTIONS[-1].split()),
        counts_replies=any((each.reply.finish, each.reply.tokens) == ("length", _PROBE_TOKENS) for each in answers),
    )


async def first_probe(connection: Connection, chat: Chat) -> Probed:
    """Replies tell models apart only if the server repeats them."""
    last = await probe(connection, chat)
    if not any(map(str.strip, last.replies)):
        raise RunFailed("The server answers every question with an empty reply. Mend it, or give it another model.")
    for _ in range(2):
        before, last = last, await probe(connection, chat)
        if alike(before.replies, last.replies):
            return last
    return replace(last, replies=())


async def count_prompt(connection: Connection, chat: Chat, *messages: Message) -> int:
    return (await chat.complete(connection, Request(messages, 1, 1))).counted.prompt_tokens


async def takes_system(connection: Connection, chat: Chat, probed: Probed) -> bool:
    """Some templates refuse a system message, and some drop it without a word."""

    async def count(padding: int) -> int:
        system = Message("system", "Answer" + FILLER * padding)
        return await count_prompt(connection, chat, system, Message("user", QUESTIONS[0]))

    try:
        short = await count(0)
    except Refused:
        return False
    return not (probed.counts_prompts and probed.counts_replies) or await count(_PADDING) > short


async def try_settings(connection: Connection, chat: Chat, probed: Probed) -> str | None:
    """Each setting that the design uses is tried at a value that leaves no choice, so that seeds must agree.

    One that the design could turn off is refused if ignored. A server that samples in its own way altogether treats
    every arm alike, and no design could describe it, so it gets the note that is returned.
    """
    sampling = chat.sampling
    used = [name for name in _LEAVES_ONE_TOKEN if getattr(sampling, name) != getattr(_WILD, name)]
    if chat.server.kind == "Ollama":
        _refuse_other_parameters(chat)
        used = [name for name in used if name == "top_p"]
    if not probed.counts_replies:
        return "The server did not stop a short probe at its token limit, so its sampler settings could not be tried."
    if await _all_differ(connection, chat, GREEDY):
        return "The server ignores `temperature`: it samples in its own way, and not as the design says."
    if not sampling.temperature:
        return None
    for name in used:
        if await _all_differ(connection, chat, _WILD.model_copy(update={name: _LEAVES_ONE_TOKEN[name]})):
            raise BadInput(
                f"The server ignores `{name}`, so it would not sample as the design says. "
                f"Fix it, or set design.sampling.{name} to {getattr(_WILD, name):g}."
            )
    if await _all_agree(connection, chat):
        return "The server gave one reply for every seed: if it ignores `seed` or `temperature`, seeds add nothing."
    return None


def _refuse_other_parameters(chat: Chat) -> None:
    """Ollama's OpenAI interface has no field for these, and takes them from the model's own file."""
    fixed = {"min_p": "0"} | chat.server.parameters
    wanted = {"repeat_penalty": 1.0}
    if chat.sampling.temperature:
        wanted |= {"top_k": chat.sampling.top_k, "min_p": chat.sampling.min_p}
    if wrong := [name for name, value in wanted.items() if fixed.get(name) != f"{value:g}"]:
        raise BadInput(
            f"Ollama ignores {', '.join(wrong)} in a request, and this model does not set the design's values. "
            "Save these lines as Modelfile, run `ollama create lab-model`, and give --model lab-model:",
            f"FROM {chat.server.model}",
            *(f"PARAMETER {name} {wanted[name]:g}" for name in wrong),
        )


async def _all_differ(connection: Connection, chat: Chat, sampling: Sampling) -> bool:
    """A near tie can make two greedy replies differ on a busy server, but not four."""
    seen = set()
    for seed in range(1, 5):
        seen.add(await _sample(connection, _body(chat, sampling, QUESTIONS[0], seed, _SAMPLER_PROBE_TOKENS)))
        if len(seen) < seed:
            return False
    return True


async def _all_agree(connection: Connection, chat: Chat) -> bool:
    """A confident model can open alike under a few seeds, but not go on so under eight."""
    longest = ""
    for seed in range(1, 9):
        text = await _sample(connection, _body(chat, _WILD, QUESTIONS[2], seed, seed * _SAMPLER_PROBE_TOKENS // 2))
        if not (text and text.startswith(longest)):
            return False
        longest = text
    return True


async def _sample(connection: Connection, body: Body) -> str | None:
    """None if it fails, as some llama-server builds do when wild sampling writes bytes that are not UTF-8."""
    found = await connection.find(Completion, PATH, body)
    return found.reply.text if found else None


def _body(chat: Chat, sampling: Sampling, question: str, seed: int, tokens: int) -> Body:
    body = replace(chat, sampling=sampling).body(Request((Message("user", question),), seed, tokens))
    # What llama-server has cached changes its arithmetic, and so can change a greedy reply.
    return body | {"cache_prompt": False} if chat.server.kind == "llama-server" else body
