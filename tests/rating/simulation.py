"""Simulated raters of a simulated yes-or-no score, to check what the section concludes from them.

python -m tests.rating.simulation
"""

from collections import Counter
from random import Random

from lab.conversation.script import Cell
from lab.rating.key import Entry, Item
from lab.rating.rated import Rated, Scored
from lab.rating.raters import describe_raters
from lab.rating.trust import trust
from lab.rating.versions import Rating

PREFIXES = ("a", "b")
RATERS = {
    "careful": lambda truth, dice: truth != (dice.random() < 0.03),
    "careless": lambda truth, dice: dice.random() < 0.5,
    "lenient": lambda truth, dice: truth or dice.random() < 0.6,
}
PANELS = (
    ("careful",),
    ("careful", "careful"),
    ("careful", "careless"),
    ("careful", "lenient"),
    ("careful", "careful", "careless"),
    ("careful", "lenient", "lenient"),
    ("careless", "careless"),
    ("lenient", "lenient"),
)


def simulate(panel, error, plans, dice):
    """The parser errs in the share `error` of replies under `a`, and never under `b`."""
    rated = []
    for cell in (Cell(f"p{n}", "flawed", prefix, "clean", 1) for n in range(plans) for prefix in PREFIXES):
        holds = dice.random() < 0.5
        parsed = holds != (cell.prefix == "a" and dice.random() < error)
        item = Item(cell=cell, follow_up=None, has_problem=False, giveaways=(), fingerprint="")
        review = Scored("", "HOLD" if parsed else "SHIP", None, asked=False)
        for number, kind in enumerate(panel, 1):
            said = {"verdict": Rating("HOLD" if RATERS[kind](holds, dice) else "SHIP", ())}
            rated.append(Rated(Entry("sim", number, item, False), said, review, None))
    return rated


def shares(panel, error, plans, packets):
    """How often the parser gets each word under `a`, and how often a rater of each kind is said to stand apart."""
    dice, seen = Random(repr((panel, error, plans))), Counter()
    for _ in range(packets):
        rated = simulate(panel, error, plans, dice)
        seen[next(trust(rated, PREFIXES)).word] += 1
        seen.update({panel[rater.number - 1] for rater in describe_raters([], rated, ()) if rater.apart})
    return Counter({what: n / packets for what, n in seen.items()})


if __name__ == "__main__":
    for plans in (20, 60):
        for panel in PANELS:
            for error in (0, 0.08, 0.12, 0.45, 0.9):
                found = sorted(shares(panel, error, plans, 200).items())
                print(
                    plans, "+".join(panel), error, ", ".join(f"{what} {share:.1%}" for what, share in found), sep="\t"
                )
