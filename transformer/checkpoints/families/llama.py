"""Llama and its relatives: a decoder with rotary positions, RMSNorm and a gated MLP."""

import math
from dataclasses import replace
from typing import Any

from transformer.checkpoints.families.family import (
    AT_THE_LAST_TOKEN,
    Classifier,
    Family,
    activation,
    require,
)
from transformer.errors import InputError
from transformer.model import Config

MODULES = {
    "token_table": "embed_tokens",
    "decoder.blocks.{}.attn_norm": "layers.{}.input_layernorm",
    "decoder.blocks.{}.attn.query": "layers.{}.self_attn.q_proj",
    "decoder.blocks.{}.attn.key": "layers.{}.self_attn.k_proj",
    "decoder.blocks.{}.attn.value": "layers.{}.self_attn.v_proj",
    "decoder.blocks.{}.attn.output": "layers.{}.self_attn.o_proj",
    "decoder.blocks.{}.mlp_norm": "layers.{}.post_attention_layernorm",
    "decoder.blocks.{}.mlp.widen": "layers.{}.mlp.gate_proj",
    "decoder.blocks.{}.mlp.linear": "layers.{}.mlp.up_proj",
    "decoder.blocks.{}.mlp.narrow": "layers.{}.mlp.down_proj",
    "decoder.final_norm": "norm",
    "output_table": "lm_head",
}


def rope_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Older files keep rope_theta at the top and the rest in rope_scaling."""
    return settings | dict(settings.get("rope_scaling") or settings.get("rope_parameters") or {})


def config(settings: dict[str, Any]) -> Config:
    rope = rope_settings(settings)
    require(rope, rope_interleaved=False, partial_rotary_factor=1.0)
    width, heads = settings["hidden_size"], settings["num_attention_heads"]
    plain = Config(
        vocab_size=settings["vocab_size"],
        context=settings.get("max_position_embeddings", 2048),
        d_model=width,
        n_heads=heads,
        n_kv_heads=settings.get("num_key_value_heads") or heads,
        d_head=settings.get("head_dim") or width // heads,
        d_mlp=settings["intermediate_size"],
        decoder_layers=settings["num_hidden_layers"],
        norm="rms",
        norm_eps=settings.get("rms_norm_eps", 1e-6),
        positions="rotary",
        position_base=rope.get("rope_theta", 10_000.0),
        attn_bias=settings.get("attention_bias", False),
        activation=activation(settings.get("hidden_act", "silu")),
        gated=True,
        mlp_bias=settings.get("mlp_bias", False),
        tied=settings.get("tie_word_embeddings", False),
    )
    return replace(plain, rotary_slowdown=slowdown(rope, plain))


def slowdown(rope: dict[str, Any], config: Config) -> tuple[float, ...] | None:
    """How much slower than usual each pair turns, in a model stretched to longer texts."""
    kind = rope.get("rope_type") or rope.get("type") or "default"
    pairs = range(config.d_rotary // 2)
    if kind == "default":
        return None
    if kind == "linear":
        return tuple(float(rope["factor"]) for _ in pairs)
    if kind != "llama3":
        raise InputError(f"the rotary scaling {kind!r} is not supported.")

    def blended(pair: int) -> float:
        # Pairs that turned many times in the original context keep their speed.
        wavelength = 2 * math.pi * config.position_base ** (2 * pair / config.d_rotary)
        turns = rope["original_max_position_embeddings"] / wavelength
        few, many = rope["low_freq_factor"], rope["high_freq_factor"]
        kept = min(1.0, max(0.0, (turns - few) / (many - few)))
        return float(1 / (kept + (1 - kept) / rope["factor"]))

    return tuple(map(blended, pairs))


LLAMA = Family(
    config=config,
    modules=lambda _: MODULES,
    prefix="model",
    body=r"embed_tokens|layers|norm|lm_head",
    ignored=r".*rotary_emb\.inv_freq",
    tokenizer_class="TokenizersBackend",
    token_ids={"eos_token_id": 2},
    classifier=AT_THE_LAST_TOKEN,
    tagger=Classifier("score", "each"),
)
