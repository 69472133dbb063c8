"""Files from the Hugging Face hub, kept in its usual cache. What is there already is used with no network."""

import errno
import glob
import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import huggingface_hub
from filelock import FileLock
from huggingface_hub import constants, errors
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status  # type: ignore[attr-defined]

from lab.common.files import cache_folder, write_whole
from lab.errors import BadInput, LabError, RunFailed
from lab.models.choice import choose
from lab.models.disk import gigabytes

_TIMEOUT_SECONDS = 30
_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS, errno.EFBIG)
_SHA_256 = re.compile(r"[0-9a-f]{64}")


@dataclass(frozen=True)
class HubFile:
    repo: str
    revision: str
    name: str
    size: int
    etag: str
    """The name of its blob in the cache. For a large file, its SHA-256."""

    @property
    def to_fetch(self) -> int:
        return self.size - bytes_held(self.repo, self.name, self.revision, self.etag)

    @property
    def url(self) -> str:
        return huggingface_hub.hf_hub_url(self.repo, self.name, revision=self.revision)


def folder() -> Path:
    return Path(constants.HF_HUB_CACHE)


def cached_gguf(repo: str, wanted: str) -> Path | None:
    """The first part of a wholly cached GGUF. Of several revisions the earliest, so that runs can resume."""
    found = []
    for snapshot in _repo_folder(repo).glob("snapshots/*"):
        with suppress(BadInput):
            files = [snapshot / name for name in choose(repo, wanted, _known_files(snapshot, wanted))]
            if all(file.exists() for file in files):
                found.append(files[0])
    return min(found, key=lambda file: file.lstat().st_mtime_ns, default=None)


def cached_folder(repo: str, revision: str, names: Iterable[str]) -> Path | None:
    snapshot = _repo_folder(repo) / "snapshots" / revision
    return snapshot if all((snapshot / name).exists() for name in names) else None


def bytes_held(repo: str, name: str, revision: str = "*", etag: str = "*") -> int:
    """How much of a file is in the cache, whole or in part. The network is not used."""
    patterns = f"snapshots/{revision}/{glob.escape(name)}", f"blobs/{_partial_name(etag, glob.escape(name))}"
    files = (file for pattern in patterns for file in _repo_folder(repo).glob(pattern))
    return max((file.stat().st_size for file in files if file.exists()), default=0)


def list_gguf(repo: str, wanted: str) -> tuple[list[HubFile], list[str]]:
    """The parts of the GGUF that is wanted, and the names of all the repository's files."""
    with _explained(repo):
        info = huggingface_hub.model_info(repo, timeout=_TIMEOUT_SECONDS)
    names = [sibling.rfilename for sibling in info.siblings or ()]
    return look_up(repo, str(info.sha), choose(repo, wanted, names)), names


def look_up(repo: str, revision: str, names: Iterable[str]) -> list[HubFile]:
    """Files of one commit, so that the parts of a model belong together."""
    files = []
    with _explained(repo):
        for name in names:
            url = huggingface_hub.hf_hub_url(repo, name, revision=revision)
            found = huggingface_hub.get_hf_file_metadata(url, timeout=_TIMEOUT_SECONDS)
            files.append(HubFile(repo, revision, name, found.size or 0, found.etag or ""))
    return files


def read_start(file: HubFile, size: int) -> bytes:
    """A file's first bytes, and no more even from a mirror that ignores the range."""
    headers = {**build_hf_headers(), "Range": f"bytes=0-{size - 1}"}
    session = huggingface_hub.get_session()
    with _explained(file.repo), session.stream("GET", file.url, headers=headers, timeout=_TIMEOUT_SECONDS) as response:
        hf_raise_for_status(response)
        return next(response.iter_bytes(size), b"")


def download_gguf(repo: str, wanted: str) -> Path:
    files, names = list_gguf(repo, wanted)
    write_whole(_listing(files[0].revision), json.dumps(names))
    return download(files)[0]


def download(files: Sequence[HubFile]) -> list[Path]:
    paths = []
    with _explained(files[0].repo, files):
        for file in files:
            if _SHA_256.fullmatch(file.etag) and 0 < file.size <= constants.MAX_HTTP_DOWNLOAD_SIZE:
                _fetch_blob(file)
            paths.append(Path(huggingface_hub.hf_hub_download(file.repo, file.name, revision=file.revision)))
    return paths


def _fetch_blob(file: HubFile) -> None:
    """The library deletes a download that breaks off. This keeps it, and leaves the whole where the library looks."""
    blob = _repo_folder(file.repo) / "blobs" / file.etag
    partial = blob.with_name(_partial_name(file.etag, file.name))
    blob.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(cache_folder() / "downloads" / f"{file.etag}.lock"):
        if blob.exists() or not (file.to_fetch or partial.exists()):
            return
        with partial.open("ab+") as target:
            if (held := target.tell()) < file.size:
                options = {"headers": build_hf_headers(), "expected_size": file.size, "displayed_filename": file.name}
                http_get(file.url, target, resume_size=held, **options)  # type: ignore[arg-type]
            target.seek(0)
            os.fsync(target.fileno())
            whole = hashlib.file_digest(target, "sha256").hexdigest() == file.etag
        if not whole:
            partial.unlink()
            raise RunFailed(f"{file.repo}: {file.name} arrived damaged, and was deleted.")
        partial.replace(blob)


def _partial_name(etag: str, name: str) -> str:
    return f"{etag}.{PurePosixPath(name).name}.incomplete"


def _repo_folder(repo: str) -> Path:
    return folder() / f"models--{repo.replace('/', '--')}"


def _listing(revision: str) -> Path:
    return cache_folder() / "listings-v1" / f"{revision}.json"


def _known_files(snapshot: Path, wanted: str) -> list[str]:
    """What the hub listed for this commit, so that a name means the same file whatever else is cached."""
    with suppress(OSError, ValueError):
        return list(json.loads(_listing(snapshot.name).read_bytes()))
    # Another program fetched these. They show what a file or a quantisation is, but not what the default would be.
    return [file.relative_to(snapshot).as_posix() for file in snapshot.rglob("*")] if wanted else []


@contextmanager
def _explained(repo: str, files: Sequence[HubFile] = ()) -> Iterator[None]:
    try:
        yield
    except errors.GatedRepoError:
        raise BadInput(f"{repo}: is gated. Accept its terms on the hub, then set HF_TOKEN to your token.") from None
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise BadInput(
            f"{repo}: the hub has no such repository. Check the name, or set HF_TOKEN if it is private. "
            "If you meant a file of your own, start its path with ./"
        ) from None
    except (errors.RemoteEntryNotFoundError, errors.RevisionNotFoundError):
        raise BadInput(f"{repo}: the hub no longer has this model's files. Name another model.") from None
    except Exception as error:  # the hub's transports (two HTTP clients and a Rust one) share no narrower class
        problems = error.problems if isinstance(error, LabError) else _problems(repo, error.__cause__ or error)
        raise RunFailed(*problems, *_on_retry(files)) from None


def _problems(repo: str, error: BaseException) -> tuple[str, str]:
    cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
    status = getattr(getattr(error, "response", None), "status_code", None)
    if getattr(error, "errno", None) in _DISK_ERRORS or os.strerror(errno.ENOSPC) in cause:
        advice = f"Fix that in {folder()}, or set HF_HOME to another folder."
    elif isinstance(error, errors.OfflineModeIsEnabled):
        advice = "Unset HF_HUB_OFFLINE, or give the path of a GGUF that you have."
    elif status in (401, 403):
        advice = "The hub, or a proxy before it, refused. Check HF_TOKEN, and that it may read this repository."
    elif status:
        advice = "The hub is busy or failing. Run the same command again later."
    else:
        advice = "Check the network and run the same command again, or give the path of a GGUF that you have."
    return f"{repo}: is not cached, and could not be downloaded ({cause}).", advice


def _on_retry(files: Sequence[HubFile]) -> list[str]:
    size, left = sum(file.size for file in files), sum(file.to_fetch for file in files)
    if left == size:
        return [f"A retry fetches all {gigabytes(size)}."] if files else []
    return [f"{gigabytes(size - left)} is kept, so a retry fetches only the other {gigabytes(left)}."]
