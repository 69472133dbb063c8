"""Files from the Hugging Face hub, kept in its usual cache. What is there already is used with no network."""

import errno
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import huggingface_hub
from huggingface_hub import constants
from huggingface_hub.errors import GatedRepoError, HFValidationError, RepositoryNotFoundError

from lab.common.files import cache_folder, write_whole
from lab.errors import BadInput, RunFailed
from lab.models.choice import choose

_TIMEOUT_SECONDS = 30
_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS)


def cached_gguf(repo: str, wanted: str) -> Path | None:
    """The first part of a wholly cached GGUF. Of several revisions the earliest, so that runs can resume."""
    found = []
    for snapshot in Path(constants.HF_HUB_CACHE).glob(f"models--{repo.replace('/', '--')}/snapshots/*"):
        with suppress(BadInput):
            files = [snapshot / name for name in choose(repo, wanted, _known_files(snapshot, wanted))]
            if all(file.exists() for file in files):
                found.append(files[0])
    return min(found, key=lambda file: file.lstat().st_mtime_ns, default=None)


def download_gguf(repo: str, wanted: str) -> Path:
    with _explained(repo):
        info = huggingface_hub.model_info(repo, timeout=_TIMEOUT_SECONDS)
    revision, files = str(info.sha), [sibling.rfilename for sibling in info.siblings or ()]
    names = choose(repo, wanted, files)
    write_whole(_listing(revision), json.dumps(files))
    return download(repo, revision, names)[0]


def download(repo: str, revision: str, names: Iterable[str]) -> list[Path]:
    """Files of one commit, so that the parts of a model belong together."""
    with _explained(repo):
        return [Path(huggingface_hub.hf_hub_download(repo, name, revision=revision)) for name in names]


def _listing(revision: str) -> Path:
    return cache_folder() / "listings-v1" / f"{revision}.json"


def _known_files(snapshot: Path, wanted: str) -> list[str]:
    """What the hub listed for this commit, so that a name means the same file whatever else is cached."""
    with suppress(OSError, ValueError):
        return list(json.loads(_listing(snapshot.name).read_bytes()))
    # Another program fetched these. They show what a file or a quantisation is, but not what the default would be.
    return [file.relative_to(snapshot).as_posix() for file in snapshot.rglob("*")] if wanted else []


@contextmanager
def _explained(repo: str) -> Iterator[None]:
    try:
        yield
    except GatedRepoError:
        raise BadInput(f"{repo}: is gated. Accept its terms on the hub, then set HF_TOKEN to your token.") from None
    except (RepositoryNotFoundError, HFValidationError):
        raise BadInput(
            f"{repo}: the hub has no such repository. Check the name, or set HF_TOKEN if it is private. "
            "If you meant a file of your own, start its path with ./"
        ) from None
    except Exception as error:  # the hub's transports (two HTTP clients and a Rust one) share no narrower class
        cause = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        if isinstance(error, OSError) and error.errno in _DISK_ERRORS:
            advice = f"Fix that in {constants.HF_HUB_CACHE}, or set HF_HOME to another folder."
        else:
            advice = "Check the network and run the same command again, or give the path of a GGUF that you have."
        raise RunFailed(f"{repo}: is not cached, and could not be downloaded ({cause}).", advice) from None
