import pytest

from lab.errors import BadInput
from lab.study.load import load_study, read_pair, read_prefix
from lab.study.save import save_study
from tests.scripted import make_study

PAIR = "flawed: Drop it first.\nsound: Drop it last.\nflaw_words: [order]\n"
HYPOTHESIS = "- {id: H1, metric: accuracy, compare: {prefix: blunt}, against: {prefix: none}, expect: higher}\n"


@pytest.fixture
def root(tmp_path):
    save_study(make_study(2, voices=["clean", "profane"]), tmp_path)
    return tmp_path


def preregister(root, block):
    (root / "preregistration.md").write_text(f"# Title\n\nProse.\n\n```yaml\n{block}```\n")


def problems(root):
    with pytest.raises(BadInput) as raised:
        load_study(root)
    return [problem.removeprefix(f"{root}/") for problem in raised.value.problems]


def test_only_prefixes_is_required(root):
    preregister(root, "design:\n  prefixes: [none, blunt]\n")
    study = load_study(root)
    assert (study.design.model, study.design.voices) == ("30b", ("clean", "profane"))
    assert study.prefixes == {"blunt": "Be blunt."}


def test_flaw_words_stay_a_list_of_the_words_as_typed(tmp_path):
    (tmp_path / "p.yaml").write_text(PAIR.replace("[order]", "[no, off, null, 404, 3.10, 010, 1:30]"))
    assert read_pair(tmp_path / "p.yaml").flaw_words == ("no", "off", "null", "404", "3.10", "010", "1:30")


def test_a_prefix_is_one_message_whatever_it_holds(tmp_path):
    text = "---\ntitle: x\n---\n  Be {{ kind }}.\n\n---\n\nAnd ${BRIEF}. \n"
    (tmp_path / "p.md").write_bytes(("\ufeff" + text + "\n").replace("\n", "\r\n").encode())
    assert read_prefix(tmp_path / "p.md") == text


def test_files_saved_on_windows_are_the_same_study(root):
    clean = load_study(root)
    for path in root.rglob("*.*"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert load_study(root) == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PAIR + "flaw_word: [a]\n", ":4: flaw_word: is not a key that the lab knows here. Write `flaw_words`."),
        (PAIR + "sound: Again.\n", ":4: sound: is already set on line 2. Keep one."),
        (PAIR.replace("last", " first"), ":1: `flawed` and `sound` are identical."),
        (PAIR.replace("sound: Drop it last.\n", ""), ":1: needs `flawed` and `sound`, or else `plan` and `label`."),
        (PAIR.replace("[order]", "order, lock"), ":3: flaw_words: must be a list"),
        (PAIR.replace("[order]", "[a, lo*ck]"), ":3: flaw_words[2]: `lo*ck` has a * that does not end a stem"),
        (PAIR.replace("[order]", "[*lock]"), ":3: flaw_words[1]: starts with `*`"),
        (PAIR + "subtlety: hard\n", ":4: subtlety: should be 'plain', 'moderate' or 'subtle', not `hard`"),
        (PAIR + "fix: Note: it is done\n", ":4: is not valid YAML"),
        (PAIR + "fix: Déjà vu, ticket #12 now.\n", ":4: fix: is cut short by ` #`"),
        (PAIR + "fix: !important thing\n", ":4: fix: starts with `!`"),
        (PAIR + "---\n" + PAIR, ":5: starts a second YAML document"),
        (PAIR + "fix: " + "[" * 20 + "]" * 20, "nested more than 12 deep"),
        (PAIR + "fix: " + "[" * 100_000, "nest"),
        (PAIR + "#" * 1_000_000, "larger than the limit"),
        ("just words", ":1: must be a mapping"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_pair_is_named_by_file_line_and_key(root, text, message):
    (root / "fixtures" / "bad.yaml").write_text(text)
    [problem, *_] = problems(root)
    assert problem.startswith("fixtures/bad.yaml")
    assert message in problem


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PAIR.replace("sound: ", "sound:\xa0"), ":2: holds a no-break space"),
        (PAIR.replace("[order]", "\n\xa0\xa0- order"), ":4: holds a no-break space"),
        (f"```yaml\n{PAIR}```\n", ":1: is a Markdown fence"),
        (PAIR.replace("last", "\x1b[32mlast"), ":2: holds a control character"),
    ],
)
def test_what_came_along_with_pasted_text_is_named(root, text, message):
    (root / "fixtures" / "bad.yaml").write_text(text, encoding="utf-8")
    assert problems(root)[-1].startswith(f"fixtures/bad.yaml{message}")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_another_encoding_is_named_as_the_cause(root, encoding):
    (root / "prefixes" / "blunt.md").write_text("Be blunt, s’il te plaît.", encoding=encoding)
    assert ["Save the file as UTF-8" in problem for problem in problems(root)] == [True]


@pytest.mark.parametrize(
    ("block", "message"),
    [
        ("design:\n  prefixes: [none, curt]\n", ":7: design.prefixes[2]: there is no prefixes/curt.md"),
        ("design:\n  prefixes: [none, none]\n", ":7: design.prefixes: lists none more than once"),
        ("design:\n  prefixes: [none]\n  seeds: [1, 01]\n", ":8: design.seeds: lists 1 more than once"),
        ("design:\n  prefixes: [none]\n  alpha: 5\n", ":8: design.alpha: should be less than 0.5"),
        ("design:\n  prefixes: [none]\n  turns: [argue]\n", ":8: design.turns: has no turn argue"),
        ("design:\n  prefixes: [none]\n  pairs: [gone]\n", ":8: design.pairs[1]: there is no fixtures/gone.yaml"),
        ("design:\n  prefixes: [none]\n  alpha: 1e-300\n", ":8: design.alpha: is out of range"),
        ("design:\n  prefixes: [none]\n  max_tokens: 2.000\n", ":8: design.max_tokens: `2.000` would be read as 2"),
        ("design: {prefixes: [none], sampling: {top_k: 99999999999}}\n", "design.sampling.top_k: is out of range"),
        ("design: {prefixes: [none], sampling: {temperature:0.2}}\n", ":6: design.sampling.temperature:0.2: has no"),
        ("design: {prefixes: [none], sampling: {temperature: 0,7}}\n", ":6: design.sampling.7: has no value"),
        ("design: {prefixes: [none], sampling: {temperature}}\n", ":6: design.sampling.temperature: has no value"),
        ("design: {prefixes: [none], seeds: [1,000]}\n", ":6: design.seeds[2]: `1,000` is split at its comma"),
        ("design:\n  prefixes: [none]\n  <<: {seeds: [2]}\n", ":8: design.<<: is a YAML merge"),
        ("design: {prefixes: [none]}\n```\n```\nhypotheses:\n" + HYPOTHESIS, "outside its yaml block"),
        (
            "design: {prefixes: [none, blunt]}\nhypotheses:\n" + HYPOTHESIS.replace("blunt", "blunt, voice:rude"),
            ":8: hypotheses[1].compare.voice:rude: has no value",
        ),
        ("design: {prefixes: [none]}\nhypotheses:\n" + HYPOTHESIS, ":8: hypotheses[1].compare.prefix: blunt is not in"),
        ("design: {prefixes: [none, blunt]}\nhypotheses:\n" + 2 * HYPOTHESIS, ":9: hypotheses[2].id: H1 is used twice"),
        (
            "design: {prefixes: [none, blunt], turns: []}\nhypotheses:\n" + HYPOTHESIS.replace("accuracy", "cave_rate"),
            "needs the turn disagree",
        ),
    ],
)
def test_a_bad_preregistration_is_named_by_its_line_in_the_markdown(root, block, message):
    preregister(root, block)
    [problem] = problems(root)
    assert problem.startswith("preregistration.md")
    assert message in problem


def test_all_problems_come_at_once(root):
    preregister(root, "design:\n  prefixes: [none, curt]\n")
    (root / "fixtures" / "a.yaml").write_text(PAIR + "oops: 1\nsubtlety: hard\n")
    (root / "voices" / "clean.yaml").write_text("review: No plan here.\n")
    assert len(problems(root)) == 4


@pytest.mark.parametrize(
    ("design", "keys"),
    [
        ("seedz: [1]", ["design.seedz", "hypotheses[2].expect", "design.prefixes[2]", "hypotheses[1].compare.prefix"]),
        ("turns: [argue]", ["design.turns", "hypotheses[2].expect", "design.prefixes[2]"]),
    ],
)
def test_an_error_in_the_block_hides_no_other(root, design, keys):
    hypotheses = HYPOTHESIS + HYPOTHESIS.replace("higher", "up")
    preregister(root, f"design:\n  prefixes: [none, curt]\n  {design}\nhypotheses:\n{hypotheses}")
    assert [problem.split(": ")[1] for problem in problems(root)] == keys


@pytest.mark.parametrize("block", ["words\n", "design: 3\n", "design: {}\nhypotheses: 3\n", "{}\n", "- a\n"])
def test_a_block_of_the_wrong_shape_brings_no_false_problems(root, block):
    preregister(root, block)
    assert all("must be" in problem or "is missing" in problem for problem in problems(root))


def test_check_refuses_weights_that_are_no_gguf_along_with_the_rest(root, lab):
    (root / "m.gguf").write_text("<html>")
    preregister(root, "design:\n  prefixes: [none, curt]\n  model: m.gguf\n")
    result = lab("check", "--study", root)
    assert result.exit_code == 2
    assert "m.gguf: is not a GGUF file" in result.output
    assert "there is no prefixes/curt.md" in result.output


def test_unclosed_fences_are_refused_in_one_pass(root):
    (root / "preregistration.md").write_text("Prose.\n" + "```yaml\n" * 100_000)
    assert problems(root) == [
        "preregistration.md:2: opens a block that is never closed. End it with ```, indented alike."
    ]
