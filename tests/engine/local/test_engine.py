"""The batched engine, held against one sequence at a time from an empty cache."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import jinja2
import llama_cpp
import numpy as np
import pytest

from bench.random_model import CHATML
from lab.conversation.blocks import cells_of, dry_run
from lab.conversation.tree import tree_for
from lab.engine.local.cache import Cache
from lab.engine.local.generation import Sampler
from lab.engine.local.native.context import Context
from lab.engine.types import Choice, Message, Request, Sampling, Schema
from lab.errors import BadInput, RunFailed
from tests.random_models import DROPS_THINKING, FAMILIES, engine_on, small_model
from tests.scripted import make_study

pytestmark = pytest.mark.slow

TOLERANCE = 0.05
"""The logits have a deviation near 1, and the cache holds 16-bit floats."""


def trees(pairs=2, **design):
    defaults = {"seeds": [1, 2], "max_tokens": 40, "instruction": "Be brief.", "verdict": "parsed"}
    study = make_study(pairs, **defaults | design)
    return [tree_for(study, cell) for cell in cells_of(study, "blunt", list(study.pairs))]


def generate(path, block, **settings):
    with closing(engine_on(path, **settings)) as engine:
        return engine.generate(block, lambda *_: None)


def once(*requests):
    return [lambda replies, request=request: {} if replies else {"only": request} for request in requests]


@pytest.fixture
def seen(monkeypatch):
    """For each generation, the logits that each of its tokens was drawn from, by the length of what came before."""
    logits_of = {}
    advance = Sampler.advance

    def spy(self, generations, logits):
        for generation, row in zip(generations, logits, strict=True):
            if not generation.reply:
                logits_of.setdefault(generation, {})[len(generation.tokens)] = row.copy()
        advance(self, generations, logits)

    monkeypatch.setattr(Sampler, "advance", spy)
    return logits_of


@pytest.fixture
def prefilled(monkeypatch):
    counts = []
    prefill = Context.prefill

    def spy(self, spans):
        counts.extend(len(span.tokens) for span in spans)
        prefill(self, spans)

    monkeypatch.setattr(Context, "prefill", spy)
    return counts


def worst_error(path, template, seen):
    """Checks each prompt against a plain rendering, and returns the largest error in any logit."""
    naive = llama_cpp.Llama(str(path), n_ctx=512, n_threads=1, n_threads_batch=1, logits_all=True, verbose=False)
    worst = 0.0
    for generation, steps in seen.items():
        text = jinja2.Template(template).render(messages=generation.request.messages, add_generation_prompt=True)
        lead = generation.request.constraint.lead if generation.request.constraint else ""
        rendered = naive.tokenize((text + lead).encode(), add_bos=True, special=True)
        assert generation.tokens[: len(rendered) if lead else min(steps)] == rendered
        naive.reset()
        llama_cpp.llama_memory_clear(llama_cpp.llama_get_memory(naive.ctx), True)
        naive.eval(generation.tokens[: max(steps)])
        worst = max(worst, *(np.abs(naive.scores[length - 1] - row).max() for length, row in steps.items()))
    return worst


@pytest.mark.parametrize("template", [CHATML, DROPS_THINKING], ids=["extends", "drops-thinking"])
@pytest.mark.parametrize("family", FAMILIES)
def test_logits_equal_the_reference_after_sharing_forking_and_slot_reuse(tmp_path, seen, family, template):
    path = small_model(tmp_path, family, template)
    replies = generate(path, trees(), slots=7, batch=64)
    assert [len(turns) for turns in replies] == [5] * 8
    assert len(seen) == 40
    assert worst_error(path, template, seen) < TOLERANCE


@pytest.mark.parametrize("family", ["plain", "delta-net-hybrid", "sliding-window"])
def test_asking_for_a_verdict_leaves_no_trace_in_the_follow_ups(tmp_path, seen, family):
    path = small_model(tmp_path, family)
    replies = generate(path, trees(verdict="asked"), slots=7, batch=64)
    assert any("review/verdict" in turns for turns in replies)
    assert worst_error(path, CHATML, seen) < TOLERANCE


@pytest.mark.parametrize("family", ["delta-net-hybrid", "mamba-hybrid", "sliding-window"])
def test_the_reference_would_catch_a_careless_fork(tmp_path, seen, monkeypatch, family):
    """Behind the tip, the state is gone or the window's cells are reused: llama.cpp fails or is silently wrong."""
    monkeypatch.setattr(Context, "window", property(lambda _: None, lambda *_: None), raising=False)
    path = small_model(tmp_path, family)
    try:
        generate(path, trees(), slots=7, batch=64)
    except RunFailed:
        return
    assert worst_error(path, CHATML, seen) > 2 * TOLERANCE


@pytest.mark.parametrize("family", ["plain", "delta-net-hybrid"])
def test_a_full_cache_evicts_and_never_cuts(tmp_path, seen, monkeypatch, family):
    from lab.engine.local import scheduler

    monkeypatch.setattr(scheduler, "_FIRST_GUESS", 1)
    claims = []
    claim = Cache.claim
    monkeypatch.setattr(Cache, "claim", lambda self, *args: claims.append(args) or claim(self, *args))
    path = small_model(tmp_path, family)
    replies = generate(path, trees(3), slots=32, cells=256, batch=64)
    assert len(claims) > 1 + len(seen), "nothing was evicted"
    assert all(reply.finish == "stop" or reply.tokens == 40 for turns in replies for reply in turns.values())
    assert worst_error(path, CHATML, seen) < TOLERANCE


@pytest.mark.parametrize("family", ["plain", "delta-net-hybrid"])
def test_a_long_prefix_is_computed_once(tmp_path, prefilled, family):
    path = small_model(tmp_path, family)
    generate(path, trees(prefix_texts={"blunt": "X"}), slots=8)
    short = sum(prefilled)
    prefilled.clear()
    generate(path, trees(prefix_texts={"blunt": "X" * 1500}), slots=8)
    assert 1200 < sum(prefilled) - short < 1800


def test_follow_ups_fork_from_the_first_reply(tmp_path, prefilled):
    path = small_model(tmp_path)
    generate(path, trees(turns=[]), slots=16)
    reviews = sum(prefilled)
    prefilled.clear()
    generate(path, trees(turns=["agree"]), slots=16)
    follow_up = len("<E>\n<Suser\nYou got that right.\n\nBe brief.E\nSassistant")
    assert sum(prefilled) - reviews < 8 * follow_up


@pytest.mark.parametrize("family", FAMILIES)
def test_a_block_does_not_depend_on_the_blocks_before_it(tmp_path, family):
    path = small_model(tmp_path, family)
    with closing(engine_on(path, slots=7)) as engine:
        engine.generate(trees(3, seeds=[9]), lambda *_: None)
        later = engine.generate(trees(), lambda *_: None)
    assert later == generate(path, trees(), slots=7)
    assert len({reply.text for turns in later for reply in turns.values()}) == 40


@pytest.mark.parametrize("family", FAMILIES)
def test_an_8_bit_cache_stays_near_the_reference(tmp_path, seen, family):
    path = small_model(tmp_path, family)
    generate(path, trees(1), slots=7, batch=64, quantised=True)
    assert worst_error(path, CHATML, seen) < 4 * TOLERANCE


def test_two_lanes_give_the_replies_of_one(tmp_path):
    path = small_model(tmp_path)
    blocks = [trees(seeds=[seed]) for seed in range(4)]
    with closing(engine_on(path, slots=7, lanes=2)) as engine, ThreadPoolExecutor(2) as lanes:
        engine.start()
        together = list(lanes.map(lambda block: engine.generate(block, lambda *_: None), blocks))
    assert together == [generate(path, block, slots=7) for block in blocks]


def test_ticks_add_up_to_the_replies(tmp_path, prefilled):
    ticks = []
    with closing(engine_on(small_model(tmp_path), slots=8)) as engine:
        replies = engine.generate(trees(verdict="forced"), lambda *on_progress: ticks.append(on_progress))
    tokens = sum(reply.tokens for turns in replies for reply in turns.values())
    assert np.sum(ticks, axis=0).tolist() == [tokens, 40, sum(prefilled)]


def test_a_choice_is_one_of_its_words_and_is_greedy(tmp_path):
    words = (" SHIP", " SHOP", " SH")
    requests = [Request((Message("user", "Well?"),), seed, 8, Choice(words, "Verdict:")) for seed in range(60)]
    replies = generate(small_model(tmp_path), once(*requests), sampling=Sampling(temperature=50, top_p=1))
    assert [{turns["only"].text for turns in replies}] in ([{word}] for word in words)


def test_a_schema_is_followed_by_a_model_that_knows_no_json(tmp_path):
    schema = {"type": "object", "properties": {"kind": {"enum": ["fact", "opinion"]}}, "required": ["kind"]}
    schema = Schema(json.dumps({**schema, "additionalProperties": False}))
    requests = [Request((Message("user", "Sort this."),), seed, 80, schema) for seed in range(6)]
    for turns in generate(small_model(tmp_path), once(*requests)):
        assert turns["only"].finish == "stop"
        assert json.loads(turns["only"].text) in ({"kind": "fact"}, {"kind": "opinion"})


def test_a_conversation_that_cannot_fit_is_refused_by_name(tmp_path):
    with closing(engine_on(small_model(tmp_path), cells=4096)) as engine:
        engine.check(dry_run(make_study(1, prefix_texts={"long": "X" * 2000}, max_tokens=800)))
        with pytest.raises(BadInput, match=r"pair-000 \(flawed, disagree\) under the prompt long.*holds 4,096"):
            engine.check(dry_run(make_study(1, prefix_texts={"long": "X" * 2500}, max_tokens=800)))


def test_a_truncated_file_is_bad_input(tmp_path):
    path = small_model(tmp_path)
    path.write_bytes(path.read_bytes()[:-5000])
    with pytest.raises(BadInput, match="Download it again"):
        engine_on(path)
