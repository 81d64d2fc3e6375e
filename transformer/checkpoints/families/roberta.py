"""RoBERTa and XLM-RoBERTa: BERT, with positions that start after the padding id."""

from dataclasses import replace
from typing import Any

from torch import Tensor

from transformer.checkpoints.families import bert
from transformer.checkpoints.families.family import Classifier, Family, require
from transformer.model import Config

MODULES = bert.MODULES | {
    "output_dense": "lm_head.dense",
    "output_norm": "lm_head.layer_norm",
    "output_table": "lm_head.decoder",
    "output_bias": "lm_head.decoder.bias",
}


def _unused_positions(settings: dict[str, Any]) -> int:
    return int(settings.get("pad_token_id", 1)) + 1


def config(settings: dict[str, Any]) -> Config:
    require(settings, hidden_act="gelu")  # its head has GELU whatever its layers have
    plain = bert.config(settings)
    return replace(plain, context=plain.context - _unused_positions(settings))


def convert(our_name: str, tensor: Tensor, _: Config, settings: dict[str, Any]) -> Tensor:
    return tensor[_unused_positions(settings) :] if "position_table" in our_name else tensor


ROBERTA = Family(
    config=config,
    modules=lambda _: MODULES,
    prefix="roberta",
    body=r"embeddings|encoder|lm_head",
    ignored=bert.BERT.ignored,
    tokenizer_class="RobertaTokenizer",
    token_ids={"pad_token_id": 1},
    tidy_key=lambda key: MODULES["output_bias"] if key == "lm_head.bias" else key,
    convert=convert,
    classifier=Classifier("classifier.out_proj", "first", "classifier.dense", "tanh"),
)
XLM_ROBERTA = replace(ROBERTA, tokenizer_class="XLMRobertaTokenizer")
