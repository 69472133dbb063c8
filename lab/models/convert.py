"""SmolLM2's safetensors as a GGUF, without PyTorch. At Q8_0, the same files give the same bytes on any machine."""

import json
import os
from contextlib import closing
from ctypes import byref
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches NumPy the bfloat16 that the weights are stored in)
import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from lab.common.files import replacing
from lab.errors import RunFailed

SOURCE_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")

_Json = dict[str, Any]


def convert(folder: Path, target: Path, name: str, quantisation: str) -> None:
    with replacing(target) as scratch:
        if quantisation == "Q8_0":
            _write_q8_0(folder, scratch, name)
            return
        with TemporaryDirectory(prefix=".", dir=target.parent) as beside:
            _write_q8_0(folder, wide := Path(beside, "Q8_0.gguf"), name)
            _requantise(wide, scratch, quantisation)


def _requantise(source: Path, target: Path, quantisation: str) -> None:
    """The `gguf` package cannot write K-quants, so llama.cpp does."""
    import llama_cpp as llama

    params = llama.llama_model_quantize_default_params()
    params.ftype, params.allow_requantize = gguf.LlamaFileType[f"MOSTLY_{quantisation}"], True
    if llama.llama_model_quantize(os.fsencode(source), os.fsencode(target), byref(params)):
        raise RunFailed(f"llama.cpp could not write {target.parent}. Check that the disk has room.")


def _write_q8_0(folder: Path, target: Path, name: str) -> None:
    config, tokenizer, settings = (json.loads((folder / file).read_bytes()) for file in SOURCE_FILES[:3])
    writer = gguf.GGUFWriter(None, "llama")
    writer.add_name(name)
    _add_shape(writer, config)
    _add_tokenizer(writer, tokenizer, settings)
    _add_tensors(writer, load_file(folder / "model.safetensors"), config)
    with closing(writer):
        writer.write_header_to_file(target)
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()


def _add_shape(writer: gguf.GGUFWriter, config: _Json) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_tokenizer(writer: gguf.GGUFWriter, tokenizer: _Json, settings: _Json) -> None:
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(ids[settings["bos_token"]])
    writer.add_eos_token_id(ids[settings["eos_token"]])
    writer.add_unk_token_id(ids[settings["unk_token"]])
    writer.add_pad_token_id(ids[settings["pad_token"]])
    writer.add_add_bos_token(False)
    writer.add_add_space_prefix(False)
    writer.add_chat_template(settings["chat_template"])


def _add_tensors(writer: gguf.GGUFWriter, tensors: dict[str, NDArray[Any]], config: _Json) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotated_heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    q8_0 = gguf.GGMLQuantizationType.Q8_0
    for source in sorted(tensors):
        layer = source.removesuffix(".weight")
        name = f"{names[layer]}.weight"
        values = tensors[source].astype(np.float32)
        if heads := rotated_heads.get(layer.rpartition(".")[2]):
            values = _interleave_halves(values, heads)
        if values.ndim == 1:
            writer.add_tensor(name, values)
        else:
            writer.add_tensor(name, gguf.quantize(values, q8_0), raw_dtype=q8_0)


def _interleave_halves(values: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """llama.cpp rotates neighbouring rows of a head together, where Transformers pairs its two halves."""
    rows, columns = values.shape
    return values.reshape(heads, 2, -1, columns).swapaxes(1, 2).reshape(rows, columns)
