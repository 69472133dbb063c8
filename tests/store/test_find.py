import shlex
from pathlib import Path

import pytest

from lab.errors import BadInput
from lab.store.find import find_run_or_try, tries_folder
from tests.scripted import make_study, run_study


def test_a_try_is_found_by_its_name_unless_a_study_is_given_or_has_that_name():
    tried = run_study(tries_folder(), make_study(), name="mine")
    assert find_run_or_try(None, "mine") == tried
    for name in (None, "other"):
        with pytest.raises(BadInput, match="lab runs"):
            find_run_or_try(None, name)
    with pytest.raises(BadInput, match="holds no run"):
        find_run_or_try(Path(), "mine")
    own = run_study(Path(), make_study(), name="mine")
    assert find_run_or_try(None, "mine") == find_run_or_try(None, None) == own


def test_commands_take_a_try_by_its_name_and_print_ones_that_work(lab, scripted):
    run_study(tries_folder(), make_study(), name="mine")
    assert lab("report", "mine").exit_code == lab("replay", "mine").exit_code == 0
    printed = lab("packet", "export", "mine", "--out", "out").output
    command = printed.partition("come back: lab ")[2].partition(" FILE...")[0]
    assert lab(*shlex.split(command), "out/rater-1.csv").exit_code == 0
