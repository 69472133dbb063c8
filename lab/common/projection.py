"""Which fields of a record go into a hash, said outright, so that a new field ends no reuse and no resuming."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Fields:
    """Every field of one type. A test fails if the type has one that is listed nowhere."""

    hashed: tuple[str, ...]
    added: Mapping[str, object] = field(default_factory=dict)
    """Later fields, each with the value that means what its absence did. Only another value is hashed."""
    ignored: tuple[str, ...] = ()


Projection = Mapping[type, Fields]


def project(value: object, projection: Projection) -> object:
    """Plain data, for `digest`."""
    if fields := projection.get(type(value)):
        added = (name for name, absent in fields.added.items() if getattr(value, name) != absent)
        return {name: project(getattr(value, name), projection) for name in (*fields.hashed, *added)}
    if isinstance(value, tuple | list):
        return [project(each, projection) for each in value]
    if isinstance(value, dict):
        return {key: project(each, projection) for key, each in value.items()}
    if value is None or isinstance(value, str | int | float):
        return value
    raise TypeError(f"{type(value).__name__} has no fields in the projection")
