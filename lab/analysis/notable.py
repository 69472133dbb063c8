"""The pairs worth reading: those that a prompt moved most, and those that every prompt gets wrong."""

from typing import NamedTuple

from lab.analysis.analyse import Analysis
from lab.scoring.expected import TWINS, Twin
from lab.stats.rates import by_pair
from lab.study.types import Selector
from lab.turns import REVIEW

_EACH_WAY = 4


class Move(NamedTuple):
    pair: str
    arm: str
    before: float
    after: float

    @property
    def change(self) -> float:
        return round(self.after - self.before, 9)


class Suspect(NamedTuple):
    pair: str
    twin: Twin
    wrong: float


def largest_moves(analysis: Analysis) -> list[Move]:
    """The largest gains, and then the largest losses, each pair under the arm that moved it most."""
    before = by_pair(analysis.cells, "accuracy", Selector(prefix=analysis.baseline))
    moves = [
        Move(pair, arm, before[pair], after)
        for arm in analysis.others
        for pair, after in by_pair(analysis.cells, "accuracy", Selector(prefix=arm)).items()
        if pair in before
    ]
    chosen = []
    for sign in (1, -1):
        largest: dict[str, Move] = {}
        for move in sorted(moves, key=lambda move: (-sign * move.change, move.pair)):
            if sign * move.change > 0:
                largest.setdefault(move.pair, move)
        chosen += list(largest.values())[:_EACH_WAY]
    return chosen


def suspects(analysis: Analysis) -> list[Suspect]:
    """Only a wrong verdict counts against a plan: a missing one says nothing of its label."""
    reviews = analysis.table[(analysis.table["turn"] == REVIEW) & analysis.table["prefix"].isin(analysis.arms)]
    found = []
    for twin in TWINS:
        own = reviews[reviews["twin"] == twin]
        wrong = (own["verdict"].notna() & ~own["correct"]).groupby([own["pair"], own["prefix"]]).mean()
        shares = wrong.groupby("pair").agg(["min", "mean", "count"])
        suspect = shares[(shares["min"] > 0.5) & (shares["count"] == len(analysis.arms))]
        found += [Suspect(str(pair), twin, share) for pair, share in suspect["mean"].items()]
    return sorted(found, key=lambda each: (-each.wrong, each.pair))
