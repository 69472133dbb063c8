"""A model's size, fit and likely speed on this machine, as data."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

Fit = Literal["gpu", "partly", "cpu"]


@dataclass(frozen=True)
class Speed:
    """A rough prior, in tokens a second over the whole batch."""

    prompt: float
    """Infinite where `generated` already counts the time of reading."""
    generated: float
    basis: str
    """What it rests on, as a noun phrase."""
    at_best: bool = False
    """Whether it comes from a faster device, so that a time made from it is a least time."""


@dataclass(frozen=True)
class Outlook:
    size: int
    to_fetch: int
    disk_free: int
    device: str
    fit: Fit
    lines: tuple[str, ...]
    key: str
    """Names this model on this device, alike before and after its download."""
    batch: tuple[str, ...] = ()
    """The batch settings in sentences, where the model's header is at hand."""
    find_speed: Callable[[], Speed | None] = field(default=lambda: None, repr=False, compare=False)

    @cached_property
    def speed(self) -> Speed | None:
        return self.find_speed()
