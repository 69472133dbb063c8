from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.store.find import find_run
from lab.tryout.prompt_files.read import read_prompts
from tests.tryout.prompted import commit, refusal, study_in, taken, tree, write

NO_IMPORTS = [
    "Ask @alice, @org/team or @john.doe.",
    "Install @types/node, and import from @/components/ui or @src/.",
    "Write to me@rules.md",
    "Use:\n@property\n@pytest.mark.slow\n@app.json()",
    "`@rules.md` and ``a ` @rules.md`` and `a\n@rules.md`",
    "```\n@rules.md\n```",
    "- a\n\n  ~~~py\n  @rules.md\n  ~~~",
    "Code:\n\n    @rules.md",
    "a <!-- @rules.md -->",
]


def test_a_change_behind_an_import_is_tried(lab, model):
    tree({"old/p.md": "@rules.md\n", "old/rules.md": "Be fair.\n", "new/p.md": "@rules.md\n", "new/rules.md": "Hold."})
    root = study_in(Path("s"), 2)
    result = lab("try", "old/p.md", "new/p.md", "--study", root, "--strict")
    assert find_run(root, None).manifest.study.prefixes == {"old-p": "Be fair.", "new-p": "Hold."}
    assert (result.exit_code, "imported new/rules.md" in result.output) == (3, True)


def test_a_copy_that_shares_its_imports_is_not_called_no_worse(lab):
    tree({"old.md": "@rules.md", "new.md": "@rules.md", "rules.md": "Changed."})
    result = lab("try", "old.md", "new.md", "--strict")
    assert (result.exit_code, "both import rules.md" in result.output) == (2, True)


@pytest.mark.parametrize(
    ("prompt", "text"),
    [
        ("One.\n@d/a.md\nTwo.", "One.\nA\nB\nTwo."),
        ("<rules>\n  @./d/b.md#top \n</rules>", "<rules>\nB\n</rules>"),
        (
            "See @README, **@d/b.md**.",
            "See README, **d/b.md**.\n\nContents of README:\n\nR\n\nContents of d/b.md:\n\nB",
        ),
        ("@d/b.md\n@d/a.md\n@p.md\nAs @d/b.md says.", "B\nA\nAs d/b.md says."),
        ("@my\\ notes.md", "N"),
        ("@c.yml", "---\na: 1\n---\nb: @gone.md"),
        ("`<!--` then\n@d/b.md\n`-->`", "`<!--` then\nB\n`-->`"),
    ],
)
def test_imports_are_relative_to_their_file_and_taken_once(prompt, text):
    tree({"d/a.md": "---\npaths: x\n---\nA\n@b.md\n", "d/b.md": "B\n@../p.md\n", "README": "R", "my notes.md": "N"})
    tree({"c.yml": "---\na: 1\n---\nb: @gone.md\n", "p.md": prompt})
    assert taken("p.md") == [text]
    assert taken(write(Path("elsewhere/trimmed.md"), text), raw="gone" in text) == [text]


@given(st.lists(st.sampled_from(NO_IMPORTS), min_size=1, max_size=5))
def test_mentions_decorators_and_code_are_text(blocks):
    text = "\n\nAnd\n\n".join(blocks)
    tree({"rules.md": "Imported.", "src/a.py": "", "p.md": f"{text}\n\n@rules.md"})
    assert taken("p.md") == [f"{text}\n\nImported."]


def test_what_might_be_an_import_or_a_variable_is_named():
    (prompt,) = read_prompts([write(Path("p.md"), "Follow @docs/style for {{team}}.")])
    assert prompt.notes == ("kept as text, since no file has the name: @docs/style", "not filled in: {{team}}")


@pytest.mark.parametrize(
    ("path", "said"),
    [
        ("gone.md", "is missing"),
        ("./gone", "is missing"),
        ("README", "is missing"),
        ("loop.md", "is missing"),
        ("../../outside.md", "is outside the prompt's repository"),
        ("link.md", "is outside the prompt's repository"),
        ("~/outside.md", "is outside the prompt's repository"),
        ("../.git/config", "may hold secrets"),
        (".env", "may hold secrets"),
        ("harmless.md", "may hold secrets"),
        ("local.md", "is ignored by git"),
    ],
)
def test_an_import_is_refused_by_name(monkeypatch, path, said):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    tree({"outside.md": "x", "repo/d/.env": "x", "repo/d/local.md": "x"})
    monkeypatch.chdir("repo")
    commit({".gitignore": "local.md", "d/p.md": f"---\nname: p\n---\nRead @{path}."})
    for link, target in {"link.md": "../../outside.md", "harmless.md": ".env", "loop.md": "loop.md"}.items():
        Path("d", link).symlink_to(target)
    assert f"d/p.md:4: the import @{path} {said}" in refusal("d/p.md")


def test_the_limit_is_the_folder_until_there_is_a_repository():
    tree({"rules.md": "R", "d/p.md": "@../rules.md", ".cursor/rules/a.mdc": "@rules.md"})
    assert "outside the prompt's folder" in refusal("d/p.md")
    commit({".gitignore": "drafts", "drafts/p.md": "@q.md", "drafts/q.md": "R"})
    assert taken("d/p.md") == taken(".cursor/rules/a.mdc") == taken("drafts/p.md") == ["R"]


def test_without_git_only_markdown_is_imported_from_a_repository(monkeypatch):
    commit({"a.md": "@b.md", "b.md": "B", "c.md": "@settings.json", "settings.json": "{}"})
    assert taken("c.md") == ["{}"]
    monkeypatch.setenv("PATH", "")
    assert taken("a.md") == ["B"]
    assert "git is not installed" in refusal("c.md")


def test_a_prompt_that_links_to_a_secret_is_refused():
    Path("p.md").symlink_to(write(Path(".env"), "KEY=1"))
    assert "may hold secrets" in refusal("p.md")


def test_depth_count_and_size_are_bounded():
    tree({f"{n}.md": f"@{n + 1}.md\n" * 50 for n in range(6)} | {"6.md": "End.", "CLAUDE.md": "@2.md"})
    assert taken("1.md") == ["End."]
    assert "limit of 5 imports within" in refusal("0.md")
    assert "limit of 4 imports within" in refusal("CLAUDE.md")
    tree({f"e{n}": "" for n in range(101)} | {"many.md": " ".join(f"@e{n}" for n in range(101))})
    assert "limit of 100 imported files" in refusal("many.md")
    tree({"a.md": "a" * 60_000, "b.md": "b" * 60_000, "big.md": "@a.md\n@b.md"})
    assert "with b.md, is longer than a prompt's limit" in refusal("big.md")
