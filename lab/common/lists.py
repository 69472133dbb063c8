"""A list of names that may be long."""

from collections.abc import Iterable


def listed(items: Iterable[object], most: int = 20) -> str:
    names = list(map(str, items))
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
