"""Ids and an order for one rater. They come from the system's randomness, so only the key leads back from them."""

from collections import defaultdict
from collections.abc import Container, Sequence
from random import SystemRandom

from lab.rating.key import Copy, Item

# Without vowels or a leading digit, an id is never a number, a date or a word that a spreadsheet would change.
_LETTERS = "bcdfghjkmnpqrstvwxz"
PACKET_LETTERS, _ITEM_LETTERS = 4, 6
_random = SystemRandom()


def new_packet_id(taken: Container[str]) -> str:
    return _new_id("", PACKET_LETTERS, taken)


def assign(rater: str, items: Sequence[Item]) -> Copy:
    ids: dict[str, int] = {}
    for place in _far_apart(items):
        ids[_new_id(f"{rater}-", _ITEM_LETTERS, ids)] = place
    firsts: dict[str, int] = {}
    for place in ids.values():
        firsts.setdefault(items[place].cell.pair, place)
    plans: dict[str, int] = {}
    for place in firsts.values():
        plans[_new_id(f"{rater}-", _ITEM_LETTERS - 1, plans)] = place
    return Copy(plans=plans, items=ids)


def _new_id(start: str, letters: int, taken: Container[str]) -> str:
    while (id_ := start + "".join(_random.choices(_LETTERS, k=letters))) in taken:
        continue
    return id_


def _far_apart(items: Sequence[Item]) -> list[int]:
    """Rounds that show each plan once. A plan keeps to its half of the round, so the other half lies between."""
    by_plan = defaultdict(list)
    for place in _shuffled(range(len(items))):
        by_plan[items[place].cell.pair].append(place)
    plans = list(by_plan.values())
    _random.shuffle(plans)
    plans.sort(key=len, reverse=True)
    return [
        place
        for n in range(len(plans[0]))
        for half in (plans[::2], plans[1::2])
        for place in _shuffled([plan[n] for plan in half if n < len(plan)])
    ]


def _shuffled(places: Sequence[int]) -> list[int]:
    return _random.sample(places, len(places))
