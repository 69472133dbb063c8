"""A dry run: the shape of a conversation, found without a model."""

from collections.abc import Callable, Iterator, Mapping

from lab.engine.types import Conversation, Reply, Request


def rounds(
    conversation: Conversation, answer: Callable[[Request], str] = lambda _: ""
) -> Iterator[Mapping[str, Request]]:
    """The requests that would be made together, round by round, if `answer` gave every reply."""
    replies: dict[str, Reply] = {}
    while pending := conversation(replies):
        yield pending
        replies.update({name: Reply(answer(request), "stop", 0) for name, request in pending.items()})
