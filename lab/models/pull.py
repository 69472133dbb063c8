"""From a model's name to the GGUF that llama.cpp opens."""

from pathlib import Path

from lab.files import cache_folder
from lab.models.presets import PRESETS, is_path
from lab.models.weights import parts


def pull(model: str) -> Path:
    if is_path(model):
        return parts(Path(model).expanduser())[0]
    repo = PRESETS[model].repo
    name = repo.partition("/")[2]
    target = cache_folder() / "converted-v1" / f"{name}-Q8_0.gguf"
    if not target.exists():
        from huggingface_hub import snapshot_download

        from lab.models.convert import SOURCE_FILES, convert

        convert(Path(snapshot_download(repo, allow_patterns=list(SOURCE_FILES))), target, name)
    return target
