"""Hugging Face's transformers: the independent implementation that ours is checked against."""

import shutil
from functools import cache
from weakref import WeakValueDictionary

import torch
import transformers as hf

from transformer import load
from transformer.allocator import return_free_memory
from transformer.checkpoints.registry import SHORT_NAMES
from transformer.checkpoints.sources import folder_of, open_tokenizer

hf.logging.set_verbosity_error()
hf.logging.disable_progress_bar()

ANIMAL = "The animal didn't cross the street because it was too tired"
PRETRAINED = {
    "gpt2": hf.GPT2LMHeadModel,
    "distilgpt2": hf.GPT2LMHeadModel,
    "bert": hf.BertForMaskedLM,
    "t5": hf.T5ForConditionalGeneration,
    "smollm2": hf.LlamaForCausalLM,
    "smollm2-instruct": hf.LlamaForCausalLM,
}

GPT2 = {"n_embd": 24, "n_head": 3, "n_layer": 2, "n_positions": 96}
SIZES = {"hidden_size": 24, "num_hidden_layers": 2, "intermediate_size": 40}
BERT = SIZES | {"num_attention_heads": 3, "max_position_embeddings": 96}
LLAMA = SIZES | {"num_attention_heads": 4, "vocab_size": 49152, "max_position_embeddings": 96}
T5 = {
    "d_model": 24,
    "d_kv": 10,
    "d_ff": 40,
    "num_heads": 3,
    "num_layers": 2,
    "num_decoder_layers": 3,
    "relative_attention_num_buckets": 8,
    "relative_attention_max_distance": 12,
    "decoder_start_token_id": 0,
}
LLAMA3_ROPE = {
    "rope_type": "llama3",
    "rope_theta": 500.0,
    "factor": 4.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 32,
}
LINEAR_ROPE = {"rope_type": "linear", "rope_theta": 100.0, "factor": 3.0}
DISTILBERT = {"dim": 24, "n_layers": 2, "n_heads": 3, "hidden_dim": 40}
ROBERTA = BERT | {"vocab_size": 50270, "type_vocab_size": 1}
GRANITE = {
    "num_local_experts": 4,
    "num_key_value_heads": 2,
    "tie_word_embeddings": True,
    "embedding_multiplier": 3.0,
    "attention_multiplier": 0.3,
    "residual_multiplier": 0.4,
    "logits_scaling": 2.0,
}
UNTIED = {"tie_word_embeddings": False}

# name: (the model whose tokenizer it borrows, its class, its config)
TINY = {
    "gpt2": ("gpt2", hf.GPT2LMHeadModel, GPT2),
    "gpt2-untied": (
        "gpt2",
        hf.GPT2LMHeadModel,
        GPT2 | UNTIED | {"n_inner": 20, "activation_function": "relu", "scale_attn_weights": False},
    ),
    "bert": ("bert", hf.BertForMaskedLM, BERT),
    "bert-untied": ("bert", hf.BertForMaskedLM, BERT | UNTIED),
    "bert-headless": ("bert", hf.BertModel, BERT),
    "t5": ("t5", hf.T5ForConditionalGeneration, T5),
    "t5-gated": (
        "t5",
        hf.T5ForConditionalGeneration,
        T5 | UNTIED | {"feed_forward_proj": "gated-gelu"},
    ),
    "t5-encoder": ("t5", hf.T5EncoderModel, T5),
    "llama": (
        "smollm2",
        hf.LlamaForCausalLM,
        LLAMA | {"num_key_value_heads": 2, "tie_word_embeddings": True},
    ),
    "llama-stretched": (
        "smollm2",
        hf.LlamaForCausalLM,
        LLAMA
        | {
            "head_dim": 16,
            "attention_bias": True,
            "mlp_bias": True,
            "rope_parameters": LLAMA3_ROPE,
        },
    ),
    "qwen2": ("smollm2", hf.Qwen2ForCausalLM, LLAMA | {"num_key_value_heads": 2}),
    "qwen3": ("smollm2", hf.Qwen3ForCausalLM, LLAMA | {"num_key_value_heads": 2, "head_dim": 8}),
    "neox": ("smollm2", hf.GPTNeoXForCausalLM, LLAMA | {"rotary_pct": 0.7}),
    "neox-serial": (
        "smollm2",
        hf.GPTNeoXForCausalLM,
        LLAMA | {"rotary_pct": 1.0, "use_parallel_residual": False},
    ),
    "granite": ("smollm2", hf.GraniteMoeForCausalLM, LLAMA | GRANITE),
    "distilbert": ("bert", hf.DistilBertForMaskedLM, DISTILBERT),
    "roberta": ("gpt2", hf.RobertaForMaskedLM, ROBERTA),
    "xlm-roberta": ("t5", hf.XLMRobertaForMaskedLM, ROBERTA | {"pad_token_id": 0}),
    "llama-linear": ("smollm2", hf.LlamaForCausalLM, LLAMA | {"rope_parameters": LINEAR_ROPE}),
}


def folder(name):
    return folder_of(SHORT_NAMES[name])


def open_with(model_class, path):
    return model_class.from_pretrained(
        path, dtype=torch.float32, attn_implementation="eager"
    ).eval()


# A pretrained model takes half a gigabyte, so only the latest is kept, and those that a test holds.
_in_use, _latest = WeakValueDictionary(), []


def release():
    if _latest:
        _latest.clear()
        return_free_memory()


def _pretrained(key, open_model):
    if (model := _in_use.get(key)) is None:
        release()
        model = _in_use[key] = open_model()
    _latest[:] = [model]
    return model


def _load(name):
    return load(name, device="cpu")


_small = cache(_load)


def ours(name):
    return _pretrained(("ours", name), lambda: _load(name)) if name in PRETRAINED else _small(name)


def theirs(name):
    return _pretrained(("theirs", name), lambda: open_with(PRETRAINED[name], folder(name)))


@cache
def our_tokenizer(name):
    """Without the weights."""
    return open_tokenizer(SHORT_NAMES[name]) if name in PRETRAINED else ours(name).tokenizer


@cache
def tokenizer(name):
    return hf.AutoTokenizer.from_pretrained(folder(name))


def tiny_tokenizer(name, path):
    """RoBERTa's puts its own tokens around the borrowed ones."""
    return hf.AutoTokenizer.from_pretrained(path) if "roberta" in name else tokenizer(TINY[name][0])


@torch.no_grad()
def randomize(model):
    """Fresh norms are all ones and biases all zeros, which would hide a mix-up among them."""
    for key, parameter in model.named_parameters():
        is_gain = parameter.ndim == 1 and key.endswith("weight")
        parameter.normal_(mean=1.0 if is_gain else 0.0, std=0.25)


def save_tiny(name, path, dtype=torch.float32, **saving):
    donor, model_class, settings = TINY[name]
    torch.manual_seed(0)
    model = model_class(model_class.config_class(**settings))
    randomize(model)
    model.to(dtype).save_pretrained(path, **saving)
    for file in folder(donor).iterdir():
        if file.stem in ("tokenizer", "tokenizer_config", "vocab", "merges"):
            shutil.copyfile(file, path / file.name)
    return path


@torch.no_grad()
def run(model, text_tokenizer, text, target=None, pair=None):
    inputs = dict(text_tokenizer(text, pair, return_tensors="pt"))
    if target is not None:
        inputs["labels"] = text_tokenizer(target, return_tensors="pt").input_ids
    return model(**inputs, output_attentions=True, output_hidden_states=True)


@cache
def outputs(name, text, target=None):
    return run(theirs(name), tokenizer(name), text, target)


def assert_close(actual, expected, within, what=""):
    assert actual.shape == expected.shape, what
    error = float((actual - expected).abs().max())
    assert error <= within, f"{what} differs by {error}"
