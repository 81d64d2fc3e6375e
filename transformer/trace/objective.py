"""What a loss counts: the right token at some positions."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from transformer.errors import InputError, did_you_mean, require_whole_number
from transformer.model import Config
from transformer.text import Tokenizer, Vocabulary, as_tokenizer, quoted
from transformer.trace.inputs import Inputs, Target, answer_position, as_plain, checked_ids

# A number is a token's id. A list is for a tagger, and has a label or None for each token.
Answer = str | int | Sequence[str | None]
MAX_LISTED = 12


class Objective(NamedTuple):
    positions: tuple[int, ...]
    answers: tuple[int, ...]
    rival: int | None = None  # if given, the loss is how far its logit is above the answer's

    def loss(self, logits: Tensor) -> Tensor:
        """From the logits at its positions: [position, vocabulary]."""
        if self.rival is not None:
            return logits[0, self.rival] - logits[0, self.answers[0]]
        return cross_entropy(logits, torch.tensor(self.answers, device=logits.device))


def _one_token(config: Config, tokenizer: Tokenizer, answer: object) -> int:
    answer = as_plain(answer)
    if isinstance(answer, int):
        require_whole_number("The answer's token id", answer, 0, config.n_outputs - 1)
        return answer
    if not isinstance(answer, str):
        raise InputError(f"The answer must be a string or a token id, not {type(answer).__name__}.")
    ids = checked_ids(config, tokenizer, answer, "answer")
    for added in tokenizer.encode(""):  # such as [CLS] and [SEP]
        ids.remove(added)
    if len(ids) != 1:
        pieces = ", ".join(map(quoted, tokenizer.labels(ids[:8]))) or "nothing"
        raise InputError(f"The answer must be one token, but {answer[:40]!r} is cut into {pieces}.")
    return ids[0]


def _label_index(config: Config, label: object) -> int:
    if len(config.labels) > MAX_LISTED and label not in config.labels:
        raise InputError(
            f"Give a classifier one of its {len(config.labels):,} labels as the answer, such as "
            f"{config.labels[0]!r}.{did_you_mean(label, config.labels) if label else ''} "
            "model.config.labels lists them all."
        )
    if label not in config.labels:
        raise InputError(
            f"Give a classifier one of its labels as the answer: {', '.join(config.labels)}."
        )
    return config.labels.index(label)


def _tagging(config: Config, tokenizer: Tokenizer, inputs: Inputs, answer: object) -> Objective:
    """A list gives each token its label. A single label is for the last ordinary token."""
    ids = inputs.ids
    if not isinstance(answer, list | tuple):
        ordinary = [at for at, token in enumerate(ids) if token not in tokenizer.special_ids]
        return Objective((max(ordinary, default=len(ids) - 1),), (_label_index(config, answer),))
    if len(answer) != len(ids):
        raise InputError(
            f"The text has {len(ids):,} tokens, but the answer lists {len(answer):,}. Give a label "
            "or None for each of trace.labels."
        )
    positions = tuple(at for at, label in enumerate(answer) if label is not None)
    if not positions:
        raise InputError("Every label in the answer is None, so there is nothing to predict.")
    return Objective(positions, tuple(_label_index(config, answer[at]) for at in positions))


def read_objective(
    config: Config,
    vocabulary: Vocabulary,
    inputs: Inputs,
    target: Target | None,
    answer: Answer | None,
) -> Objective:
    """With no answer, every token counts, as when Hugging Face is given the text as labels."""
    if not config.predicts:
        raise InputError("This model ends at its vectors. With no logits, it has no loss.")
    read = inputs.target_ids or inputs.ids
    if config.labels and config.labelled != "each":
        return Objective((answer_position(config, inputs),), (_label_index(config, answer),))
    tokenizer = as_tokenizer(vocabulary)
    if config.labels:
        return _tagging(config, tokenizer, inputs, answer)
    if answer is not None:
        position = len(read) - 1
        if config.kind == "encoder":
            if tokenizer.mask_id is None or tokenizer.mask_id not in read:
                raise InputError("An encoder's answer fills a gap. Put its mask token in the text.")
            position = read.index(tokenizer.mask_id)
        return Objective((position,), (_one_token(config, tokenizer, answer),))
    answers = read if config.kind == "encoder" else read[1:]
    if config.has_cross_attention:
        answers = () if target is None else tuple(checked_ids(config, tokenizer, target, "target"))
    if not answers:
        lacking = "a target" if config.has_cross_attention else "a second token"
        raise InputError(f"There is nothing to predict. Give {lacking}, or an answer.")
    return Objective(tuple(range(len(answers))), answers)
