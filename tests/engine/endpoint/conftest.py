from contextlib import ExitStack, closing

import pytest

from lab.engine.endpoint import connection
from lab.engine.endpoint.engine import EndpointEngine
from lab.engine.types import Sampling
from tests.mock_server import MockServer


@pytest.fixture(autouse=True)
def short_waits_and_no_key(monkeypatch):
    monkeypatch.setattr(connection, "FIRST_WAIT_SECONDS", 0.005)
    monkeypatch.setattr(connection, "PATIENCE_SECONDS", 60)
    monkeypatch.delenv("LAB_API_KEY", raising=False)


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def serve(stack):
    return lambda *script, **settings: stack.enter_context(MockServer(*script, **settings))


@pytest.fixture
def connect(stack):
    def connect(server, model="30b", concurrency=None, **sampling):
        return stack.enter_context(closing(EndpointEngine(server.url, model, Sampling(**sampling), concurrency)))

    return connect
