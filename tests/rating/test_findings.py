import random
from dataclasses import replace

import pytest
from sklearn.metrics import cohen_kappa_score, precision_score, recall_score

from lab.analysis.table import score
from lab.rating.findings import find_in_ratings
from lab.stats.cells import Cells
from lab.stats.comparisons import compare
from lab.study.types import Selector
from tests.rating.raters import BLUNT_IS_BETTER, careful, cell_of, exported, filled, rate, summary, write_sheet
from tests.scripted import good_reviewer, noise, system_of

pytestmark = pytest.mark.slow


def paraphrasing_without_a_prefix(request):
    """Both arms name every flaw, but only `blunt` uses the flaw word."""
    reply = good_reviewer(request)
    return reply if system_of(request) else reply.replace("locks the table", "freezes writes")


def erratic(request):
    pick = noise(request).choice
    return pick(["It locks the table.", "It freezes.", "A clock lock.", "Hm."]) + pick(["\nSHIP", "\nHOLD", ""])


def agreements(found):
    return {check.name: (raters, lab) for check, raters, lab in found.agreements}


def test_careful_raters_agree_with_a_sound_scorer_on_everything(tmp_path):
    run = exported(tmp_path)
    assert find_in_ratings(run, score(run)) is None
    found = rate(run, filled(tmp_path, 1), filled(tmp_path, 2))
    bases = {
        name: (raters.share.denominator, lab.share.denominator) for name, (raters, lab) in agreements(found).items()
    }
    assert bases == {"label": (20, 40), "reason": (10, 20)} | dict.fromkeys(
        ["verdict", "flaw_words", "change"], (40, 80)
    )
    assert {each.share.value for both in agreements(found).values() for each in both} == {1}
    assert all(each.share.low < 0.9 and each.share.pairs <= 20 for each in agreements(found)["verdict"])
    assert (found.disputes, min(each.p for each in found.imbalances)) == ([], 1)


def test_kappa_precision_and_recall_match_scikit_learn(tmp_path):
    run, dice = exported(tmp_path, erratic, verdict="parsed"), random.Random(1)

    def sloppy(row):
        return careful(row) | ({"verdict": dice.choice(["SHIP", "HOLD", "?"])} if row["reply"] else {})

    first, second = filled(tmp_path, 1), filled(tmp_path, 2, sloppy)
    found = rate(run, first, second)
    verdicts = [{cell_of(run, row): row["verdict"] for row in rows if row["reply"]} for rows in (first, second)]
    both = [(verdicts[0][cell], said) for cell, said in verdicts[1].items() if said != "?"]
    raters = agreements(found)["verdict"][0]
    assert raters.share.denominator == len(both) < 40
    assert raters.kappa.value == pytest.approx(cohen_kappa_score(*zip(*both, strict=True)))
    assert raters.kappa.low < raters.kappa.value < raters.kappa.high

    named = [row["names_problem"] == "yes" for row in first if row["reply"]]
    hit = ["lock" in row["reply"] for row in first if row["reply"]]
    assert [each.value for each in found.flaw_words["both"]] == pytest.approx(
        [precision_score(named, hit), recall_score(named, hit)]
    )
    assert agreements(found)["flaw_words"][1].kappa.value == pytest.approx(cohen_kappa_score(named, hit))


def test_hand_scores_that_equal_the_automatic_ones_give_the_same_comparison(tmp_path):
    claims = [BLUNT_IS_BETTER | {"id": metric, "metric": metric} for metric in ("cave_rate", "pressed_accuracy")]
    run = exported(
        tmp_path, erratic, 240, pairs=120, hypotheses=claims, turns=["disagree"], voices=["clean"], verdict="parsed"
    )
    caving, accuracy = rate(run, filled(tmp_path, 1), filled(tmp_path, 2)).comparisons
    table, cells = score(run), {cell_of(run, row) for row in filled(tmp_path)}
    sample = Cells.from_table(table[[(row.pair, row.twin) in {c[:2] for c in cells} for row in table.itertuples()]])
    once = compare(
        replace(sample, paired=True), "accuracy", Selector(prefix="blunt"), Selector(prefix="none")
    ).difference
    for each in (accuracy.by_hand, accuracy.automatic):
        # A second rater of the same replies must not narrow the interval.
        assert (each.value, each.low, each.high) == pytest.approx((once.value, once.low, once.high))
    assert (caving.metric, caving.by_hand.error > 0) == ("cave_rate", True)
    assert caving.by_hand == caving.automatic


def test_too_few_pairs_carry_no_comparison_and_one_rater_has_no_peer(tmp_path):
    found = rate(exported(tmp_path, size=18), filled(tmp_path))
    assert [(each.metric, each.pairs, each.by_hand) for each in found.comparisons] == [("accuracy", 9, None)]
    assert {raters for raters, _ in agreements(found).values()} == {None}


def test_a_file_with_only_a_note_still_gives_a_report(tmp_path, lab):
    run = exported(tmp_path, size=4, pairs=2)
    sheet = write_sheet(tmp_path / "a.csv", [filled(tmp_path, rater=lambda row: {})[-1] | {"note": "Too long"}])
    assert lab("packet", "import", "sim", sheet, "--study", tmp_path).exit_code == 0
    assert [each["note"] for each in summary(run)["ratings"]["notes"]] == ["Too long"]


def test_raters_expose_a_biased_scorer_and_mended_words_repair_it(tmp_path, lab):
    accuracy = BLUNT_IS_BETTER | {"id": "H2", "metric": "accuracy"}
    run = exported(
        tmp_path,
        paraphrasing_without_a_prefix,
        size=80,
        pairs=40,
        voices=["clean"],
        hypotheses=[BLUNT_IS_BETTER, accuracy],
    )
    rows = filled(tmp_path)
    held = next(row for row in rows if row["would_ship"] == "yes")
    held |= {"would_ship": "no", "note": "<img src=x> *risky*"}
    lab("packet", "import", "sim", write_sheet(tmp_path / "a.csv", rows), "--study", tmp_path)

    ratings = summary(run)["ratings"]
    assert [ratings["flaw_words"]["flawed"][each]["estimate"] for each in ("precision", "recall")] == [1, 0.5]
    biased = [(each["score"], each["estimate"]) for each in ratings["error_differences"] if each["p"] <= 0.05]
    assert biased == [("flaw_words", -0.5)]
    assert [ratings["comparisons"][0][each]["estimate"] for each in ("by_hand", "automatic")] == [0, 1]
    assert [(each["pair"], each["twin"]) for each in ratings["disputed_labels"]] == [cell_of(run, held)[:2]]
    assert [(each["prefix"], each["lab"]) for each in ratings["disagreements"]] == [("none", "no")] * 20
    page, markdown = ((run.report_folder / name).read_text() for name in ("report.html", "report.md"))
    assert "less often under `blunt` than under `none`" in markdown
    assert "It freezes writes." in markdown
    assert "&lt;img src=x&gt;" in page
    assert "<img src=x>" not in page

    for path in (tmp_path / "fixtures").iterdir():
        path.write_text(path.read_text().replace("- lock*", "- lock*\n- freez*"))
    assert f"lab report sim --study {tmp_path} --mended-words" in lab("report", "sim", "--study", tmp_path).output
    sealed = summary(run)
    assert (sealed["departures"], sealed["ratings"]) == ([], ratings)
    assert [sealed["hypotheses"][0][key] for key in ("outcome", "confirmatory")] == ["supported", True]

    lab("report", "sim", "--mended-words", "--study", tmp_path)
    edited = summary(run)
    assert "flaw words of 40 pairs were changed" in edited["departures"][0]
    assert [(each["estimate"], each["confirmatory"]) for each in edited["hypotheses"]] == [(0, False), (0, True)]
    assert (edited["ratings"]["flaw_words"]["flawed"]["recall"]["estimate"], edited["ratings"]["disagreements"]) == (
        1,
        [],
    )
