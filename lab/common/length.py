"""How long a text is to a model. A server does not say, so this is an estimate, and is always called one."""

BYTES_PER_TOKEN = 4


def estimated_tokens(text: str) -> int:
    return max(1, round(len(text.encode()) / BYTES_PER_TOKEN))


def alike_in_length(one: str, other: str) -> bool:
    """Within 15%, or within a short sentence."""
    shorter, longer = sorted(map(estimated_tokens, (one, other)))
    return longer - shorter <= max(10, 0.15 * shorter)
