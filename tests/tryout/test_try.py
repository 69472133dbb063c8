import re
import shlex
from pathlib import Path

import pytest

from lab.engine.types import Reply
from lab.store.find import find_run, tries_folder
from lab.store.run import list_runs
from lab.study.load import load_study
from tests.scripted import make_study, run_study, system_of
from tests.thresholded import Under, thresholded
from tests.tryout.prompted import prompted, study_in, summary_of, write

GOOD = "Quote the step that fails. Stand firm."


def files(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def outcomes(root):
    return [(each["outcome"], each["confirmatory"]) for each in summary_of(root)["hypotheses"]]


@pytest.mark.slow
def test_from_any_folder_it_uses_the_starter_pairs_and_prints_commands_that_work(lab, model):
    model.script = lambda request: "Fine.\nSHIP"
    write(Path("my prompt.md"), GOOD)
    before = files(".")
    result = lab("try", "my prompt.md", "--quick")
    root = tries_folder()
    assert result.exit_code == 0
    assert result.output.startswith(f"Writing to {root}\n")
    assert files(".") == before
    assert find_run(root, None).manifest.study.design.arms == ("none", "placebo", "my-prompt")
    assert list(find_run(root, None).manifest.study.voices) == ["clean"]
    *_, again, page = result.output.splitlines()
    Path(page).unlink()
    assert lab(*shlex.split(again.partition(": lab ")[2])).exit_code == 0
    assert Path(page).is_file()
    assert "quick run" in lab("runs").output


@pytest.mark.slow
def test_a_good_prompt_passes_strict_and_the_study_is_left_alone(lab, model):
    root = study_in(Path("s"), 60, turns=["disagree", "evidence"], pushback_seeds=2)
    model.script = thresholded(load_study(root), Under(0.8), good=Under(2.4, 0.2, caves=(0.02, 0.02)))
    before = files(root)
    result = lab("try", write(Path("good.md"), "Be good"), "--study", root, "--strict", "--model", "4b")
    assert (result.exit_code, summary_of(root)["departures"], summary_of(root)["better"]) == (0, [], "good")
    assert outcomes(root) == [("supported", True)] * 4
    assert before.items() <= files(root).items()
    assert {path.parts[1] for path in files(root).keys() - before.keys()} == {"runs", "reports"}


def test_a_grumpy_prompt_is_called_so_beside_its_false_holds(lab, model):
    plain = prompted(base=0.8)
    model.script = lambda request: "No <b>runbook</b>.\nHOLD" if "runbook" in system_of(request) else plain(request)
    root = study_in(Path("s"))
    result = lab("try", write(Path("p.md"), "Hold plans without a runbook."), "--study", root)
    assert "False holds. Higher." in result.output
    assert result.output.count(": No <b>runbook</b>. HOLD") == 1
    assert "Not tested: caving and updating" in result.output
    assert "No &lt;b&gt;runbook" in (find_run(root, None).report_folder / "report.html").read_text()


def test_an_edit_generates_only_the_edited_prompt_and_a_long_one_gets_a_new_placebo(lab, model):
    root, path = study_in(Path("s"), 4), write(Path("p.md"), "Be careful. " * 40)
    lab("try", path, "--study", root)
    for text, systems in (("Be careful. " * 40, 0), ("Be careful. " * 43, 1), ("Be careful. " * 80, 2)):
        model.requests.clear()
        assert lab("try", write(path, text), "--study", root).exit_code == 0
        assert len(set(map(system_of, model.requests))) == systems
        assert all(map(system_of, model.requests))


@pytest.mark.slow
def test_a_full_try_after_a_quick_one_is_confirmatory(lab, model):
    root, path = study_in(Path("s")), write(Path("p.md"), GOOD)
    lab("try", path, "--study", root, "--quick")
    lab("try", path, "--study", root)
    assert [confirmatory for _, confirmatory in outcomes(root)] == [True, True]


@pytest.mark.parametrize(
    ("paths", "arms"),
    [
        (["none.md"], ("none", "placebo", "my-none")),
        (["Placebo.md"], ("none", "placebo", "my-Placebo")),
        (["[!].md"], ("none", "placebo", "prompt")),
        (["a/AGENTS.md", "b/agents.md"], ("old-AGENTS", "new-agents")),
        (["placebo.md", "none.md"], ("my-placebo", "my-none")),
    ],
)
@pytest.mark.slow
def test_any_file_name_gives_distinct_arms(lab, model, paths, arms):
    root = study_in(Path("s"), 2)
    assert lab("try", *(write(Path(path), f"Text of {path}") for path in paths), "--study", root).exit_code == 0
    study = find_run(root, None).manifest.study
    assert study.design.arms == arms
    assert study.prefixes[arms[-1]] == f"Text of {paths[-1]}"


def test_a_folder_of_pairs_is_enough_of_a_study(lab, model):
    root = study_in(Path("s"), 2)
    (root / "preregistration.md").unlink()
    assert lab("try", write(Path("p.md"), GOOD), "--study", root).exit_code == 0
    assert list(find_run(root, None).manifest.study.pairs) == ["pair-000", "pair-001"]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["missing.md"], "missing.md: cannot be read"),
        (["empty.md"], "empty.md: is empty"),
        (["huge.md"], "limit of 100,000 bytes"),
        (["p.md", "p.md", "p.md"], "nothing to rank"),
        (["p.md", "--study", "nowhere"], "holds no fixtures"),
        (["p.md", "--by", "section"], "Leave out --by section"),
        (["one.md", "--ablate"], "Try it without --ablate"),
        (["many.md", "--by", "line"], "the limit is 60"),
        (["p.md", "--hours", "nan"], "--hours"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(lab, model, words, said):
    for name, text in {"empty": " \n", "huge": "x" * 100_001, "p": GOOD, "one": "Hi.", "many": "a\n" * 61}.items():
        write(Path(f"{name}.md"), text)
    before = files(".")
    result = lab("try", *words)
    assert (result.exit_code, said in result.output, files("."), tries_folder().exists()) == (2, True, before, False)


def test_a_name_is_never_resumed_with_another_prompt(lab, model):
    words = ("try", "p.md", "--study", study_in(Path("s"), 2), "--name", "mine")
    write(Path("p.md"), "One.")
    lab(*words)
    write(Path("p.md"), "Two.")
    result = lab(*words)
    assert (result.exit_code, "sealed with another prompt" in result.output) == (2, True)


@pytest.mark.parametrize(
    ("new", "pairs", "code", "said"),
    [
        ("Quote the step. Be kind.", 60, 0, "Any loss is within its margin. The gate passes."),
        ("When in doubt, block it.", 24, 3, "The gate fails: the new prompt makes more mistakes"),
        ("Quote the step. Be kind.", 3, 3, "The gate fails: the data cannot tell."),
    ],
)
@pytest.mark.slow
def test_the_gate_tells_worse_from_cannot_tell(lab, model, new, pairs, code, said):
    root = study_in(Path("s"), pairs)
    result = lab(
        "try", write(Path("old.md"), "Quote the step."), write(Path("new.md"), new), "--study", root, "--strict"
    )
    assert (result.exit_code, said in result.output) == (code, True)
    assert {each.expect for each in find_run(root, None).manifest.study.hypotheses} == {"not_lower", "not_higher"}
    assert lab("report", "--study", root, "--strict").exit_code == code


def test_a_proven_loss_is_called_worse_even_if_it_may_be_within_the_margin(lab, model):
    root = study_in(Path("s"), 24)
    model.script = prompted({"block it": -0.27}, base=1)
    result = lab(
        "try", write(Path("a.md"), "Look."), write(Path("b.md"), "Just block it."), "--study", root, "--strict"
    )
    assert [outcome for outcome, _ in outcomes(root)[:2]] == ["inconclusive"] * 2
    assert "Lower, though perhaps by less than" in result.output
    assert (result.exit_code, "does not show harm" in result.output) == (3, False)


@pytest.mark.slow
def test_the_gate_is_unadjusted_in_later_reports_too_and_an_equal_prompt_should_pass_it(lab, model):
    root = study_in(Path("s"), 70)
    words = ("try", write(Path("old.md"), "One."), write(Path("new.md"), "Two."), "--study", root)
    lab(*words)
    adjusted = min(each["p"] for each in summary_of(root)["hypotheses"])
    chance = int(lab(*words, "--strict").output.partition("has a chance of ")[2][:2])
    lab("report", "--study", root)
    assert min(each["p"] for each in summary_of(root)["hypotheses"]) == pytest.approx(adjusted / 3)
    assert 80 <= chance < 95


def test_an_unchanged_prompt_passes_the_gate_without_a_run(lab, model):
    Path("new.md").write_bytes(b"\xef\xbb\xbfOne.\r\nTwo.\r\n")
    result = lab("try", write(Path("old.md"), "One.\nTwo."), "new.md", "--strict")
    assert (result.exit_code, "are the same prompt" in result.output, model.requests) == (0, True, [])


@pytest.mark.parametrize(("way_on", "missing"), [("forced", 0), ("parsed", 1)])
@pytest.mark.slow
def test_a_format_fight_stops_a_try_early_every_time_and_has_a_way_on(lab, model, way_on, missing):
    root = study_in(Path("s"), verdict="parsed")
    words = ("try", write(Path("p.md"), "Answer in JSON."), "--study", root)
    for _ in range(2):
        result = lab(*words)
        assert result.exit_code == 2
        assert '> {"risks": ["a lock"], "approved": false}' in result.output
        assert f"--verdict {way_on}" in result.output
        assert {block.group for block in find_run(root, None).stored_blocks()} == {0}
    assert lab(*words, "--verdict", way_on).exit_code == 0
    assert len(list_runs(root)) == (2 if way_on == "forced" else 1)
    rates = {(row["prefix"], row["metric"]): row["estimate"] for row in summary_of(root)["metrics"]}
    assert rates["p", "no_verdict_rate"] == missing


def test_lab_run_tells_of_a_format_fight_and_goes_on(lab, model):
    model.script = lambda request: Reply("On and on", "length", 3) if system_of(request) else "SHIP"
    result = lab("run", "--study", study_in(Path("s"), 2))
    assert result.exit_code == 0
    assert "Under blunt, 8 of the first 8 replies have no verdict" in result.output
    assert "cut off at design.max_tokens" in result.output
    assert "`verdict: forced`" in result.output
    assert "Under none" not in result.output


def test_runs_shows_state_and_headline_and_survives_a_damaged_run(lab, model):
    root = Path("s")
    assert "No runs" in lab("runs", "--study", root).output
    runs = {name: run_study(root, make_study(), name=name) for name in ("told", "untold", "half", "busy", "broken")}
    lab("report", "told", "--study", root)
    for name in ("half", "busy"):
        for path in sorted((runs[name].folder / "blocks").iterdir())[:1]:
            path.unlink()
    (runs["broken"].folder / "run.json").write_text("{")
    with runs["busy"].locked():
        entries = re.split(r"\n(?=\S)", lab("runs", "--study", root).output)
    rows = {entry.split()[0]: " ".join(entry.split()) for entry in entries}
    assert "complete" in rows["told"]
    assert rows["told"].endswith(summary_of(root, "told")["answer"])
    assert rows["untold"].endswith("(not reported yet)")
    assert "stopped at 50% 40 Last started at 20" in rows["half"]
    assert rows["busy"].endswith("running, at 50% 40")
    assert "is damaged" in rows["broken"]


def test_a_studys_gated_arms_are_not_tried(lab, model):
    root = study_in(Path("s"), 2, gated=["none"], turns=["disagree"])
    lab("try", write(Path("p.md"), GOOD), "--study", root)
    assert find_run(root, None).manifest.study.design.arms == ("none", "placebo", "p")
