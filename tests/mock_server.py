"""A simulated OpenAI-compatible server on loopback, whose replies come from a script like those of `scripted.py`.

    with MockServer(good_reviewer) as server:
        lab("run", "--study", folder, "--endpoint", server.url)

A token is a word. The engine's own probes never reach the script: a toy model answers them.
"""

import json
import random
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from lab.engine.endpoint.probes import QUESTIONS
from lab.engine.types import Message, Reply, Request, Schema
from tests.scripted import good_reviewer

_GREEDY_AT = {"temperature": 0, "top_k": 1, "top_p": 1e-6, "min_p": 1}


@dataclass
class Raw:
    """What a script returns to answer with something other than a completion. Status 0 hangs up."""

    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


def completion(message, finish="stop", prompt_tokens=999, tokens=1, model="mock"):
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": tokens}
    return {"model": model, "choices": [{"message": message, "finish_reason": finish}], "usage": usage}


@dataclass
class MockServer:
    """`script(request)` gives a text, a Reply or a Raw. It keeps `requests`, and their JSON in `bodies`."""

    script: object = good_reviewer
    models: tuple = ("mock",)
    """Names, or whole entries of /v1/models."""
    weights: str = "simulated"
    key: str | None = None
    ignores: tuple = ()
    """Fields of a request that it acts as if it had not been sent."""
    refuses: object = None
    """A function from a body to whether it gets a 400."""
    outage: object = None
    """A function that gives a Raw for as long as every request, a probe too, is to get that."""
    shorten: object = None
    """A function from the messages sent to those that the model gets."""
    routes: dict = field(default_factory=dict)
    """Further paths, each with its JSON or a function from a body to it."""
    port: int = 0

    def __post_init__(self):
        self.requests, self.bodies, self.keys = [], [], set()
        self.busy = self.most_busy = 0
        self._lock, self._sockets = threading.Lock(), set()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        """Entering again restarts it on the same port."""
        self._http = _Server(("127.0.0.1", self.port), _Handler)
        self._http.mock, self.port = self, self._http.server_port
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()
        while self._sockets:
            with suppress(OSError):
                self._sockets.pop().shutdown(socket.SHUT_RDWR)

    def _route(self, path, body, authorization):
        self.keys.add(authorization)
        if self.key and authorization != f"Bearer {self.key}":
            return Raw(401, {"error": {"message": f"Bad key: {authorization}"}})
        if self.outage and (failure := self.outage()):
            return failure
        if path in self.routes:
            found = self.routes[path](body) if callable(self.routes[path]) else self.routes[path]
            return found if isinstance(found, Raw) else Raw(200, found)
        if path == "/v1/models":
            return Raw(200, {"data": [{"id": model} if isinstance(model, str) else model for model in self.models]})
        return self._complete(body) if path == "/v1/chat/completions" else Raw(404, "Not found")

    def _complete(self, body):
        if self.refuses and self.refuses(body):
            return Raw(400, {"error": {"message": "Unrecognised request argument."}})
        messages = [Message(**message) for message in body["messages"]]
        messages = self.shorten(messages) if self.shorten else messages
        if isinstance(messages, Raw):
            return messages
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        limit = body.get("max_tokens") or body["max_completion_tokens"]
        request = Request(tuple(messages), body.get("seed", 0), limit, schema and Schema(json.dumps(schema)))
        probing = limit == 1 or any(message["content"].endswith(QUESTIONS) for message in body["messages"])
        reply = self._babble(request, body) if probing else self._scripted(request, body)
        if isinstance(reply, Raw):
            return reply
        prompt_tokens = sum(3 + len(message.content.split()) for message in messages)
        message = {"role": "assistant", "content": reply.text}
        return Raw(200, completion(message, reply.finish, prompt_tokens, reply.tokens, body["model"]))

    def _babble(self, request, body):
        heeded = {name: value for name, value in body.items() if name not in self.ignores}
        greedy = any(heeded.get(name) == value for name, value in _GREEDY_AT.items())
        penalty = max(heeded.get(name, 1.0) for name in ("repeat_penalty", "repetition_penalty"))
        draw = random.Random(repr((self.weights, request.messages, penalty, greedy or heeded.get("seed"))))
        tokens = 60 if "max_tokens" in self.ignores else request.max_tokens
        return Reply(" ".join(f"w{draw.randrange(999)}" for _ in range(tokens)), "length", tokens)

    def _scripted(self, request, body):
        with self._lock:
            self.requests.append(request)
            self.bodies.append(body)
            self.busy += 1
            self.most_busy = max(self.most_busy, self.busy)
        try:
            reply = self.script(request)
        finally:
            with self._lock:
                self.busy -= 1
        return Reply(reply, "stop", len(reply.split())) if isinstance(reply, str) else reply


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def process_request(self, request, client_address):
        self.mock._sockets.add(request)
        super().process_request(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        size = int(self.headers.get("Content-Length", 0))
        sent = self.rfile.read(size)
        raw, path = None, self.path.partition("?")[0]
        if len(sent) == size:
            raw = self.server.mock._route(path, json.loads(sent or "null"), self.headers.get("Authorization"))
        if not (raw and raw.status):
            self.close_connection = True
            return
        content = (raw.body if isinstance(raw.body, str) else json.dumps(raw.body)).encode()
        self.send_response(raw.status)
        for name, value in {"Content-Length": len(content), **raw.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, *_):
        pass
