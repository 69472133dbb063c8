"""A packet's key: which cell each id stands for. It stays in the run's folder, with the ratings."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from filelock import FileLock

from lab.common.files import write_whole
from lab.common.frozen import Frozen
from lab.conversation.script import Cell
from lab.errors import BadInput
from lab.rating.questions import NAMES, REASON, SHIP, VERDICT, Question
from lab.store.records import read_record
from lab.store.run import Run


class Item(Frozen):
    cell: Cell
    follow_up: str | None
    """The turn of the second reply that is shown."""
    has_problem: bool
    """Whether the pair's `flaw` is shown, to check its flaw words."""
    giveaways: tuple[str, ...]
    fingerprint: str
    """Of the review, to notice a sheet whose ids have come apart from their rows."""


class Copy(Frozen):
    """One rater's ids, in the order shown, each with its place in `Key.items`."""

    plans: dict[str, int]
    """A plan has the place of the first item that shows it."""
    items: dict[str, int]


class Draw(Frozen):
    """What was asked for. Asking again gives the same packet."""

    prefixes: tuple[str, ...]
    size: int
    seed: int


class Key(Frozen):
    version: Literal[1] = 1
    id: str
    draw: Draw
    items: tuple[Item, ...]
    copies: tuple[Copy, ...]


class Entry(NamedTuple):
    """What an id stands for. Each rater has ids of their own, so that any row tells whose it is."""

    packet: str
    number: int
    """The rater's, as in `rater-2.html`."""
    item: Item
    is_plan: bool

    @property
    def rater(self) -> str:
        return f"{self.packet}{self.number}"

    @property
    def questions(self) -> tuple[Question, ...]:
        if self.is_plan:
            return (SHIP,)
        return (VERDICT, *([NAMES] if self.item.has_problem else []), *([REASON] if self.item.follow_up else []))


def entries(keys: list[Key]) -> dict[str, Entry]:
    return {
        id_: Entry(key.id, number, key.items[place], is_plan)
        for key in keys
        for number, copy in enumerate(key.copies, 1)
        for is_plan, ids in ((True, copy.plans), (False, copy.items))
        for id_, place in ids.items()
    }


def known_entries(run: Run) -> dict[str, Entry]:
    if not (known := entries(read_keys(run))):
        raise BadInput(f"The run {run.name} has no packet. Check its name, or make one with `lab packet export`.")
    return known


def rater_names(rated: Iterable[Entry]) -> dict[str, str]:
    """By id and in order, what each rater is called. The packet is named only where there are several."""
    raters = sorted({(entry.packet, entry.number, entry.rater) for entry in rated})
    several = len({packet for packet, *_ in raters}) > 1
    return {
        id_: f"Rater {number} of packet {packet}" if several else f"Rater {number}" for packet, number, id_ in raters
    }


def packets_folder(run: Run) -> Path:
    return run.packets_folder


@contextmanager
def packets_locked(run: Run) -> Iterator[None]:
    """Not the run's own lock: a run that is still generating can be rated."""
    packets_folder(run).mkdir(exist_ok=True)
    with FileLock(packets_folder(run) / "lock"):
        yield


def read_keys(run: Run) -> list[Key]:
    return [read_record(path, Key) for path in sorted(packets_folder(run).glob("key-*.json"))]


def write_key(run: Run, key: Key) -> None:
    write_whole(packets_folder(run) / f"key-{key.id}.json", key.model_dump_json(indent=1))
