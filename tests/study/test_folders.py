"""Every command sees the same files of a study, and none is left out or counted twice without a word."""

import os
import shutil

import pytest

from lab.errors import BadInput
from lab.study.load import load_study, read_pairs
from lab.study.save import save_study
from lab.study.starter import STARTER
from lab.tryout.design import base_study
from tests.scripted import make_study

PAIR = "flawed: Drop it first.\nsound: Drop it last.\n"


@pytest.fixture
def root(tmp_path):
    save_study(make_study(2), tmp_path)
    preregister(tmp_path, "prefixes: [none, blunt]")
    return tmp_path


def preregister(root, design):
    (root / "preregistration.md").write_text(f"```yaml\ndesign: {{{design}}}\n```\n")


def refusal(read, root):
    with pytest.raises(BadInput) as raised:
        read(root)
    return str(raised.value)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("more/y.yaml", PAIR, "more: would be left out"),
        ("y.yaml.txt", PAIR, "y.yaml.txt: would be left out"),
        ("y", PAIR, "y: would be left out"),
        ("x.json", '{"flawed": "a", "sound": "b"}', "x.json: would be left out"),
        ("pair-000.yml", PAIR, "pair-000.yml: has the same name as pair-000.yaml"),
        (os.fsdecode(b"caf\xe9.yaml"), PAIR, "has a name that is not UTF-8"),
        (
            "y.yaml",
            "label: ship\nplan: Plan 1 is  flawed.\n  It builds an index at noon.",
            "`pair-001` and `y` hold the",
        ),
    ],
)
def test_a_try_and_a_check_refuse_the_same_fixtures(root, name, text, message):
    (root / "fixtures" / name).parent.mkdir(exist_ok=True)
    (root / "fixtures" / name).write_text(text)
    said = refusal(load_study, root)
    (root / "preregistration.md").unlink()
    assert message in said
    assert refusal(base_study, root) == refusal(read_pairs, root) == said


def test_a_copy_is_refused_unless_the_design_leaves_it_out(root):
    shutil.copy(root / "fixtures/pair-000.yaml", root / "fixtures/pair-000 copy.yaml")
    shutil.copy(root / "voices/clean.yaml", root / "voices/clean 2.yaml")
    said = refusal(load_study, root)
    assert "`pair-000` and `pair-000 copy` hold the same plan" in said
    assert "`clean` and `clean 2` say the same" in said
    preregister(root, "prefixes: [none], pairs: [pair-000], voices: [clean]")
    assert list(load_study(root).pairs) == ["pair-000"]


def test_a_misnamed_voice_is_refused(root):
    (root / "voices/rude.yaml.txt").write_text("review: Oi. {plan}")
    assert "rude.yaml.txt: would be left out" in refusal(load_study, root)


def test_other_files_change_nothing_and_are_named_unless_they_are_litter(root, caplog):
    clean = load_study(root)
    for name in (".DS_Store", "._pair-000.yaml", "pair-000.yaml~", "README.md", "y.yaml.off", "../prefixes/kind.txt"):
        (root / "fixtures" / name).write_text(PAIR)
    assert load_study(root) == clean
    assert [line.split(": ")[0] for line in caplog.messages] == [
        f"{root}/fixtures/y.yaml.off",
        f"{root}/prefixes/kind.txt",
    ]


@pytest.mark.parametrize("name", ["fixtures/y.yaml", "prefixes/blunt.md", "preregistration.md"])
def test_a_pipe_is_not_waited_for(root, name):
    (root / name).unlink(missing_ok=True)
    os.mkfifo(root / name)
    assert f"{name}: is a folder, pipe, device" in refusal(load_study, root)


def test_a_name_is_found_however_its_accents_are_stored(root):
    (root / "prefixes/blunt.md").rename(root / "prefixes/cafe\u0301.md")
    (root / "voices/clean.yaml").rename(root / "voices/cafe\u0301.yaml")
    preregister(root, "prefixes: [café], voices: [café]")
    assert load_study(root).prefixes == {"café": "Be blunt."}
    assert list(base_study(root).voices) == ["café"]


def test_a_name_that_is_not_utf8_is_shown_by_its_bytes(root, lab):
    (root / "fixtures" / os.fsdecode(b"caf\xe9.yaml")).write_text(PAIR)
    result = lab("check", "--study", root)
    assert (result.exit_code, "caf\\xe9.yaml: has a name" in result.output) == (2, True)


def test_a_try_leaves_no_voice_or_preregistration_of_a_folder_unread(root):
    (root / "preregistration.md").rename(root / "Preregistration.md.txt")
    assert "Name it preregistration.md" in refusal(base_study, root)
    (root / "Preregistration.md.txt").unlink()
    assert base_study(root).voices == make_study().voices


@pytest.mark.parametrize("name", ["profane", "angry"])
def test_a_try_does_not_take_the_profane_voice_for_the_neutral_one(root, name):
    (root / "voices/clean.yaml").rename(root / "voices/tidy.yaml")
    shutil.copy(STARTER / "voices/profane.yaml", root / f"voices/{name}.yaml")
    assert load_study(root).design.voices == (name, "tidy")
    assert base_study(root).design.voices == ("tidy",)
