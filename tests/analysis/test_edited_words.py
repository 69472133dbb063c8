from lab.analysis.edited_words import edited_words
from tests.scripted import make_study, run_study


def edit(run, number, *changes):
    path = run.root / "fixtures" / f"pair-{number:03}.yaml"
    for old, new in changes:
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))


def test_only_new_words_for_the_same_plans_are_taken(tmp_path):
    run = run_study(tmp_path, make_study(pairs=5))
    edit(run, 0, ("lock*", "block*"))
    edit(run, 1, ("lock*", "block*"), ("at night", "at dusk"))
    edit(run, 2, ("at night", "at dusk"))
    (tmp_path / "fixtures" / "pair-003.yaml").rename(tmp_path / "fixtures" / "other.yaml")
    found = edited_words(run)
    assert (found.words, found.rewritten, found.problems) == ({"pair-000": ("block*",)}, ["pair-001"], [])


def test_a_broken_fixture_stops_only_a_report_that_asks_for_its_words(tmp_path, lab):
    edit(run_study(tmp_path, make_study(pairs=2, turns=[])), 0, ("lock*", "lo*ck"))
    assert lab("report", "--study", tmp_path).exit_code == 0
    result = lab("report", "--mended-words", "--study", tmp_path)
    assert (result.exit_code, "pair-000.yaml" in result.output) == (2, True)
