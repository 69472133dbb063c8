"""One HTTP connection to the server, with time-outs and bounded retries."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cache
from http import HTTPStatus
from typing import TypeVar

import httpx
from pydantic import BaseModel, JsonValue, ValidationError
from pydantic_core import from_json
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_exponential

from lab.engine.endpoint.address import KEY_VARIABLE, Address
from lab.errors import BadInput, RunFailed

CONNECT_SECONDS = 10.0
ANSWER_SECONDS = 900.0
"""A request may queue behind others, and a slow machine writes a few tokens a second."""
LOOKUP_SECONDS = 30.0
PATIENCE_SECONDS = 300.0
"""How long a server may be away or busy: enough to restart and load a large model."""
FAULTS = 5
"""How often a server that is there may fail one request."""
FIRST_WAIT_SECONDS = 0.25
_LONGEST_WAIT_SECONDS = 5.0
_AWAY = (HTTPStatus.BAD_GATEWAY, HTTPStatus.SERVICE_UNAVAILABLE, HTTPStatus.GATEWAY_TIMEOUT)
_BUSY = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)

Body = dict[str, JsonValue]
Shape = TypeVar("Shape", bound=BaseModel)

_ssl_context = cache(httpx.create_ssl_context)


class Refused(RunFailed):
    """The server will not do this, so asking again cannot help."""


class _Fault(Exception):
    """The server failed, and might not a second time."""

    retry_after = 0.0


class _Unavailable(_Fault):
    """The server is away or busy."""


@dataclass
class Link:
    """What all connections to one server share."""

    address: Address
    reached: bool = False
    """Until it has answered once, silence means a wrong address and not a restart."""
    failures: int = 0
    """How many requests the server has failed. It may have come back with another model."""
    warned: bool = False


class Connection:
    """Each has a client of its own, because httpx's pool slows with the square of its size."""

    def __init__(self, link: Link) -> None:
        self.link = link
        key = link.address.key
        self._client = httpx.AsyncClient(
            base_url=link.address.root,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            limits=httpx.Limits(keepalive_expiry=2),  # servers hang up on a connection that idles for 5 s
            verify=_ssl_context(),
            trust_env=False,  # prompts go to the address given, and not through a proxy set for other programs
        )

    async def aclose(self) -> None:
        await self._client.aclose()

    async def call(self, shape: type[Shape], path: str, body: Body | None = None) -> Shape:
        """POST a body, or GET without one, until the answer has this shape."""
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(_Fault),
            wait=_wait,
            stop=_patience(),
            before_sleep=self._warn,
            reraise=True,
        )
        try:
            answer: Shape = await retrying(self._once, shape, path, body)
        except _Fault as fault:
            raise RunFailed(
                f"Gave up on the server at {self.link.address.host}: {fault}",
                "What was stored is kept. Fix the server or lower --concurrency, and the same command resumes.",
            ) from None
        self.link.warned = False
        return answer

    async def find(self, shape: type[Shape], path: str, body: Body | None = None) -> Shape | None:
        """Ask for what only some servers offer."""
        try:
            return await self._once(shape, path, body)
        except _Unavailable:
            return await self.call(shape, path, body)
        except (_Fault, Refused, BadInput):
            return None

    async def _once(self, shape: type[Shape], path: str, body: Body | None) -> Shape:
        address = self.link.address
        timeout = httpx.Timeout(LOOKUP_SECONDS if body is None else ANSWER_SECONDS, connect=CONNECT_SECONDS)
        try:
            response = await self._client.request("GET" if body is None else "POST", path, json=body, timeout=timeout)
        except httpx.RequestError as error:
            cause = address.quotable(str(error)).rstrip(".") or type(error).__name__
            if not self.link.reached:
                raise RunFailed(
                    f"No server answers at {address.host} ({cause}). Start it, or fix --endpoint."
                ) from None
            self.link.failures += 1
            raise _Unavailable(f"it does not answer ({cause}).") from None
        self.link.reached = True
        if not response.is_success:
            self.link.failures += response.is_server_error
            raise _failure(address, response)
        try:
            return shape.model_validate_json(response.content)
        except ValidationError as error:
            wrong = ".".join(map(str, error.errors()[0]["loc"])) or "JSON"
            raise _Fault(f"its answer to {path} has no valid {wrong}: {_said(address, response)}") from None

    def _warn(self, state: RetryCallState) -> None:
        if state.attempt_number > 1 and not self.link.warned:
            self.link.warned = True
            logging.getLogger(__name__).warning("Waiting for the server at %s: %s", self.link.address.host, _of(state))


def _failure(address: Address, response: httpx.Response) -> Exception:
    status = response.status_code
    said = f"HTTP {status}: {_said(address, response)}"
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        problem = "does not take the key in" if address.key else "wants a key. Put it in"
        return BadInput(f"The server at {address.host} (HTTP {status}) {problem} {KEY_VARIABLE}.")
    if status in (*_AWAY, *_BUSY):
        fault = _Unavailable(said)
        fault.retry_after = _retry_after(response.headers.get("Retry-After", ""))
        return fault
    if response.is_server_error and status != HTTPStatus.NOT_IMPLEMENTED:
        return _Fault(said)
    return Refused(f"The server at {address.host} refused a request to {response.url.path.split('/')[-1]}. {said}")


def _said(address: Address, response: httpx.Response) -> str:
    try:
        found = from_json(response.content)
    except ValueError:
        is_page = "html" in response.headers.get("Content-Type", "")
        return address.quotable(response.reason_phrase if is_page and response.is_error else response.text)
    for key in ("error", "message"):
        found = found.get(key, found) if isinstance(found, dict) else found
    return address.quotable(str(found))


def _retry_after(header: str) -> float:
    """Given in seconds or as a date."""
    try:
        return float(header) if header[:1].isdigit() and "," not in header else _seconds_until(header)
    except (ValueError, OverflowError):
        return 0.0


def _seconds_until(date: str) -> float:
    return parsedate_to_datetime(date).timestamp() - time.time()


def _of(state: RetryCallState) -> _Fault:
    fault = state.outcome and state.outcome.exception()
    assert isinstance(fault, _Fault)
    return fault


def _wait(state: RetryCallState) -> float:
    return max(wait_exponential(FIRST_WAIT_SECONDS, _LONGEST_WAIT_SECONDS)(state), _of(state).retry_after)


def _patience() -> Callable[[RetryCallState], bool]:
    """Counted from the first failure, since a request may have run for long before it."""
    faults, since = 0, 0.0

    def stop(state: RetryCallState) -> bool:
        nonlocal faults, since
        since = since or time.monotonic()
        faults += not isinstance(_of(state), _Unavailable)
        return faults >= FAULTS or time.monotonic() + state.upcoming_sleep - since > PATIENCE_SECONDS

    return stop
