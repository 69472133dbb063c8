import json
import threading

import pytest

from lab.errors import BadInput, RunFailed
from lab.run.job import Options, make_job
from lab.store.find import find_run
from lab.store.run import Run
from lab.study.save import save_study
from tests.mock_server import Raw
from tests.scripted import ScriptedEngine, Silent, good_reviewer, make_study, plan_of, run_study, system_of

pytestmark = pytest.mark.slow


def rows(run):
    return sorted(json.dumps([block.prefix, row]) for block in run.stored_blocks() for row in run.read(block))


def test_a_server_is_asked_just_what_an_engine_in_process_is(tmp_path, serve, connect):
    study, server, scripted = make_study(6, seeds=[1, 2]), serve(), ScriptedEngine()

    class Counting(Silent):
        replies = tokens = 0
        lock = threading.Lock()

        def on_progress(self, tokens, replies, read=0):
            with self.lock:
                self.tokens, self.replies = self.tokens + tokens, self.replies + replies

    counting = Counting()
    run = run_study(tmp_path, study, connect(server), watcher=counting)
    assert rows(run) == rows(run_study(tmp_path, study, scripted))
    assert sorted(map(repr, server.requests)) == sorted(map(repr, scripted.requests))
    assert (counting.replies, counting.tokens) == (240, sum(json.loads(row)[1]["tokens"] for row in rows(run)))


def test_follow_ups_go_before_later_reviews(tmp_path, serve, connect):
    server = serve()
    run_study(tmp_path, make_study(2, prefix_texts={}), connect(server, concurrency=1))
    assert [len(request.messages) for request in server.requests] == [1, 3, 3, 3, 3] * 4


def test_blocks_share_the_connections_and_fill_them(tmp_path, serve, connect):
    together = threading.Barrier(128, timeout=30)
    server = serve(lambda request: (together.wait(), good_reviewer(request))[1])
    assert run_study(tmp_path, make_study(64, turns=[]), connect(server, concurrency=128)).finished
    assert (server.most_busy, len(server.requests)) == (128, 256)


def test_a_slow_reply_holds_up_neither_its_block_nor_the_next(tmp_path, serve, connect):
    rest_done = threading.Event()

    def script(request):
        if len(server.requests) == 2 * 4 * 5 - 4:
            rest_done.set()
        if plan_of(request) == (0, "flawed") and not system_of(request):
            assert rest_done.wait(20)
        return good_reviewer(request)

    server = serve(script)
    assert run_study(tmp_path, make_study(2), connect(server, concurrency=2)).finished
    assert [plan_of(request) for request in server.requests[-4:]] == [(0, "flawed")] * 4


@pytest.mark.parametrize("away", [False, True])
def test_a_tick_that_raises_stops_it_while_it_waits(tmp_path, serve, connect, away):
    over = threading.Event()
    server = serve(lambda _: Raw(503, "", {"Retry-After": "50"}) if away else (over.wait(), "SHIP")[1])

    class Interrupting(Silent):
        def on_progress(self, tokens, replies, read=0):
            if server.requests:
                raise KeyboardInterrupt

    engine = connect(server)
    with pytest.raises(KeyboardInterrupt):
        run_study(tmp_path, make_study(), engine, "run", watcher=Interrupting())
    engine.close()
    over.set()
    assert not Run(tmp_path, "run").stored_blocks()


def restarting(serve, after, weights):
    """A server that is restarted with these weights at its `after`th request. Its replies name its weights."""
    once = threading.Lock()

    def script(request):
        if len(server.requests) >= after and once.acquire(blocking=False):
            server.__exit__()
            server.weights = weights
            server.__enter__()
        return f"{server.weights}\n{good_reviewer(request)}"

    server = serve(script)
    return server


def test_a_restart_is_ridden_out(tmp_path, serve, connect):
    run = run_study(tmp_path, make_study(), connect(restarting(serve, 30, "simulated")))
    assert (run.finished, len(rows(run))) == (True, 80)


def test_other_weights_under_the_same_name_are_neither_mixed_in_nor_resumed_nor_reused(tmp_path, serve, connect):
    server, study = restarting(serve, 30, "swapped"), make_study(2)
    with pytest.raises(RunFailed, match="now has another model"):
        run_study(tmp_path, study, connect(server, concurrency=1), "run")
    assert [json.loads(row)[1]["text"].split()[0] for row in rows(Run(tmp_path, "run"))] == ["simulated"] * 20
    with pytest.raises(BadInput, match="answers differently"):
        run_study(tmp_path, study, connect(server), "run")
    assert all("swapped" in row for row in rows(run_study(tmp_path, study, connect(server), "other")))
    elsewhere = serve()
    assert run_study(tmp_path, study, connect(elsewhere, concurrency=9), "run").finished
    assert len(elsewhere.requests) == 20


@pytest.mark.parametrize(
    ("models", "given", "chosen"),
    [
        (["/srv/private/m.gguf"], None, "m.gguf"),
        (["m"], "4b", "m"),
        (["a", "org/b"], "org/b", "org/b"),
        (["a", "b:latest"], "b", "b:latest"),
        (["a", "/srv/private/m.gguf"], "m.gguf", "m.gguf"),
        (["a", "Qwen3-4B-Instruct-2507-Q4_K_M.gguf"], "4b", "Qwen3-4B-Instruct-2507-Q4_K_M.gguf"),
    ],
)
def test_the_run_names_the_model_that_answers(tmp_path, serve, models, given, chosen):
    job = make_job(tmp_path, make_study(), Options(model=given, endpoint=serve(models=models).url))
    assert job.study.design.model == chosen
    assert job.departures == (f"The model is {chosen}, and the design names scripted.",)


@pytest.mark.parametrize(
    ("models", "given", "message"),
    [(["a", "b"], None, "from: a, b$"), (["a"], "b", "from: a$"), ([], "30b", "lists no model")],
)
def test_otherwise_the_choices_are_listed(tmp_path, serve, models, given, message):
    with pytest.raises(BadInput, match=message):
        make_job(tmp_path, make_study(), Options(model=given, endpoint=serve(models=models).url))


def test_run_and_replay_keep_no_key_address_or_folder(tmp_path, lab, serve, monkeypatch):
    monkeypatch.setenv("LAB_API_KEY", "a-secret-key")
    server = serve(key="a-secret-key", models=["/srv/private/m.gguf"])
    save_study(make_study(), tmp_path)
    ran = lab("run", "--study", tmp_path, "--endpoint", f"{server.url}/v1")
    replayed = lab("replay", "--study", tmp_path, "--endpoint", server.url)
    assert (ran.exit_code, replayed.exit_code) == (0, 0)
    assert "exact replay is not promised" in replayed.output
    assert find_run(tmp_path, None).manifest.study.design.model == "m.gguf"
    kept = ran.output.encode() + b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert not any(private.encode() in kept for private in ("a-secret-key", "127.0.0.1", "/srv/private"))
