"""Evaluation: how good the model is so far, on held-out examples, with no dropout."""

from collections import defaultdict

import torch
from torch import Tensor
from torch.nn import functional

from transformer.errors import InputError
from transformer.generation import Decoder, Sampling, write
from transformer.model import Transformer
from transformer.model.experts import route
from transformer.text import Tokenizer
from transformer.trace import read_inputs
from transformer.training.batch import UNSCORED, Batch
from transformer.training.history import Check
from transformer.training.step import cross_entropy, logits_for, noting_routers
from transformer.training.task import Example, Task

MAX_SAMPLE_LENGTH = 48
SAMPLE_TEMPERATURE = 0.8


class Metrics:
    """Adds up one batch after another."""

    def __init__(self, context: int) -> None:
        self.loss, self.examples, self.exact = 0.0, 0, 0
        self.scored, self.right = torch.zeros(2, context)
        self.tokens = 0
        self.sent: list[Tensor] = []  # for each batch, [layer, expert]: how many tokens went there
        self.totals = defaultdict[str, float](float)  # of the task's own measures

    @torch.no_grad()
    def add(self, network: Transformer, batch: Batch, task: Task) -> None:
        batch = batch.to(network.device)
        measures = task.measure(network, batch)
        config, routers = network.config, list[Tensor]()
        logits = logits_for(network, batch, noting_routers(config, routers))
        if routers:
            is_sent = route(torch.stack(routers), config.experts_per_token) > 0
            self.sent.append(is_sent.float().sum(dim=1).cpu())
            self.tokens += is_sent.shape[1]
        scored, right = batch.labels != UNSCORED, logits.argmax(dim=-1) == batch.labels
        self.loss += float(cross_entropy(logits, batch.labels) * scored.sum())
        self.examples += len(right)
        self.exact += int((right == scored).all(dim=-1).sum())
        rest = (0, len(self.scored) - scored.shape[1])
        self.scored += functional.pad(scored.sum(dim=0).cpu(), rest)
        self.right += functional.pad(right.sum(dim=0).cpu(), rest)
        for name, mean in measures.items():
            self.totals[name] += mean * len(right)

    def check(self, step: int, samples: list[str]) -> Check:
        length = int(self.scored.nonzero().max()) + 1
        counts = zip(self.right[:length].tolist(), self.scored[:length].tolist(), strict=True)
        by_position = [round(right / scored, 5) if scored else None for right, scored in counts]
        measures = {name: total / self.examples for name, total in self.totals.items()}
        loss = measures.pop("loss", self.loss / float(self.scored.sum()))
        load = (torch.stack(self.sent).sum(dim=0) / self.tokens).tolist() if self.sent else []
        exact = self.exact / self.examples
        return Check(step, loss, by_position, exact, samples, load, measures=measures)


def written_after(
    network: Transformer, tokenizer: Tokenizer, prompt: str, max_tokens: int, temperature: float = 0
) -> list[int]:
    try:
        decoder = Decoder(network, read_inputs(network.config, tokenizer, prompt))
        max_tokens = min(max_tokens, decoder.room)
        return write(decoder, max_tokens, Sampling(temperature), 0, tokenizer.end_ids)
    except InputError:  # its logits have overflowed, which the loss will show
        return []


def sample(network: Transformer, tokenizer: Tokenizer, example: Example) -> str:
    """The model's likeliest answer, or a seeded sample if the example has no right answer."""
    if not example.answer:
        written = written_after(
            network, tokenizer, example.prompt, MAX_SAMPLE_LENGTH, SAMPLE_TEMPERATURE
        )
        return tokenizer.continuation(written)
    max_tokens = len(tokenizer.encode(example.answer))
    if tokenizer.end_ids:  # a model that must stop by itself gets room to run on too long
        max_tokens += 4
    return tokenizer.decode(written_after(network, tokenizer, example.prompt, max_tokens)).strip()


def reply(network: Transformer, tokenizer: Tokenizer, example: Example, max_tokens: int) -> str:
    """The model's likeliest answer, with the end token spelled out if it wrote one."""
    written = written_after(network, tokenizer, example.prompt, max_tokens)
    return b"".join(map(tokenizer.token_bytes, written)).decode(errors="replace").strip()
