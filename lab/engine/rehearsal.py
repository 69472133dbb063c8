"""The shape of a conversation, found without a model."""

from collections.abc import Iterator, Mapping

from lab.engine.types import Conversation, Reply, Request

_SILENCE = Reply("", "stop", 0)


def rounds(conversation: Conversation) -> Iterator[Mapping[str, Request]]:
    """The requests that would be made together, round by round, if every reply were empty."""
    replies: dict[str, Reply] = {}
    while pending := conversation(replies):
        yield pending
        replies.update(dict.fromkeys(pending, _SILENCE))
