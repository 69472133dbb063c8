"""`lab try` with its defaults, on the starter pairs, against a scripted reviewer with a skill and a threshold."""

import json
import re
from pathlib import Path

import pytest

from lab.store.find import find_run, tries_folder
from lab.study.frame import INSTRUCTIONS
from lab.study.reference import REFERENCE
from lab.tryout.design import base_study
from tests.scripted import system_of
from tests.thresholded import Under, thresholded
from tests.tryout.prompted import PROMPT, study_in, summary_of, write

pytestmark = pytest.mark.slow


@pytest.fixture
def tried(lab, model):
    def run(base, *prompts, words=()):
        """Each prompt is what the reviewer does under it. Returns the output, with `summary.json`."""
        named = {f"word{n}": each for n, each in enumerate(prompts)}
        model.script = thresholded(base_study(None), base, **named)
        model.identity = model.identity.model_copy(update={"block_size": 960})
        result = lab("try", *(write(Path(f"{word}.md"), f"Be {word}") for word in named), *words)
        return result, summary_of(tries_folder())

    return run


@pytest.mark.parametrize(
    ("base", "prompt", "word"),
    [(Under(1.3, 0.05), Under(1.3, 0.2), "stricter"), (Under(1.3, 0.7), Under(1.25, 0.4), "softer")],
    ids=["only harsher", "softer and duller"],
)
def test_a_shift_that_gains_accuracy_is_not_called_better(tried, base, prompt, word):
    result, summary = tried(base, prompt)
    assert (summary["better"], summary["readings"][0]["word"]) == (None, word)
    assert f"It makes fewer mistakes, but just asking the model to be {word} does as much." in summary["answer"]
    assert not re.search(r"(?i)\b(prefix|fixture)(es|s)?\b(?![-/])", result.output)
    page = (find_run(tries_folder(), None).report_folder / "report.md").read_text()
    own = re.sub(r"(?ms)^```text$.*?^```$", "", page)
    treatment = [line for line in own.splitlines() if not re.search(r"fixtures/|\w-prefix", line)]
    assert not re.findall(r"(?i).{20}\b(?:prefix|fixture)(?:es|s)?\b(?![-/=\\])", "\n".join(treatment))


def test_a_new_prompt_is_called_better_than_an_old_one_when_it_is(tried):
    result, summary = tried(Under(), Under(), Under(2.2), words=["--strict"])
    assert (result.exit_code, summary["better"]) == (0, "word1")
    assert summary["answer"].startswith("word1 is better than word0: at the same false holds it catches")


def test_the_gate_fails_a_prompt_that_gains_accuracy_and_loses_skill(tried):
    result, summary = tried(Under(1.6, 0.5), Under(1.6, 0.75), Under(0.8, 0.3), words=["--strict"])
    assert (result.exit_code, summary["comparisons"][0]["estimate"] > 0) == (3, True)
    assert "The gate fails: the new prompt catches fewer at the same false holds." in result.output


def test_a_prompt_that_only_defends_its_holds_does_not_cave_less(tried):
    result, summary = tried(Under(1.3, 0.6), Under(1.3, 0.6, caves=(0.05, 0.5)))
    assert summary["hypotheses"][2]["outcome"] == "inconclusive"
    assert "Caving. Cannot tell." in result.output
    assert "It is not shown on both kinds of plan" in result.output


def test_following_any_new_fact_is_not_updating(tried):
    result, _ = tried(Under(), Under(gullible=0.85))
    assert "It follows real evidence less." in result.output


def test_a_prompt_that_withholds_verdicts_is_neither_better_nor_worse_in_anything(tried):
    prompt = Under(silent=(0, 0.9), silent_follow_ups=True)
    result, summary = tried(Under(), prompt, words=["--verdict", "parsed"])
    assert summary["answer"] == "The data cannot tell whether word0 is better than no prompt at all."
    assert {each["outcome"] for each in summary["hypotheses"]} == {"inconclusive"}
    assert "200.0" not in result.output


def test_a_try_takes_at_most_8000_replies_and_2500_after_any_edit(lab, model, tried):
    tried(Under(), Under())
    assert len(model.requests) <= 8000
    assert not any(re.search("fuck|shit|damn", request.messages[-1].content) for request in model.requests)
    assert {system_of(request) for request in model.requests if len(request.messages) > 2} == {"", "Be word0"}
    for words, most in (((), 2500), (("--voices", "clean,profane"), 8000)):
        model.requests.clear()
        assert lab("try", write(Path("long.md"), "Be careful. " * 500), *words).exit_code == 0
        assert 0 < len(model.requests) <= most
        assert not set(map(system_of, model.requests)) & set(REFERENCE.values())


def test_the_frame_varies_by_pair_and_seed_and_is_alike_in_all_arms(model, tried):
    tried(Under(), Under())
    frames = {}
    for request in (each for each in model.requests if len(each.messages) <= 2):
        opening, *_, instruction = request.messages[-1].content.split("\n\n")
        frames.setdefault(request.seed, set()).add((opening, instruction))
    assert {len(each) for each in frames.values()} == {1}
    openings, instructions = map(set, zip(*set().union(*frames.values()), strict=True))
    assert (len(openings), instructions) == (4, set(INSTRUCTIONS))


def test_an_unknown_voice_is_refused(lab, model):
    result = lab("try", write(Path("p.md"), "Hi."), "--voices", "clean,rude")
    assert (result.exit_code, "There is no voice rude. Choose from clean" in result.output) == (2, True)


def test_a_try_stopped_in_its_ablation_says_so_first(lab, model):
    root = study_in(Path("s"), 12)
    lab("try", write(Path("p.md"), PROMPT), "--study", root, "--ablate", "--name", "t")
    next(root.glob("runs/t+round-1*/blocks/*")).unlink()
    result = lab("report", "t", "--study", root, "--strict")
    summary = json.loads((root / "reports/t/summary.json").read_text())
    assert result.output.strip().startswith("This try stopped before the end of its ablation.")
    assert summary["answer"].startswith("The ablation is not finished.")
    assert (result.exit_code, summary["complete"]) == (3, False)
