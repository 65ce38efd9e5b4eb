"""Download SmolLM2-135M-Instruct and write it as the GGUF file that `test_llama_cpp.py` serves.

    pip install gguf huggingface_hub
    python tests/support/smollm_gguf.py smollm.gguf

llama.cpp's own converter does the same for any model, but needs PyTorch.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy
from huggingface_hub import snapshot_download

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def write_gguf(folder, target):
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    add_vocabulary(writer, folder)
    add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def add_vocabulary(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    numbers = tokenizer["model"]["vocab"]
    kinds = [gguf.TokenType.NORMAL] * len(numbers)
    for added in tokenizer["added_tokens"]:
        kinds[added["id"]] = gguf.TokenType.CONTROL
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(numbers, key=numbers.get))
    writer.add_token_types(kinds)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def add_weights(writer, folder, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, weights in read_bfloat16(folder / "model.safetensors"):
        kind = name.split(".")[-2]
        if kind in heads:  # llama.cpp pairs a head's rows as neighbours, not by halves.
            halves = weights.reshape(heads[kind], 2, -1, weights.shape[1])
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        if weights.ndim == 2:
            weights = weights.astype(numpy.float16)
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weights)


def read_bfloat16(file):
    with file.open("rb") as stream:
        header = json.loads(stream.read(int.from_bytes(stream.read(8), "little")))
        data = stream.read()
    header.pop("__metadata__", None)
    for name, tensor in header.items():
        start, end = tensor["data_offsets"]
        upper_halves = numpy.frombuffer(data[start:end], numpy.uint16).astype(numpy.uint32)
        yield name, (upper_halves << 16).view(numpy.float32).reshape(tensor["shape"])


if __name__ == "__main__":
    files = snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"])
    write_gguf(Path(files), sys.argv[1])
