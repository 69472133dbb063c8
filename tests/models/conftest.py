"""A hub that lives in memory, behind the real huggingface_hub client."""

import hashlib
import io
import sys

import huggingface_hub
import pytest
from huggingface_hub import constants
from huggingface_hub.utils import _http

from lab.models import disk
from lab.models.toolkit import Toolkit
from tests.workstations import plug_in


class FakeHub:
    def __init__(self, http):
        self.http = http
        self.repos = {}
        self.requests = []
        self.bytes_sent = 0
        self.disk_free = 100e9
        self.failure = None
        """Called with each request. It may raise, or answer in the hub's place."""

    def add(self, repo, *names, mark=""):
        self.repos[repo] = {name: f"GGUF {name}{mark}".encode() for name in names}

    def unplug(self):
        def refuse(request):
            raise self.http.ConnectError("Name or service not known")

        self.failure = refuse
        self.requests.clear()

    def answer(self, request):
        self.requests.append(request)
        if self.failure and (response := self.failure(request)):
            return response
        owner, name, *rest = request.url.path.removeprefix("/api/models").strip("/").split("/")
        if (files := self.repos.get(f"{owner}/{name}")) is None:
            return self.http.Response(401, headers={"X-Error-Code": "RepoNotFound"})
        commit = hashlib.sha1(repr(files).encode()).hexdigest()
        if not rest:
            siblings = [{"rfilename": file} for file in files]
            return self.http.Response(200, json={"id": f"{owner}/{name}", "sha": commit, "siblings": siblings})
        if (content := files.get("/".join(rest[2:]))) is None:
            return self.http.Response(404, headers={"X-Error-Code": "EntryNotFound"})
        return self.serve(request, content, commit)

    def serve(self, request, content, commit):
        """`content` is bytes, or the path of a file too large to read whole."""
        small = isinstance(content, bytes)
        size = len(content) if small else content.stat().st_size
        headers = {"X-Repo-Commit": commit, "ETag": hashlib.sha256(content if small else bytes(content)).hexdigest()}
        if request.method == "HEAD":
            return self.http.Response(200, headers=headers | {"Content-Length": str(size)})
        first, _, last = request.headers.get("Range", "bytes=0-").removeprefix("bytes=").partition("-")
        assert small or last, "the weights were asked for"
        with io.BytesIO(content) if small else content.open("rb") as file:
            file.seek(int(first))
            body = file.read(int(last or size) + 1 - int(first))
        self.bytes_sent += len(body)
        return self.http.Response(206 if "Range" in request.headers else 200, headers=headers, content=body)


@pytest.fixture
def hub(monkeypatch, tmp_path):
    http = sys.modules[type(huggingface_hub.get_session()).__module__.partition(".")[0]]
    fake = FakeHub(http)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr(disk, "free", lambda _: fake.disk_free)
    monkeypatch.setattr(_http.time, "sleep", lambda _: None)
    huggingface_hub.set_client_factory(lambda: http.Client(transport=http.MockTransport(fake.answer)))
    yield fake
    huggingface_hub.set_client_factory(_http.default_client_factory)


@pytest.fixture
def machine(monkeypatch):
    """`machine("CUDA", built=False)` pretends that the machine has this GPU, and that llama.cpp sees `gpus`."""
    from lab.engine.local.native import devices
    from lab.models import build

    def pretend(backend, built=False, gpus=(), ram=64, nvcc="/opt/cuda 12/bin/nvcc"):
        for name in ("LAB_ALLOW_CPU", "CUDA_VISIBLE_DEVICES", "CMAKE_ARGS"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setattr(build, "machine_backend", lambda: backend)
        toolkit = Toolkit(nvcc, () if nvcc else ("No CUDA Toolkit.",))
        monkeypatch.setattr(build, "find_toolkit", lambda: toolkit)
        monkeypatch.setattr(devices, "built_for_gpu", lambda: built)
        plug_in(monkeypatch, *gpus, ram=ram)

    return pretend
