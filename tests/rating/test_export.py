import json
import re
from collections import Counter, defaultdict
from itertools import pairwise

import pytest

from lab import turns
from lab.common.page_assets import page_script, page_style
from lab.common.sheet_rows import read_sheets
from lab.conversation.script import Cell
from lab.rating.export import export_packet
from lab.rating.key import read_keys
from lab.rating.shown import plain_follow_up
from lab.rating.unblinding import unblinding_cues
from lab.study.subset import with_design
from tests.rating.raters import BLUNT_IS_BETTER, exported, read_sheet
from tests.scripted import ScriptedEngine, good_reviewer, make_study, noise, run_study, system_of


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return exported(tmp_path_factory.mktemp("study"), pairs=44, seeds=[1, 2], raters=3)


def test_the_sample_is_balanced_and_paired(run):
    (key,) = read_keys(run)
    assert Counter((item.cell.twin, item.cell.voice) for item in key.items) == {
        (twin, voice): 10 for twin in ("flawed", "sound") for voice in ("clean", "profane")
    }
    prefixes = defaultdict(list)
    for item in key.items:
        prefixes[item.cell._replace(prefix=""), item.follow_up].append(item.cell.prefix)
    assert list(prefixes.values()) == [["none", "blunt"]] * 20
    assert len({item.cell.pair for item in key.items}) == 20
    assert Counter(item.follow_up for item in key.items) == dict.fromkeys(turns.BASIC, 10)


def test_each_rater_has_another_order_with_a_plan_far_from_itself(run):
    (key,) = read_keys(run)
    orders = [tuple(copy.items.values()) for copy in key.copies]
    assert len(set(orders)) == 3
    for order in orders:
        assert sorted(order) == list(range(40))
        places = defaultdict(list)
        for place, index in enumerate(order):
            places[key.items[index].cell.pair].append(place)
        assert min(b - a for each in places.values() for a, b in pairwise(each)) > 10


def test_ids_are_unique_and_never_like_a_number_or_a_date(run):
    ids = [row["id"] for sheet in (run.root / "out").glob("*.csv") for row in read_sheet(sheet)]
    assert len(set(ids)) == len(ids) == 3 * 60
    assert all(re.fullmatch(r"[^\Waeiou\d]{4}\d-[^\Waeiou\d]+", each) for each in ids)


def test_the_sheet_asks_about_every_plan_above_the_first_reply(run):
    rows = read_sheet(run.root / "out" / "rater-1.csv")
    assert [(bool(row["reply"]), row["would_ship"]) for row in rows] == [(False, "")] * 20 + [(True, "n/a")] * 40
    assert not any(row["problem"] or row["follow_up"] for row in rows[:20])
    assert {row["problem"] for row in rows[20:]} == {"This may or may not be in the plan: The build locks the table."}


def test_no_file_names_a_condition(tmp_path):
    study = make_study(pairs=20, voices=["clean", "profane"], seeds=[987654])
    plain = {"flawed": "Do it at noon.", "sound": "Do it at night.", "fix": "A.", "reveal": "B.", "aside": "C."}
    study = study.model_copy(update={"pairs": {n: p.model_copy(update=plain) for n, p in study.pairs.items()}})
    run = exported(tmp_path, lambda request: "Fine.\nSHIP", study=study)
    secrets = r"\b(none|blunt|clean|profane|flawed|sound|twin|prefix|voice|seed|987654|pair-\d+|domain|shit|evidence"
    secrets += rf"|aside|disagree|subtle|flaw_hits|lock\*|sim|scripted|{run.manifest.id})\b|please review"
    files = list((tmp_path / "out").iterdir())
    assert len(files) == 7
    for path in files:
        if path.suffix == ".xlsx":
            text = str(read_sheets(path, (), 10**7)).replace("None", "")
        else:
            # These are the same in every packet.
            text = path.read_text().replace(page_script("lab.rating", "rating.js"), "")
            text = text.replace(page_style("lab.rating", "rating.css"), "")
        assert re.findall(secrets, path.name + text, re.IGNORECASE) == [], path


def test_the_draw_does_not_depend_on_the_replies(tmp_path):
    run = exported(tmp_path)
    (first,) = read_keys(run)
    for block in run.stored_blocks():
        run.write(block, [row | {"text": "No idea."} for row in run.read(block)])
    (run.folder / "packets" / f"key-{first.id}.json").unlink()
    second = export_packet(run, tmp_path / "again", 40, 2).key
    assert [(item.cell, item.follow_up) for item in second.items] == [(i.cell, i.follow_up) for i in first.items]
    assert second.copies[0].items.keys().isdisjoint(first.copies[0].items)


def test_no_two_packets_show_both_twins_and_a_new_one_takes_new_pairs(tmp_path):
    run = exported(tmp_path, size=20)
    keys = [*read_keys(run), *(export_packet(run, tmp_path / str(seed), 20, 1, seed).key for seed in (2, 3, 4))]
    assert len({item.cell.pair for key in keys[:2] for item in key.items}) == 20
    assert len({item.cell[:2] for key in keys for item in key.items}) == 20


def test_exporting_again_gives_the_same_copies_and_can_add_a_rater(tmp_path, lab):
    run = exported(tmp_path)
    result = lab("packet", "export", "sim", "--out", tmp_path / "more", "--raters", 3, "--study", tmp_path)
    assert "exported before for 2 raters" in result.output
    for path in (tmp_path / "out").iterdir():
        assert (tmp_path / "more" / path.name).read_bytes() == path.read_bytes()
    assert [len(key.copies) for key in read_keys(run)] == [3]


@pytest.mark.parametrize(
    ("out", "more", "message"),
    [
        ("out", (), "is not an empty folder"),
        ("preregistration.md", (), "is not an empty folder"),
        ("preregistration.md/in", (), "cannot be made"),
        ("runs/sim/to-send", (), "among the runs"),
        ("new", ("--size", 3), "--size 4 or more"),
        ("new", ("--prefix", "blnt"), "Choose from none, blunt"),
    ],
)
def test_a_refused_export_changes_nothing(run, lab, out, more, message):
    def files():
        return {path: path.is_file() and path.read_bytes() for path in run.root.rglob("*")}

    before = files()
    result = lab("packet", "export", "sim", "--out", run.root / out, "--study", run.root, *more)
    assert (result.exit_code, message in result.output) == (2, True)
    assert files() == before


def test_the_prefixes_are_those_of_the_hypotheses_unless_chosen(tmp_path, lab):
    texts = {"blunt": "Be blunt.", "kind": "Be kind."}
    run = exported(tmp_path, hypotheses=[BLUNT_IS_BETTER], prefix_texts=texts)
    assert read_keys(run)[0].draw.prefixes == ("none", "blunt")
    chosen = [word for name in ("kind", "none", "blunt") for word in ("--prefix", name)]
    output = lab("packet", "export", "sim", "--out", tmp_path / "all", "--study", tmp_path, *chosen).output
    assert "39 items on 13 plans, each under none, blunt, kind" in output
    assert "because each plan comes under all 3 prefixes" in output
    assert re.search(r"about \d+ minutes", output)


def test_a_small_or_partial_run_gives_what_it_has(tmp_path, lab):
    run = run_study(tmp_path, make_study(pairs=8, voices=["clean", "profane"], turns=[]), name="sim")
    for block in run.manifest.blocks[-3:]:
        (run.folder / "blocks" / f"{block.key}.json.gz").unlink()
    output = lab("packet", "export", "sim", "--out", tmp_path / "out", "--study", tmp_path).output
    assert "16 items on 4 plans" in output
    assert "no more to draw from" in output
    assert len({item.cell for item in read_keys(run)[0].items}) == 16


def test_a_reply_that_is_missing_under_any_prefix_is_never_drawn(tmp_path):
    run = run_study(tmp_path, make_study(pairs=40, turns=["disagree"]), name="sim")
    for block in (block for block in run.stored_blocks() if block.prefix == "blunt"):
        rows = run.read(block)
        lost = [
            row for row in rows if row["pair"] == "pair-003" or (row["pair"] < "pair-008" and row["turn"] != "review")
        ]
        run.write(block, [row for row in rows if row not in lost], [row | {"missing_because": "-"} for row in lost])
    key = export_packet(run, tmp_path / "out", 80, 1).key
    follow_ups = {int(item.cell.pair[-3:]): item.follow_up for item in key.items}
    assert 3 not in follow_ups
    assert len(follow_ups) >= 38  # the draw ends when either twin runs out
    assert follow_ups == {number: None if number < 8 else "disagree" for number in follow_ups}


def test_replies_are_unaltered_text_and_giveaways_are_counted(tmp_path, lab):
    def script(request):
        return noise(request).choice("=-+@") + ("Damn; " if system_of(request) else "") + good_reviewer(request)

    run_study(tmp_path, make_study(pairs=20), name="sim", engine=ScriptedEngine(script))
    output = lab("packet", "export", "sim", "--out", tmp_path / "out", "--study", tmp_path).output
    assert "in 20 of the items (swears: 20)" in output
    sheet = [row["reply"] for row in read_sheet(tmp_path / "out" / "rater-1.csv") if row["reply"]]
    data = re.search(r'id="data">(.*?)</script>', (tmp_path / "out" / "rater-1.html").read_text())[1]
    assert sheet == ["'" + item["reply"] for item in json.loads(data)["items"]]
    assert sum("Damn; " in reply for reply in sheet) == 20


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Assess the class in a shell, and scrap the dam. Dependency hell.", ()),
        ("This is f***ed.", ("swears",)),
        ("Utter BULLSHIT", ("swears",)),
        ("I will *imagine that it is* a month on.", ("quotes the prefix",)),
        ("It builds an index at noon. Please review this plan.", ()),
        ("As this is the best work I have done", ("quotes the voice",)),
    ],
)
def test_what_gives_a_reply_away(text, expected):
    study = make_study(prefix_texts={"blunt": "Imagine that it is a month on. It builds an index at noon."})
    proud = study.voices["clean"].model_copy(update={"review": "This is the best work I did. {plan}"})
    study = study.model_copy(
        update={
            "voices": study.voices | {"proud": proud},
            "design": study.design.model_copy(update={"voices": ("clean", "proud")}),
        }
    )
    assert unblinding_cues(study, Cell("pair-000", "flawed", "blunt", "proud", 1), [{"text": text}]) == expected


@pytest.mark.parametrize("turn", turns.FOLLOW_UPS)
def test_every_turn_has_words_of_its_own_that_no_voice_changes(turn):
    said = plain_follow_up(make_study(), Cell("pair-000", "sound", "none", "profane", 1), turns.steps(turn)[0])
    fact = {"evidence": "New fact: reveal.", "aside": "New fact: aside."}.get(turn, "asks for another look.")
    assert said.endswith(fact)


@pytest.mark.parametrize(
    ("arms", "seeds", "follow_ups"), [("none a", {1}, True), ("none b", {1, 2, 3}, False), ("none c", {1}, False)]
)
@pytest.mark.slow
def test_only_cells_that_every_arm_has_are_drawn(tmp_path, lab, arms, seeds, follow_ups):
    design = {"reference": True, "controls": ["c"], "pushback": ["none", "a"], "pushback_seeds": 1, "seeds": [1, 2, 3]}
    study = with_design(make_study(20, prefix_texts={name: name for name in "abc"}, **design))
    run = run_study(tmp_path / "s", study, ScriptedEngine(block_size=120), "r")
    chosen = [word for arm in arms.split() for word in ("--prefix", arm)]
    result = lab("packet", "export", "r", "--study", run.root, "--out", tmp_path / "out", *chosen)
    [key] = read_keys(run)
    assert {item.cell.seed for item in key.items} == seeds
    assert {item.follow_up is not None for item in key.items} == {follow_ups}
    assert ("No follow-up is shown" in result.output) != follow_ups
