"""From a model's name to the GGUF that llama.cpp opens."""

import re
from collections import Counter
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub.utils.tqdm import disable_progress_bars

from lab.common.files import cache_folder
from lab.errors import BadInput
from lab.models import hub
from lab.models.presets import PRESETS, Preset, as_path, is_path
from lab.models.weights import parts

_HUB_NAME = re.compile(r"(?P<repo>[\w.-]+/[\w.-]+)(?::(?P<wanted>.+))?", re.ASCII)
_SOURCE_BITS = 16
_Q8_0_BITS = 8.5
"""Any other quantisation is made from this one, so both are on the disk for a while."""


@dataclass(frozen=True)
class Download:
    size: int
    to_fetch: int
    converted: int = 0
    """The bytes of the GGUF that is then made."""
    files: tuple[hub.HubFile, ...] = ()
    """None for a preset, which is known without asking the hub."""

    @property
    def writes(self) -> dict[Path, int]:
        return Counter({hub.folder(): self.to_fetch}) + Counter({cache_folder(): self.converted})


def download_of(model: str) -> Download:
    """What `pull` would fetch, for a model that is not here."""
    if preset := PRESETS.get(model):
        size, held = round(preset.download), hub.bytes_held(preset.repo, preset.file or "model.safetensors")
        bits = preset.bits if preset.converted_to == "Q8_0" else preset.bits + _Q8_0_BITS
        return Download(size, max(size - held, 0), round(size * bits / _SOURCE_BITS) if preset.revision else 0)
    files, _ = hub.list_gguf(*_on_hub(model))
    return Download(sum(file.size for file in files), sum(file.to_fetch for file in files), files=tuple(files))


def pull(model: str, verbose: bool = False) -> Path:
    """The model's first part, downloaded or converted if need be."""
    if found := find(model):
        return found
    preset = PRESETS.get(model)
    with nullcontext() if verbose else disable_progress_bars():
        if preset and preset.revision:
            return _convert(preset, preset.revision)
        return parts(hub.download_gguf(*_on_hub(model)))[0]


def find(model: str) -> Path | None:
    """The model's first part, if it is on this machine. The network is never used."""
    if is_path(model):
        return parts(as_path(model))[0]
    preset = PRESETS.get(model)
    path = _converted(preset) if preset and preset.revision else hub.cached_gguf(*_on_hub(model))
    return parts(path)[0] if path and path.exists() else None


def _on_hub(model: str) -> tuple[str, str]:
    """A repository, and the file or quantisation wanted from it."""
    if preset := PRESETS.get(model):
        return preset.repo, preset.file or ""
    if name := _HUB_NAME.fullmatch(model):
        return name["repo"], name["wanted"] or ""
    raise BadInput(
        f"There is no model named {model}. Give a preset ({', '.join(PRESETS)}), a path such as ./model.gguf, "
        "or a hub repository as owner/repo, owner/repo:QUANT or owner/repo:FILE.gguf. "
        "A server's model needs --endpoint."
    )


def _converted(preset: Preset) -> Path:
    return cache_folder() / "converted-v1" / f"{preset.repo.partition('/')[2]}-{preset.converted_to}.gguf"


def _convert(preset: Preset, revision: str) -> Path:
    from lab.models.convert import SOURCE_FILES, convert

    target = _converted(preset)
    folder = hub.cached_folder(preset.repo, revision, SOURCE_FILES)
    folder = folder or hub.download(hub.look_up(preset.repo, revision, SOURCE_FILES))[0].parent
    convert(folder, target, preset.repo.partition("/")[2], preset.converted_to)
    return target
