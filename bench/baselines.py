"""What the lab's engine is measured against: a plain `Llama` loop, and llama-server."""

import socket
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import httpx

from lab.conversation.blocks import cells_of
from lab.conversation.tree import Tree, tree_for
from lab.engine.types import Reply, Request
from lab.study.types import Study


@dataclass(frozen=True)
class Rate:
    tokens_per_second: float
    whole: bool
    """Whether the whole job was timed, and not just its first seconds."""


def _trees(study: Study) -> list[Tree]:
    return [tree_for(study, cell) for arm in study.design.arms for cell in cells_of(study, arm, list(study.pairs))]


def _converse(tree: Tree, ask: Callable[[Request], Reply]) -> Iterator[int]:
    """One request after another, so that each finds the one before in its cache. Yields each reply's tokens."""
    replies: dict[str, Reply] = {}
    while pending := tree(replies):
        for name, request in pending.items():
            replies[name] = ask(request)
            yield replies[name].tokens


def _body(study: Study, request: Request) -> dict[str, Any]:
    messages = [asdict(message) for message in request.messages]
    return {"messages": messages, "seed": request.seed, "max_tokens": request.max_tokens} | dict(study.design.sampling)


def _reply(response: Any) -> Reply:
    [choice] = response["choices"]
    return Reply(choice["message"]["content"], choice["finish_reason"], response["usage"]["completion_tokens"])


def loop(model: Path, study: Study, seconds: float, threads: int) -> Rate:
    from llama_cpp import Llama, llama_supports_gpu_offload

    # On a CPU, one reply at a time is faster without flash attention, as is the default.
    options: dict[str, Any] = {"n_gpu_layers": -1, "flash_attn": llama_supports_gpu_offload()}
    options |= {"n_threads": threads, "n_threads_batch": threads}
    with closing(Llama(str(model), n_ctx=6144, verbose=False, **options)) as llama:

        def ask(request: Request) -> Reply:
            return _reply(llama.create_chat_completion(**_body(study, request)))

        counts = (count for tree in _trees(study) for count in _converse(tree, ask))
        start, first, tokens = time.monotonic(), next(counts), 0
        warm = time.monotonic()  # a sample must not be charged all of the prefix, which a long job pays once
        for count in counts:
            tokens += count
            if time.monotonic() - warm > seconds:
                return Rate(tokens / (time.monotonic() - warm), whole=False)
        return Rate((first + tokens) / (time.monotonic() - start), whole=True)


@contextmanager
def server(program: str, model: Path, flags: Sequence[str]) -> Iterator[httpx.Client]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [program, "-m", str(model), "--host", "127.0.0.1", "--port", str(port), *flags]
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
    with (
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=3600, limits=limits, trust_env=False) as client,
    ):
        try:
            while not _healthy(client):
                if process.poll() is not None:
                    raise RuntimeError(f"llama-server did not start: {' '.join(command)}")
                time.sleep(0.1)
            yield client
        finally:
            process.kill()


def _healthy(client: httpx.Client) -> bool:
    with suppress(httpx.TransportError):
        return client.get("/health").is_success
    return False


def serve(client: httpx.Client, study: Study, seconds: float, twins_together: bool = False) -> Rate:
    """A client for each slot, which keeps a plan's seeds and follow-ups on that slot for the most cache reuse.

    A long job is rated on the `seconds` after a first reply for each slot. That leaves out its cold start and its
    thin end, which favours the server.
    """
    slots = len(client.get("/slots").json())
    trees = _trees(study)
    together = min(len(study.design.seeds) * (1 + twins_together), max(1, len(trees) // slots))
    queue = deque(trees[at : at + together] for at in range(0, len(trees), together))
    counts: list[int] = []
    stop = threading.Event()

    def work(slot: int) -> None:
        def ask(request: Request) -> Reply:
            body = _body(study, request) | {"id_slot": slot}
            return _reply(client.post("/v1/chat/completions", json=body).raise_for_status().json())

        with suppress(IndexError):
            while not stop.is_set():
                for count in (count for tree in queue.popleft() for count in _converse(tree, ask)):
                    counts.append(count)
                    if stop.is_set():
                        return

    def generated() -> tuple[int, float]:
        busy = [slot for slot in client.get("/slots").json() if slot["is_processing"]]
        return sum(counts) + sum(slot["next_token"][0]["n_decoded"] for slot in busy), time.monotonic()

    def finished(within: float) -> bool:
        done, unfinished = wait(workers, within, FIRST_EXCEPTION)
        for worker in done:
            worker.result()
        return not unfinished

    clients = ThreadPoolExecutor(slots)
    start = time.monotonic()
    workers = [clients.submit(work, slot) for slot in range(slots)]
    try:
        while len(counts) < slots and not finished(0.1):
            pass
        early, then = generated()
        if finished(seconds):
            return Rate(sum(counts) / (time.monotonic() - start), whole=True)
        late, now = generated()
        return Rate((late - early) / (now - then), whole=False)
    finally:
        stop.set()
        clients.shutdown(wait=False)
