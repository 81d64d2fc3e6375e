"""What an investigation is about: one token, or one token against another, at one position."""

import contextlib
import difflib
import re
from typing import NamedTuple

import torch
from torch import Tensor

from transformer.analysis.address import Cell
from transformer.errors import InputError, did_you_mean
from transformer.model import Transformer
from transformer.text import Vocabulary, as_tokenizer, quoted
from transformer.trace import Trace

MAX_WORD_LENGTH = 60
MAX_LISTED_LABELS = 12


class UnknownLabelError(InputError):
    """A typed name is none of a long list of labels. `similar` are those that it may stand for."""

    def __init__(self, problem: str, hint: str, similar: list[int]) -> None:
        super().__init__(problem + hint)
        self.problem, self.similar = problem, similar


class Goal(NamedTuple):
    position: int
    answer: int
    rival: int | None = None

    @property
    def tokens(self) -> list[int]:
        return [self.answer] if self.rival is None else [self.answer, self.rival]

    @property
    def score(self) -> Cell:
        """The cell that an edit is judged by. A lone logit would not do: all can rise together."""
        recipe = "log_probability" if self.rival is None else "lead"
        return Cell(f"{recipe}({','.join(map(str, self.tokens))})", (self.position, 0))

    def score_in_words(self, trace: Trace) -> str:
        names = " minus ".join(trace.output_name(token) for token in self.tokens)
        return f"{'log-probability' if self.rival is None else 'logit'} of {names}"

    def score_of(self, logits: Tensor) -> Tensor:
        if self.rival is None:
            return logits.log_softmax(dim=-1)[..., self.answer]
        return logits[..., self.answer] - logits[..., self.rival]

    def scores(self, network: Transformer, finals: Tensor) -> Tensor:
        """The score of each final vector. With a rival, two rows of the table are enough."""
        if self.rival is None:
            return self.score_of(network.unembed(finals))
        table = network.token_table if network.config.tied else network.output_table
        logits = finals @ table.weight[self.tokens].T
        if network.output_bias is not None:
            logits = logits + network.output_bias[self.tokens]
        return torch.sub(*logits.T)


def tokens_of(typed: str, vocabulary: Vocabulary, vocab_size: int) -> list[int]:
    """The tokens of a typed word, as it would be split in mid-sentence.

    A word in quotation marks, such as `"ing"`, gets no space before it, and `#262` is an id.
    """
    typed = typed.strip("\n") or typed
    if len(typed) > MAX_WORD_LENGTH:
        raise InputError(
            f"“{typed[:20]}…” has {len(typed):,} characters, and a word may have "
            f"{MAX_WORD_LENGTH}. Type a shorter one."
        )
    if re.fullmatch(r"#\d+", typed, re.ASCII):
        if int(typed[1:]) >= vocab_size:
            raise InputError(f"There is no token {typed}: the ids end at {vocab_size - 1:,}.")
        return [int(typed[1:])]
    exact, word = re.fullmatch(r'"(.+)"', typed, re.DOTALL), typed.strip()
    spellings = [exact[1]] if exact else [f" {word}", word] if word[:1].isalnum() else [typed]
    tokenizer = as_tokenizer(vocabulary)
    added = tokenizer.encode("")  # such as [CLS] and [SEP]
    for spelling in spellings:
        try:
            ids = tokenizer.encode(spelling)
        except InputError:  # a whole word that is not in the vocabulary
            break
        for token in added:
            ids.remove(token)
        # Where the space is a token of its own, it says nothing about the word.
        if ids and (spelling == spellings[-1] or tokenizer.token_bytes(ids[0]).strip()):
            if ids[0] < vocab_size:
                return ids
            break
    raise InputError(f"This model has no token for {quoted(typed)}. Try another word.")


def outputs_of(typed: str, trace: Trace) -> list[int]:
    """Like `tokens_of`, except that for a classifier it finds the typed label."""
    if not (labels := trace.config.labels):
        return tokens_of(typed, trace.vocabulary, trace.config.vocab_size)
    for at, label in enumerate(labels):
        if typed.strip().lower() in (label.strip().lower(), f"#{at}"):
            return [at]
    # A label may list several names, as "tabby, tabby cat" does.
    backwards = reversed([*enumerate(labels)])
    names = {name.strip().lower(): at for at, label in backwards for name in label.split(",")}
    if (word := typed.strip().lower()) in names:
        return [names[word]]
    unknown = f"{quoted(typed[:MAX_WORD_LENGTH])} is not among this model's"
    if len(labels) <= MAX_LISTED_LABELS:
        raise InputError(f"{unknown} labels: {', '.join(labels)}.")
    fuller = [name for name in names if word in name.split()]
    listed = ", ".join(fuller[:MAX_LISTED_LABELS])
    hint = f" Try one of these: {listed}." if fuller else did_you_mean(word, names)
    close = fuller or difflib.get_close_matches(word[:MAX_WORD_LENGTH], names)
    similar = sorted({names[name] for name in close})
    raise UnknownLabelError(f"{unknown} {len(labels):,} labels.", hint, similar)


def spelling_of_output(output: int, trace: Trace) -> str:
    if labels := trace.config.labels:
        return labels[output] if outputs_of(labels[output], trace) == [output] else f"#{output}"
    return spelling_of(output, trace.vocabulary, trace.config.vocab_size)


def spelling_of(token: int, vocabulary: Vocabulary, vocab_size: int) -> str:
    """What to type for this token."""
    word = vocabulary.label(token).strip()
    with contextlib.suppress(InputError):
        if word and tokens_of(word, vocabulary, vocab_size) == [token]:
            return word
    return f"#{token}"
