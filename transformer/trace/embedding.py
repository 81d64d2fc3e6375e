"""Sentence vectors of many texts at once, with no trace kept."""

from collections.abc import Sequence

import torch
from torch import Tensor

from transformer.errors import InputError
from transformer.model import Config, Transformer
from transformer.text import Tokenizer
from transformer.trace.inputs import padded
from transformer.trace.labelled import LabelledInputs
from transformer.trace.recording import arguments_for


def require_poolable(config: Config, tokenizer: Tokenizer) -> None:
    if refusal := tokenizer.input_format.pooling_refusal:
        raise InputError(f"This model's sentence vector cannot be made. {refusal}")
    if config.predicts:
        raise InputError(
            "This model ends in logits, and not in one vector for a whole text. Use a sentence "
            "model, such as minilm, or take each token's vector from trace."
        )
    if not config.pools:
        raise InputError(
            "This checkpoint has no modules.json that says how its tokens' vectors are pooled. "
            "Use a sentence model, such as minilm, or take each token's vector from trace."
        )


def pooled_token_limit(config: Config, tokenizer: Tokenizer) -> int:
    return min(config.context, tokenizer.input_format.max_pooled_tokens or config.context)


@torch.no_grad()
def sentence_vectors(network: Transformer, texts: Sequence[LabelledInputs]) -> Tensor:
    """[text, d_model], from one batch in which the shorter texts are padded."""
    equally_long = padded([text.inputs for text in texts], network.config.pad_id or 0)
    rows = [
        arguments_for(network, text.padded_to(inputs))
        for text, inputs in zip(texts, equally_long, strict=True)
    ]
    batch = {name: torch.stack([row[name] for row in rows]) for name in rows[0]}
    return network.pool(network(**batch), batch["attention_mask"])
