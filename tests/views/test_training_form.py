"""What the Train page starts, and what it will not."""

import random
from itertools import accumulate

import pytest
import torch

from tests.support import oracle
from tests.support.training import CPU
from transformer import InputError
from transformer.analysis.sizing import weight_bytes
from transformer.experiments.workspace import Workspace
from transformer.training.material import GRAMMAR
from transformer.training.plan import plan_for
from transformer.training.starting import start, training_bytes
from transformer.training.upload import File, Upload
from transformer.views.train.choices import TrainChoices
from transformer.views.train.form import DATA, Form
from transformer.views.train.set_up import CARDS
from transformer.work import limits


def long_sentences():
    """Enough words to fill a learned vocabulary, in sentences that fill the context."""
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefghijklmnop", k=5)) for _ in range(600)]
    rows = [
        [" ".join(chance.choices(words, k=chance.randint(5, 32))) for _ in "ab"] for _ in range(200)
    ]
    return "\n".join(map("\t".join, rows)).encode()


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("GLASSFORMER_HOME", str(tmp_path))
    return Workspace("someone")


@pytest.mark.parametrize("mode", [limits.ALONE, limits.CLASSROOM], ids=["alone", "classroom"])
@pytest.mark.parametrize(
    ("task", "data"),
    [
        *((task, "simple" if task == "text" else "") for task in CARDS),
        *((task, "own") for task in DATA),
    ],
)
def test_every_task_starts_at_its_defaults(mode, task, data, workspace, monkeypatch):
    monkeypatch.setattr(limits, "_in_force", mode)
    monkeypatch.setattr("transformer.training.instructions.reply_tokens", lambda *_: 1)
    oracle.folder("smollm2")
    for kind in ("text", "translation"):
        workspace.uploads[kind] = Upload(kind, File("a.tsv", long_sentences()))
    questions = "".join(f"What comes after {n}?\tIt is {n + 1}.\n" for n in range(30))
    workspace.uploads["instruct"] = Upload("instruct", File("a.tsv", questions.encode()))
    triples = "prompt\tchosen\trejected\n"
    triples += "".join(f"What comes after {n}?\t{n + 1}\t{n - 1}\n" for n in range(6))
    workspace.uploads["preference"] = Upload("preference", File("a.tsv", triples.encode()))
    for make in Form(TrainChoices(task=task, data=data), workspace).makers().values():
        trainer = make()
        assert trainer.history.checks and (trainer.history.data_name == "a.tsv") == (data == "own")
    assert trainer.task.longest in ((64,) if data == "own" else (10,)) or task != "translation"


@pytest.mark.parametrize("task", ["translation", "addition"])
def test_the_memory_estimate_is_a_little_over_what_a_step_takes(task):
    trainer = start(plan_for(task), GRAMMAR, CPU)
    with torch.profiler.profile(
        activities=[torch.profiler.ProfilerActivity.CPU], profile_memory=True
    ) as profile:
        next(trainer.work())
    events = [e for e in profile.profiler.kineto_results.events() if e.name() == "[memory]"]
    changes = [event.nbytes() for event in sorted(events, key=lambda event: event.start_ns())]
    peak = weight_bytes(trainer.run.config) + max(accumulate(changes))
    assert (
        peak
        < training_bytes(trainer.run.config, trainer.plan.batch, trainer.task.longest)
        < 2 * peak
    )


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        *(({"task": task, "data": "own"}, "Your file is not here") for task in DATA),
        ({"task": "fine-tune", "start_from": "text-7"}, "text-7"),
    ],
)
def test_what_is_missing_is_named_and_nothing_starts_in_its_place(choices, cause, workspace):
    form = Form(TrainChoices(**choices), workspace)
    assert cause in form.data_problem + form.base_problem
    for make in form.makers().values():
        with pytest.raises(InputError, match=cause):
            make()
