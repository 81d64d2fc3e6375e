"""A task supplies its own loss and measures, and the loop records and saves them."""

from dataclasses import asdict

import pytest
import torch

from transformer.device import CPU
from transformer.errors import InputError
from transformer.training import starting
from transformer.training.history import read_history
from transformer.training.loop import Trainer
from transformer.training.material import Material
from transformer.training.plan import plan_for
from transformer.training.puzzles import Mirror
from transformer.training.run import Run
from transformer.training.step import Loss


class Shrinking(Mirror):
    """Its loss is the mean square of the token table."""

    def __init__(self):
        super().__init__()
        self.held_out = [self.batch(size, torch.Generator()) for size in (1, 3)]

    def loss(self, network, batch, tap, chance):
        return Loss(next(network.parameters()).square().mean(), {"rows": len(batch.ids)})

    def measure(self, network, batch):
        return {"loss": float(next(network.parameters()).square().mean()), "rows": len(batch.ids)}


def test_the_loop_descends_the_tasks_loss_and_keeps_its_measures():
    usual = starting.start(plan_for("mirror", steps=3, batch=2), Material(""), CPU).run
    usual.history.checks.clear()
    run = Run(usual.config, usual.tokenizer, usual.history, usual.snapshots)
    list(Trainer(run, Shrinking(), "", CPU).work())
    history = run.history
    assert history.losses == sorted(set(history.losses), reverse=True)
    assert history.checks[0].loss == pytest.approx(history.losses[0], abs=1e-5)
    assert history.measures == {"rows": [2, 2, 2]}
    assert history.checks[-1].measures == {"rows": 1}
    assert history.result.measures == {"rows": (1 * 1 + 3 * 3) / 4}
    assert read_history(asdict(history)) == history
    with pytest.raises(InputError, match="not known for every step"):
        read_history(asdict(history) | {"measures": {"rows": [2]}})
