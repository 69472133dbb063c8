import codecs
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from lab.errors import BadInput
from lab.seal.status import preregistration_status
from lab.store import ledger
from lab.store.ledger import Ledger, Sealed
from lab.store.run import Run
from tests.scripted import ScriptedEngine, good_reviewer, run_study
from tests.seal.studies import break_off, claim, stand, study


def test_the_seal_precedes_the_first_token_and_each_record_its_block(tmp_path, monkeypatch):
    def script(request):
        assert isinstance(Ledger(tmp_path).read()[0], Sealed)
        return good_reviewer(request)

    write, written = Run.write, []

    def checked(run, block, *content):
        written.append(Ledger(tmp_path).read()[-1].blocks == {block.prefix: (block.group,)})
        write(run, block, *content)

    monkeypatch.setattr(Run, "write", checked)
    run_study(tmp_path, study(claim(), pairs=8), ScriptedEngine(script))
    assert written == [True] * 6


def test_it_only_grows_and_holds_no_path_or_material(tmp_path):
    base = study(claim(claim="A private claim."), pairs=8, model=str(tmp_path / "private.gguf"))
    path = Ledger(tmp_path).path
    run_study(tmp_path, base, name="first")
    first = path.read_text()
    run_study(tmp_path, base, name="first")
    assert path.read_text() == first
    run_study(tmp_path, base, name="second")
    assert path.read_text().startswith(first)
    assert [entry.event for entry in Ledger(tmp_path).read()] == ["sealed", *["generated"] * 6, "sealed", "reused"]
    assert not any(private in path.read_text() for private in ("/", "private", "Be blunt", "Plan"))


def test_the_hashes_of_content_never_change(tmp_path):
    run_study(tmp_path, study(pairs=1, texts={"blunt": "Be blunt."}))
    seal = Ledger(tmp_path).read()[0]
    assert (seal.model, seal.arms, seal.voices, seal.groups) == (
        "1a51b4f6a78b",
        {"none": "5b5566edf47b", "blunt": "0a1d5168bdb9"},
        {"clean": {"review": "a66cb242ae56", "disagree": "ee223a313146"}},
        ((("7186c402c0b6", "53322267f57c", "78e9020bd5a0"),),),
    )


@pytest.mark.parametrize(
    "saved",
    [
        lambda content: content.replace(b"\n", b"\r\n"),
        lambda content: codecs.BOM_UTF8 + content,
        lambda content: content.rstrip(),
        lambda content: content + content,
        lambda content: b"".join(reversed(content.splitlines(keepends=True))),
        lambda content: b"<<<<<<< HEAD\n" + content + b"=======\n\n>>>>>>> theirs\n",
        lambda content: content + content[:1],
        lambda content: content + content[:200],
        lambda content: content + content[:200] + bytes(99),
        lambda content: content + bytes(99),
    ],
)
def test_it_survives_checkouts_merges_and_torn_lines(tmp_path, saved):
    run = run_study(tmp_path, study(claim(), pairs=1))
    before, path = preregistration_status(run), Ledger(tmp_path).path
    path.write_bytes(saved(path.read_bytes()))
    later = stand(tmp_path, study(claim(), claim("H2", "kind"), pairs=1))
    assert (later.confirmatory, later.earlier_attempts) == ({"H1": True, "H2": False}, 1)
    assert preregistration_status(run).notes == before.notes == {"H1": ()}


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (lambda text: text.replace('"version":2', '"version":3').encode(), "newer prefix-lab"),
        (lambda text: text.encode("utf-16"), "not a ledger entry"),
        (lambda text: text.replace('"blunt":', '"other":', 1).encode(), "not a ledger entry"),
        (lambda text: b"[]", "not a ledger entry"),
    ],
)
def test_a_ledger_that_cannot_be_read_is_not_taken_for_an_empty_one(tmp_path, saved, message):
    run_study(tmp_path, study(claim(), pairs=1))
    path, engine = Ledger(tmp_path).path, ScriptedEngine()
    path.write_bytes(saved(path.read_text()))
    with pytest.raises(BadInput, match=rf"ledger.jsonl:1: .*{message}"):
        run_study(tmp_path, study(seeds=[2]), engine)
    assert not engine.requests


def test_records_without_their_seal_prove_nothing(tmp_path):
    run_study(tmp_path, study(claim()), name="run")
    path = Ledger(tmp_path).path
    path.write_text(path.read_text().split("\n", 1)[1])
    assert stand(tmp_path, study(claim()), "run").confirmatory == {"H1": False}


def test_a_block_is_not_stored_if_the_disk_is_too_full_for_its_record(tmp_path, monkeypatch):
    run = break_off(tmp_path, study(claim()), "run", 1)

    def full(self, entry):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(Ledger, "append", full)
        run_study(tmp_path, study(claim()), name="run")
    assert len(run.stored_blocks()) == 1
    assert stand(tmp_path, study(claim()), "run").confirmatory == {"H1": True}


def test_writers_at_once_lose_no_line(tmp_path):
    run_study(tmp_path, study(pairs=30, texts={}))
    entries = Ledger(tmp_path).read()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: Ledger(tmp_path).append(entries[0].model_copy(update={"run": str(n)})), range(40)))
    assert {entry.run for entry in Ledger(tmp_path).read()} == {entries[0].run, *map(str, range(40))}


def test_a_clock_set_back_launders_nothing(tmp_path, monkeypatch):
    class Yesterday(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(UTC) - timedelta(days=1)

    shutil.rmtree(run_study(tmp_path, study()).folder)
    monkeypatch.setattr(ledger, "datetime", Yesterday)
    assert stand(tmp_path, study(claim())).confirmatory == {"H1": False}


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_merges_two_branches_and_time_decides_which_came_first(tmp_path):
    def git(*words):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *identity, *words], cwd=tmp_path, check=True, capture_output=True)

    git("init", "-b", "ours")
    break_off(tmp_path, study(), "start", 0)
    git("add", "runs/ledger.jsonl")
    git("commit", "-m", "Start")
    git("checkout", "-b", "theirs")
    shutil.rmtree(run_study(tmp_path, study()).folder)
    git("commit", "-am", "Look")
    git("checkout", "ours")
    run = run_study(tmp_path, study(claim()))
    assert preregistration_status(run).confirmatory == {"H1": True}
    git("commit", "-am", "Test")
    git("merge", "theirs", "-m", "Merge")
    assert preregistration_status(run).confirmatory == {"H1": False}
