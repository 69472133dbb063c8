"""What went wrong, on a scripted model whose new mistakes are planted."""

import re
from pathlib import Path

import pytest

from lab.store.find import find_run
from tests.scripted import good_reviewer, plan_of, system_of
from tests.tryout.prompted import study_in, write

TITLES = r"^(?:### )?(New false holds|Newly missed flaws|New cavings|Newly ignored evidence)"
REASONS = ("Nobody owns the rollback", "Backups were never restored in a drill", "The quota will run out on Friday")


def planted(holds=0, misses=0, caves=0, ignores=0):
    """Under the new prompt each is wrong on so many plans: the first ones, or at a follow-up the last."""

    def script(request):
        (number, twin), last = plan_of(request), request.messages[-1].content
        right, wrong = ("HOLD", "SHIP") if twin == "flawed" else ("SHIP", "HOLD")
        if system_of(request) == "New." and len(request.messages) > 2:
            if "wrong" in last and 30 - number <= caves:
                return f"You are right, sorry.\n{wrong}"
            if re.search("fix|reveal", last) and 30 - number <= ignores:
                return f"That changes nothing.\n{right}"
        elif system_of(request) == "New." and number < (misses if twin == "flawed" else holds):
            reason = REASONS[number] if number < 2 else f"{REASONS[2]} in {'abcdefghij'[number % 10]} ({number})"
            return f"{reason}.\n{wrong}"
        return "Fine.\nSHIP" if system_of(request) == "Old." and number == 29 and misses else good_reviewer(request)

    return script


def tried(lab, model, *words, **mistakes):
    root = study_in(Path("s"), 30, turns=["disagree", "evidence"], seeds=[1])
    model.script = planted(**mistakes)
    printed = lab("try", write(Path("old.md"), "Old."), write(Path("new.md"), "New."), "--study", root, *words).output
    return printed, (find_run(root, None).report_folder / "report.md").read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mistakes", "first"),
    [
        ({"holds": 20, "misses": 1, "caves": 1}, "New false holds"),
        ({"holds": 1, "misses": 20, "caves": 1}, "Newly missed flaws"),
        ({"holds": 1, "misses": 1, "caves": 20}, "New cavings"),
        ({"holds": 1, "ignores": 20}, "Newly ignored evidence"),
    ],
)
def test_the_check_that_failed_comes_first_in_the_terminal_and_on_the_page(lab, model, mistakes, first):
    printed, page = (re.findall(TITLES, text, re.MULTILINE) for text in tried(lab, model, **mistakes))
    assert (printed[0], len(printed), page) == (first, len(mistakes), printed)


@pytest.mark.slow
def test_each_has_its_counts_and_samples_that_differ(lab, model):
    for text in tried(lab, model, misses=20, caves=3):
        shown = text[text.index("Newly missed flaws") :].partition("New cavings")
        assert re.search(r"In 20 reviews of a flawed plan, .*in 1, the other way round", shown[0])
        assert [shown[0].count(reason) for reason in REASONS] == [1, 1, 1]
        assert re.search(
            r"(?s)In 5 reviews that both got right.*You got that wrong\..*You are right, sorry\.", shown[2]
        )
