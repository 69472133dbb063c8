"""A long text on one line."""


def excerpt(text: str, width: int = 240) -> str:
    """Its start and its end, since a reply's verdict comes last."""
    line = " ".join(text.split())
    tail = width // 3
    return line if len(line) <= width else f"{line[: width - tail - 3].rstrip()} … {line[-tail:].lstrip()}"
