"""Several continuations of one prompt, written as one batch: each pass adds a token to all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import torch

from transformer.generation.decoding import choose
from transformer.generation.prefix_tree import PrefixTree
from transformer.generation.sampling import Sampling
from transformer.model import Transformer

# Given the tokens so far and the one that was chosen next, whether the text ends before that one.
Stop = Callable[[Sequence[int], int], bool]


@dataclass
class Sample:
    sampling: Sampling
    seed: int
    ids: list[int] = field(default_factory=list)
    probabilities: list[float] = field(default_factory=list)  # the model's own, before sampling
    has_ended: bool = False


@dataclass
class Batch:
    prompt: tuple[int, ...]
    samples: list[Sample]
    max_tokens: int
    stop: Stop

    @property
    def unfinished(self) -> list[Sample]:
        going = (sample for sample in self.samples if not sample.has_ended)
        return [sample for sample in going if len(sample.ids) < self.max_tokens]

    @torch.no_grad()
    def step(self, network: Transformer, tree: PrefixTree) -> None:
        """The tree is only a cache. A new one catches up with what is written, in one pass."""
        samples = self.unfinished
        finals = tree.final_vectors(network, [(*self.prompt, *each.ids) for each in samples])
        for sample, logits in zip(samples, network.unembed(finals).cpu(), strict=True):
            token = choose(logits, sample.sampling, sample.seed, len(sample.ids))
            sample.has_ended = self.stop(sample.ids, token)
            if not sample.has_ended:
                sample.ids.append(token)
                sample.probabilities.append(float(logits.softmax(dim=-1)[token]))

    def finish(self, network: Transformer) -> None:
        tree = PrefixTree(network.config)
        while self.unfinished:
            self.step(network, tree)
