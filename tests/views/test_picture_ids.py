"""Every picture has an id that is its alone on the screen, whatever the text and the model."""

import re
import time
from functools import cache

import pytest

from tests.support.pictures import MODELS, ids_on, opened, screens
from tests.support.visitor import Visit
from transformer.lessons.migrations.titles import TITLES

RUNS = [{"baseline": "lstm"}, {"task": "text", "data": "simple", "train_experts": 4}, {}]
each_screen = pytest.mark.parametrize(
    ("path", "choices"),
    [
        pytest.param(path, choices, id="-".join(map(str, [path or "overview", *choices.values()])))
        for path, choices in screens()
    ],
)


def assert_are_ids(ids):
    assert len(ids) == len(set(ids)), ids
    assert not [id for id in ids if not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", id)]
    assert max(map(len, ids), default=0) <= 40


@cache
def ids_by_model(path, **choices):
    models = ["tiny"] if path in ("by-hand", "train") else MODELS  # these two ignore the choice
    if path == "translate":  # where T5 would stand in for each of the others
        models = ["both stacks"]
    return [ids_on(opened(path, choices, model)) for model in models]


@cache
def ids_of_a_run(**form):
    visit = Visit("train", "tiny", train_steps=2, **form).act("start_run")
    while "loss" not in ids_on(visit.draw()):
        assert not visit.host.workspace.problem
        time.sleep(0.1)
    return ids_on(visit)


@each_screen
def test_every_picture_has_a_readable_id_of_its_own(path, choices):
    found = ids_by_model(path, **choices)
    for ids in found:
        assert_are_ids(ids)
    assert any(found) or (path, choices["view"]) == ("train", "watch")  # it has no run yet


@each_screen
def test_the_ids_are_the_same_for_another_text_model_layer_and_head(path, choices):
    usual = opened(path, choices, "both stacks", layer=0, head=0)
    other = opened(
        path,
        choices,
        "both stacks",
        recipe="stacks:encoder-decoder,layers:3,width:24,heads:3,head_size:8,mlp:32,seed:5",
        text="A dog ran",
        second="A cat ran",
        hand_text="hola mundo",
        layer=1,
        head=1,
    )
    assert ids_on(other) == ids_on(usual)


@pytest.mark.parametrize("form", RUNS, ids=str)
def test_a_training_runs_pictures_have_ids_of_their_own(form):
    assert_are_ids(ids_of_a_run(**form))


def test_no_id_that_a_lesson_may_hold_is_gone():
    found = {("train", id) for form in RUNS for id in ids_of_a_run(**form)}
    for path, choices in screens():
        found |= {(path, id) for ids in ids_by_model(path, **choices) for id in ids}
    held = {(page, id) for page, tabs in TITLES.items() for ids in tabs.values() for id in ids}
    # These need a chat model, a tagger or BERT. tests/released opens such pages.
    not_drawn_here = re.compile("chat .*|.* (lora-.*|scored-tokens|labels|segment-vectors)")
    assert not [each for each in held - found if not not_drawn_here.fullmatch(" ".join(each))]


@pytest.mark.parametrize("tab", ["encoder", "decoder", "backward"])
def test_equations_keep_their_ids_when_the_other_layers_are_unfolded(tab):
    visit = Visit("by-hand", "tiny", view=tab)
    before = ids_on(visit)
    visit.host.is_recording = True  # which opens every fold
    after = ids_on(visit.draw())
    assert_are_ids(after)
    assert after[: len(before)] == before and len(after) > len(before)
