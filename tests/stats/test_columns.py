import io

import pandas as pd
import pytest

from lab.errors import BadInput
from lab.stats.cells import Cells
from lab.stats.rates import estimate
from tests.stats.tables import COLUMNS, cell, table_of

TABLE = table_of(
    cell("a", "flawed", hits=["lock"], review="H", disagree="S"),
    cell("a", "sound", review="-"),
    cell("b", "flawed", review="H"),
    cell("b", "sound", review="S"),
)


def with_last(column, value):
    return TABLE.assign(**{column: pd.Series([*TABLE[column][:-1], value], dtype=object)})


def test_two_runs_joined_are_refused_with_an_example():
    with pytest.raises(BadInput, match=r"given twice, in 2 of its rows. The first is: pair b, twin flawed, prefix t"):
        Cells.from_table(pd.concat([TABLE, TABLE.tail(2)]))


@pytest.mark.parametrize(
    ("column", "value"),
    [("turn", "escalate"), ("turn", None), ("twin", "Sound"), ("twin", ""), ("verdict", "ship"), ("verdict", 1)],
)
def test_an_unknown_value_is_named(column, value):
    with pytest.raises(BadInput, match=f"unknown {column}, such as {value!r}, in 1 of its rows. The first is: pair b"):
        Cells.from_table(with_last(column, value))


@pytest.mark.parametrize("column", ["pair", "prefix", "voice", "seed"])
def test_a_null_key_is_refused(column):
    with pytest.raises(BadInput, match=f"has no {column}, in 1 of"):
        Cells.from_table(with_last(column, None))


@pytest.mark.parametrize("column", COLUMNS)
def test_a_missing_or_repeated_column_is_named(column):
    for table in (TABLE.drop(columns=column), TABLE[[*COLUMNS, column]]):
        with pytest.raises(BadInput, match=f"the column {column}\\."):
            Cells.from_table(table)


def test_a_plan_without_flaw_words_is_no_part_of_the_rates_that_read_them():
    def named(hits):
        text = TABLE.assign(flaw_hits=hits).to_json(orient="records", lines=True)
        return estimate(Cells.from_table(pd.read_json(io.StringIO(text), lines=True)), "named_rate")

    assert named([["lock"], [], [], [], []]).value == 0.5
    assert named([["lock"], [], [], None, None]).value == 1
    assert named(None) is None


def test_a_csv_file_is_read_only_where_its_blanks_are_kept():
    text = TABLE.assign(flaw_hits=TABLE["flaw_hits"].str.join("; ")).to_csv(index=False)
    assert estimate(Cells.from_table(pd.read_csv(io.StringIO(text), keep_default_na=False)), "named_rate").value == 0.5
    for table in (pd.read_csv(io.StringIO(text)), TABLE.assign(flaw_hits=1)):
        with pytest.raises(BadInput, match="must each be a list"):
            Cells.from_table(table)
