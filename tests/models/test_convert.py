"""The real `tiny`, which is downloaded the first time."""

from dataclasses import replace

import pytest
from huggingface_hub import constants
from llama_cpp import Llama

from lab.models.presets import PRESETS
from lab.models.pull import pull
from lab.models.weights import weights_hash

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def converted(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LAB_CACHE", str(tmp_path_factory.mktemp("converted")))
        return pull("tiny")


@pytest.fixture(scope="module")
def model(converted):
    model = Llama(str(converted), n_threads=1, n_threads_batch=1, verbose=False)
    yield model
    model.close()


def test_text_becomes_the_tokens_that_the_models_own_tokenizer_gives(model):
    text = "<|im_start|>user\nShip 12345 rows, don't  wait — naïve 🚀<|im_end|>\n"
    # From the `tokenizers` package and the model's tokenizer.json. There is no BOS.
    ids = "1 4093 198 67 974 216 33 34 35 36 37 10055 28 1326 982 216 5847 1841 15486 46494 15107 244 218 2 198"
    assert model.tokenize(text.encode(), add_bos=True, special=True) == list(map(int, ids.split()))


def test_it_answers_through_its_own_template_and_stops(model):
    question = [{"role": "user", "content": "What is the capital of France?"}]
    (choice,) = model.create_chat_completion(question, temperature=0, max_tokens=20)["choices"]
    assert (choice["message"]["content"], choice["finish_reason"]) == ("The capital of France is Paris.", "stop")


def test_it_can_copy_which_needs_positions_to_be_rotated_rightly(model):
    (choice,) = model("alpha bravo kiwi delta seven. " * 2 + "alpha bravo", temperature=0, max_tokens=6)["choices"]
    assert choice["text"].startswith(" kiwi delta seven.")


def test_converting_again_needs_no_network_and_gives_the_same_bytes(converted, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    again = pull("tiny")
    assert again != converted
    assert weights_hash(again) == weights_hash(converted)
    assert list(again.parent.iterdir()) == [again]


def test_another_quantisation_is_smaller_still_answers_and_leaves_nothing_behind(converted, monkeypatch):
    monkeypatch.setitem(PRESETS, "tiny", replace(PRESETS["tiny"], converted_to="Q5_K_S"))
    path = pull("tiny")
    assert [each.name for each in path.parent.iterdir()] == ["SmolLM2-135M-Instruct-Q5_K_S.gguf"]
    assert path.stat().st_size < 0.8 * converted.stat().st_size
    model = Llama(str(path), n_threads=1, n_threads_batch=1, verbose=False)
    assert "Paris" in model("The capital of France is", temperature=0, max_tokens=4)["choices"][0]["text"]
