"""Other models that train beside a run, on the same batches. Only their curves are kept.

Their weights are not saved: after a resume they start again and catch up, to the same numbers.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import torch
from torch import Tensor, nn

from transformer.analysis.sizing import parameters_by_part
from transformer.model.config import Config
from transformer.model.transformer import Transformer
from transformer.training.history import Curve, History
from transformer.training.initialization import initial_network
from transformer.training.lstm import lstm_of_size
from transformer.training.plan import Plan
from transformer.training.step import cross_entropy, descend, dropout, logits_for, make_optimizer
from transformer.training.task import Batch, Task

SMALL_HEAD, LARGE_HEAD_TIMES = 2, 8


def head_sizes(config: Config, plan: Plan) -> list[Config]:
    sizes = (SMALL_HEAD, LARGE_HEAD_TIMES * config.d_model // config.n_heads)
    others = (size for size in sizes if size != config.d_head)
    return [replace(config, d_head=size) for size in others] * (plan.baseline == "head-sizes")


class Baseline:
    """On the CPU, whatever the run itself is on."""

    def __init__(self, name: str, model: nn.Module, logits: Callable[..., Tensor]) -> None:
        self.model, self.logits, self.optimizer = model, logits, make_optimizer(model)
        self.curve = Curve(name, sum(weight.numel() for weight in model.parameters()))
        self.step = 0

    def train(self, batch: Batch, rate: float, chance: torch.Generator) -> None:
        started = time.perf_counter()
        descend(
            self.model,
            self.optimizer,
            cross_entropy(self.logits(batch, chance), batch.labels),
            rate,
        )
        self.step += 1
        self.curve.seconds += time.perf_counter() - started

    @torch.no_grad()
    def check(self, task: Task) -> None:
        batch = task.held_out[0]
        if (loss := cross_entropy(self.logits(batch, None), batch.labels)).isfinite():
            self.curve.losses.append(float(loss))
            self.curve.steps.append(self.step)


def baselines_for(config: Config, history: History) -> list[Baseline]:
    plan, made = history.plan, []
    if plan.baseline == "lstm":
        weights = sum(parameters_by_part(config).values())
        lstm = lstm_of_size(weights, config.vocab_size, plan.layers, plan.seed)
        made.append(Baseline("LSTM", lstm, lambda batch, _: lstm(batch)))

    def logits(network: Transformer, batch: Batch, chance: torch.Generator | None) -> Tensor:
        share = plan.dropout if chance else 0
        return logits_for(network, batch, dropout(share, chance or torch.Generator(), config))

    for other in head_sizes(config, plan):
        network = initial_network(other, plan)
        made.append(Baseline(f"d_k {other.d_head}", network, partial(logits, network)))
    return made
