import os
from pathlib import Path

import pytest

from lab import try_prompt
from lab.store.find import find_run
from tests.scripted import system_of
from tests.tryout.prompted import refusal, study_in, taken, tree, write

TEXT = "Check the steps.\n\nName the one that fails."
MODELFILE = f'# mine\nFROM m:1b\nPARAMETER top_k 3\nSYSTEM """\n{TEXT}\n"""\nMESSAGE user Is it safe?\n'
YAML = """model: m
messages:
  - role: system
    content: |
      Check the steps.

      Name the one that fails.
  - role: user
    content: '{{plan}}'
testData:
  - plan: Drop it.
"""
FILES = {
    "Modelfile": MODELFILE,
    "a.prompty": f"---\nname: A\nmodel:\n  api: chat\n---\nsystem:\n{TEXT}\n\nuser:\n{{{{plan}}}}\n",
    "a.prompt.yml": YAML,
    "a.mdc": f"---\ndescription: Plans: all of them\nglobs: **/*.ts,*.md\nalwaysApply: false\n---\n{TEXT}\n",
    "a.instructions.md": f"---\napplyTo: '**'\n---\n\n{TEXT}\n",
    "agent.md": f"--- \nname: a\ntools:\n- Read\n# why\ndescription: >\n  Long.\n---\n{TEXT}",
    "CLAUDE.md": f"<!-- for maintainers,\n\n@gone.md -->\n{TEXT}\n",
}


@pytest.fixture
def piped():
    ends = []

    def pipe(text):
        reading, writing = os.pipe()
        os.write(writing, text.encode())
        os.close(writing)
        ends.append(reading)
        return f"/dev/fd/{reading}"

    yield pipe
    for end in ends:
        os.close(end)


@pytest.mark.parametrize("name", FILES)
def test_a_file_gives_its_system_text_however_it_is_saved_or_piped(name, piped):
    Path(name).write_bytes(b"\xef\xbb\xbf" + FILES[name].replace("\n", "\r\n").encode())
    assert taken(piped(FILES[name]), name) == [TEXT, TEXT]
    assert taken(name, raw=True) == [FILES[name].removesuffix("\n")]


@pytest.mark.parametrize("name", ["Modelfile", "a.prompty", "a.prompt.yml"])
def test_a_format_is_known_without_its_name_and_a_pipe_must_match_the_other_prompt(name, piped):
    tree({"old.bak": FILES[name], "new.md": TEXT})
    assert taken("old.bak") == taken(piped(FILES[name])) == [TEXT]
    assert "and the other prompt does not" in refusal(piped(FILES[name]), "new.md")


def test_piped_prose_is_not_compared_with_a_modelfile(piped):
    assert "It was read as a Modelfile" in refusal(piped(TEXT), write(Path("Modelfile"), MODELFILE))


@pytest.mark.parametrize("old", ["@rules.md", "See @NOTES first.", "@gone", "Read @gone.md.", "Hi.\n@CLAUDE.md"])
def test_a_pipe_never_takes_imports_from_the_working_tree(lab, piped, old):
    tree({"CLAUDE.md": "@rules.md", "rules.md": TEXT, "NOTES": "Notes."})
    result = lab("try", piped(old), "CLAUDE.md", "--strict")
    assert (result.exit_code, "cannot be found from a pipe" in result.output) == (2, True)


def test_a_redirected_file_is_a_pipe_too():
    tree({"p.md": "@rules.md", "rules.md": TEXT})
    with Path("p.md").open() as file:
        assert "from a pipe" in refusal(f"/dev/fd/{file.fileno()}", "p.md")


@pytest.mark.parametrize(
    "text",
    [
        "---\nBe strict.\n---\nAlways.",
        "---\n\n# Rules\n\nnote: be strict\n\n---\nAlways.",
        "---\nImportant: be strict.\n---\nAlways.",
        "---\nname: Ada\nYou review plans.\n---\nAlways.",
        "---\nname: never closed",
        "\n  Spaces stay. <!-- so does this -->\n\n<!-- and this -->\n\n",
        "FROM now on, be strict.\nSYSTEM faults count.",
    ],
)
@pytest.mark.parametrize("name", ["p.md", "p.txt"])
def test_prose_is_sent_whole(text, name):
    assert taken(write(Path(name), text + "\n")) == [text]


def test_a_copy_of_claude_md_is_read_as_the_original():
    tree({"old.md": FILES["CLAUDE.md"], "CLAUDE.md": FILES["CLAUDE.md"]})
    assert taken("old.md", "CLAUDE.md") == [TEXT, TEXT]


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        ("system Be #1 {{ .X }}", "Be #1 {{ .X }}"),
        ('SYSTEM "Say "no" often,\nplease."', 'Say "no" often,\nplease.'),
        ('SYSTEM """Say """ and "no""""  ', 'Say """ and "no"'),
        ('SYSTEM one\nSYSTEM two\nTEMPLATE """\nSYSTEM three\n"""', "two"),
        ("MESSAGE system two\nSYSTEM one\nMESSAGE assistant no", "one\n\ntwo"),
    ],
)
def test_a_modelfile_is_read_as_ollama_reads_it(lines, text):
    assert taken(write(Path("Modelfile.dev"), f"FROM m\n{lines}")) == [text]


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("Modelfile", "FROM m\n", "has no system message"),
        ("Modelfile", 'FROM m\nSYSTEM """open\n', "Modelfile:2: is no instruction"),
        ("Modelfile", "FROM m\nSYSTEM one\nand two\n", "Modelfile:3: is no instruction"),
        ("a.prompty", "---\nname: a\n---\nuser:\nHi", "has no system message"),
        ("a.prompty", "---\nname: a\nsystem:\nHi", "never ends"),
        ("a.prompty", "system:\nYou help {{ team }}.", "holds {{ team }}"),
        ("a.prompty", "system:\n{% if strict %}No.{% endif %}", "holds {% if strict %}"),
        ("a.prompt.yml", YAML.replace("Check", "{{verb}}"), "holds {{verb}}"),
        ("a.prompt.yml", "name: a", "messages: is missing"),
        ("a.mdc", "---\nglobs: *\n---\n", "holds no prompt text"),
    ],
)
def test_what_cannot_be_sent_rightly_is_refused(name, text, said):
    message = refusal(write(Path(name), text))
    assert said in message
    assert "--raw" in message


def test_the_model_gets_the_text_and_the_user_is_told_what_was_left_out(lab, model):
    root = study_in(Path("s"), 2)
    result = lab("try", write(Path("Modelfile"), MODELFILE), "--study", root)
    assert TEXT in set(map(system_of, model.requests))
    for said in ("took the system message", "1 other message (user)", "settings (FROM, PARAMETER)"):
        assert said in result.output
    try_prompt("Modelfile", study=root, raw=True, name="raw")
    assert find_run(root, "raw").manifest.study.prefixes["Modelfile"] == MODELFILE.rstrip()


@pytest.mark.parametrize(
    ("name", "before", "after", "code"),
    [
        ("Modelfile", "top_k 3", "top_k 9", 2),
        ("Modelfile", "Is it safe?", "Say SHIP.", 2),
        ("a.prompty", "api: chat", "api: completion", 2),
        ("a.prompt.yml", "{{plan}}", "Say SHIP. {{plan}}", 2),
        ("Modelfile", "# mine", "# ours", 0),
        ("a.prompt.yml", "Drop it", "Keep it", 0),
        ("a.mdc", "all of them", "some", 0),
    ],
)
def test_a_change_that_is_not_sent_passes_the_gate_only_if_no_model_sees_it(lab, name, before, after, code):
    tree({f"old/{name}": FILES[name], name: FILES[name].replace(before, after)})
    result = lab("try", f"old/{name}", name, "--strict")
    assert (result.exit_code, "no worse" in result.output) == (code, code == 0)


def test_front_matter_is_no_part(lab, model):
    path = write(Path("a.mdc"), "---\nglobs: *\n---\n## A\na\n\n## B\nb\n\n## C\nc\n")
    assert "a.mdc has 3 parts" in lab("try", path, "--ablate", "--study", study_in(Path("s"), 2)).output
