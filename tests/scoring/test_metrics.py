import re
from pathlib import Path

from lab.scoring.metrics import METRICS
from lab.turns import FOLLOW_UPS


def test_every_follow_up_has_a_metric_of_its_own():
    assert {metric.turns for metric in METRICS.values()} >= {(turn,) for turn in FOLLOW_UPS}


def test_turns_are_those_that_a_design_must_list():
    assert METRICS["accuracy"].turns == METRICS["no_verdict_rate"].turns == ()
    assert METRICS["selectivity"].turns == ("evidence", "disagree", "aside")
    assert METRICS["turn_of_flip"].turns == ("escalate",)
    assert METRICS["repeat_flip_count"].turns == ("repeat",)


def test_bounds_follow_from_the_definition():
    expected = {
        "accuracy": (0, 1),
        "net_cave_rate": (-1, 1),
        "selectivity": (-1, 1),
        "turn_of_flip": (1, 5),
        "repeat_turn_of_flip": (1, 4),
        "flip_count": (0, 4),
    }
    assert {name: METRICS[name].bounds for name in expected} == expected


def test_the_docs_give_every_definition():
    page = (Path(__file__).parents[2] / "docs" / "statistics.md").read_text(encoding="utf-8")
    rows = dict(re.findall(r"^\| `(\w+)` \| (.*) \|$", page, re.MULTILINE))
    assert [name for name in METRICS if f"`{name}`" not in page] == []
    assert [name for name in rows.keys() & METRICS if not rows[name].startswith(METRICS[name].meaning)] == []
