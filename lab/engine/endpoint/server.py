"""What a server says of itself and of its model. It goes into the record, and never decides what is sent."""

from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from urllib.parse import quote

from pydantic import AliasPath, BaseModel, Field

from lab.common.frozen import digest
from lab.engine.endpoint.connection import Connection, Failed
from lab.errors import BadInput
from lab.models.presets import PRESETS, is_path

_LISTED = 20
_UNNAMED = "default"
"""For a server that lists no models. A preset's name would have the report claim a model that nobody chose."""


@dataclass(frozen=True)
class Server:
    library: str
    weights: str
    template: str | None = None
    """The hash of the chat template."""
    parameters: int | None = None
    slots: int = field(default=8, compare=False)
    """How many requests to send at once, unless the user says."""
    context: int | None = field(default=None, compare=False)


class _Said(BaseModel):
    """All that any server says, by any route, under the name that it has there."""

    id: str = ""
    aliases: list[str] | None = None
    owned_by: str | None = None
    data: list["_Said"] | None = None
    version: str = ""
    # llama-server
    n_params: int | None = Field(None, validation_alias=AliasPath("meta", "n_params"))
    n_bytes: int | None = Field(None, validation_alias=AliasPath("meta", "size"))
    n_ctx: int | None = Field(None, validation_alias=AliasPath("default_generation_settings", "n_ctx"))
    total_slots: int = 4
    build_info: str = ""
    chat_template: str = ""
    # vLLM
    root: str | None = None
    max_model_len: int | None = None
    # Ollama
    models: list[dict[str, object]] | None = None
    template: str = ""
    parameter_count: int | None = Field(None, validation_alias=AliasPath("model_info", "general.parameter_count"))


def shown_name(model: str) -> str:
    """Without the folders of the server's machine, whatever system that runs."""
    return PureWindowsPath(model).name if is_path(model) or "\\" in model or model[1:3] == ":/" else model


async def describe(connection: Connection, wanted: str) -> Server:
    """Ask once the model has answered: a router says little of one that it has not loaded."""
    model = await find_model(connection, wanted, insist=False)

    def named(*facts: object) -> str:
        known = ", ".join(str(fact) for fact in facts if fact)
        return shown_name(model.id) + (f" ({known})" if known else "")

    async def ask(path: str, **body: str) -> _Said:
        return await connection.find(_Said, path, {**body} or None) or _Said()

    if model.owned_by == "llamacpp":
        said = await ask(f"/props?model={quote(model.id, safe='')}")
        weights = named(
            model.n_params and f"{model.n_params:,} parameters", model.n_bytes and f"{model.n_bytes:,} bytes"
        )
        library, template = f"llama-server {said.build_info}".strip(), digest(said.chat_template)[:12]
        return Server(library, weights, template, model.n_params, max(said.total_slots, 1), said.n_ctx)
    if model.owned_by == "vllm":
        weights = named(model.root not in (None, model.id) and f"from {shown_name(model.root or '')}")
        return Server(f"vLLM {(await ask('/version')).version}".strip(), weights, slots=64, context=model.max_model_len)
    tags = (await ask("/api/tags")).models or []
    if hashes := [f"digest {tag['digest']!s:.12}" for tag in tags if tag.get("name") == model.id and tag.get("digest")]:
        version, said = (await ask("/api/version")).version, await ask("/api/show", model=model.id)
        return Server(f"Ollama {version}".strip(), named(*hashes), digest(said.template)[:12], said.parameter_count, 4)
    return Server("OpenAI-compatible", named(), context=model.max_model_len)


async def find_model(connection: Connection, wanted: str, insist: bool) -> _Said:
    """Its `id` is as requests must name it. The only model will do for a preset, and for any name unless `insist`."""
    address = connection.link.address
    try:
        models = (await connection.call(_Said, "/v1/models")).data or []
    except Failed:
        return _Said(id=_UNNAMED if wanted in PRESETS else wanted)
    preset = PRESETS.get(wanted)
    names = {wanted, f"{wanted}:latest", shown_name(wanted), preset.file if preset else wanted}
    exact = [model for model in models if model.id == wanted]
    named = [model for model in models if names & {shown_name(model.id), *(model.aliases or ())}]
    for candidates in (exact[:1], named, models if preset or not insist else []):
        if len(candidates) == 1:
            return candidates[0]
    if not models:
        raise BadInput(f"The server at {address.host} lists no model. Load one into it.")
    choices = [address.quotable(shown_name(model.id)) for model in models[:_LISTED]]
    raise BadInput(
        f"The server at {address.host} has no one model named {shown_name(wanted)}. "
        f"Choose with --model from: {', '.join(choices)}{', …' if len(models) > _LISTED else ''}"
    )
