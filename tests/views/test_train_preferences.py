"""The Train page for the preference task, on a small Llama in the place of SmolLM2."""

import json
import math
from dataclasses import replace

import pytest
import torch

from tests.support import oracle
from tests.support.explanations import check, operands
from tests.support.lessons import read
from tests.support.preferences import (  # noqa: F401
    PAIRS,
    SmallBaseModels,
    preference_trainer,
    small_base,
    small_llamas,
)
from tests.support.reader import Reader, parts_of
from tests.support.waiting import wait_until
from transformer.analysis import Cell
from transformer.device import CPU
from transformer.experiments import workspace as workspaces
from transformer.experiments.experiment import Experiment
from transformer.lessons import runs
from transformer.lessons.filling import Filler
from transformer.training.preferences import measures
from transformer.training.preferences.typed import typed_preferences
from transformer.training.upload import File, Upload
from transformer.views.common.phrases import figure
from transformer.views.page import ScenePage
from transformer.views.pages import PAGES
from transformer.views.train.preferences.watch_words import effects_finding
from transformer.views.train.set_up import CARDS
from transformer.work import limits
from transformer.work.accelerator import ACCELERATOR
from transformer.work.scheduler import SCHEDULER

SETTINGS = {"task": "preference", "typed_pairs": PAIRS, "train_steps": 2, "rate": "0.1"}


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch, small_base):  # noqa: F811
    oracle.folder("smollm2")
    monkeypatch.setenv("GLASSFORMER_HOME", str(tmp_path))
    monkeypatch.setattr(workspaces, "_workspaces", {})
    monkeypatch.setattr(ACCELERATOR, "_tried", (CPU, ""))
    yield
    SCHEDULER.run(lambda: workspaces._forget(workspaces.all_experiments()))


def opened(**link):
    return Reader("train", "tiny", SmallBaseModels(), **link)


def finished(page):
    workspace = page.host.workspace
    wait_until(lambda: not workspace.is_preparing and workspace.require("").has_ended)
    return page.draw()


def trained():
    return finished(opened(**SETTINGS).act("start_run"))


def finding(page):
    return page.view("heading")["caption"]["finding"]


def cells_on(page):
    return {part["cell"]: part["value"] for part in parts_of(page.views) if part.get("cell")}


def test_one_pair_goes_from_hugging_faces_log_probabilities_to_the_recorded_loss():
    page = trained().choose(preference_view="pair", shown_pair=1)
    history, tokenizer = page.host.workspace.require("").history, oracle.tokenizer("smollm2")
    start, gains = len(tokenizer("User: Ready?\nAssistant:").input_ids), []
    for side, answer in (("chosen", " Yes!"), ("rejected", " Never.")):
        ids = tokenizer(f"User: Ready?\nAssistant:{answer}<|endoftext|>").input_ids
        logs = small_llamas()[1](torch.tensor([ids])).logits[0].log_softmax(-1)
        whole, *tokens = page.rows(f"The {side} answer")
        expected = logs[range(start - 1, len(ids) - 1), ids[start:]].tolist()
        assert [row[1] for row in tokens] == pytest.approx(expected, abs=2e-3)
        assert whole[1:] == pytest.approx(
            [sum(row[at] for row in tokens) for at in (1, 2, 3)], abs=0.02
        )
        gains.append(whole[3])
    margin, scaled, sigmoid, loss = (row[2] for row in page.rows("From the two gains"))
    assert margin == pytest.approx(gains[0] - gains[1], abs=0.01) and abs(margin) > 0.05
    assert margin == pytest.approx(measures.margins(history.result)[1], abs=2e-3)
    assert [scaled, sigmoid, loss] == pytest.approx(
        [margin / 10, 1 / (1 + math.exp(-margin / 10)), math.log1p(math.exp(-margin / 10))],
        abs=1e-3,
    )
    assert f"a margin of {figure(margin)}, and a loss of {loss:.4f}" in finding(page)
    assert "the loss is 0.6931" in finding(page.choose(watched_step=0))
    assert [row[2] for row in page.rows("From the two gains")] == pytest.approx(
        [0, 0, 0.5, 0.6931], abs=1e-4
    )


def test_every_number_explains_itself_down_to_each_models_logits():
    page = trained()
    drawn = cells_on(page) | cells_on(page.choose(preference_view="pair"))
    numbers, names = page.scene.numbers, set()
    for address, value in drawn.items():
        explanation = check(numbers, Cell.parse(address))
        assert explanation.value == pytest.approx(value, rel=1e-3, abs=1e-3), address
        names |= {each.cell.name for each in operands(explanation.working) if each.cell}
    assert {f"answered(0,1,{model},probabilities(1,0,1))" for model in (0, 1)} <= names
    weight = "weight(decoder.blocks.0.attn.query.weight)"
    before, now = (numbers.value(Cell(f"answered(0,0,{at},{weight})", (0, 0))) for at in (0, 1))
    assert before == small_llamas()[0].decoder.blocks[0].attn.query.weight[0, 0] != now
    assert page.choose(explain="pair_loss(0)[0]").view("explanation")["title"] == "DPO loss"
    for address in ("margin(50)[0]", "margin(-1)[0]", "token_score(0,2,0)[0]"):
        assert not page.choose(explain=address).view("explanation")


def test_the_curves_and_tables_show_what_the_run_recorded():
    page = trained()
    history = page.host.workspace.require("").history
    curves = [each["y"] for key in ("gains", "drift") for each in page.chart(key)]
    assert curves == [[each.measures[name] for each in history.checks] for name in measures.MEANS]
    assert [row[0] for row in page.rows("not taught")] == [
        "The sky looks",
        "User: Ready?↵Assistant:",
    ]

    def told(margins, kept=(1, 1, 1, 1)):
        before = measures.fact_probabilities(history.checks[0])
        found = {measures.margin_name(at): each for at, each in enumerate(margins)}
        found |= {measures.fact_name(at): before[at] * share for at, share in enumerate(kept)}
        return effects_finding(history, replace(history.result, measures=found))

    assert "for all 2 unseen prompts. No plain fact has lost" in told([1, 2])
    assert "for 1 of 2 unseen prompts. Meanwhile, 1 of 4 plain facts has" in told(
        [1, -2], (1, 0.4, 0.6, 2)
    )
    assert "for none of 2" in told([-1, -2]) and "hardly changed" in told([0.001, 0])
    assert "the rejected answer has gained on the chosen one for the only" in told([-1])


def test_a_new_run_opens_on_its_curves_for_which_no_model_is_made(monkeypatch):
    page = trained().choose(preference_view="pair", view="set-up")
    with monkeypatch.context() as patch:
        patch.setattr("transformer.views.train.preferences.watch.snapshot_model", None)
        assert finished(page.act("start_run")).chart("gains")
    assert page.choose(explain="margin(0)[0]").view("explanation")["title"] == "Margin"


def test_the_pair_that_is_shown_first_is_typical_and_is_written_out():
    more = "".join(f"\nDay {n} was | fine. | sad." for n in range(4))
    page = finished(opened(**SETTINGS | {"typed_pairs": PAIRS + more}).act("start_run"))
    first, gains = page.choose(preference_view="pair").table("The chosen answer")["title"], []
    for pair in range(3):
        gains.append(page.choose(shown_pair=pair).rows("The chosen answer")[0][3])
    typical = min(range(3), key=lambda at: abs(gains[at] - sum(gains) / 3))
    assert first == f"The chosen answer: “Day {typical + 1} was fine.”"


def test_pushing_further_is_advised_only_while_the_facts_hold():
    page = finished(opened(**SETTINGS | {"rate": "0.0001"}).act("start_run"))
    assert "Run 48 steps" in page.view("heading")["caption"]["to_try"]
    page.host.workspace.require("").history.checks[-1].measures[measures.fact_name(0)] = 0.0
    assert "facts still hold" in page.draw().view("heading")["caption"]["to_try"]


def test_the_tuned_model_opens_on_every_page(monkeypatch):
    monkeypatch.setattr("transformer.views.chat.conversation.MAX_REPLY_TOKENS", 2)
    page = trained().click("Open in the other pages")
    assert page.choices.text == "The sky looks"
    for each in PAGES:
        if isinstance(each, ScenePage) and not each.own_model and each.path != "translate":
            assert page.go(each.title).scene.loaded.source.title == "preference-1 at step 2"


def test_a_click_on_the_better_answer_adds_that_pair():
    page = opened(task="preference", data="clicks", judged_prompt="User: Tea | cake?")
    wanted = []
    for click in range(4):
        assert f"at least {4 - click} more click" in finding(page.settle())
        assert page.button("Start")["disabled"]
        row = next(each for each in page.all("controls") if each.get("look") == "two-answers")
        better, worse = row["controls"][:: 1 if click % 2 else -1]
        wanted.append((better["label"], worse["label"]))
        page.send(better["event"]).send(better["event"])  # a double click adds it once
    pairs = typed_preferences(page.reload().own.clicked_pairs)
    assert [(each.chosen.strip(), each.rejected.strip()) for each in pairs] == wanted
    assert pairs[0].prompt[0].content == "Tea | cake?" and len({each.prompt for each in pairs}) == 4
    history = finished(page.click("Start")).host.workspace.require("").history
    assert history.pairs[0].chosen == pairs[-1].chosen


def test_a_file_is_previewed_and_its_columns_can_be_chosen():
    page = opened(task="preference", data="own")
    records = [{"prompt": f"Day {n} was", "one": "sad", "two": "fine"} for n in range(5)]
    upload = Upload("preference", File("a.json", json.dumps(records).encode()))
    page.host.workspace.uploads["preference"] = upload
    assert "which column holds the chosen answers" in page.draw().view("pairs")["problem"]
    preview = page.choose(target_column=3, rejected_column=2).view("pairs")
    turns = [["text", "Day 0 was"], ["chosen", " fine"], ["rejected", " sad"]]
    assert not preview["problem"] and [*map(list, preview["rows"][0]["turns"])] == turns
    assert "It learns from 4, and holds out 1 to test itself on." in preview["account"]


def test_the_stages_open_those_that_run_here():
    diagram = opened(stages=1).view("stages")
    stages = [*diagram["first"], *(stage for branch in diagram["branches"] for stage in branch)]
    assert [each["title"] for each in stages if not each["event"]] == [
        "A reward model",
        "Reinforcement learning from human feedback (RLHF)",
    ]
    for stage in (each for each in stages if each["event"]):
        page = opened(stages=1).send(stage["event"])
        assert CARDS[page.own.task].title == stage["opens"] and page.button("Start")


def test_a_class_shares_a_lessons_run(monkeypatch):
    monkeypatch.setattr(limits, "_in_force", limits.CLASSROOM)
    settings = "model: tiny\ntask: preference\npage: train\ntrain: yes\nwatched_step: 0"
    lesson = read(f"format: 3\ntitle: T\nstep: S\n{settings}\ntrain_steps: 3\nsay: {{drift}}")
    step, students = lesson.steps[0], [opened().host for _ in range(3)]
    for student in students:
        runs.start(step, student)
        wait_until(lambda: not student.workspace.is_preparing)  # noqa: B023
    followed = [runs.run_for(step, student) for student in students]
    assert followed[0].run is followed[1].run is followed[2].run
    wait_until(lambda: followed[0].has_ended)
    assert (
        Filler(lesson, lambda _: runs.scene_for(step, students[0])).fill(step.say, 0, set())[0].text
        == "0"
    )


def test_a_student_who_pauses_gets_adapters_of_their_own_but_no_copy_of_the_base():
    trainer = preference_trainer()
    next(work := trainer.work())
    student = Experiment(trainer.run, trainer).follower()
    student.pause()
    own = student.trainer
    assert own.run.base is trainer.run.base
    for theirs, mine in zip(trainer.network.parameters(), own.network.parameters(), strict=True):
        assert (mine is theirs) != mine.requires_grad
    list(work), list(own.work())
    assert own.history is not trainer.history and own.history.result == trainer.history.result
