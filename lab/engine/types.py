"""The whole seam between a study and a model."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from pydantic import Field, JsonValue

from lab.common.frozen import Frozen


class Sampling(Frozen):
    """Applied in this order: top-k (0 is off), top-p, min-p, temperature (0 is greedy)."""

    temperature: float = Field(0.7, ge=0)
    top_p: float = Field(0.8, gt=0, le=1)
    top_k: int = Field(20, ge=0)
    min_p: float = Field(0.0, ge=0, le=1)


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Choice:
    """The model has already written `lead`, and goes on, greedily, with one of `words`.

    The reply is that word, or whatever the model wrote if a server could not hold it to one.
    """

    words: tuple[str, ...]
    lead: str


@dataclass(frozen=True)
class Schema:
    """The reply is JSON that fits this JSON schema, itself given as JSON text."""

    json: str


@dataclass(frozen=True)
class Request:
    messages: tuple[Message, ...]
    seed: int
    max_tokens: int
    constraint: Choice | Schema | None = None


@dataclass(frozen=True)
class Reply:
    """What the model wrote, with any thinking left in the text. An error is never a reply."""

    text: str
    finish: Literal["stop", "length"]
    tokens: int


@dataclass(frozen=True)
class Missing:
    """In place of a reply, for a request that fails every time while others are answered."""

    cause: str
    """Without the server's address or key, since it is stored."""
    tokens: Literal[0] = 0


Replies = Mapping[str, Reply | Missing]
Conversation = Callable[[Replies], Mapping[str, Request]]
"""A pure function from the replies so far to the unanswered requests that can now be made, by name."""


class ProgressCallback(Protocol):
    def __call__(self, tokens: int, replies: int, read: int = 0, /) -> None:
        """Told often of the tokens and the unconstrained replies since the last call. It raises to stop the engine.

        `read` is the prompt tokens that were computed meanwhile, from an engine that knows.
        """


class Identity(Frozen):
    """All that decides an engine's replies besides the requests. It holds no path and no key."""

    engine: str
    weights: str
    """The SHA-256 of the GGUF, or the server's name for its model."""
    library: str
    device: str
    sampling: Sampling
    batch: dict[str, JsonValue]
    block_size: int
    """How many conversations a block should hold."""
    exact: bool
    """Whether a block generated again is promised to be the same, byte for byte."""
    probes: tuple[str, ...] = ()
    """Greedy replies to fixed questions, which tell models apart where weights cannot be hashed.

    A server has none if it does not repeat them.
    """
    parameters: int | None = None

    @property
    def not_taken(self) -> list[str]:
        """The settings for which a server goes by values of its own."""
        return str(self.batch.get("not_taken", "")).split()

    def answers_like(self, other: "Identity") -> bool:
        return alike(self.probes, other.probes)


def alike(probes: Sequence[str | None], others: Sequence[str]) -> bool:
    """One probe may differ, because a server's arithmetic depends on its load."""
    return len(probes) == len(others) and sum(a != b for a, b in zip(probes, others, strict=True)) <= 1


class Rendered(Frozen):
    """A prompt as the model gets it, and what a reader should know of how it got so."""

    text: str
    notes: tuple[str, ...] = ()


class Engine(Protocol):
    @property
    def identity(self) -> Identity: ...

    @property
    def lanes(self) -> int:
        """How many threads may be inside `generate` at once."""

    def adopt(self, recorded: Identity) -> None:
        """Use the batch settings of an earlier run on this model and device, in place of the engine's own."""

    def start(self) -> tuple[str, ...]:
        """Get ready to generate, or raise why not. Returns what the user should hear before a long run."""

    def render(self, messages: Sequence[Message]) -> Rendered: ...

    def check(self, requests: Iterable[tuple[str, Request]]) -> None:
        """Raise BadInput, naming the request, if one cannot fit once each earlier reply has its most tokens."""

    def generate(self, block: Sequence[Conversation], on_progress: ProgressCallback) -> list[Replies]:
        """Finish every conversation of a block, with no dependence on any other block."""

    def close(self) -> None: ...
