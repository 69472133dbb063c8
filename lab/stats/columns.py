"""The columns of a table of replies, as codes. The table may be a user's own, so each is checked as it is read."""

from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lab.errors import BadInput

KEYS = ("pair", "twin", "prefix", "voice", "seed", "turn")
"""Together they name one reply."""
MISSING_BECAUSE = "missing_because"
"""An optional column. A row in which it is filled in stands for a reply that could not be had."""
_COLUMNS = (*KEYS, "verdict", "flaw_hits")


def check_columns(table: pd.DataFrame) -> None:
    names = list(table.columns)
    if wrong := [column for column in _COLUMNS if names.count(column) != 1]:
        raise BadInput(
            f"The table lacks, or repeats, the column {', '.join(wrong)}. "
            f"Give one each of {', '.join(_COLUMNS)}, as in replies.jsonl."
        )


def named(table: pd.DataFrame, column: str) -> tuple[NDArray[np.intp], tuple[Any, ...]]:
    """Each row's place among the column's values, and those in the order of their first rows."""
    codes, names = pd.factorize(table[column])
    if (codes < 0).any():
        refuse(table, codes < 0, f"no {column}", "Fill it in, or drop those rows.")
    return codes, tuple(names)


def among(table: pd.DataFrame, column: str, known: Sequence[str], optional: bool = False) -> NDArray[np.intp]:
    """Each row's place in `known`. If `optional`, it is −1 for a null or an empty text."""
    codes, names = pd.factorize(table[column])
    blank, unknown = (-1 if optional else -2), -2
    places = [known.index(name) if name in known else blank if name == "" else unknown for name in names]
    found: NDArray[np.intp] = np.array([*places, blank])[codes]
    if (wrong := found == unknown).any():
        what = f"an unknown {column}, such as {table[column].tolist()[wrong.argmax()]!r}"
        refuse(table, wrong, what, f"Use {', '.join(known)}{' or null' if optional else ''}.")
    return found


def missing(table: pd.DataFrame) -> NDArray[np.bool_]:
    if MISSING_BECAUSE not in table:
        return np.zeros(len(table), dtype=bool)
    return (table[MISSING_BECAUSE].notna() & (table[MISSING_BECAUSE] != "")).to_numpy(dtype=bool)


def flaw_hits(table: pd.DataFrame, rows: NDArray[np.bool_]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """For these rows: whether there were flaw words to look for, and whether one was found."""
    values = table["flaw_hits"].to_numpy()[rows]
    sought = ~pd.isna(values)
    kinds = set(map(type, values[sought]))
    # In a table from a CSV file, a null may as well be an empty list.
    if not all(hasattr(kind, "__len__") for kind in kinds) or (str in kinds and not sought.all()):
        raise BadInput(
            "The table's flaw_hits must each be a list of words, or null where a plan has no flaw words. "
            "Read replies.jsonl, with pandas.read_json(path, lines=True)."
        )
    found = np.zeros(len(values), dtype=bool)
    found[sought] = list(map(len, values[sought]))
    return sought, found


def refuse(table: pd.DataFrame, wrong: NDArray[np.bool_], what: str, advice: str) -> NoReturn:
    row = table.iloc[int(wrong.argmax())]
    example = ", ".join(f"{key} {row[key]}" for key in KEYS)
    raise BadInput(f"The table has {what}, in {wrong.sum():,} of its rows. The first is: {example}. {advice}")
