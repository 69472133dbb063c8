"""One HTTP connection to the server, with time-outs and bounded retries."""

import asyncio
import json
import logging
import time
from dataclasses import dataclass
from functools import cache
from http import HTTPStatus
from typing import TypeVar

import httpx
from pydantic import BaseModel, JsonValue, ValidationError

from lab.engine.endpoint.address import KEY_VARIABLE, Address
from lab.errors import BadInput, RunFailed

CONNECT_SECONDS, LOOKUP_SECONDS = 10.0, 30.0
ANSWER_SECONDS = 900.0
"""A request may queue behind others, and a slow machine writes a few tokens a second."""
PATIENCE_SECONDS = 900.0
"""How long a server may be away or busy: enough to restart and load a large model from a slow disk."""
TRIES = 5
FIRST_WAIT_SECONDS, _LONGEST_WAIT_SECONDS = 0.25, 5.0
_BUSY = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)

Body = dict[str, JsonValue]
Shape = TypeVar("Shape", bound=BaseModel)

_ssl_context = cache(httpx.create_ssl_context)


class Failed(RunFailed):
    """One request failed, through its own fault or the server's. The words hold no address, so they may be stored."""

    retry_after = 0.0


class Refused(Failed):
    """The server says that the fault is the request's."""


class _Away(Failed):
    """The server is down or busy, and never looked at the request."""


@dataclass
class Link:
    """What all connections to one server share."""

    address: Address
    reached: bool = False
    """Until it has answered once, silence means a wrong address and not a restart."""
    outages: int = 0
    """How often it was found down. It may have come back with another model."""
    warned: bool = False


class Connection:
    """Each has a client of its own, because httpx's pool slows with the square of its size."""

    def __init__(self, link: Link) -> None:
        self.link = link
        self.client = httpx.AsyncClient(
            base_url=link.address.root,
            headers={"Authorization": f"Bearer {link.address.key}"} if link.address.key else {},
            limits=httpx.Limits(keepalive_expiry=2),  # servers hang up on a connection that idles for 5 s
            verify=_ssl_context(),
            trust_env=False,  # prompts go to the address given, and not through a proxy set for other programs
        )

    async def call(self, shape: type[Shape], path: str, body: Body | None = None, tries: int | None = TRIES) -> Shape:
        """POST a body, or GET without one, until the answer has this shape. A server that is away is waited for.

        `tries=None` is for a request that has been answered before, so that any failure of it is an outage.
        """
        link, faults, since, pause = self.link, 0, None, FIRST_WAIT_SECONDS
        while True:
            try:
                answer = await self._once(shape, path, body)
            except Failed as failure:
                faults += not isinstance(failure, _Away)
                if tries and (faults >= tries or isinstance(failure, Refused)):
                    raise
                since, wait = since or time.monotonic(), max(pause, failure.retry_after)
                if time.monotonic() + wait - since > PATIENCE_SECONDS:
                    advice = "What was stored is kept. Fix the server, and the same command resumes."
                    raise RunFailed(f"Gave up on the server at {link.address.host}. {failure}", advice) from None
                if pause > FIRST_WAIT_SECONDS and not link.warned:
                    link.warned = True
                    logging.getLogger(__name__).warning("Waiting for the server at %s. %s", link.address.host, failure)
                await asyncio.sleep(wait)
                pause = min(2 * pause, _LONGEST_WAIT_SECONDS)
            else:
                link.warned = False
                return answer

    async def find(self, shape: type[Shape], path: str, body: Body | None = None) -> Shape | None:
        """Ask for what only some servers offer."""
        try:
            return await self.call(shape, path, body, tries=1)
        except (Failed, BadInput):
            return None

    async def _once(self, shape: type[Shape], path: str, body: Body | None) -> Shape:
        address = self.link.address
        timeout = httpx.Timeout(LOOKUP_SECONDS if body is None else ANSWER_SECONDS, connect=CONNECT_SECONDS)
        try:
            response = await self.client.request("GET" if body is None else "POST", path, json=body, timeout=timeout)
        except httpx.RequestError as error:
            cause = address.quotable(str(error)).rstrip(".") or type(error).__name__
            if not self.link.reached:
                advice = "Start it, or fix --endpoint."
                raise RunFailed(f"No server answers at {address.host} ({cause}). {advice}") from None
            self.link.outages += 1
            unsent = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            raise (_Away if unsent else Failed)(f"The server did not answer ({cause}).") from None
        self.link.reached = True
        self.link.outages += response.status_code == HTTPStatus.SERVICE_UNAVAILABLE
        try:
            found = json.loads(response.text)  # pydantic's own parser refuses half of a surrogate pair
        except (ValueError, RecursionError):
            found = response.reason_phrase if response.is_error and "<html" in response.text else response.text
        if not response.is_success or (isinstance(found, dict) and found.get("error")):
            raise _failure(address, response, found)
        try:
            return shape.model_validate(found)
        except ValidationError as error:
            wrong = error.errors()[0]
            where, what = ".".join(map(str, wrong["loc"])) or "JSON", address.quotable(str(wrong["input"]))
            raise Failed(f"The server's answer has no valid {where}: {what}") from None


def _failure(address: Address, response: httpx.Response, said: object) -> Exception:
    status = response.status_code
    if status == HTTPStatus.UNAUTHORIZED:
        problem = "does not take the key in" if address.key else "wants a key. Put it in"
        return BadInput(f"The server at {address.host} (HTTP {status}) {problem} {KEY_VARIABLE}.")
    for key in ("error", "message"):
        said = said.get(key, said) if isinstance(said, dict) else said
    kind = _Away if status in _BUSY else Failed if response.is_server_error else Refused
    failure = kind(f"The server answered HTTP {status}: {address.quotable(str(said))}")
    failure.retry_after = float(wait) if (wait := response.headers.get("Retry-After", "")).isdecimal() else 0
    return failure
