"""Chain of thought: its sums, what is measured of it, and its race."""

import json

import pytest
import torch

import transformer
from tests.support.reasoning import small_reasoning, totals_of  # noqa: F401
from tests.support.training import CPU, finished, model_of, trainer_for
from transformer.api import Model
from transformer.checkpoints import saved
from transformer.cli import main
from transformer.errors import InputError
from transformer.training import starting
from transformer.training.batch import UNSCORED
from transformer.training.plan import plan_for
from transformer.training.reasoning import records, sums
from transformer.training.reasoning.sums import TOKENIZER
from transformer.training.reasoning.tasks import AtOnce, ChainOfThought
from transformer.training.reasoning.writing import answers_in, write_after
from transformer.training.run import Run

pytestmark = pytest.mark.usefixtures("small_reasoning")


def rows_of(batch):
    """Each row's prompt, and the text that it is scored on."""
    for ids, labels in zip(batch.ids.tolist(), batch.labels.tolist(), strict=True):
        prompt = TOKENIZER.join(ids).partition("=")[0] + "="
        yield prompt, TOKENIZER.join([label for label in labels if label != UNSCORED])


def test_only_the_working_is_scored_and_rivals_get_the_same_sums_without_it():
    worked, long, short = (
        list(rows_of(task.batch(50, torch.Generator().manual_seed(1))))
        for task in (ChainOfThought(), AtOnce(8), AtOnce(2))
    )
    assert all(taught == f"{totals_of(prompt)}<end>" for prompt, taught in worked)
    assert long == [(prompt, f"{totals_of(prompt)[-1]}<end>") for prompt, _ in worked]
    assert short == [(f"{prompt[:3]}=", f"{totals_of(prompt)[1]}<end>") for prompt, _ in worked]


def test_no_held_out_sum_is_trained_on():
    task = ChainOfThought()
    assert (task.examples[0].prompt, task.examples[0].answer) == ("3+9+4+1+0+7+7+2=", "32677413")
    unseen = [prompt for batch in task.held_out for prompt, _ in rows_of(batch)]
    unseen += [example.prompt for example in task.examples]
    taught = [prompt for prompt, _ in rows_of(task.batch(3000, torch.Generator().manual_seed(0)))]
    assert {int(prompt[::2]) % 97 for prompt in unseen} == {60}
    assert {int(prompt[::2]) % 97 for prompt in taught} == {*range(97)} - {60}


def test_a_short_sum_is_filled_up_as_in_training():
    assert TOKENIZER.join(TOKENIZER.encode("3 + 9 = 32<end>")) == "3+9+0+0+0+0+0+0=32<end>"
    assert TOKENIZER.join(TOKENIZER.encode("3+9")) == "3+9"
    with pytest.raises(InputError, match="does not know “-”"):
        TOKENIZER.encode("3-9=")


@pytest.mark.parametrize(
    ("text", "answer"),
    [("326<end>", 6), ("7<end><end><end>", 7), ("3267", -1), ("32+<end>", -1), ("<end>" * 4, -1)],
)
def test_the_answer_is_the_digit_before_the_end(text, answer):
    assert answers_in(torch.tensor([TOKENIZER.encode(text)])).tolist() == [answer]


def test_the_accuracies_are_those_of_what_each_model_writes_alone():
    trainer = trainer_for("reasoning", steps=12, batch=16, width=16)
    history, model = finished(trainer), model_of(trainer)
    prompts = [prompt for prompt, _ in rows_of(trainer.task.held_out[0])]
    written = {prompt: model.generate(prompt, 9) for prompt in prompts}
    ids = torch.tensor([*map(TOKENIZER.encode, prompts)])
    together = write_after(model.network, ids, 9).tolist()
    assert [*map(TOKENIZER.decode, together)] == [*written.values()]
    for digits in (1, 2, 3):
        right = [
            text[digits - 1 : digits] == totals_of(p)[digits - 1] for p, text in written.items()
        ]
        assert records.with_working(history.checks[-1], digits) == sum(right) / len(right)
    for baseline, digits in zip(trainer.baselines, (8, 2, 3), strict=True):
        rival, short = Model(baseline.model, TOKENIZER), [p[: 2 * digits - 1] for p in prompts]
        # Ids keep a short sum as it is, where text would be filled up with zeros.
        answers = [rival.generate([*TOKENIZER.encode(each), sums.EQUALS], 2) for each in short]
        right = [answer == totals_of(each)[-1] for answer, each in zip(answers, short, strict=True)]
        assert records.at_once(history, 12, digits) == sum(right) / len(right)


@pytest.mark.parametrize("task", ["reasoning", "reward"])
def test_a_resumed_run_ends_as_an_unbroken_one_does(task, tmp_path):
    settings = {
        "steps": 4,
        "batch": 6,
        "width": 16,
        **({"reward": "even"} if task == "reward" else {}),
    }
    unbroken, broken = trainer_for(task, **settings), trainer_for(task, **settings)
    next(None for _ in broken.work() if broken.history.step == 2)
    saved.write(tmp_path, broken.files())
    resumed = starting.resume(saved.SavedModel(tmp_path), CPU)
    first, second = finished(unbroken), finished(resumed)
    assert (first.checks, first.measures) == (second.checks, second.measures)
    assert first.checks[0].loss != first.checks[-1].loss
    assert [each.measures for each in first.baselines] == [e.measures for e in second.baselines]


@pytest.mark.parametrize(
    ("task", "printed"), [("reasoning", "8 digits: "), ("reward", "sampled accuracy: from ")]
)
def test_the_command_saves_a_model_that_opens_and_damage_is_named(task, printed, tmp_path, capsys):
    main(["train", task, "--out", str(tmp_path), "--steps", "2", "--width", "16", "--batch", "6"])
    assert printed in capsys.readouterr().out
    assert transformer.load(tmp_path).trace("3+9=").ids[:5] == [3, 10, 9, 10, 0]
    index = json.loads((tmp_path / saved.INDEX).read_text())
    index["history"]["checks"][0]["measures"] = {}
    (tmp_path / saved.INDEX).write_text(json.dumps(index))
    with pytest.raises(InputError, match="lacks what this task records"):
        Run.open(saved.SavedModel(tmp_path))


@pytest.mark.parametrize(
    ("task", "settings", "reason"),
    [
        ("reasoning", {"context": 31}, "context of 32 or more"),
        ("reasoning", {"baseline": "lstm"}, "races models that answer at once"),
        ("reward", {"dropout": 0.1}, "no dropout"),
        ("reward", {"reward": "odd"}, "right or even"),
        ("mirror", {"reward": "even"}, "Only the reward task"),
    ],
)
def test_settings_that_do_not_apply_are_refused(task, settings, reason):
    with pytest.raises(InputError, match=reason):
        plan_for(task, **settings)
