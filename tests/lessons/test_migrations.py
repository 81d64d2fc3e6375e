"""Lessons of formats 1 and 2, and old drafts. tests/released plays those of each release."""

import json
from dataclasses import asdict

import pytest

from tests.support.lessons import APP, read, set_up_by
from tests.support.paths import ROOT
from transformer.errors import InputError
from transformer.lessons.writing import draft_from, draft_of, text_of
from transformer.scene.recipe import Recipe
from transformer.ui.lessons import questions
from transformer.ui.lessons.editor import DEFAULTS
from transformer.views.train.choices import TrainChoices

RELEASED = sorted((ROOT / "tests" / "released").glob("*/lessons/*.txt"))


def steps_of(*set_ups, version=2, head=""):
    written = "".join(f"step: S\n{set_up}\nsay: Look.\n" for set_up in set_ups)
    return read(f"format: {version}\ntitle: T\nmodel: tiny\n{head}\n{written}").steps


def through_the_editor(lesson):
    sent = json.loads(json.dumps(asdict(draft_of(lesson))))
    return read(text_of(draft_from(sent, APP.title_of), DEFAULTS))


@pytest.mark.parametrize(
    ("set_up", "title", "ids"),
    [
        ("page: attention", "Head 3.10", "pattern"),
        ("page: attention", "key", "lines"),
        ("page: attention\nview: steps", "Key", "keys"),
        ('page: attention\nview: "steps"', "Pattern", "pattern"),
        ("page: attention\nview: steps", "Value", "values, values-to-blend"),
        ("page: attention\nview: find", "144 heads", "ranked-heads"),
        ("page: Next token", "Likeliest after “·cat”", "likeliest"),
        ("page: feed-forward", "Widen", "up, second-up"),
        ("page: feed-forward", "Router", "router"),
        ("page: feed-forward", "“cat” on", "activation-curve"),
        ("page: feed-forward\nview: neuron", "Neuron 8.1704 supp", "suppresses"),
        ("page: positions", "Sinusoidal (2017)", "sinusoidal"),
        ("page: positions", "Sinusoidal", "sinusoidal"),
        ("page: positions\nmodel: random", "Sinusoidal", "own, sinusoidal"),
        ("page: positions\nmodel: built", "Sinusoidal", "own, sinusoidal"),
        ("page: positions\nmodel: built\nrecipe: positions:learned", "Sinusoidal", "sinusoidal"),
        ("page: by-hand\nview: backward", "Attention: back through WQ", "attn-through-wq"),
        ("page: by-hand\nview: worksheet", "Attention: query", "attn-0-query"),
        ("page: investigate\nview: compare\nsecond_model: random", "Random", "second"),
        ("page: investigate\nview: compare\nsecond_model: random", "Tiny, head", "first"),
        ("page: train\ntrain: yes", "Loss", "loss"),
        ("page: train\nview: set-up", "my-notes.txt", "data"),
        ("page: tokens", "No such, title!", "no-such-title"),
        ("page: overview", "÷", "unknown"),
    ],
)
def test_the_beginning_of_a_title_becomes_an_id(set_up, title, ids):
    [step] = steps_of(f"{set_up}\nspotlight: {title}")
    assert (", ".join(step.point), step.blurs_the_rest) == (ids, True)


def test_a_title_is_looked_for_on_the_tab_that_carries_on():
    found = steps_of(
        "point: Key\nview: steps\npage: attention", "point: Key", "page: attention\npoint: Key"
    )
    assert [step.point for step in found] == [["keys"], ["keys"], ["lines"]]


def test_only_older_lessons_start_with_the_pages_at_their_most_detailed():
    pages = ("page: overview", "page: attention", "page: investigate", "page: overview\ndetail: no")
    for version, expected in (
        (1, (True, "all", True)),
        (2, (True, "all", True)),
        (3, (False, "project", False)),
    ):
        found = steps_of(*pages, "page: tokens", "page: overview", version=version)
        overview, attention, investigate, _, _, again = (set_up_by(step)[2] for step in found)
        assert (overview.detail, attention.attention_step, investigate.alone) == expected
        assert not again.detail
    assert not set_up_by(steps_of("page: overview", head="detail: no")[0])[2].detail


def test_only_older_lessons_take_the_second_guess_as_the_right_word():
    for version, expected in ((2, True), (3, False)):
        for set_up in ("page: backprop", "page: tokens\nexplain: grad(logits)[0,1]"):
            assert set_up_by(steps_of(set_up, version=version)[0])[1].runner_up == expected


@pytest.mark.parametrize(
    ("set_up", "old", "new"),
    [
        ("page: build", "3:logits[0, 1]", "unbroken(reversed(logits))[0,1]"),
        ("page: build", "1:logits[0,1]", "unbroken(logits)[0,1]"),
        ("page: generate", "logits[0,1]", "generated(logits)[0,1]"),
        ("page: generate", "generated(logits)[0,1]", "generated(logits)[0,1]"),
        ("page: translate\nview: batch", "2:logits[0,1]", "batch(2,logits)[0,1]"),
        ("page: next-token", "logits[0,1]", "logits[0,1]"),
    ],
)
def test_an_old_address_names_its_pass(set_up, old, new):
    in_step, after = steps_of(f"{set_up}\nexplain: {old}", "layer: 0")
    [from_above] = steps_of(set_up, head=f"explain: {old}")
    assert in_step.settings["explain"] == from_above.settings["explain"] == new
    assert "explain" not in after.settings


def test_format_3_knows_no_titles_or_numbered_passes():
    with pytest.raises(InputError, match=r"line 7: “Head 0.0” is not a picture’s id"):
        steps_of("page: attention\npoint: Head 0.0", version=3)
    with pytest.raises(InputError, match="line 7"):
        steps_of("page: build\nexplain: 1:logits[0,1]", version=3)


def test_empty_settings_mean_what_they_meant():
    build, train = steps_of("page: build\nmodel: built\nrecipe: layers:2", "page: train\nexamples:")
    _, shared, own = set_up_by(build)
    assert own.draft_recipe(shared) == Recipe()
    assert set_up_by(train)[2].examples == TrainChoices().examples


def test_run_and_snapshot_choose_what_train_watches_and_then_the_model():
    train, attention = steps_of(
        "page: train\nrun: mine\nsnapshot: 20", "page: attention\nmodel: trained"
    )
    _, shared, own = set_up_by(train)
    assert (own.watched_run(shared), own.wanted_step(shared)) == ("mine", 20)
    assert (set_up_by(attention)[1].run, set_up_by(attention)[1].snapshot) == ("mine", 20)


def test_format_1_stays_plain_text_and_its_answers_are_found_after_the_editor():
    lesson = read(
        "format: 1\ntitle: T\nmodel: tiny\nstep: S\npage: tokens\nask: Is $x$ a token?\n"
        "right: $x$\nwrong: \\$\nstep: Z\nsay: $\\frac$\nquestion: $y$?\nanswer: $x^$"
    )
    again = through_the_editor(lesson)
    assert again.source.startswith("format: 3\ntitle: T\nmarkup: no\n")
    for each in (lesson, again, through_the_editor(again)):
        assert each.steps[0].ask.sentence == ["Is $x$ a token?"]
        assert [option.text for option in each.steps[0].options] == ["$x$", "\\$"]
        assert questions.prediction("t", each, 1).text == "Is $x$ a token?"
        assert questions.review("t", each)[0].text == "$y$?"
    assert "markup" not in through_the_editor(read()).source


@pytest.mark.parametrize("file", RELEASED, ids=lambda file: f"{file.parts[-3]}-{file.stem}")
def test_the_editor_saves_a_released_lesson_as_format_3_with_the_same_views(file):
    lesson = read(file.read_text("utf-8"))
    again = through_the_editor(lesson)
    assert "format: 3" in again.source.split("\n") and lesson.source == file.read_text("utf-8")
    for old, new in zip(lesson.steps, again.steps, strict=True):
        assert (set_up_by(new), new.point) == (set_up_by(old), old.point)


def test_a_draft_that_an_earlier_release_left_in_a_browser_keeps_its_views_and_rings():
    words = {"title": "", "say": "Look.", "ask": "", "invite": "", "options": [], "kept": []}
    old_steps = [
        {"page": "attention", "settings": {"model": "tiny", "view": "steps"}, "point": "Softmax"},
        {"page": "overview", "settings": {"model": "tiny"}, "point": ""},
        {"page": "overview", "settings": {"model": "tiny", "detail": "0"}, "point": ""},
    ]
    sent = {"title": "T", "about": "", "file": "", "review": [["Why?", "So."]], "kept": []}
    sent["steps"] = [step | words | {"blurs_the_rest": False} for step in old_steps]
    draft = draft_from(sent, APP.title_of)
    assert draft_from(json.loads(json.dumps(asdict(draft))), APP.title_of) == draft
    attention, opened_layer, closed = read(text_of(draft, DEFAULTS)).steps
    assert (attention.point, set_up_by(attention)[2].attention_step) == (["softmax"], "all")
    assert set_up_by(opened_layer)[2].detail and not set_up_by(closed)[2].detail
