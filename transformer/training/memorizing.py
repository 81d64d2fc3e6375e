"""The overfitting race: one model learns a small share of a text, and its twin a large share.

Both are judged on the same held-out text. What they write is searched for in what they were taught.
"""

import torch

from transformer.errors import InputError
from transformer.model import Transformer
from transformer.text.own import OwnTokenizer
from transformer.training.batch import Batch
from transformer.training.evaluation import written_after
from transformer.training.prose import TOKENS_PER_MEASURE, Prose, middle, split_text
from transformer.training.step import cross_entropy, logits_for
from transformer.training.task import Recital, Shares, Task

TRAINING_LOSS = "training loss"
RIVAL = "large share"
MAX_LARGE_SHARE = 1_000_000  # characters. A short run reads no more, and searching it is quick.
MIN_RATIO = 4  # The large share is at least this many times the small one.
MIN_PASSAGE, MAX_PASSAGE = 20, 50  # characters
PROBES, LUCKY_PROBES = 500, 1
PROMPT_TOKENS, RECITAL_TOKENS = 16, 80
TEMPERATURE = 0.5


def copied_length(text: str, source: str) -> int:
    """How many of the text's first characters stand together somewhere in the source."""
    length, at = 0, 0
    while length < len(text) and (at := source.find(text[: length + 1], at)) >= 0:
        length += 1
    return length


def passage_length(unseen: str, taught: str) -> int:
    """The length from which a match counts as copied.

    Any two texts in one language share phrases. So this is longer than nearly all the matches
    that the held-out text has, which no model could have copied.
    """
    starts = (len(unseen) * probe // PROBES for probe in range(PROBES))
    lengths = sorted(copied_length(unseen[at : at + MAX_PASSAGE], taught) for at in starts)
    return min(max(lengths[-1 - LUCKY_PROBES] + 1, MIN_PASSAGE), MAX_PASSAGE)


def mark_copies(written: str, taught: str, passage: int) -> list[str]:
    """The text in pieces that take turns: its own words, a copied passage, its own words..."""
    pieces, end = [""], 0  # `end` is how far the copied passages reach so far
    for at, character in enumerate(written):
        if len(start := written[at : at + passage]) == passage and start in taught:
            end = at + passage
        is_in_copy = len(pieces) % 2 == 0
        if (at < end) != is_in_copy:
            pieces.append("")
        pieces[-1] += character
    return pieces


def shares_of(text: str, held_out: str, excerpt: int) -> tuple[str, str]:
    """The small share and the large one, which includes it."""
    large = middle(split_text(text, held_out)[0], MAX_LARGE_SHARE)
    return middle(large, min(excerpt, len(large) // MIN_RATIO)), large


class Share(Prose):
    """Learns from a part of a text, and is asked to go on from some prompts."""

    checks = 12  # Writing takes longer than judging.

    def __init__(
        self, text: str, tokenizer: OwnTokenizer, context: int, held_out: str, taught: str
    ) -> None:
        super().__init__(text, tokenizer, context, held_out, taught)
        self.taught, self.context = taught, context
        self.taught_sample = self.batch(max(TOKENS_PER_MEASURE // context, 1), torch.Generator())
        self.prompts: dict[str, bool] = {}  # whether each comes from the text that it is taught
        self.passage = MIN_PASSAGE

    def measure(self, network: Transformer, batch: Batch) -> dict[str, float]:
        """The training loss is measured as the validation loss is, so that they can be compared."""
        sample = self.taught_sample.to(network.device)
        return {TRAINING_LOSS: float(cross_entropy(logits_for(network, sample), sample.labels))}

    def recite(self, network: Transformer) -> list[Recital]:
        recitals = []
        for prompt, is_taught in self.prompts.items():
            ids = written_after(network, self.tokenizer, prompt, RECITAL_TOKENS, TEMPERATURE)
            pieces = mark_copies(self.tokenizer.continuation(ids), self.taught, self.passage)
            recitals.append(Recital(prompt, is_taught, pieces))
        return recitals


class Overfitting(Share):
    """The run itself learns the small share."""

    def __init__(
        self, text: str, tokenizer: OwnTokenizer, context: int, held_out: str, excerpt: int
    ) -> None:
        small, large = shares_of(text, held_out, excerpt)
        if len(ids := tokenizer.encode_at_length(small)) <= context:
            raise InputError(
                f"The small share is too short for a context of {context}: its {len(small):,} "
                f"characters make {len(ids):,} tokens. Use a longer excerpt or text."
            )
        super().__init__(text, tokenizer, context, held_out, small)
        self.rival = Share(text, tokenizer, context, held_out, large)
        openings = (small[len(small) * third // 3 :] for third in (0, 1))
        prompts = {self._opening(each, min(PROMPT_TOKENS, context // 2)): True for each in openings}
        prompt = self.examples[0].prompt
        self.prompts = self.rival.prompts = {prompt: False} | prompts
        self.passage = self.rival.passage = passage_length(split_text(text, held_out)[1], large)
        self.shares = Shares(len(small), len(large), self.passage)

    def rivals(self) -> dict[str, Task]:
        return {RIVAL: self.rival}
