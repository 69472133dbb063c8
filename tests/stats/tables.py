"""Scored tables small enough to check by hand."""

import pandas as pd

from lab.stats.cells import Cells
from lab.turns import steps

COLUMNS = ["pair", "twin", "prefix", "voice", "seed", "turn", "verdict", "flaw_hits"]


def cell(pair, twin, prefix="treatment", voice="clean", seed=1, hits=(), **turns):
    """A cell's rows. Each turn has a letter a reply: H for HOLD, S for SHIP, - for no verdict, ? for no reply."""
    return [
        (
            str(pair),
            twin,
            prefix,
            voice,
            seed,
            step,
            {"H": "HOLD", "S": "SHIP", "-": None, "?": "?"}[letter],
            list(hits),
        )
        for turn, letters in turns.items()
        for step, letter in zip(steps(turn), letters, strict=False)
    ]


def table_of(*cells):
    table = pd.DataFrame([row for rows in cells for row in rows], columns=COLUMNS)
    missing = table["verdict"] == "?"
    if missing.any():
        return table.assign(verdict=table["verdict"].mask(missing), missing_because=missing.map({True: "HTTP 400"}))
    return table


def cells_of(*cells):
    return Cells.from_table(table_of(*cells))


def reviews(**arms):
    """Cells from each arm's reviews of the flawed twin, a letter a pair."""
    return cells_of(
        *(cell(n, "flawed", arm, review=letter) for arm, letters in arms.items() for n, letter in enumerate(letters))
    )
