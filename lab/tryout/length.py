"""Whether two prompts are about as long to a model."""

from lab.common.length import BYTES_PER_TOKEN, estimated_tokens

__all__ = ["BYTES_PER_TOKEN", "alike_in_length", "estimated_tokens"]


def alike_in_length(one: str, other: str) -> bool:
    """Within 15%, or within a short sentence."""
    shorter, longer = sorted(map(estimated_tokens, (one, other)))
    return longer - shorter <= max(10, 0.15 * shorter)
