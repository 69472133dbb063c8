"""A hub that lives in memory, behind the real huggingface_hub client."""

import hashlib
import sys

import huggingface_hub
import pytest
from huggingface_hub import constants
from huggingface_hub.utils import _http


class FakeHub:
    def __init__(self, http):
        self.http = http
        self.repos = {}
        self.requests = []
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
        content = files["/".join(rest[2:])]
        headers = {"X-Repo-Commit": commit, "ETag": hashlib.sha256(content).hexdigest()}
        return self.http.Response(200, headers=headers, content=content)


@pytest.fixture
def hub(monkeypatch, tmp_path):
    http = sys.modules[type(huggingface_hub.get_session()).__module__.partition(".")[0]]
    fake = FakeHub(http)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr(_http.time, "sleep", lambda _: None)
    huggingface_hub.set_client_factory(lambda: http.Client(transport=http.MockTransport(fake.answer)))
    yield fake
    huggingface_hub.set_client_factory(_http.default_client_factory)


@pytest.fixture
def machine(monkeypatch):
    """`machine("CUDA", built=False)` pretends that the machine has this GPU, and that llama.cpp sees `gpus`."""
    from lab.engine.local.native import devices
    from lab.models import build

    def pretend(backend, built=False, gpus=(), nvcc="/opt/cuda 12/bin/nvcc"):
        for name in ("LAB_ALLOW_CPU", "CUDA_VISIBLE_DEVICES", "CMAKE_ARGS"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setattr(build, "machine_backend", lambda: backend)
        monkeypatch.setattr(build, "find_nvcc", lambda: nvcc)
        monkeypatch.setattr(devices, "built_for_gpu", lambda: built)
        monkeypatch.setattr(devices, "gpus", lambda: list(gpus))

    return pretend
