"""The models that train beside a run: an LSTM as large, and other head sizes."""

from itertools import islice

import pytest
import torch

from tests.support.training import few_checks, finished, trainer_for  # noqa: F401
from transformer.checkpoints import saved
from transformer.training.batch import Batch
from transformer.training.lstm import lstm_of_size
from transformer.training.starting import resume


@pytest.mark.parametrize("task", ["mirror", "text", "translation"])
def test_the_lstm_is_as_large_learns_and_leaves_the_run_as_it_was(task):
    trainer = trainer_for(task, steps=30, baseline="lstm")
    history, (lstm,) = finished(trainer), trainer.history.baselines
    weights = sum(weight.numel() for weight in trainer.network.parameters())
    assert lstm.weights == pytest.approx(weights, rel=0.03)
    assert lstm.steps == [check.step for check in history.checks]
    assert lstm.losses[-1] < lstm.losses[0] + (task == "mirror") * 0.05
    assert history.losses == finished(trainer_for(task, steps=30)).losses


def test_the_lstm_never_sees_ahead():
    lstm, ids = lstm_of_size(5000, 10, 2, seed=0), torch.tensor([[1, 2, 3], [1, 2, 9]])
    first, second = lstm(Batch(ids, ids))
    assert torch.allclose(first[:2], second[:2]) and not torch.allclose(first[2], second[2])


def test_a_raced_head_size_gives_the_curve_of_a_run_with_that_size():
    small, large = finished(trainer_for("mirror", steps=12, baseline="head-sizes")).baselines
    alone = finished(trainer_for("mirror", steps=12, head_size=2))
    assert (small.name, large.name) == ("d_k 2", "d_k 128") and small.weights < large.weights
    assert small.losses == pytest.approx([check.loss for check in alone.checks], abs=1e-4)


def test_a_baseline_catches_up_after_a_resume(tmp_path):
    paused = trainer_for("mirror", steps=12, baseline="lstm")
    list(islice(paused.work(), 10))
    saved.write(tmp_path, paused.files())
    (resumed,) = finished(resume(saved.SavedModel(tmp_path), torch.device("cpu"))).baselines
    (whole,) = finished(trainer_for("mirror", steps=12, baseline="lstm")).baselines
    assert resumed.losses == pytest.approx(whole.losses, abs=1e-5)
