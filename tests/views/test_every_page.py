"""What the design promises of every page and every tab, so a new page is tested by being listed."""

from copy import deepcopy
from dataclasses import replace

import pytest

from tests.support.small_models import SmallModels
from tests.support.visitor import Visit
from transformer.scene.choices import Choices
from transformer.views.chat import conversation
from transformer.views.page import ScenePage
from transformer.views.pages import PAGES

MODEL_FOR = {"chat": "assistant", "translate": "by-hand", "by-hand": "by-hand"}  # or else tiny
TEXT = "hello world how"  # which all of those can read
# Work that a visitor has done on one page or another.
WORK = {
    "chat": {"chat": '["Who are you?"]', "system": "Be brief."},
    "generate": {"written": "5.6", "seed": 7},
    "investigate": {"second": "hola world how", "answer": "hello"},
    "attention": {"queries": "1", "keys": "0"},
    "feed-forward": {"neuron": 2, "passages": "hello"},
    "translate": {"batch": "how"},
    "build": {"draft": "layers:3"},
    "by-hand": {"hand_text": "hola mundo"},
    "backprop": {"other_text": "world"},
    "train": {"task": "addition", "train_steps": 5},
}
ODD_TEXTS = ("", "東京 🙂 + <b>", "hello " * 1100)
ODD_NUMBERS = ("-1e30", "1e30")
TYPED = {"lines": ODD_TEXTS, "number": ODD_NUMBERS, "slider": ODD_NUMBERS}  # by kind of control

TABS = [(page, tab) for page in PAGES for tab in page.tabs or [""]]


def on_each(tabs):
    names = [f"{page.menu_item.name}-{tab}".strip("-") for page, tab in tabs]
    return pytest.mark.parametrize(("page", "tab"), tabs, ids=names)


@pytest.fixture(autouse=True)
def short_replies_and_no_saved_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("GLASSFORMER_HOME", str(tmp_path))
    monkeypatch.setattr(conversation, "MAX_REPLY_TOKENS", 3)


def about_to_visit(page, model=None, **shared):
    """A visitor who is on the glossary, and has left work on many pages."""
    model = model or MODEL_FOR.get(page.path, "tiny")
    visit = Visit("glossary", model, SmallModels(), text=TEXT, layer=0, head=1, **shared)
    for each in PAGES:
        work = WORK.get(each.path, {})
        visit.host.choices_of(each).update(work)
        assert visit.host.choices_of(each).changed().keys() == work.keys()
    return visit


def visiting(page, tab, **shared):
    return about_to_visit(page, **shared).go(page.path, view=tab).settle()


def controls_in(description):
    """Each control that sets a choice, by that choice's name."""
    if isinstance(description, dict):
        if description.get("kind") and description.get("name") and "label" in description:
            return {description["name"]: description}
        description = list(description.values())
    if not isinstance(description, list | tuple):
        return {}
    return {name: each for part in description for name, each in controls_in(part).items()}


def another_value(control):
    if "options" in control:
        return control["options"][-1][0]
    if control["kind"] == "toggle":
        return not control["value"]
    return "world hello how" if control["kind"] == "lines" else control["min"]


@on_each(TABS)
def test_visiting_changes_no_choice(page, tab):
    visit = about_to_visit(page, decoder_token=0, right_word="hello", temperature=0.5)
    shared, own = deepcopy((visit.choices, visit.host.own_choices))
    visit.go(page.path, view=tab).settle()
    assert visit.choices == replace(shared, view=tab)
    assert visit.host.own_choices == own


@on_each(TABS)
def test_controls_change_no_other_page_and_a_newcomer_to_the_link_sees_the_same(page, tab):
    visit = visiting(page, tab)
    shared, others = deepcopy((visit.choices, visit.host.own_choices))

    def check_the_link():
        assert visit.link.keys() <= {*Choices.names(), *page.choices.names()}
        newcomer = Visit(page.path, models=SmallModels(), **visit.link).settle()
        assert newcomer.as_sent() == visit.as_sent()

    check_the_link()
    for name, control in controls_in(visit.views).items():
        if name != "view":
            visit.host.choose({name: another_value(control)})
    visit.draw().settle()
    check_the_link()
    for each in others.values():  # a position in the old prompt is rightly forgotten
        each.forget_after(visit.choices.differences(shared))
    assert visit.host.own_choices == others | {page.path: visit.own}


def assert_has_heading_and_tabs(visit, page, typed):
    heading = visit.places["page"][0]
    assert heading["view"] == "heading" and heading["title"], typed
    assert ("view" in controls_in(heading)) == bool(page.tabs), typed


def assert_controls_outlast_their_errors(visit, page, values_by_kind):
    for name, control in controls_in(visit.views).items():
        for value in values_by_kind.get(control["kind"], ()):
            typed = f"{name}={value[:20]}"
            assert_has_heading_and_tabs(visit.choose(**{name: value}), page, typed)
            assert name in controls_in(visit.views) or not visit.view("message"), typed
            visit.host.choose({name: control["value"]})


@on_each([(page, tab) for page, tab in TABS if page.path not in MODEL_FOR])
def test_a_box_stays_when_the_model_does_not_know_a_word_typed_in_it(page, tab):
    visit = visiting(page, tab, model="by-hand")
    assert_controls_outlast_their_errors(visit, page, {"lines": ["zebra"]})


@on_each(TABS)
def test_a_control_that_causes_an_error_stays_with_the_heading_and_the_tabs(page, tab):
    visit = visiting(page, tab)
    assert_controls_outlast_their_errors(visit, page, TYPED)
    if isinstance(page, ScenePage):  # the prompt's own box is outside the page
        for text in ODD_TEXTS:
            assert_has_heading_and_tabs(visit.choose(**{page.text_choice: text}), page, text[:20])


@on_each(TABS)
def test_with_an_image_model_every_control_works_and_the_link_shows_the_same(page, tab, caplog):
    visit = visiting(page, tab, model="viewer", image="rocket")
    for name, control in controls_in(visit.views).items():
        if name != "view":
            visit.host.choose({name: another_value(control)})
    newcomer = Visit(page.path, models=SmallModels(), **visit.draw().settle().link).settle()
    for each in (visit, newcomer):
        del each.places["status"]  # a link to a tab that images lack gets a notice
    assert newcomer.as_sent() == visit.as_sent()
    assert not caplog.records  # a job that fails in the background is only logged


@on_each([(page, tab) for page, tab in TABS if page.path == "by-hand"])
def test_an_edit_by_hand_that_overflows_can_be_undone_on_the_same_tab(page, tab):
    visit = visiting(page, tab).act("edit", ["weight(token_table.weight)[8,0]", "1e30"])
    assert_has_heading_and_tabs(visit, page, visit.choices.edits)
    assert visit.choices.edits
    assert not visit.view("message") or "'edits': ''" in str(visit.as_sent())


@on_each([(page, tab) for page, tab in TABS if isinstance(page, ScenePage) or page.path == "chat"])
def test_what_was_done_to_the_model_is_said_wherever_it_is_shown(page, tab):
    target_ids = "6" if MODEL_FOR.get(page.path) == "by-hand" else ""
    step = f"sgd:0.01::0:5:1.2:{target_ids}"
    visit = about_to_visit(page, off="positions", ablated="0.1", taught=step, rounded=1)
    (status,) = visit.go(page.path, view=tab).places["status"]
    said = " ".join(notice["text"] for notice in status["notices"])
    assert "broken on purpose" in said and "One head is switched off" in said and "taught" in said
    assert "rounded to 4 bits" in said
    for button in [button for notice in status["notices"] for button in notice["buttons"]]:
        visit.host.choose(button["event"]["set"])
    assert not visit.choices.alters_the_model


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.menu_item.name)
def test_the_link_and_the_browsers_memory_bring_everything_back(page):
    visit = visiting(page, "", right_word="hello", recipe="layers:3", hand_seed=4)
    shared, own, memory = deepcopy((visit.choices, visit.host.own_choices, visit.host.memory))
    visit.reload().act("recall", memory).settle()
    assert visit.host.own_choices == own
    assert visit.choices.differences(shared) <= {"layer", "head"}  # a link names a suggested head


def test_a_choice_in_a_link_goes_to_its_own_page_though_another_has_one_of_that_name():
    visit = Visit("embeddings", "tiny", dimension=5)
    assert visit.own.dimension == 5 and visit.go("positions").own.dimension == 0
    assert not {name for page in PAGES for name in page.choices.names()} & {*Choices.names()}
