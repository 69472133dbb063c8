import hashlib
import os

import pytest

from lab.common.files import cache_folder
from lab.errors import BadInput, RunFailed
from lab.models import weights
from lab.models.pull import pull
from lab.models.weights import parts, weights_hash


@pytest.fixture
def split(tmp_path):
    files = [tmp_path / f"my modèl [1]-0000{number}-of-00003.gguf" for number in (1, 2, 3)]
    for number, file in enumerate(files):
        file.write_bytes(b"GGUF" + bytes([number]))
    return files


@pytest.fixture
def reads(monkeypatch):
    """The times that files were hashed in full, with every file taken to be old enough to remember."""
    calls, whole = [], weights._hash
    monkeypatch.setattr(weights, "_hash", lambda files: calls.append(files) or whole(files))
    monkeypatch.setattr(weights, "_CLOCK_TICK_NS", -(10**12))
    return calls


def test_any_part_names_the_whole_model(split):
    expected = hashlib.sha256(b"GGUF\0GGUF\1GGUF\2").hexdigest()
    for file in split:
        assert (pull(str(file)), parts(file), weights_hash(file)) == (split[0], split, expected)


def test_a_missing_part_is_named(split):
    split[1].unlink()
    with pytest.raises(BadInput, match=r"one of 3 parts.*00002-of-00003"):
        parts(split[0])


def test_a_folder_lists_its_models(split):
    with pytest.raises(BadInput, match=r"is a folder.*00001-of-00003.gguf\.$"):
        parts(split[0].parent)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is empty"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "git lfs pull"),
        (b"<!DOCTYPE html>", "is not a GGUF file"),
        (b"GG", "is not a GGUF file"),
    ],
)
def test_a_part_that_is_no_gguf_is_bad_input(split, content, words):
    split[2].write_bytes(content)
    with pytest.raises(BadInput, match=f"00003-of-00003.gguf: .*{words}"):
        pull(str(split[0]))


def test_a_pipe_is_refused_rather_than_waited_on(tmp_path):
    os.mkfifo(tmp_path / "m.gguf")
    with pytest.raises(BadInput, match="not an ordinary file"):
        parts(tmp_path / "m.gguf")


def test_a_hash_is_remembered(split, reads):
    assert weights_hash(split[0]) == weights_hash(split[2])
    assert len(reads) == 1


def test_a_damaged_note_is_not_believed(split, reads):
    expected = weights_hash(split[0])
    (note,) = cache_folder().glob("hashes-*/*")
    note.write_bytes(b"\xff" * 64)
    assert weights_hash(split[0]) == expected


def test_other_weights_of_the_same_name_size_and_mtime_get_their_own_hash(tmp_path, reads):
    path, content = tmp_path / "m.gguf", b"GGUF" + bytes(1_000_000)
    path.write_bytes(content)
    before = path.stat()
    weights_hash(path)
    content = content[:-1] + b"\1"  # a byte that no sample covers
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        path.write_bytes(content)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert weights_hash(path) == hashlib.sha256(content).hexdigest()


def test_a_file_written_within_the_clocks_tick_is_not_remembered(split, monkeypatch):
    monkeypatch.setattr(weights.time, "time_ns", lambda: split[2].stat().st_ctime_ns + 1)
    weights_hash(split[0])
    assert not list(cache_folder().glob("hashes-*/*"))


def test_a_file_that_is_still_growing_gets_no_hash(split, monkeypatch):
    monkeypatch.setattr(weights, "_hash", lambda files: files[1].write_bytes(b"GGUF and more"))
    with pytest.raises(RunFailed, match="changed while"):
        weights_hash(split[0])
