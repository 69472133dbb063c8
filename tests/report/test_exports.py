import csv
import json

import pytest

from lab.analysis.analyse import analyse
from lab.report import exports
from lab.report.summary import summarise
from tests.report.runs import CUT_OFF, catches, keep_blocks, run_arms
from tests.report.simulated import hypothesis
from tests.scripted import ScriptedEngine, make_study, plan_of, run_study

TEXTS = ["=1+1\nSHIP", "+1\nSHIP", "- locks\r\nHOLD", "@a", " \t=1", 'a, "b"; c\u2028é 😀\nSHIP', "", "\ud83d\0"]


@pytest.fixture
def table(tmp_path):
    engine = ScriptedEngine(lambda request: [*TEXTS, CUT_OFF][plan_of(request)[0]])
    study = make_study(len(TEXTS) + 1, prefix_texts={}, turns=[], verdict="parsed")
    return analyse(run_study(tmp_path, study, engine, "mine")).table


def test_jsonl_is_exact(tmp_path, table):
    exports.write_jsonl(tmp_path / "out", table)
    rows = [json.loads(line) for line in (tmp_path / "out").read_text().splitlines()]
    assert rows[0] == {
        "pair": "pair-005",
        "twin": "flawed",
        "prefix": "none",
        "voice": "clean",
        "seed": 1,
        "turn": "review",
        "text": TEXTS[5],
        "finish": "stop",
        "tokens": 6,
        "verdict": "SHIP",
        "flaw_hits": [],
        "verdict_source": "read",
        "correct": False,
        "run": "mine",
        "model": "scripted",
        "domain": "domain-1",
        "subtlety": "subtle",
    }
    flawed = sorted((row for row in rows if row["twin"] == "flawed"), key=lambda row: row["pair"])
    assert [row["text"] for row in flawed] == [*TEXTS, CUT_OFF.text]
    assert [(row["verdict"], row["flaw_hits"]) for row in flawed[1:4]] == [
        ("SHIP", []),
        ("HOLD", ["lock*"]),
        (None, []),
    ]


def test_csv_holds_no_formula(tmp_path, table):
    exports.write_csv(tmp_path / "out", table)
    with (tmp_path / "out").open(encoding="utf-8-sig", newline="") as file:
        texts = {row["pair"]: row["text"] for row in csv.DictReader(file)}
    assert [texts[pair] for pair in sorted(texts)][:7] == [*(f"'{text}" for text in TEXTS[:5]), *TEXTS[5:7]]


def summary_of(run):
    return json.loads(json.dumps(summarise(analyse(run)), allow_nan=False))


def test_summary(tmp_path):
    claims = [hypothesis("H1", "accuracy", "good", "higher")]
    run = run_arms(tmp_path, {"none": catches(3), "good": catches(9)}, hypotheses=claims, turns=["disagree"])
    summary = summary_of(run)
    assert (summary["complete"], summary["better"]) == (True, None)
    [reading] = summary["readings"]
    assert (reading["word"], reading["basis"], reading["accuracy"]["direction"]) == (
        "cannot tell",
        "concavity",
        "higher",
    )
    assert [(each["metric"], each["direction"]) for each in summary["comparisons"]] == [("accuracy", "higher")]
    [claim] = summary["hypotheses"]
    assert claim.keys() >= {"id", "outcome", "confirmatory", "estimate", "low", "high", "p"}
    assert {" ".join(row) for row in summary["metrics"]} == {
        "prefix voice metric estimate low high pairs standard_error"
    }
    assert (claim["id"], claim["outcome"], claim["confirmatory"]) == ("H1", "supported", True)
    assert claim["low"] < claim["estimate"] == pytest.approx(0.3) and claim["high"] > 0.3 > claim["p"]
    rates = {(row["prefix"], row["voice"], row["metric"]): row for row in summary["metrics"]}
    assert rates["none", None, "catch_rate"]["estimate"] == rates["none", "clean", "catch_rate"]["estimate"] == 0.3
    assert rates["none", None, "cave_rate"]["pairs"] == 40
    assert ("none", None, "drift_rate") not in rates


def test_an_empty_base_is_null(tmp_path):
    run = run_arms(tmp_path, {"none": catches(3)})
    keep_blocks(run, 0)
    summary = summary_of(run)
    assert summary["complete"] is False
    assert {(row["estimate"], row["low"], row["pairs"]) for row in summary["metrics"]} == {(None, None, 0)}
