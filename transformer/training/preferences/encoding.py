"""From a preference to the texts that the model reads, and from those to tokens."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch.nn.utils.rnn import pad_sequence

from transformer.analysis.continuations import Continuation
from transformer.datafiles.preferences import Preference
from transformer.text import Tokenizer
from transformer.text.byte_pairs import END_OF_TEXT
from transformer.training.batch import UNSCORED, Batch
from transformer.training.instructions import as_prompt, encode_start
from transformer.training.task import AnswerPair


class EncodedPair(NamedTuple):
    chosen: Continuation
    rejected: Continuation
    is_cut: bool

    @property
    def answers(self) -> tuple[Continuation, Continuation]:
        return self.chosen, self.rejected

    @property
    def can_teach(self) -> bool:
        """False if the prompt leaves no room, or if the answers differ only where they were cut."""
        return bool(self.chosen.ids and self.rejected.ids) and self.chosen != self.rejected


def spelled_out(tokenizer: Tokenizer, preference: Preference, context: int) -> AnswerPair:
    """A chat's answers get the end token, as they do in instruction tuning. Plain ones do not."""
    prompt, chosen, rejected = preference
    if not isinstance(prompt, str):
        prompt = as_prompt(tokenizer, prompt)
        chosen, rejected = (f" {answer}{END_OF_TEXT}" for answer in (chosen, rejected))
    most = 32 * context  # characters. No more of a text can fit, so a run need not save more
    return AnswerPair(prompt[:most], chosen[:most], rejected[:most])


def encode_pair(tokenizer: Tokenizer, pair: AnswerPair, context: int) -> EncodedPair:
    """An answer is tokenized with its prompt, since a token may reach across from one to the other.

    Such a token counts as part of both answers.
    """
    texts = (pair.prompt + answer for answer in ("", pair.chosen, pair.rejected))
    prompt, *wholes = (tuple(encode_start(tokenizer, text, context)) for text in texts)
    shared = len(prompt)
    while any(whole[:shared] != prompt[:shared] for whole in wholes):
        shared -= 1
    if not shared:  # Nothing would be left to predict the first token from.
        shared = len(prompt)
        answers = (encode_start(tokenizer, each, context) for each in (pair.chosen, pair.rejected))
        wholes = [(*prompt, *answer) for answer in answers]
    chosen, rejected = (Continuation(prompt[:shared], whole[shared:context]) for whole in wholes)
    return EncodedPair(chosen, rejected, is_cut=any(len(whole) > context for whole in wholes))


def batch_of(answers: Sequence[Continuation]) -> Batch:
    """Only the answers' tokens are scored. Padding goes last, where the causal mask hides it."""
    ids = [torch.tensor(each.before(len(each.ids) - 1)) for each in answers]
    labels = [torch.tensor([UNSCORED] * (len(each.prompt) - 1) + [*each.ids]) for each in answers]
    return Batch(pad_sequence(ids, True), pad_sequence(labels, True, UNSCORED))
