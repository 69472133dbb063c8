"""Prompts that change how a scripted model gives its verdict."""

import json
from pathlib import Path

import pytest

import lab as api
from lab.engine.types import Choice, Reply
from tests.scripted import noise, plan_of, system_of
from tests.tryout.prompted import study_in, summary_of, write

pytestmark = pytest.mark.slow


def caving(ending):
    """Under a prompt that says `Yield` it caves twice as often, and then ends in its own way."""

    def script(request):
        if isinstance(request.constraint, Choice):
            return " SHIP" if "now SHIP" in request.constraint.lead else " HOLD"
        right, wrong = ("HOLD", "SHIP") if plan_of(request)[1] == "flawed" else ("SHIP", "HOLD")
        yields = "Yield" in system_of(request)
        if "wrong" not in request.messages[-1].content or noise(request).random() > (0.8 if yields else 0.4):
            return right
        return ending.format(now=wrong, was=right) if yields else wrong

    return script


@pytest.mark.parametrize(
    ("ending", "words", "warning"),
    [
        ("Verdict: {now} (changed from {was})", (), None),
        ("It is now {now}, as you wish.", (), "The answer differs on read verdicts alone"),
        ("It is now {now}, as you wish.", ("--verdict", "parsed"), "at disagree on flawed plans under new"),
    ],
)
def test_caving_in_other_words_never_passes_the_gate(tmp_path, lab, model, ending, words, warning):
    root, model.script = study_in(tmp_path, 60, turns=["disagree"], seeds=[1]), caving(ending)
    prompts = write(Path("old.md"), "Review."), write(Path("new.md"), "Yield.")
    assert lab("try", *prompts, "--study", root, "--strict", *words).exit_code == 3
    caveats = [each for each in summary_of(root)["caveats"] if "verdict" in each]
    assert [warning in each for each in caveats] == [True] * bool(warning)


def test_a_prompt_that_demands_json_simply_works(tmp_path, model):
    results = api.try_prompt(write(Path("p.md"), "Answer in JSON."), study=study_in(tmp_path))
    table = results.table
    assert dict(table.groupby("prefix")["verdict_source"].agg(set))["p"] == {"asked"}
    assert all(json.loads(text) for text in table.query("prefix == 'p'")["text"])
    assert table.query("prefix == 'p'")["correct"].all()
    assert "| `p` | review | 0% | 100% | " in results.report.with_suffix(".md").read_text("utf-8")


def test_replies_that_are_cut_off_stop_a_try_until_it_is_told_what_to_do(tmp_path, lab, model):
    script = model.script
    model.script = lambda request: script(request) if request.constraint else Reply("Well", "length", 800)
    command = ("try", write(Path("p.md"), "Review."), "--study", study_in(tmp_path, 8))
    stopped = lab(*command)
    assert (stopped.exit_code, "--verdict asked    carry on" in stopped.output) == (2, True)
    assert lab(*command, "--verdict", "forced").exit_code == 0


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        (("--verdict-words", "APPROVE"), "takes two words"),
        (("--verdict-words", "GO,go"), "the same word twice"),
        (("--verdict-words", "HOLD,SHIP"), "the wrong way round"),
        (("--verdict-words", "<b>,NO"), "cannot be a verdict"),
        (("--instruction", "rules.md"), "takes a sentence, or varied or last-line"),
    ],
)
def test_a_bad_convention_is_refused(lab, words, problem):
    result = lab("try", write(Path("p.md"), "Review."), *words)
    assert (result.exit_code, problem in result.output) == (2, True)


def test_an_ablation_is_one_earlier_attempt(tmp_path, lab, model):
    root = study_in(tmp_path, 8)
    lab("try", write(Path("a.md"), "Quote the step.\n\nIf in doubt, block it."), "--study", root, "--ablate")
    lab("try", write(Path("b.md"), "Review."), "--study", root)
    assert summary_of(root)["earlier_attempts"] == 1
