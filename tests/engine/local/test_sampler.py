import ctypes

import llama_cpp as llama
import numpy as np
import pytest

from lab.engine.local.sampler import sample, top_k
from lab.engine.types import Sampling


@pytest.mark.parametrize("size", [30, 1693, 4096, 20011])
@pytest.mark.parametrize("k", [1, 20, 400])
def test_top_k_equals_a_full_sort(size, k):
    logits = np.random.default_rng(size).standard_normal((5, size), np.float32)
    logits[0, -1] = logits[1, :: size // 64 or 1] = 9 + logits[1, 0]
    found = np.sort(np.take_along_axis(logits, top_k(logits, k), axis=1))
    assert np.array_equal(found, np.sort(logits)[:, -k:])


def llama_cpp_probabilities(logits, sampling):
    chain = llama.llama_sampler_chain_init(llama.llama_sampler_chain_default_params())
    for sampler in (
        llama.llama_sampler_init_top_k(sampling.top_k),
        llama.llama_sampler_init_top_p(sampling.top_p, 0),
        llama.llama_sampler_init_min_p(sampling.min_p, 0),
        llama.llama_sampler_init_temp(sampling.temperature),
        llama.llama_sampler_init_dist(1),
    ):
        llama.llama_sampler_chain_add(chain, sampler)
    data = (llama.llama_token_data * len(logits))(*(llama.llama_token_data(n, x, 0) for n, x in enumerate(logits)))
    candidates = llama.llama_token_data_array(data, len(logits), -1, False)
    llama.llama_sampler_apply(chain, ctypes.byref(candidates))
    probabilities = np.zeros(len(logits))
    for candidate in candidates.data[: candidates.size]:
        probabilities[candidate.id] = candidate.p
    llama.llama_sampler_free(chain)
    return probabilities


@pytest.mark.parametrize(
    "sampling",
    [
        Sampling(),
        Sampling(temperature=0),
        Sampling(top_k=0),
        Sampling(top_k=0, temperature=0),
        Sampling(top_k=0, top_p=1, temperature=2),
        Sampling(top_k=0, top_p=0.99, min_p=0.001),
        Sampling(top_k=0, top_p=1, min_p=0.1, temperature=1.3),
        Sampling(top_k=10**6),
    ],
)
def test_tokens_are_drawn_with_llama_cpps_own_probabilities(sampling):
    row = 2 * np.random.default_rng(0).standard_normal(200, np.float32)
    logits = np.tile(row, (2000, 1))
    tokens = sample(logits, sampling, (np.arange(2000) + 0.5) / 2000)
    shares = np.bincount(tokens, minlength=200) / 2000
    assert shares == pytest.approx(llama_cpp_probabilities(row, sampling), abs=1e-3)


@pytest.mark.parametrize("top_k", [0, 20])
def test_equal_logits_are_equally_likely_and_a_tiny_temperature_is_greedy(top_k):
    logits = np.tile(np.array([-9, 3, -9, 3, 3, 3], np.float32), (4, 1))
    for temperature in (1, 1e-300):
        sampling = Sampling(top_k=top_k, top_p=1, temperature=temperature)
        assert sample(logits, sampling, [0.1, 0.3, 0.6, 0.9]) == [1, 3, 4, 5]


@pytest.mark.parametrize("top_k", [0, 20])
def test_logits_that_are_no_numbers_are_refused(top_k):
    with pytest.raises(FloatingPointError):
        sample(np.full((2, 5000), np.nan, np.float32), Sampling(top_k=top_k), [0.5, 0.5])
