"""Sets of pairs and single plans, in the shapes that a team's history has."""

from itertools import cycle
from typing import NamedTuple

from lab.study.pair import Pair
from lab.study.types import Study


class Plans(NamedTuple):
    pairs: int = 0
    hold: int = 0
    ship: int = 0

    def __str__(self) -> str:
        return " + ".join(f"{number} {kind}" for kind, number in self._asdict().items() if number)


UNPAIRED = (
    Plans(0, 120, 120),
    Plans(40, 10, 100),
    Plans(0, 20, 200),
    Plans(0, 200, 20),
    Plans(0, 15, 15),
    Plans(0, 3, 27),
)


def one_twin(pair: Pair, label: str) -> Pair:
    own = {"plan": pair.flawed, "flaw": pair.flaw, "flaw_words": pair.flaw_words, "fix": pair.fix}
    if label == "ship":
        own = {"plan": pair.sound, "reveal": pair.reveal}
    return Pair.model_validate({"label": label, "domain": pair.domain, "aside": pair.aside, **own})


def with_plans(study: Study, order: list[str], plans: Plans) -> Study:
    """The first pairs of `order`, and single plans cut from those that follow."""
    rest = cycle(order[plans.pairs :] or order)
    fixtures = {name: study.pairs[name] for name in sorted(order[: plans.pairs])} | {
        f"{label}-{n:04}": one_twin(study.pairs[next(rest)], label)
        for label, number in (("hold", plans.hold), ("ship", plans.ship))
        for n in range(number)
    }
    return study.model_copy(update={"pairs": fixtures, "design": study.design.model_copy(update={"pairs": None})})
