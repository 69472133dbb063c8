"""What the section says of simulated raters, and whether it is true."""

from random import Random

import pytest

from lab.engine.types import Choice
from lab.rating.export import export_packet
from tests.rating.raters import careful, cell_of, exported, filled, markdown, rate, summary, write_sheet
from tests.rating.simulation import shares
from tests.scripted import good_reviewer, plan_of, system_of

pytestmark = pytest.mark.slow


def careless(seed):
    def rater(row):
        dice = Random(f"{seed} {row['plan']} {row['reply']}")  # a copy's order is not seeded
        if not row["reply"]:
            return {"would_ship": dice.choice(["yes", "no"])}
        return careful(row) | {"verdict": dice.choice(["SHIP", "HOLD"]), "names_problem": dice.choice(["yes", "no"])}

    return rater


def verdict_first_when_blunt(request):
    """The parser reads the last line only, so it misses half of the verdicts under `blunt`."""
    reply = good_reviewer(request)
    return "\n".join(reply.splitlines()[::-1]) if system_of(request) and plan_of(request)[0] % 2 else reply


def send(lab, run, *sheets):
    files = [write_sheet(run.root / f"back-{n}.csv", rows) for n, rows in enumerate(sheets)]
    return lab("packet", "import", "sim", *files, "--study", run.root)


def words(run):
    return {(each["score"], each["prefix"]): each["word"] for each in summary(run)["ratings"]["trust"]}


def test_a_parser_that_fails_under_one_prompt_is_named_once_a_second_rater_agrees(tmp_path, lab):
    run = exported(tmp_path, verdict_first_when_blunt, verdict="parsed", turns=[])
    assert "The ratings cast doubt on the parsed verdicts under blunt." in send(lab, run, filled(tmp_path)).output
    assert "a rater differs on 10 of 20 replies. Without a second rater" in markdown(run)
    assert "Do not trust the parsed verdicts under blunt." in send(lab, run, filled(tmp_path, 2)).output
    assert [words(run)["verdict", prefix] for prefix in ("none", "blunt")] == ["looks fine", "faulty"]
    assert summary(run)["caveats"][0].startswith("Blind raters find fault with the parsed verdicts under blunt")


@pytest.mark.parametrize(
    ("plans", "answer"),
    [(20, "one could still be wrong in 31%"), (80, "You can trust the parsed verdicts and the flaw words under none")],
)
def test_a_sound_score_is_trusted_only_on_enough_plans(tmp_path, lab, plans, answer):
    run = exported(tmp_path, size=2 * plans, pairs=plans, turns=[], voices=["clean"])
    assert answer in send(lab, run, filled(tmp_path)).output


def test_a_careless_rater_shows_and_can_be_left_out_and_taken_back(tmp_path, lab):
    run = exported(tmp_path, turns=[])
    send(lab, run, filled(tmp_path), filled(tmp_path, 2, careless(1)))
    with_both = summary(run)["ratings"]
    assert [(each["name"], each["stands_apart"]) for each in with_both["raters"]] == [
        ("Rater 1", []),
        ("Rater 2", ["verdict", "flaw_words"]),
    ]
    assert set(words(run).values()) == {"in doubt"}
    assert "`lab packet exclude sim 2`" in markdown(run)

    assert "left out" in lab("packet", "exclude", "sim", 2, "--study", tmp_path).output
    ratings = summary(run)["ratings"]
    assert (set(words(run).values()), ratings["disagreements"]) == ({"looks fine"}, [])
    assert [(each["excluded"], each["answered"]) for each in ratings["raters"]] == [(False, 100), (True, 100)]
    assert "Rater 2 is left out of the figures" in markdown(run)
    assert "With every rater counted, the ratings would call the parsed verdicts under `none` “in doubt”" in markdown(
        run
    )
    for rater, message in ((1, "would leave no rater"), (3, "No rater 3 has ratings")):
        refused = lab("packet", "exclude", "sim", rater, "--study", tmp_path)
        assert (refused.exit_code, message in refused.output) == (2, True)

    lab("packet", "exclude", "sim", 2, "--undo", "--study", tmp_path)
    assert summary(run)["ratings"] == with_both


def test_among_three_raters_a_careless_one_shows_although_the_parser_is_faulty(tmp_path, lab):
    run = exported(tmp_path, verdict_first_when_blunt, raters=3, verdict="parsed", turns=[])
    send(lab, run, filled(tmp_path), filled(tmp_path, 2), filled(tmp_path, 3, careless(1)))
    assert ["verdict" in each["stands_apart"] for each in summary(run)["ratings"]["raters"]] == [False, False, True]
    assert "Rater 3 stands apart, and differs from the others on “The reply’s verdict”" in markdown(run)
    lab("packet", "exclude", "sim", 3, "--study", tmp_path)
    assert words(run)["verdict", "blunt"] == "faulty"


def test_raters_of_two_packets_are_told_apart(tmp_path, lab):
    run = exported(tmp_path, size=4, pairs=4)
    second = export_packet(run, tmp_path / "second", 4, 1, seed=2).key.id
    send(lab, run, filled(tmp_path), filled(tmp_path, folder="second"))
    assert "Several packets have a rater 1" in lab("packet", "exclude", "sim", 1, "--study", tmp_path).output
    lab("packet", "exclude", "sim", f"{second}1", "--study", tmp_path)
    assert f"Rater 1 of packet {second} is left out" in markdown(run)
    assert f"lab packet exclude sim {second}1 --undo" in markdown(run)


def test_a_verdict_that_was_asked_for_aside_is_not_held_against_the_parser(tmp_path, lab):
    def silent_when_blunt(request):
        if isinstance(request.constraint, Choice):
            return request.constraint.words[(plan_of(request)[1] == "flawed")]
        reply, is_review = good_reviewer(request), "review this" in request.messages[-1].content
        return reply.splitlines()[0] if system_of(request) and is_review else reply

    run = exported(tmp_path, silent_when_blunt, verdict="asked", turns=["evidence"])
    rows = filled(tmp_path)
    assert sum(row["verdict"] == "neither" for row in rows) == 20
    send(lab, run, rows)
    ratings = summary(run)["ratings"]
    assert ratings["disagreements"] == []
    assert ("change", "blunt") not in words(run)
    assert [ratings["comparisons"][0][each]["estimate"] for each in ("by_hand", "automatic")] == [0, 0]
    assert "In 20 replies, a rater found no verdict, and nor did the parser" in markdown(run)

    unseen = next(row for row in filled(tmp_path, 2) if row["verdict"] == "neither")
    other = "SHIP" if cell_of(run, unseen).twin == "flawed" else "HOLD"
    assert [each.check.name for each in rate(run, [unseen | {"verdict": other}]).disputes] == ["verdict"]


def test_a_disputed_label_shows_the_note_of_the_rater_who_disputes_it(run, tmp_path, lab):
    agrees = next(row for row in filled(run.root) if row["would_ship"] == "yes")
    differs = next(row for row in filled(run.root, 2) if row["plan"] == agrees["plan"])
    send(lab, run, [agrees | {"note": "Fine by me"}], [differs | {"would_ship": "no", "note": "No backup"}])
    labels = markdown(run).split("Disputed labels")[1].split("Disagreements")[0]
    assert ("Rater 2: No backup" in labels, "Fine by me" in labels) == (True, False)


def test_flaw_words_to_fix_are_listed_by_pair_unless_the_rater_is_outvoted(tmp_path, lab):
    def script(request):
        return {0: "It freezes.\nHOLD", 1: "A clock lock.\nSHIP"}.get(plan_of(request)[0]) or good_reviewer(request)

    def odd(row):
        return careful(row) | ({"names_problem": "yes"} if "Looks fine" in row["reply"] else {})

    run = exported(tmp_path, script, size=8, raters=3, pairs=4, turns=[])
    send(lab, run, filled(tmp_path), filled(tmp_path, 2), filled(tmp_path, 3, odd))
    assert summary(run)["ratings"]["words_to_fix"] == [
        {"pair": "pair-000", "missed": 2, "false_hits": 0, "words": []},
        {"pair": "pair-001", "missed": 0, "false_hits": 2, "words": ["lock*"]},
    ]
    assert "Narrow or drop `lock*`" in markdown(run)


@pytest.mark.parametrize("other", ["careful", "careless", "lenient"])
def test_one_poor_rater_neither_condemns_a_sound_score_nor_clears_a_bad_one(other):
    sound, bad = (shares(("careful", other), error, 40, 20) for error in (0, 0.45))
    assert sound["faulty"] == bad["trusted"] == bad["looks fine"] == 0
    assert sound["careful"] == bad["careful"] == 0
    assert bad["faulty"] >= 0.9 if other == "careful" else sound[other] >= 0.9


@pytest.mark.parametrize(("panel", "plans"), [("careless careless", 20), ("careful lenient lenient", 60)])
def test_two_poor_raters_do_not_condemn_a_sound_score(panel, plans):
    assert shares(tuple(panel.split()), 0, plans, 30)["faulty"] == 0
