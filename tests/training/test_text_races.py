"""The overfitting race and the race of sizes."""

import json
import random
from difflib import SequenceMatcher
from itertools import islice

import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from tests.support.races import short_races  # noqa: F401
from tests.support.training import CPU, MATERIALS, few_checks, finished, trainer_for  # noqa: F401
from transformer import cli
from transformer.checkpoints import saved
from transformer.errors import InputError
from transformer.training import command, memorizing, race_records
from transformer.training.material import Material
from transformer.training.plan import plan_for
from transformer.training.prose import split_text
from transformer.training.run import Run
from transformer.training.starting import resume
from transformer.training.step import next_token_loss

pytestmark = pytest.mark.usefixtures("short_races")
TEXT = MATERIALS["text"].text


def test_marks_cover_exactly_the_long_matches():
    chance = random.Random(0)
    for _ in range(60):
        written, taught = ("".join(chance.choices("ab", k=length)) for length in (24, 30))
        spans = [(first, last) for first in range(24) for last in range(first + 6, 25)]
        copied = {at for a, b in spans if written[a:b] in taught for at in range(a, b)}
        pieces = memorizing.mark_copies(written, taught, 6)
        marks = [at % 2 for at, piece in enumerate(pieces) for _ in piece]
        assert "".join(pieces) == written and all(pieces[1:])
        assert marks == [at in copied for at in range(24)]
        longest = max(memorizing.copied_length(written[at:], taught) for at in range(24))
        assert longest == SequenceMatcher(None, written, taught).find_longest_match().size


def test_text_that_nobody_was_taught_is_hardly_marked():
    task = trainer_for("text", baseline="more-text").task
    unseen = split_text(TEXT)[1][:3000]
    copied = memorizing.mark_copies(unseen, task.rival.taught, task.passage)[1::2]
    assert len("".join(copied)) < 0.1 * len(unseen)


def test_each_model_reads_only_its_share_and_both_are_judged_on_the_rest():
    task = trainer_for("text", baseline="more-text").task
    learned, unseen = split_text(TEXT)
    assert len(task.taught) == 1500 and task.taught in task.rival.taught == learned
    for each in (task, task.rival):
        rows = each.batch(20, torch.Generator()).ids.tolist()
        assert all(task.tokenizer.decode(row) in each.taught for row in rows)
    assert torch.equal(task.held_out[0].ids, task.rival.held_out[0].ids)
    assert [*task.prompts.values()] == [False, True, True]
    for prompt, is_taught in task.prompts.items():
        assert prompt in (task.taught if is_taught else unseen)


def test_the_shortest_text_can_race_and_too_short_a_share_is_refused():
    shortest = Material.of_own_text("short", TEXT[:2000])
    history = finished(trainer_for("text", shortest, baseline="more-text", steps=1))
    assert history.shares.small == history.shares.large // 4
    with pytest.raises(InputError, match="small share is too short"):
        trainer_for("text", baseline="more-text", excerpt=10)


def test_the_large_share_gives_the_curve_of_an_ordinary_run():
    settings = {"steps": 4, "batch": 2, "rate": 0.01, "context": 32}
    (rival,) = finished(trainer_for("text", baseline="more-text", **settings)).baselines
    alone = {check.step: check.loss for check in finished(trainer_for("text", **settings)).checks}
    assert rival.losses[-1] == pytest.approx(alone[4], abs=1e-5)


def test_each_size_is_charged_what_its_step_costs():
    trainer = trainer_for("text", baseline="sizes", steps=2, batch=2)
    sizes = race_records.sizes(trainer.history, trainer.run.config)
    assert [size.name for size in sizes] == ["width 8", "width 16", "width 32", "width 64"]
    networks = [*(each.model for each in trainer.baselines[::-1]), trainer.network]
    for size, network in zip(sizes, networks, strict=True):
        with FlopCounterMode(display=False) as counter:
            batch = trainer.task.batch(2, torch.Generator())
            next_token_loss(network, batch, lambda name, tensor: tensor).value.backward()
        assert size.flops_per_step == counter.get_total_flops()
        assert size.weights == sum(weight.numel() for weight in network.parameters())


@pytest.mark.parametrize("race", ["more-text", "sizes"])
def test_a_resumed_race_ends_as_an_unbroken_one(race, tmp_path):
    paused = trainer_for("text", baseline=race, steps=4, batch=2)
    list(islice(paused.work(), 2))
    saved.write(tmp_path, paused.files())
    resumed = resume(saved.SavedModel(tmp_path), CPU)
    whole = finished(trainer_for("text", baseline=race, steps=4, batch=2))
    finished(resumed)
    saved.write(tmp_path, resumed.files())
    run = Run.open(saved.SavedModel(tmp_path))
    assert [*race_records.summary(run.history, run.config)] == [
        *race_records.summary(whole, run.config)
    ]
    index = json.loads((tmp_path / saved.INDEX).read_text())
    index["history"]["baselines"][0]["name"] = "another"
    (tmp_path / saved.INDEX).write_text(json.dumps(index))
    with pytest.raises(InputError, match="lacks what this race records"):
        Run.open(saved.SavedModel(tmp_path))


@pytest.mark.parametrize(
    ("task", "settings", "cause"),
    [
        ("mirror", {"baseline": "sizes"}, "Only the text task"),
        ("text", {"excerpt": 500}, "Only the baseline more-text"),
        ("text", {"baseline": "sizes", "width": 8}, "a width of 16"),
        ("text", {"baseline": "sizes", "experts": 4}, "no experts"),
    ],
)
def test_a_race_that_cannot_be_run_is_refused(task, settings, cause):
    with pytest.raises(InputError, match=cause):
        plan_for(task, **settings)


@pytest.mark.parametrize(
    ("race", "words"), [("more-text", "The small share, of 1,500"), ("sizes", "width 16: ")]
)
def test_the_command_races_with_no_file_and_no_network(race, words, tmp_path, monkeypatch, capsys):
    def unreachable():
        raise InputError("Shakespeare cannot be downloaded.")

    monkeypatch.setattr(command, "shakespeare", unreachable)
    cli.main(["train", "text", "--baseline", race, "--steps", "1", "--out", str(tmp_path / "run")])
    printed = capsys.readouterr().out
    assert "a built-in text instead" in printed and words in printed
