"""The in-process engine."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from queue import SimpleQueue

from lab.engine.local.costs import Costs
from lab.engine.local.device import find_device
from lab.engine.local.fit import choose, describe, lanes_now
from lab.engine.local.generation import Sampler
from lab.engine.local.native.context import Context
from lab.engine.local.native.model import Model
from lab.engine.local.prompts import Prompts
from lab.engine.local.scheduler import Scheduler
from lab.engine.local.settings import LIBRARY, Settings, SettingsCache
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
from lab.errors import BadInput, DeviceFailed

_TEMPLATE_BYTES = 2048
"""More than any template adds to a conversation."""


class LocalEngine:
    """An `Engine`. It reads the weights only at `start`."""

    def __init__(self, path: Path, weights: str, sampling: Sampling, gpu_memory: float | None = None) -> None:
        self._path, self._weights, self._sampling = path, weights, sampling
        self._gpu_memory = gpu_memory
        self._device = find_device(gpu_memory)
        self._dry = Model(path, self._device.gpus, dry=True)
        self._prompts = Prompts(self._dry.vocabulary, self._dry.template)
        self._sampler = Sampler(self._dry.vocabulary, self._prompts, sampling, self._device.threads)
        self._costs = Costs(path, self._dry, self._device.gpus)
        self._settings_cache = SettingsCache(weights, self._device.name)
        self.settings = choose(self._costs, self._device, self._settings_cache.read())
        self._loaded = ExitStack()
        self._started: Settings | None = None
        self._lanes = 0
        self._failed = False
        self._idle: SimpleQueue[Context] = SimpleQueue()

    @property
    def identity(self) -> Identity:
        return Identity(
            engine="llama.cpp",
            weights=self._weights,
            library=LIBRARY,
            device=self._device.name,
            sampling=self._sampling,
            batch=self.settings.model_dump(),
            block_size=2 * self.settings.slots,
            exact=True,
            parameters=self._dry.parameters,
        )

    @property
    def lanes(self) -> int:
        return self._lanes if self._started == self.settings else self.settings.lanes

    def adopt(self, recorded: Identity) -> None:
        if (recorded.weights, recorded.device, recorded.library) == (self._weights, self._device.name, LIBRARY):
            self.settings = Settings.model_validate(recorded.batch)

    def start(self) -> tuple[str, ...]:
        settings = self.settings
        if self._failed or self._started != settings:
            self._load(settings)
            self._settings_cache.add(settings)
        return (*describe(self._costs, self._device, settings, self._lanes), *self._prompts.template.notes)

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
        except DeviceFailed:
            self._failed = True  # on Metal, a context that has failed goes on failing
            raise
        finally:
            self._idle.put(context)

    def close(self) -> None:
        self._loaded.close()
        self._costs.close()
        self._dry.close()

    def _load(self, settings: Settings) -> None:
        self._loaded.close()
        self._started, self._lanes, self._failed, self._idle = None, 0, False, SimpleQueue()
        device = find_device(self._gpu_memory)
        lanes = lanes_now(self._costs, device, settings)
        model = self._loaded.enter_context(Model(self._path, device.gpus, settings.offload))
        for _ in range(lanes):
            try:
                context = Context(
                    model, settings.slots, settings.cells, settings.batch, settings.threads, settings.quantised
                )
            except DeviceFailed:  # memory was taken while the weights loaded
                if self._lanes:
                    break
                raise
            self._idle.put(self._loaded.enter_context(closing(context)))
            self._lanes += 1
        self._started = settings
