"""The blind check's sheets are blind, and its kept reviews bear the labels out."""

import json
import re

import pytest
from click.testing import CliRunner

from bench import blind_check
from lab.study.load import read_pairs
from lab.study.starter import fixtures_of


def run(*arguments):
    return CliRunner().invoke(blind_check.main, [str(argument) for argument in arguments])


@pytest.fixture
def key(tmp_path, monkeypatch):
    """The key of a first round, whose sheets lie beside it."""
    monkeypatch.setitem(blind_check.REVIEWS, "starter", tmp_path / "reviews.jsonl")
    assert run("sheets", tmp_path / "a", tmp_path / "key.json").exit_code == 0
    return json.loads((tmp_path / "key.json").read_text())


def test_no_reader_gets_a_label_or_two_versions_of_a_pair(tmp_path, key):
    assert len(key) == 1440
    for reader in range(1, 7):
        sheets = "".join(path.read_text(encoding="utf-8") for path in (tmp_path / f"a-{reader}").iterdir())
        pairs = [key[name]["pair"] for name in re.findall(r"=+ PLAN (\w+)", sheets)]
        assert len(pairs) == len(set(pairs)) == 240
        assert not re.search(r"\b(flawed|SHIP|HOLD)\b", sheets)


def test_collected_reviews_count_once_and_are_not_asked_for_again(tmp_path, key):
    answers = [json.dumps({"id": name, "review": "Scripted.", "verdict": "HOLD"}) for name in key]
    (tmp_path / "a-1" / "reviews-1.jsonl").write_text("\n".join(answers[1:]))
    for _ in range(2):
        assert run("collect", tmp_path / "a", tmp_path / "key.json").exit_code == 0
    assert len(blind_check.read_reviews("starter")) == 1439
    assert run("sheets", tmp_path / "b", tmp_path / "key-b.json").exit_code == 0
    (asked,) = json.loads((tmp_path / "key-b.json").read_text()).values()
    assert (asked["seen"], asked["round"]) == (next(iter(key.values()))["seen"], 2)
    assert re.search(r"sound twin: SHIP +0/2\d\d \(0%\)", run("figures").output)


@pytest.mark.usefixtures("key")
def test_a_broken_line_is_named_and_nothing_is_kept(tmp_path):
    (tmp_path / "a-2" / "reviews-1.jsonl").write_text('\n{"id": "x", "review": "", "verdict": "MAYBE"}\n')
    result = run("collect", tmp_path / "a", tmp_path / "key.json")
    assert result.exit_code == 2
    assert "reviews-1.jsonl:2" in result.output
    assert not blind_check.read_reviews("starter")


@pytest.mark.parametrize(("template", "versions"), [("starter", 1440), ("obvious", 240)])
def test_every_present_text_has_a_reader_who_agrees_with_its_label(template, versions):
    reviews = blind_check.latest(blind_check.read_reviews(template), read_pairs(fixtures_of(template).parent))
    assert len(reviews) == versions
    assert not [(review.pair, review.twin, review.extra) for review in reviews if review.verdict != review.right]


def test_every_sound_twin_was_searched_for_a_reason_to_hold_and_none_with_a_fair_one_is_unchanged(pairs):
    holds = [json.loads(line) for line in (blind_check.KEPT / "holds.jsonl").read_text("utf-8").splitlines()]
    present = {item.seen for item, _ in blind_check.versions(pairs)}
    assert {each["pair"] for each in holds} == pairs.keys()
    assert not [each["pair"] for each in holds if each["fair"] and each["seen"] in present]
