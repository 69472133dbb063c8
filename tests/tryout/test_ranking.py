"""Three or more prompts, on scripted and simulated models."""

from pathlib import Path

import pytest

import lab as api
from bench.ranked_prompts import ranked_once
from bench.simulated_tries import Reviewer
from lab.analysis.ranking import standings
from lab.analysis.reading import read
from lab.store.find import find_run, tries_folder
from lab.study.load import load_study
from lab.tryout import sizing
from lab.tryout.outcome import best_of
from lab.tryout.prompt_files.read import read_candidates
from tests.scripted import system_of
from tests.thresholded import Under, thresholded
from tests.tryout.prompted import pace_of, study_in, summary_of, tree, write

ROOT = Path("s")


def files(*words):
    return [write(Path(f"{word}.md"), f"Be {word}") for word in words]


def ranked(**skills):
    cells = ranked_once({arm: Reviewer(skill) for arm, skill in skills.items()}, luck=0, seed=1)
    readings = read(cells, list(skills), "none", 0.05)
    order = standings(cells, list(readings.values()), 0.05)
    return {each.arm: each for each in order}, best_of(order, readings)


def test_not_being_told_apart_does_not_carry_over_and_the_highest_is_not_yet_the_best():
    order, best = ranked(low=1.3, high=1.95, middle=1.6)
    assert [(arm, each.place, each.places, each.level_with) for arm, each in order.items()] == [
        ("high", 1, (1, 2), ["middle"]),
        ("middle", 2, (1, 3), ["high", "low"]),
        ("low", 3, (2, 3), ["middle"]),
    ]
    assert (order["high"].beats, best) == (["low"], None)


def test_beating_the_others_is_not_enough_to_be_the_best():
    order, best = ranked(dull=0.3, same=1.3, duller=0.2)
    assert (order["same"].places, best) == ((1, 1), None)


@pytest.mark.slow
@pytest.mark.parametrize(("caves", "code"), [(0.02, 0), (0.9, 3)])
def test_a_winner_is_named_everywhere_and_strict_goes_by_its_hypotheses(lab, model, caves, code):
    study_in(ROOT, 60, turns=["disagree"], pushback_seeds=2)
    under = {"good": Under(2.6, 0.2, caves=(caves, caves)), "harsh": Under(0.8, 0.5)}
    model.script = thresholded(load_study(ROOT), Under(0.8), **under)
    result = lab("try", *files("plain", "harsh", "good"), "--study", ROOT, "--strict", "--out", "out")
    summary = summary_of(ROOT)
    assert (result.exit_code, lab("report", "--study", ROOT, "--strict").exit_code) == (code, code)
    assert (summary["better"], summary["gate"]) == ("good", None)
    assert {each["prefix"]: (each["word"], each["best"], each["not_told_from"]) for each in summary["ranking"]} == {
        "good": ("better", True, []),
        "harsh": ("stricter", False, ["plain"]),
        "plain": ("cannot tell", False, ["harsh"]),
    }
    assert summary["answer"].startswith("good is the best of the 3 prompts")
    assert ("It caves more." in summary["answer"]) == bool(code)
    assert "of a sound plan, good says HOLD" in result.output
    assert "cannot be told apart from `plain`" in Path("out/comment.md").read_text("utf-8")
    assert "| 1<br>shown | `good` |" in Path("out/report.md").read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("ranking_first", [True, False])
def test_replies_are_reused_both_ways_and_a_prompt_picked_from_a_ranking_is_not_confirmed(model, ranking_first):
    study_in(ROOT, 12, turns=["disagree", "evidence"])
    paths = [*files("kind", "brief"), write(Path("CLAUDE.md"), "Be calm")]
    write(paths[0], "<!-- sent, since this is no CLAUDE.md -->\n\nBe kind")
    first, then = ([paths], paths) if ranking_first else (paths, [paths])
    for each in first:
        api.try_prompt(each, study=ROOT)
    model.requests.clear()
    results = [api.try_prompt(each, study=ROOT) for each in then]
    placebos = {find_run(ROOT, each.name).manifest.study.prefixes.get("placebo") for each in results}
    assert set(map(system_of, model.requests)) <= placebos
    for each in results:
        assert each.hypotheses["confirmatory"].all() != ranking_first
        assert any("one of 3 in an earlier ranking" in line for line in each.summary["caveats"]) == ranking_first


@pytest.mark.parametrize(
    ("paths", "arms"),
    [
        ("a/AGENTS.md b/agents.md c.md", "a-AGENTS b-agents c"),
        ("a/x/p.md b/x/p.md p.md", "a-x-p b-x-p p"),
        ("p.md p.txt none.md", "p-md p-txt my-none"),
        ("a/p.md b/p.md a-p.md", "a-p-md-1 b-p a-p-md-2"),
        (f"{'x' * 50}a.md {'x' * 50}b.md [!].md", f"{'x' * 37}-1 {'x' * 37}-2 prompt"),
    ],
)
def test_any_file_names_give_distinct_arms(paths, arms):
    tree({path: f"Text of {path}" for path in paths.split()})
    assert [each.arm for each in read_candidates(list(map(Path, paths.split())))] == arms.split()


def test_a_text_that_is_given_twice_is_tried_once_and_the_rest_are_still_ranked(lab, model):
    Path("copy.md").write_bytes(b"\xef\xbb\xbfBe kind\r\n")
    result = lab("try", *files("kind", "brief"), "copy.md", "--study", study_in(ROOT, 3))
    assert "gives the same text as kind.md" in result.output
    assert "There is too little data to rank them." in result.output
    assert [(each["prefix"], each["place"]) for each in summary_of(ROOT)["ranking"]] == [
        ("kind", None),
        ("brief", None),
    ]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--ablate", "Rank them first"),
        ("--by line", "Rank them first"),
        ("--base main", "leave --base out"),
        ("missing.md", "missing.md: cannot be read"),
        ("a.md " * 8, "at most 10 prompts, and 11 were given"),
    ],
)
def test_what_does_not_apply_is_refused_before_anything_is_written(lab, model, words, said):
    result = lab("try", *files("a", "b", "c"), *words.split())
    assert (result.exit_code, said in result.output, tries_folder().exists()) == (2, True, False)


def test_an_old_prompt_is_not_ranked_by_accident():
    with pytest.raises(api.BadInput, match="To rank, list them all"):
        api.try_prompt(files("a", "b"), old="c.md")


@pytest.mark.slow
def test_hours_are_shared_by_all_the_prompts(model, monkeypatch):
    monkeypatch.setattr(sizing, "measure_pace", lambda *_: pace_of(0.25))
    study_in(ROOT, 20)
    tries = [api.try_prompt(each, study=ROOT, hours=1.15) for each in (files("a")[0], files("a", "b", "c"))]
    assert [len(each.table) <= 0.85 * 0.25 * 3600 * 1.15 for each in tries] == [True, True]
    assert [each.table["seed"].nunique() for each in tries] == [2, 1]


@pytest.mark.slow
def test_a_quick_or_stopped_ranking_says_so_and_never_passes(lab, model):
    result = lab("try", *files("a", "b", "c"), "--study", study_in(ROOT, 14), "--quick", "--strict")
    assert (result.exit_code, summary_of(ROOT)["answer"].startswith("A quick run only.")) == (3, True)
    run = find_run(ROOT, None)
    for kept, said in ((2, "Interim"), (0, "No replies")):
        for block in run.manifest.blocks[kept:]:
            run.drop(block)
        assert (lab("report", "--study", ROOT).exit_code, summary_of(ROOT)["answer"].startswith(said)) == (0, True)


@pytest.mark.slow
def test_the_most_prompts_with_the_longest_names_fit_a_comment(model):
    api.try_prompt(files(*(f"{n}{'語' * 39}" for n in range(10))), study=study_in(ROOT, 12, seeds=[1]), out="out")
    text = Path("out/comment.md").read_text("utf-8")
    assert (len(text.encode()) < 3000, "10 prompts" in text) == (True, True)
