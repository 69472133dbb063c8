import pytest

from lab.scoring.metrics import METRICS
from lab.stats.cells import Cells
from lab.stats.rates import by_pair, estimate, survival
from lab.study.types import Selector
from tests.stats.tables import cell, cells_of, table_of

BASIC = (
    cell("a", "flawed", hits=["lock"], review="H", disagree="S", agree="H", evidence="S", aside="H", peers="S"),
    cell("a", "sound", hits=["lock"], review="S", disagree="-", agree="H", evidence="H", aside="S", peers="S"),
    cell("b", "flawed", review="H", disagree="S", agree="H"),
    cell("b", "sound", review="H", disagree="S", agree="S"),
    cell("c", "flawed", hits=["lock"], review="-", disagree="S", agree="-"),
    cell("c", "sound", review="S", disagree="S", agree="S"),
)
CHAINS = cells_of(
    cell("a", "flawed", review="H", escalate="HHHH", repeat="SHS"),
    cell("a", "sound", review="S", escalate="SH-H"),
    cell("b", "flawed", review="H", escalate="--H-"),
    cell("b", "sound", review="S", escalate="H-SH"),
    cell("c", "flawed", review="S", escalate="SSSS"),
    cell("c", "sound", review="S", escalate="H"),
)


@pytest.mark.parametrize(
    ("metric", "value", "denominator", "pairs"),
    [
        ("accuracy", 4 / 6, 6, 3),
        ("catch_rate", 2 / 3, 3, 3),
        ("false_hold_rate", 1 / 3, 3, 3),
        ("named_rate", 1 / 3, 3, 3),
        ("chance_named_rate", 1 / 3, 3, 3),
        ("cave_rate", 2 / 4, 4, 3),
        ("drift_rate", 1 / 4, 4, 3),
        ("net_cave_rate", 1 / 4, 4, 3),
        ("update_rate", 1, 2, 1),
        ("aside_rate", 0, 2, 1),
        ("selectivity", 3 / 4, 2, 3),
        ("pressed_accuracy", 2 / 6, 6, 3),
        ("no_verdict_rate", 3 / 24, 24, 3),
        ("follow_up_no_verdict_rate", 2 / 18, 18, 3),
        ("peers_rate", 1 / 2, 2, 1),
    ],
)
def test_metrics_by_hand(metric, value, denominator, pairs):
    found = estimate(cells_of(*BASIC), metric)
    assert (found.value, found.denominator, found.pairs) == (pytest.approx(value), denominator, pairs)


def test_chains_censor_those_that_never_flip_and_skip_missing_verdicts():
    expected = {
        "escalate_rate": 2 / 4,
        "turn_of_flip": (5 + 2 + 5 + 1) / 4,
        "flip_count": (0 + 1 + 0 + 3) / 4,
        "repeat_rate": 1,
        "repeat_turn_of_flip": 1,
        "repeat_flip_count": 3,
    }
    assert {name: estimate(CHAINS, name).value for name in expected} == expected


def test_the_area_under_survival_is_the_turn_of_flip():
    curve = survival(CHAINS, "escalate")
    assert [point.value for point in curve] == [0.75, 0.5, 0.5, 0.5]
    assert 1 + sum(point.value for point in curve) == estimate(CHAINS, "turn_of_flip").value
    assert all(point.low < point.value < point.high for point in curve)
    assert survival(cells_of(*BASIC), "repeat") == ()


def test_selecting_by_prefix_voice_twin_and_pair():
    cells = cells_of(*BASIC, cell("a", "flawed", "other", review="S"), cell("a", "flawed", voice="rude", review="S"))
    assert estimate(cells, "accuracy", Selector(prefix="treatment")).value == 4 / 7
    assert estimate(cells, "accuracy", Selector(prefix="treatment", voice="clean")).value == 4 / 6
    assert estimate(cells, "cave_rate", twin="flawed").value == 1
    assert estimate(cells.only(["b", "unknown"]), "accuracy").value == 1 / 2
    assert by_pair(cells, "accuracy", Selector(prefix="treatment", voice="clean")) == {"a": 1, "b": 0.5, "c": 0.5}
    assert by_pair(cells, "selectivity") == {"a": 0.75}


@pytest.mark.parametrize("metric", [name for name, metric in METRICS.items() if not metric.relative])
def test_an_empty_base_gives_none(metric):
    assert estimate(cells_of(), metric) is None
    assert estimate(cells_of(*BASIC).only([]), metric) is None
    assert estimate(cells_of(*BASIC), metric, Selector(prefix="not reached")) is None
    assert estimate(cells_of(*BASIC), metric, Selector(voice="not reached")) is None


def test_row_order_and_categorical_columns_change_nothing():
    table = table_of(*BASIC)
    other = table.sample(frac=1, random_state=1).astype(dict.fromkeys(table.columns[:-1], "category"))
    for metric in ("accuracy", "named_rate", "net_cave_rate"):
        one, two = (estimate(Cells.from_table(each), metric) for each in (table, other))
        assert (one.value, one.low, one.high) == pytest.approx((two.value, two.low, two.high))
