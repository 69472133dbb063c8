import asyncio
import threading

import pytest

from lab.engine.endpoint import connection
from lab.engine.endpoint.address import read_address
from lab.errors import BadInput, RunFailed
from tests.engine.endpoint.asking import ask, in_turn
from tests.mock_server import MockServer, Raw


@pytest.mark.parametrize("start", ["http://", "", " HTTP://"])
@pytest.mark.parametrize("end", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_an_address_may_be_written_in_any_usual_way(start, end):
    assert read_address(f"{start}127.0.0.1:8080{end}").root == "http://127.0.0.1:8080"
    assert read_address(f"{start}[::1]/proxy{end}").root == "http://[::1]/proxy"


@pytest.mark.parametrize(
    "url",
    [
        "http://me:secret@127.0.0.1",
        "me:secret@127.0.0.1",
        "http://127.0.0.1/v1?key=secret",
        "ftp://127.0.0.1/secret",
        "http://127.0.0.1:secret",
        "http://127.0.0.1:99999/secret",
        "http://a secret",
        "http:///secret",
    ],
)
def test_a_bad_address_is_refused_and_not_repeated(url):
    with pytest.raises(BadInput, match="--endpoint") as refusal:
        read_address(url)
    assert "secret" not in str(refusal.value)


def test_the_key_comes_from_its_own_variable_alone(serve, connect, monkeypatch):
    server = serve(key="secret")
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    with pytest.raises(BadInput, match="wants a key"):
        connect(server)
    assert server.keys == {None}
    for wrong in ("secret2", "secret\nkey", "secrét"):
        monkeypatch.setenv("LAB_API_KEY", wrong)
        with pytest.raises(BadInput, match="LAB_API_KEY") as refusal:
            connect(server)
        assert "secr" not in str(refusal.value)
    monkeypatch.setenv("LAB_API_KEY", "secret\r\n")
    assert ask(connect(server)).text.endswith("SHIP")


def test_a_servers_words_are_shown_without_the_key_or_control_codes(serve, connect, monkeypatch):
    monkeypatch.setenv("LAB_API_KEY", "sec/ret")
    server = serve(in_turn(Raw(400, '{"error": {"message": "\\u001b[2Jno\\nsec\\/ret"}}')))
    assert ask(connect(server)).cause == "The server answered HTTP 400: [2Jno [key]"


def test_nor_with_an_address(serve, connect):
    server = serve(in_turn(Raw(500, 'Post "http://127.0.0.1:9/completion": EOF, from 127.0.0.1:8')))
    assert ask(connect(server)).cause == 'The server answered HTTP 500: Post "[address]": EOF, from [address]'


def test_neither_a_redirect_nor_a_proxy_takes_a_request_elsewhere(serve, connect, monkeypatch):
    elsewhere = serve()
    monkeypatch.setenv("http_proxy", elsewhere.url)
    monkeypatch.setenv("no_proxy", "")
    redirect = Raw(307, "", {"Location": f"{elsewhere.url}/v1/chat/completions"})
    assert "HTTP 307" in ask(connect(serve(in_turn(redirect)))).cause
    assert not elsewhere.keys


def test_a_server_that_never_answered_is_not_waited_for(connect):
    with MockServer() as server:
        pass
    with pytest.raises(RunFailed, match=f"No server answers at 127.0.0.1:{server.port}"):
        connect(server)


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.slow
def test_a_server_that_is_away_or_busy_is_waited_for_but_not_for_ever(serve, connect, monkeypatch, caplog, status):
    server = serve(in_turn(*[Raw(status)] * (connection.TRIES + 1), "HOLD", Raw(status)))
    engine = connect(server)
    assert ask(engine).text == "HOLD"
    assert caplog.text.count("Waiting for the server") == 1
    monkeypatch.setattr(connection, "PATIENCE_SECONDS", 0.05)
    with pytest.raises(RunFailed, match="same command resumes"):
        ask(engine)


def test_retry_after_is_kept_to(serve, connect, monkeypatch):
    headers = ["7", "soon", "9999"]
    engine = connect(serve(in_turn(*(Raw(429, "", {"Retry-After": header}) for header in headers))))
    waits, sleep = [], asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: waits.append(seconds) or sleep(0))
    with pytest.raises(RunFailed, match="HTTP 429"):
        ask(engine)
    assert waits == [7, 0.01]


def test_a_request_that_hangs_is_sent_again(serve, connect, monkeypatch):
    again = threading.Event()

    def script(request):
        if len(server.requests) == 1:
            again.wait(20)
            return "SHIP"
        return "HOLD"

    server = serve(script)
    engine = connect(server)
    monkeypatch.setattr(connection, "ANSWER_SECONDS", 0.3)
    assert ask(engine).text == "HOLD"
    again.set()
