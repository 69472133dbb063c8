"""Numbers of the right type that nobody can mean. They are checked here, since a stored run's types must stay lax."""

import re
from collections.abc import Iterator
from functools import reduce

from lab.study.document import Where
from lab.study.types import Design

_RANGES = {
    ("alpha",): (1e-6, 0.5),
    ("max_tokens",): (1, 10_000_000),
    ("gate", "max_tokens"): (1, 10_000_000),
    ("sampling", "temperature"): (1e-6, 100),
    ("sampling", "top_k"): (1, 10_000_000),
}
"""Beyond 0, where the type allows that."""
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.000")


def bad_numbers(design: Design, block: object) -> Iterator[tuple[Where, str]]:
    """`block` holds the preregistration's values as they were typed."""
    read: object = design.model_dump()
    for keys, (least, most) in _RANGES.items():
        value, typed = reduce(_part, keys, read), reduce(_part, ("design", *keys), block)
        if isinstance(value, int | float) and value and not least <= value <= most:
            yield ("design", *keys), f"is out of range. Give a number from {least:,g} to {most:,}"
        elif isinstance(value, int) and _THOUSANDS.fullmatch(str(typed)):
            yield ("design", *keys), f"`{typed}` would be read as {value}. Write it with no point"


def _part(whole: object, key: str) -> object:
    return whole.get(key) if isinstance(whole, dict) else None
