"""What vectors mean: sums of words, and the tokens that a neuron promotes."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from transformer.analysis.address import Cell, by_name, call
from transformer.analysis.quantity import Combined, Quantity
from transformer.model import Config, Transformer
from transformer.trace.entry import DIMENSION, Axis, Entry, literal

if TYPE_CHECKING:
    from transformer.analysis.numbers import Numbers

TOKEN_TABLE = "weight(token_table.weight)"


def word_sum(numbers: Numbers, name: str, *words: str) -> Quantity:
    """word_sum(+5822,-582,+15.16): [1, dimension]. A word of several tokens is their mean."""
    table, shares, said = numbers[TOKEN_TABLE], list[float](), ""
    for word in words:
        if not re.fullmatch(r"[+-]\d+(\.\d+)*", word):
            raise ValueError("not a signed word")
        ids = [range(table.shape[0])[int(token)] for token in word[1:].split(".")]
        shares += [part for token in ids for part in (token, int(f"{word[0]}1") / len(ids))]
        said += f" {word[0]} {''.join(numbers.trace.vocabulary.labels(ids)).strip()}"
    title = said.replace(" - ", " − ").removeprefix(" + ").strip()
    entry = Entry(
        name,
        title,
        (Axis("sum"), DIMENSION),
        "word_sum",
        (TOKEN_TABLE,),
        "x = a - b + c",
        f"Dimension {{1}} of the vector for {literal(title)}.",
        settings=tuple(shares),
    )
    rows, factors = list(map(int, shares[::2])), torch.tensor(shares[1::2])
    return Quantity(entry, lambda: factors[None] @ table.values[rows])


def output_table(config: Config) -> str:
    return f"{'token' if config.tied else 'output'}_table.weight"


def final_gain(config: Config) -> str | None:
    """The name of the last norm's gain, if no other norm lies between a neuron and the logits."""
    has_one = config.norm_place == "pre" and config.norm != "none"
    return f"{config.last_stack}.final_norm.gain" if has_one else None


def as_read_out(network: Transformer, written: Tensor) -> Tensor:
    """Apply the last norm to vectors that are added to the stream, all except its division."""
    if network.config.norm == "layer":
        written = written - written.mean(dim=-1, keepdim=True)
    gain = final_gain(network.config)
    return written * network.get_parameter(gain).detach() if gain else written


def neuron_output(numbers: Numbers, name: str, output: str, neuron: str) -> Quantity:
    """neuron_output(decoder.8.mlp.out,1704): [dimension]"""
    of_layer, network = numbers.trace.entry(output), numbers.trace.network
    if (of_layer.sublayer, of_layer.step) != ("mlp", "out"):
        raise ValueError("not a feed-forward layer's output")
    matrix = numbers[f"weight({of_layer.module}.weight)"]
    column = range(matrix.shape[1])[int(neuron)]
    entry = Entry(
        name,
        "What it writes",
        (DIMENSION,),
        "neuron_output",
        (matrix.entry.name,),
        r"w_j = (W_{2\,n,j} - \bar{W}_{2\,n})\,\gamma_j",
        f"Dimension {{0}} of what neuron {column} of layer {of_layer.layer} writes, as the last "
        "norm passes it on.",
        role="mlp",
        settings=(column,),
    )
    return Quantity(entry, lambda: as_read_out(network, matrix.values[:, column]))


def promotes(numbers: Numbers, name: str, written: str) -> Quantity:
    """promotes(neuron_output(...)): [vocabulary], how it moves each logit, less the mean."""
    table, source = numbers[f"weight({output_table(numbers.trace.config)})"], numbers[written]
    if source.entry.operation != "neuron_output":
        raise ValueError("not what a neuron writes")
    entry = Entry(
        name,
        "Promotion",
        (numbers.trace.outputs,),
        "promotes",
        (written, table.entry.name),
        r"w \cdot E_t - \operatorname{mean}_u\, w \cdot E_u",
        "How far this neuron, at a value of 1, raises the score of {0} above the average token's.",
        role="mlp",
    )

    def compute() -> Tensor:
        scores = table.values @ source.values
        return scores - scores.mean()

    return Quantity(entry, compute)


def push(numbers: Numbers, name: str, output: str, neuron: str, token: str) -> Combined:
    """push(decoder.8.mlp.out,1704,262): [token], what one neuron adds to the logit of token 262."""
    promoted = Cell(call("promotes", call("neuron_output", output, neuron)), (int(token),))
    promotion = numbers.value(promoted)
    activations = numbers[numbers.trace.entry(output).inputs[0]]
    answer = literal(numbers.place(numbers.trace.outputs, int(token)))
    entry = Entry(
        name,
        "Help",
        activations.entry.axes[:1],
        "push",
        (activations.entry.name, promoted.name),
        r"a_n \cdot p_t",
        f"How much neuron {neuron}, at {{0}}, helps the answer {answer}.",
        role="mlp",
    )
    return Combined(
        entry,
        lambda: activations.values[:, int(neuron)] * promotion,
        lambda at: {
            "activation": Cell(activations.entry.name, (at, int(neuron))),
            "promotion": promoted,
        },
    )


RECIPES = by_name(word_sum, neuron_output, promotes, push)
