"""The token ids, or the pixels, that one forward pass reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor

from transformer.errors import InputError, require_whole_number
from transformer.model import Config
from transformer.text import Tokenizer
from transformer.text.chat import Messages

Ids = Sequence[int] | Tensor | np.ndarray
Target = str | Ids
Prompt = str | Ids | Messages
# No vocabulary averages this many characters a token, so longer text need not even be tokenized.
MAX_CHARACTERS_PER_TOKEN = 128


@dataclass(frozen=True)
class Inputs:
    ids: tuple[int, ...]
    target_ids: tuple[int, ...] = ()  # what an encoder-decoder's decoder reads
    padding: int = 0  # how many ids at the end are only padding
    target_padding: int = 0
    # An image of the model's own size: a red, a green and a blue byte for each pixel, row by row.
    pixels: bytes = field(default=b"", repr=False)


def image_inputs(config: Config, pixels: bytes) -> Inputs:
    """An image has no token ids, so each position's id is just its number."""
    return Inputs(tuple(range(config.context)), pixels=pixels)


def pixels_of(config: Config, inputs: Inputs) -> Tensor:
    """[channel, row, column], from 0 to 255."""
    values = torch.frombuffer(bytearray(inputs.pixels), dtype=torch.uint8)
    by_pixel = values.view(config.image_height, config.image_width, -1)
    return by_pixel.permute(2, 0, 1).contiguous().float()


def answer_position(config: Config, inputs: Inputs) -> int:
    """The row of the logits that is `next_logits`: the last, or where a text's label is read."""
    if config.labelled == "first":
        return 0
    if config.labelled == "last":
        text = inputs.ids[: len(inputs.ids) - inputs.padding]
        return max((at for at, token in enumerate(text) if token != config.pad_id), default=0)
    return len(inputs.target_ids or inputs.ids) - 1


def as_plain(value: object) -> Any:
    """A tensor, an array or a NumPy number as Python's own lists and numbers."""
    return value.tolist() if isinstance(value, Tensor | np.ndarray | np.generic) else value


def is_list(value: object) -> bool:
    return isinstance(value, list | tuple | range)


def given_ids(values: Sequence[object], count: int) -> list[int]:
    """Ids that a caller gave, which must each be below `count`."""
    ids = [as_plain(value) for value in values]
    if any(map(is_list, ids)):
        raise InputError(
            "These are several rows of ids, but the model takes one text at a time. Loop over "
            "the rows, or take the only one with ids[0]."
        )
    for position, token in enumerate(ids):
        require_whole_number(f"The token id at position {position:,}", token, 0, count - 1)
    return ids


def ids_of(config: Config, tokenizer: Tokenizer, text: Prompt, what: str = "text") -> list[int]:
    """The ids of a string or a conversation. Ids themselves are taken as they are."""
    given = as_plain(text)
    if isinstance(given, str):
        return tokenizer.encode(given)
    if not is_list(given):
        raise InputError(
            f"The {what} must be a string or a list of token ids, not {type(given).__name__}."
        )
    if given and all(isinstance(each, str) for each in given):
        raise InputError(
            f"The {what} is a list of strings, but the model takes one text at a time. Loop over "
            "the list, as in [model.trace(text) for text in texts]."
        )
    if what == "text" and any(isinstance(each, Mapping) for each in given):
        return tokenizer.encode_chat(given)
    return given_ids(given, config.vocab_size)


def checked_ids(
    config: Config, tokenizer: Tokenizer, text: Prompt, what: str = "text"
) -> list[int]:
    too_long = f"but this model reads at most {config.context:,} tokens. Shorten it."
    if isinstance(text, str) and len(text) > config.context * MAX_CHARACTERS_PER_TOKEN:
        raise InputError(f"The {what} has {len(text):,} characters, {too_long}")
    ids = ids_of(config, tokenizer, text, what)
    if len(ids) > config.context:
        raise InputError(f"The {what} has {len(ids):,} tokens, {too_long}")
    require_embeddings(config, tokenizer, ids)
    return ids


def require_embeddings(config: Config, tokenizer: Tokenizer, ids: list[int]) -> None:
    for token in ids:
        if token >= config.vocab_size:
            raise InputError(
                f"The model has no embedding for {tokenizer.label(token)!r}. Remove it."
            )


def shifted_right(tokenizer: Tokenizer, expected: list[int]) -> tuple[int, ...]:
    """The start token goes first, so each position predicts a token that it has not seen."""
    if tokenizer.start_id is None:
        raise InputError(
            "config.json names no decoder_start_token_id, so the decoder cannot start."
        )
    return (tokenizer.start_id, *expected[:-1])


def read_inputs(
    config: Config, tokenizer: Tokenizer, text: Prompt, target: Target | None = None
) -> Inputs:
    ids = checked_ids(config, tokenizer, text)
    if not (len(text) and ids):
        raise InputError("The text is empty. Give the model at least one character to read.")
    if not config.has_cross_attention:
        if target is not None:
            raise InputError("Only an encoder-decoder, such as t5, takes a target. Leave it out.")
        return Inputs(tuple(ids))
    expected = [] if target is None else checked_ids(config, tokenizer, target, "target")
    return Inputs(tuple(ids), shifted_right(tokenizer, expected))


def padded(batch: list[Inputs], pad_id: int) -> list[Inputs]:
    """The same inputs, all made as long as the longest."""
    length = max(len(inputs.ids) for inputs in batch)
    target_length = max(len(inputs.target_ids) for inputs in batch)

    def pad(inputs: Inputs) -> Inputs:
        gap, target_gap = length - len(inputs.ids), target_length - len(inputs.target_ids)
        ids, target_ids = inputs.ids + (pad_id,) * gap, inputs.target_ids + (pad_id,) * target_gap
        return Inputs(ids, target_ids, gap, target_gap, inputs.pixels)

    return [pad(inputs) for inputs in batch]
