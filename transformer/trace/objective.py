"""What a loss counts: the right token at some positions."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from transformer.errors import InputError
from transformer.model import Config
from transformer.text import Tokenizer, quoted
from transformer.trace.inputs import Inputs, checked_ids


class Objective(NamedTuple):
    positions: tuple[int, ...]
    answers: tuple[int, ...]
    rival: int | None = None  # if given, the loss is how far its logit is above the answer's

    def loss(self, logits: Tensor) -> Tensor:
        """From the logits at its positions: [position, vocabulary]."""
        if self.rival is not None:
            return logits[0, self.rival] - logits[0, self.answers[0]]
        return cross_entropy(logits, torch.tensor(self.answers, device=logits.device))


def _one_token(config: Config, tokenizer: Tokenizer, answer: str) -> int:
    ids = checked_ids(config, tokenizer, answer, "answer")
    for added in tokenizer.encode(""):  # such as [CLS] and [SEP]
        ids.remove(added)
    if len(ids) != 1:
        pieces = ", ".join(map(quoted, tokenizer.labels(ids[:8]))) or "nothing"
        raise InputError(f"The answer must be one token, but {answer[:40]!r} is cut into {pieces}.")
    return ids[0]


def read_objective(
    config: Config, tokenizer: Tokenizer, inputs: Inputs, target: str | None, answer: str | None
) -> Objective:
    """With no answer, every token counts, as when Hugging Face is given the text as labels."""
    if not config.predicts:
        raise InputError("This model ends at its vectors. With no logits, it has no loss.")
    read = inputs.target_ids or inputs.ids
    if config.labels:
        if answer not in config.labels:
            raise InputError(
                "Give a classifier one of its labels as the answer: "
                f"{', '.join(config.labels[:12])}."
            )
        at = {"first": [0], "last": [len(read) - 1]}.get(config.labelled, range(len(read)))
        return Objective(tuple(at), (config.labels.index(answer),) * len(at))
    if answer is not None:
        position = len(read) - 1
        if config.kind == "encoder":
            if tokenizer.mask_id is None or tokenizer.mask_id not in read:
                raise InputError("An encoder's answer fills a gap. Put its mask token in the text.")
            position = read.index(tokenizer.mask_id)
        return Objective((position,), (_one_token(config, tokenizer, answer),))
    answers = read if config.kind == "encoder" else read[1:]
    if config.has_cross_attention:
        answers = () if target is None else tuple(tokenizer.encode(target))
    if not answers:
        lacking = "a target" if config.has_cross_attention else "a second token"
        raise InputError(f"There is nothing to predict. Give {lacking}, or an answer.")
    return Objective(tuple(range(len(answers))), answers)
