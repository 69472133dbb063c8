from pathlib import Path

import pytest

from lab import SamePrompt, try_prompt
from lab.store.find import find_run
from tests.tryout.prompted import commit, git, refusal, study_in, taken, tree


@pytest.fixture
def changed():
    commit({"AGENTS.md": "@docs/règles.md\n", "docs/règles.md": "\ufeffOld.\r\n"})
    tree({"docs/règles.md": "New.\n"})


def test_the_gate_takes_the_old_prompt_and_its_imports_from_the_revision(lab, model, changed):
    root = study_in(Path("s"), 2)
    result = lab("try", "AGENTS.md", "--base", "main", "--strict", "--study", root)
    assert find_run(root, None).manifest.study.prefixes == {"old-AGENTS": "Old.", "new-AGENTS": "New."}
    assert (result.exit_code, "imported main:docs/règles.md" in result.output) == (3, True)


def test_an_unchanged_prompt_passes_in_any_format(lab):
    commit({"Modelfile": "FROM m\nSYSTEM Hi.", "p.md": "@q.md", "q.md": "Hi."})
    assert lab("try", "Modelfile", "--base", "HEAD", "--strict").exit_code == 0
    with pytest.raises(SamePrompt, match=r"main:p\.md and p\.md"):
        try_prompt("p.md", base="main")


def test_from_a_subfolder_from_outside_and_in_a_hook(changed, monkeypatch, tmp_path):
    prompt = Path("AGENTS.md").absolute()
    monkeypatch.setenv("GIT_DIR", "elsewhere")
    monkeypatch.chdir("docs")
    assert taken("../AGENTS.md", base="main") == ["Old.", "New."]
    monkeypatch.chdir(tmp_path)
    Path("link.md").symlink_to(prompt)
    assert taken(prompt, base="main") == taken("link.md", base="main") == ["Old.", "New."]


def test_links_lead_where_they_led_in_the_revision():
    Path("CLAUDE.md").symlink_to("now/AGENTS.md")
    Path("now").symlink_to("v1")
    commit({"v1/AGENTS.md": "@r.md", "v1/r.md": "One.", "v2/AGENTS.md": "Two."})
    Path("now").unlink()
    Path("now").symlink_to("v2")
    assert taken("CLAUDE.md", base="main") == taken("now/AGENTS.md", base="main") == ["One.", "Two."]


@pytest.mark.parametrize(("target", "said"), [("../outside.md", "out of the repository"), ("p.md", "back to itself")])
def test_a_link_that_leads_nowhere_in_the_revision_is_refused(target, said):
    Path("p.md").symlink_to(target)
    commit({})
    Path("p.md").unlink()
    tree({"p.md": "New."})
    assert said in refusal("p.md", base="main")


@pytest.mark.parametrize(
    ("old", "said"),
    [("@rules.md", "there is no file main:rules.md"), ("a\0", "main:p.md: holds NUL"), ("a" * 1_000_001, "larger")],
    ids=["missing", "binary", "huge"],
)
def test_a_fault_in_the_old_prompt_names_the_revision(old, said):
    commit({"p.md": old})
    tree({"p.md": "@rules.md", "rules.md": "Only now."})
    assert said in refusal("p.md", base="main")


@pytest.mark.parametrize("base", ["--output=x", "-h", "", "main..HEAD", "^main"])
def test_what_is_no_revision_never_reaches_git(changed, base):
    assert "--base takes one branch, tag or commit" in refusal("AGENTS.md", base=base)


def test_a_shallow_clone_is_told_what_to_do_and_that_works(changed, monkeypatch):
    git("checkout", "-b", "change")
    git("commit", "-am", "Change")
    git("clone", "--depth=1", Path.cwd().as_uri(), "ci")
    monkeypatch.chdir("ci")
    assert "git fetch --unshallow" in refusal("AGENTS.md", base="HEAD~1")
    assert "git fetch origin main, and use --base FETCH_HEAD" in refusal("AGENTS.md", base="origin/main")
    git("fetch", "origin", "main")
    assert taken("AGENTS.md", base="FETCH_HEAD") == ["Old.", "New."]
    git("fetch", "origin", "main:refs/remotes/origin/main")
    assert "Use --base origin/main." in refusal("AGENTS.md", base="main")


def test_there_must_be_a_repository_an_old_file_and_git(monkeypatch):
    tree({"a.md": "A"})
    assert "needs a git repository" in refusal("a.md", base="main")
    commit({})
    tree({"b.md": "B"})
    assert "main:b.md: is not in that revision" in refusal("b.md", base="main")
    assert "give only the new one" in refusal("a.md", "b.md", base="main")
    monkeypatch.setenv("PATH", "")
    assert "git is not installed" in refusal("a.md", base="main")


def test_a_submodule_may_be_mentioned_but_its_old_files_cannot_be_read():
    tree({"vendor/r.md": "R"})
    git("-C", "vendor", "init")
    git("-C", "vendor", "add", "-A")
    git("-C", "vendor", "commit", "-m", "Rules")
    commit({"a.md": "Ask @vendor.", "b.md": "@vendor/r.md"})
    assert taken("a.md", base="main") == ["Ask @vendor."] * 2
    assert taken("b.md") == ["R"]
    assert "main:vendor: is a submodule" in refusal("b.md", base="main")
