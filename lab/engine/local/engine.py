"""The in-process engine."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from queue import SimpleQueue

from lab.engine.local.costs import GIB, Costs
from lab.engine.local.fit import choose, describe, find_device
from lab.engine.local.generation import Sampler
from lab.engine.local.native import library
from lab.engine.local.native.context import Context
from lab.engine.local.native.model import Model
from lab.engine.local.prompts import Prompts
from lab.engine.local.scheduler import Scheduler
from lab.engine.local.settings import SCHEDULER_VERSION, Settings, SettingsCache
from lab.engine.types import (
    Choice,
    Conversation,
    Identity,
    Message,
    ProgressCallback,
    Rendered,
    Replies,
    Request,
    Sampling,
)
from lab.errors import BadInput, RunFailed

_LIBRARY = f"{library.VERSION}, scheduler {SCHEDULER_VERSION}"
_TEMPLATE_BYTES = 2048
"""More than any template adds to a conversation."""


class LocalEngine:
    """An `Engine`. It reads the weights only at `start`."""

    def __init__(self, path: Path, weights: str, sampling: Sampling, gpu_memory: float | None = None) -> None:
        self._path, self._weights, self._sampling = path, weights, sampling
        self._device = find_device(gpu_memory)
        self._dry = Model(path, dry=True)
        self._prompts = Prompts(self._dry.vocabulary, self._dry.template)
        self._sampler = Sampler(self._dry.vocabulary, self._prompts, sampling, self._device.threads)
        self._costs = Costs(path, self._dry, self._device.gpu)
        self._settings_cache = SettingsCache(weights, self._device.name, _LIBRARY)
        self.settings = choose(self._costs, self._device, self._settings_cache.read())
        self._loaded = ExitStack()
        self._started: Settings | None = None
        self._idle: SimpleQueue[Context] = SimpleQueue()

    @property
    def identity(self) -> Identity:
        return Identity(
            engine="llama.cpp",
            weights=self._weights,
            library=_LIBRARY,
            device=self._device.name,
            sampling=self._sampling,
            batch=self.settings.model_dump(),
            block_size=2 * self.settings.slots,
            exact=True,
            parameters=self._dry.parameters,
        )

    @property
    def lanes(self) -> int:
        return self.settings.lanes

    def adopt(self, recorded: Identity) -> None:
        if (recorded.weights, recorded.device, recorded.library) == (self._weights, self._device.name, _LIBRARY):
            self.settings = Settings.model_validate(recorded.batch)

    def start(self) -> tuple[str, ...]:
        settings = self.settings
        if self._started != settings:
            if (needed := self._costs.total(settings)) > self._device.memory:
                raise RunFailed(
                    f"This run's batch settings take {needed / GIB:.1f} GiB, and {self._device.name} now has "
                    f"{self._device.memory / GIB:.1f} GiB to spare. Other settings would give other replies. "
                    "Close what is using the memory and run this again, or start afresh under a new --name."
                )
            self._load(settings)
            self._settings_cache.add(settings)
        return (*describe(self._costs, self._device, settings), *self._prompts.template.notes)

    def render(self, messages: Sequence[Message]) -> Rendered:
        template = self._prompts.template
        return Rendered(text=template.render(messages), notes=template.notes)

    def check(self, requests: Iterable[tuple[str, Request]]) -> None:
        limit = min(self.settings.cells, self._dry.trained_context or self.settings.cells)
        longest = 0
        for name, request in requests:
            longest = max(longest, request.max_tokens)
            earlier = sum(m.role == "assistant" for m in request.messages) + isinstance(request.constraint, Choice)
            room = limit - earlier * longest - request.max_tokens
            if _TEMPLATE_BYTES + sum(len(m.content.encode()) for m in request.messages) <= room:
                continue  # no token is shorter than a byte
            if (over := len(self._prompts.tokens(request.messages)) - room) > 0:
                holder = "the cache holds" if limit == self.settings.cells else "the model was trained on"
                raise BadInput(
                    f"{name}: with its replies, this conversation may reach {limit + over:,} tokens, and {holder} "
                    f"{limit:,}. Nothing is ever cut. Shorten the prompt or the plan, or lower design.max_tokens."
                )

    def generate(self, block: Sequence[Conversation], on_progress: ProgressCallback) -> list[Replies]:
        if self._started != self.settings:
            self.start()
        context = self._idle.get()
        try:
            return Scheduler(context, self._sampler, block, self.settings.stride, on_progress).run()
        finally:
            self._idle.put(context)

    def close(self) -> None:
        self._loaded.close()
        self._dry.close()

    def _load(self, settings: Settings) -> None:
        self._loaded.close()
        self._idle = SimpleQueue()
        model = self._loaded.enter_context(Model(self._path, settings.gpu_layers, settings.on_cpu))
        for _ in range(settings.lanes):
            context = Context(
                model, settings.slots, settings.cells, settings.batch, settings.threads, settings.quantised
            )
            self._idle.put(self._loaded.enter_context(closing(context)))
        self._started = settings
