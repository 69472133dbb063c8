import errno
import random
import shutil
from pathlib import Path

import pytest
from huggingface_hub import constants

from lab.common.files import cache_folder
from lab.errors import BadInput, LabError, RunFailed
from lab.models.presets import PRESETS
from lab.models.pull import download_of, find, pull
from lab.models.weights import parts

SPLIT = [f"Q8_0/m-Q8_0-0000{number}-of-00003.gguf" for number in (1, 2, 3)]
FILES = ["README.md", "m-Q4_K.gguf", "m-Q4_K_M.gguf", "m-BF16.gguf", "m.f16.gguf", "mmproj-F16.gguf", *SPLIT]
FILES += ["mtp-m-Q8_0.gguf", "dflash-m-BF16.gguf", "eagle3-m-F16.gguf", "dspark-m-Q4_K_M.gguf", "m-mtp-Q4_K.gguf"]


@pytest.fixture(autouse=True)
def repo(hub):
    hub.add("o/m", *FILES, "m-UD-Q2_K_XL.gguf")


@pytest.mark.parametrize(
    ("model", "file"),
    [
        ("o/m", "m-Q4_K_M.gguf"),
        ("o/m:q4_k_m", "m-Q4_K_M.gguf"),
        ("o/m:Q4_K", "m-Q4_K.gguf"),
        ("o/m:F16", "m.f16.gguf"),
        ("o/m:Q2_K_XL", "m-UD-Q2_K_XL.gguf"),
        ("o/m:UD-Q2_K_XL", "m-UD-Q2_K_XL.gguf"),
        ("o/m:m-BF16.gguf", "m-BF16.gguf"),
        ("o/m:Q8_0", SPLIT[0]),
        (f"o/m:{SPLIT[1]}", SPLIT[0]),
        ("o/m:m-Q8_0-00003-of-00003.gguf", SPLIT[0]),
    ],
)
@pytest.mark.slow
def test_a_name_means_one_file_and_then_needs_no_network(hub, model, file):
    assert find(model) is None
    path = pull(model)
    assert path.read_text() == f"GGUF {file}"
    assert len(parts(path)) == (3 if file in SPLIT else 1)
    hub.unplug()
    assert pull(model) == path
    assert not hub.requests


@pytest.mark.parametrize("name", ["30b", "4b"])
def test_a_preset_is_the_same_download_as_its_repository(hub, name):
    preset = PRESETS[name]
    hub.add(preset.repo, preset.file, "other-Q8_0.gguf")
    path = pull(name)
    hub.unplug()
    assert path.name == preset.file
    assert pull(f"{preset.repo}:Q4_K_M") == pull(preset.repo) == path


def test_a_bare_repository_with_one_model_means_that_one(hub):
    hub.add("o/one", "one-Q5_0.gguf", "mmproj-one-F16.gguf")
    path = pull("o/one")
    hub.unplug()
    assert pull("o/one") == path
    assert path.name == "one-Q5_0.gguf"


def test_a_whole_model_may_have_mtp_in_its_name(hub):
    hub.add("o/mtp", "m-mtp-Q8_0.gguf", "mtp-m-Q8_0.gguf")
    assert pull("o/mtp:Q8_0").name == "m-mtp-Q8_0.gguf"


def test_what_is_cached_does_not_change_what_a_name_means(hub):
    hub.add("o/two", "small-Q4_K_M.gguf", "large-Q4_K_M.gguf")
    pull("o/two:small-Q4_K_M.gguf")
    with pytest.raises(BadInput, match=r"(?s)more than one.*o/two:large-Q4_K_M.gguf"):
        pull("o/two:Q4_K_M")


def test_files_that_another_program_cached_are_used_but_are_no_default(hub):
    path = pull("o/m:BF16")
    shutil.rmtree(cache_folder())
    hub.unplug()
    assert pull("o/m:BF16") == pull("o/m:m-BF16.gguf") == path
    assert find("o/m") is None


def test_a_new_commit_on_the_hub_does_not_move_cached_weights(hub):
    path = pull("o/m")
    hub.add("o/m", *FILES, mark=" again")
    assert pull("o/m:BF16").read_text().endswith("again")
    assert pull("o/m") == path


def test_a_missing_file_lists_the_ggufs():
    with pytest.raises(BadInput) as caught:
        pull("o/m:m-Q3_K_S.gguf")
    listed = [line.strip() for line in caught.value.problems[1:]]
    assert {"o/m:m-Q4_K_M.gguf", f"o/m:{SPLIT[0]}"} <= set(listed)
    assert not {"o/m:README.md", f"o/m:{SPLIT[1]}"} & set(listed)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("o/absent", "no such repository"),
        ("o/..", "no such repository"),
        ("o/tensors", "holds no GGUF file"),
        ("o/torn:Q8_0", "lacks Q8_0/m-Q8_0-00003-of-00003.gguf"),
        ("o/page", "is not a GGUF file"),
        ("llama3:8b", "30b, 4b, small, tiny"),
        ("https://example.org/o/m.gguf", "owner/repo:FILE.gguf"),
        ("", "no model named"),
        ("~no-such-user/m.gguf", "no such file"),
    ],
)
def test_a_wrong_name_is_bad_input(hub, model, words):
    hub.add("o/tensors", "model.safetensors")
    hub.add("o/torn", *SPLIT[:2])
    hub.repos["o/page"] = {"m.gguf": b"<html>"}
    with pytest.raises(BadInput, match=words):
        pull(model)


def test_a_gated_repository_says_how_to_get_in(hub):
    gated = hub.http.Response(401, headers={"X-Error-Code": "GatedRepo"})
    hub.failure = lambda request: gated if "/resolve/" in request.url.path else None
    with pytest.raises(BadInput, match=r"gated.*HF_TOKEN"):
        pull("o/m")


@pytest.mark.parametrize("model", ["30b", "tiny", "o/m:Q8_0"])
def test_no_network_is_a_failure_in_words(hub, model):
    hub.unplug()
    with pytest.raises(RunFailed, match=r"(?s)Name or service not known.*Check the network"):
        pull(model)


def test_a_full_disk_is_not_blamed_on_the_network(hub):
    def fill(request):
        if request.method == "GET" and "/resolve/" in request.url.path:
            raise OSError(errno.ENOSPC, "No space left on device")

    hub.failure = fill
    with pytest.raises(RunFailed, match=r"(?s)No space left.*HF_HOME"):
        pull("o/m")


def test_a_split_download_that_broke_off_is_finished_later(hub):
    def fail_on_the_last(request):
        return hub.http.Response(503) if request.method == "GET" and "00003-of" in request.url.path else None

    hub.failure = fail_on_the_last
    with pytest.raises(RunFailed, match=r"(?s)503.*busy or failing.*is kept"):
        pull("o/m:Q8_0")
    assert find("o/m:Q8_0") is None
    hub.failure = None
    hub.requests.clear()
    assert len(parts(pull("o/m:Q8_0"))) == 3
    assert not [request for request in hub.requests if "00001-of" in request.url.path and request.method == "GET"]


@pytest.fixture
def broken_off(hub, monkeypatch):
    """A model of 3 MB, of which the first 2 have arrived."""
    monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 1000)
    hub.repos["o/big"] = {"m.gguf": (content := b"GGUF" + random.Random(0).randbytes(2_999_996))}

    def cut_off():
        yield content[:2_000_000]
        hub.unplug()
        raise hub.http.ReadError("Connection reset by peer")

    hub.failure = lambda request: (
        hub.http.Response(200, content=cut_off())
        if request.method == "GET" and "/resolve/" in request.url.path
        else None
    )
    with pytest.raises(RunFailed, match=r"(?s)Check the network.*2 MB is kept, so a retry fetches only the other 1 MB"):
        pull("o/big")
    hub.failure = None
    return content


def test_a_retry_fetches_only_the_rest(hub, broken_off):
    assert (find("o/big"), download_of("o/big").to_fetch) == (None, 1_000_000)
    assert (path := pull("o/big")).read_bytes() == broken_off
    assert hub.bytes_sent == 1_000_000
    assert [blob.name for blob in path.resolve().parent.iterdir()] == [path.resolve().name]


def test_a_damaged_part_is_never_taken_for_the_model(broken_off):
    (partial,) = Path(constants.HF_HUB_CACHE).rglob("*.incomplete")
    partial.write_bytes(b"GGUF" + bytes(1000))
    with pytest.raises(RunFailed, match=r"(?s)arrived damaged.*fetches all 3 MB"):
        pull("o/big")
    assert pull("o/big").read_bytes() == broken_off


@pytest.mark.parametrize(
    ("status", "code", "words"),
    [(404, "EntryNotFound", "no longer has"), (403, "", "Check HF_TOKEN"), (500, "", "busy or failing")],
)
def test_an_answer_from_the_hub_is_not_blamed_on_the_network(hub, status, code, words):
    answer = hub.http.Response(status, headers={"X-Error-Code": code})
    hub.failure = lambda request: answer if "/resolve/" in request.url.path else None
    with pytest.raises(LabError, match=words) as caught:
        pull("tiny")
    assert "network" not in str(caught.value)
