"""What a server says of itself and of its model. llama-server, vLLM and Ollama each say it in their own way."""

from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from typing import Literal

from pydantic import BaseModel, Field

from lab.common.frozen import digest
from lab.engine.endpoint.connection import Connection, Refused
from lab.errors import BadInput
from lab.models.presets import PRESETS, is_path

_LISTED = 20
_UNNAMED = "default"
"""For a server that lists no models. A preset's name would have the report claim a model that nobody chose."""


@dataclass(frozen=True)
class Server:
    kind: Literal["llama-server", "vLLM", "Ollama", "OpenAI-compatible"]
    model: str
    """As requests must name it, which may be a path on the server."""
    slots: int
    """How many requests to send at once, unless the user says."""
    facts: tuple[str, ...] = ()
    """What tells the weights from others of the same name."""
    version: str = ""
    context: int | None = None
    template: str | None = None
    """The hash of the chat template."""
    parameters: dict[str, str] = field(default_factory=dict)
    """The sampler settings that an Ollama model fixes."""
    size: int | None = None
    """How many parameters the model has."""

    @property
    def weights(self) -> str:
        return shown_name(self.model) + (f" ({', '.join(self.facts)})" if self.facts else "")


class _Meta(BaseModel):
    n_params: int | None = None
    size: int | None = None


class _Model(BaseModel):
    id: str
    owned_by: str | None = None
    aliases: list[str] | None = None
    root: str | None = None
    max_model_len: int | None = None
    meta: _Meta | None = None


class _Models(BaseModel):
    data: list[_Model] | None


class _Slot(BaseModel):
    n_ctx: int | None = None


class _Props(BaseModel):
    total_slots: int = 4
    build_info: str = ""
    chat_template: str = ""
    default_generation_settings: _Slot = _Slot()


class _Version(BaseModel):
    version: str


class _Info(BaseModel):
    size: int | None = Field(None, alias="general.parameter_count")


class _Shown(BaseModel):
    info: _Info | None = Field(None, alias="model_info")
    parameters: str = ""
    template: str = ""


class _Tag(BaseModel):
    name: str
    digest: str


class _Tags(BaseModel):
    models: list[_Tag]


def shown_name(model: str) -> str:
    """Without the folders of the server's machine, whatever system that runs."""
    return PureWindowsPath(model).name if is_path(model) or "\\" in model or model[1:3] == ":/" else model


async def find_model(connection: Connection, wanted: str, insist: bool) -> str:
    """The server's name for a model. Its only model will do for a preset, and for any name unless `insist`."""
    return (await _choose(connection, wanted, insist)).id


async def describe(connection: Connection, wanted: str) -> Server:
    model = await _choose(connection, wanted, insist=True)
    if model.owned_by == "llamacpp":
        return await _llama_server(connection, model)
    if model.owned_by == "vllm":
        version = await connection.find(_Version, "/version")
        facts = (f"from {shown_name(model.root)}",) if model.root and model.root != model.id else ()
        return Server("vLLM", model.id, 64, facts, version.version if version else "", model.max_model_len)
    if version := await connection.find(_Version, "/api/version"):
        return await _ollama(connection, model, version.version)
    return Server("OpenAI-compatible", model.id, 8, context=model.max_model_len)


async def _llama_server(connection: Connection, model: _Model) -> Server:
    props = await connection.find(_Props, "/props") or _Props()
    # Some builds list the model while it loads, without its facts. `/props` has waited for that.
    meta = model.meta or (await _choose(connection, model.id, insist=True)).meta or _Meta()
    facts = tuple(f"{n:,} {unit}" for n, unit in ((meta.n_params, "parameters"), (meta.size, "bytes")) if n)
    context, template = props.default_generation_settings.n_ctx, digest(props.chat_template)[:12]
    slots = max(props.total_slots, 1)
    return Server("llama-server", model.id, slots, facts, props.build_info, context, template, size=meta.n_params)


async def _ollama(connection: Connection, model: _Model, version: str) -> Server:
    shown = await connection.find(_Shown, "/api/show", {"model": model.id}) or _Shown()
    tags = await connection.find(_Tags, "/api/tags") or _Tags(models=[])
    facts = tuple(f"digest {tag.digest[:12]}" for tag in tags.models if tag.name == model.id)
    parameters = {words[0]: words[1] for line in shown.parameters.splitlines() if len(words := line.split()) == 2}
    size = shown.info.size if shown.info else None
    return Server("Ollama", model.id, 4, facts, version, None, digest(shown.template)[:12], parameters, size)


async def _choose(connection: Connection, wanted: str, insist: bool) -> _Model:
    host = connection.link.address.host
    try:
        models = (await connection.call(_Models, "/v1/models")).data or []
    except Refused:
        return _Model(id=_UNNAMED if wanted in PRESETS else wanted)
    preset = PRESETS.get(wanted)
    names = {wanted, f"{wanted}:latest", shown_name(wanted), preset.file if preset else wanted}
    exact = [model for model in models if model.id == wanted]
    named = [model for model in models if names & {shown_name(model.id), *(model.aliases or ())}]
    for candidates in (exact[:1], named, models if preset or not insist else []):
        if len(candidates) == 1:
            return candidates[0]
    if not models:
        raise BadInput(f"The server at {host} lists no model. Load one into it.")
    choices = [connection.link.address.quotable(shown_name(model.id)) for model in models[:_LISTED]]
    raise BadInput(
        f"The server at {host} has no one model named {shown_name(wanted)}. "
        f"Choose with --model from: {', '.join(choices)}{', …' if len(models) > _LISTED else ''}"
    )
