"""Ablation, or switching a head off: what it gathered (its z) is replaced by zeros or its mean."""

import contextlib
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple, cast

import torch
from torch import Tensor

from transformer.analysis.goal import Goal
from transformer.analysis.heads import probe_inputs
from transformer.analysis.sweep import Sweep
from transformer.errors import InputError
from transformer.images.photographs import DEFAULT_PHOTOGRAPH, PHOTOGRAPHS
from transformer.model import Config, Transformer
from transformer.text import Vocabulary, as_tokenizer
from transformer.text.whole_words import WordTokenizer
from transformer.trace import Inputs, Trace, label_tokens, record, tensor_name
from transformer.trace.intervention import Intervention

if TYPE_CHECKING:
    from transformer.images.preprocessing import ImageProcessor

# A mean over the prompt itself would let later tokens leak into earlier ones, and would change
# with every token that is generated.
PASSAGE = (
    "The rain had stopped by noon, so we walked down to the harbour and watched the boats come in. "
    "An old man was selling apples from a cart. My sister asked him how much they cost, and he "
    "said that she could have three for nothing if she told him a good story. Nobody knows why."
)
MAX_PASSAGE_TOKENS = 128

Means = Mapping[str, Tensor]  # the name of a z -> [head, d_k]


class Head(NamedTuple):
    part: str  # encoder, decoder or cross
    layer: int
    number: int

    @property
    def z(self) -> str:
        return z_name(self.part, self.layer)

    def spelled(self, config: Config) -> str:
        """8.10 in the last stack's self-attention; encoder.2.3 or cross.2.3 elsewhere."""
        part = "" if self.part == config.last_stack else f"{self.part}."
        return f"{part}{self.layer}.{self.number}"


def z_name(part: str, layer: int) -> str:
    stack, sublayer = ("decoder", "cross") if part == "cross" else (part, "attn")
    return tensor_name(stack, layer, sublayer, "z")


def depths(config: Config) -> dict[str, int]:
    """The parts of the model that have heads, each with its number of layers."""
    return config.stacks | ({"cross": config.decoder_layers} if config.has_cross_attention else {})


def z_names(config: Config, part: str) -> list[str]:
    return [z_name(part, layer) for layer in range(depths(config)[part])]


def parse_heads(text: str, config: Config) -> tuple[Head, ...]:
    """The heads in a list such as `8.10,cross.2.3`, passing over any that this model lacks."""
    heads = set()
    for item in text.split(","):
        if match := re.fullmatch(r"(?:([a-z]+)\.)?(\d{1,4})\.(\d{1,4})", item.strip(), re.ASCII):
            head = Head(match[1] or config.last_stack, int(match[2]), int(match[3]))
            if head.layer < depths(config).get(head.part, 0) and head.number < config.n_heads:
                heads.add(head)
    return tuple(sorted(heads))


def _fixed_inputs(config: Config, vocabulary: Vocabulary) -> Inputs:
    """A passage, or for an image model the first of the bundled photographs."""
    if config.reads_images:
        return cast("ImageProcessor", vocabulary).inputs(PHOTOGRAPHS[DEFAULT_PHOTOGRAPH].path)
    tokenizer = as_tokenizer(vocabulary)
    # Random tokens are used for a model that cannot read the passage.
    inputs = probe_inputs(config, tokenizer)
    # A whole-word vocabulary changes with the prompt, so it may lack the passage's words.
    if not isinstance(tokenizer, WordTokenizer):
        with contextlib.suppress(InputError):
            known = (token for token in tokenizer.encode(PASSAGE) if token < config.vocab_size)
            if ids := tuple(known)[: min(config.context, MAX_PASSAGE_TOKENS)]:
                inputs = Inputs(ids, ids if config.has_cross_attention else ())
    return inputs


def head_means(network: Transformer, vocabulary: Vocabulary) -> Means:
    """Each head's z, averaged over a fixed input. The first token, an outlier, is left out."""
    inputs = _fixed_inputs(network.config, vocabulary)
    trace = record(network, label_tokens(inputs, vocabulary))
    skipped = int(len(inputs.ids) > 1)
    return {z.name: trace[z.name][:, skipped:].mean(dim=1) for z in trace.select(step="z")}


def switched_off(head: Head, means: Means | None) -> Intervention:
    why = "This head is switched off: what it gathered was replaced by "
    if means is None:
        return Intervention(head.z, head.number, torch.zeros(()), why + "zeros.")
    mean = means[head.z][head.number]
    return Intervention(head.z, head.number, mean, why + "its mean on a fixed text or picture.")


def head_sweep(trace: Trace, goal: Goal, part: str, means: Means | None) -> Sweep:
    """A sweep that switches off each head of one part, one at a time."""
    names = z_names(trace.config, part)
    return Sweep(
        trace,
        goal,
        names,
        lambda z, number: switched_off(Head(part, names.index(z), number), means),
    )
