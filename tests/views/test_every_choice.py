"""No choice is cut, clamped or ignored in silence. A new field is tested by being declared."""

from dataclasses import fields

import pytest

from tests.support.reader import parts_of
from tests.support.small_models import SmallModels
from tests.support.visitor import Visit
from transformer.scene.choices import Choices
from transformer.scene.settings import MAX_CHARACTERS
from transformer.views.chat import conversation
from transformer.views.page import ScenePage
from transformer.views.pages import PAGES

MODEL_FOR = {"chat": "assistant", "translate": "by-hand", "by-hand": "by-hand"}  # or else tiny
TEXT = "hello world how"  # which all of those can read
# The other choices without which a field has nothing to do.
NEEDS = {
    "stage": {"detail": 1},
    "second_layer": {"second_model": "random"},
    "second_head": {"second_model": "random"},
    "start_from": {"task": "fine-tune"},
    "examples": {"task": "instruct"},
    "typed_pairs": {"task": "preference"},
    "clicked_pairs": {"task": "preference", "data": "clicks"},
    "judged_prompt": {"task": "preference", "data": "clicks"},
    "written_step": {"written": "5.6"},
    "covered": {"model": "viewer"},
    "other_image": {"model": "viewer"},
    "run": {"model": "trained"},
    "target": {"model": "by-hand"},
    "target_ids": {"model": "by-hand"},
}
# The app's shell reads these, not a page: see tests/browser/test_nothing_dropped.py.
OF_THE_SHELL = {"model", "run", "lesson", "course"}
# The app writes these, to remember how a page was left. No control sets them.
REMEMBERED = {"other_tasks", "written_before", "other_queries", "other_keys"}
REMEMBERED |= {"encoder_window", "decoder_window", "own_second"}
# These act on a finished run, so their page's own tests try them.
OF_A_RUN = {"own_sum"}
# The shared choices are tried on these pages, and with `-m exhaustive` on all.
FOR_SHARED = ("", "translate")

on_each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.menu_item.name)


@pytest.fixture(autouse=True)
def short_replies_and_no_saved_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("GLASSFORMER_HOME", str(tmp_path))
    monkeypatch.setattr(conversation, "MAX_REPLY_TOKENS", 3)


@pytest.fixture(scope="module")
def opened():
    models = SmallModels()

    def open_link(page, **link):
        usual = {"model": MODEL_FOR.get(page.path, "tiny"), "text": TEXT}
        visit = Visit(page.path, models=models, **usual | link)
        return visit.settle() if page.path in ("chat", "investigate") else visit

    return open_link


def is_number(setting):
    return type(setting.default) in (int, float)


def is_text(setting):
    return isinstance(setting.default, str) and "options" not in setting.metadata


def invalid_values(setting):
    """Those that the field's own declaration rules out, by their kind of fault."""
    if is_number(setting):
        low, high = setting.metadata["range"]
        return {"low": low - 1, "high": high + 1, "between": low + 0.123, "unknown": "many"}
    return {"long": "hello " * MAX_CHARACTERS} if is_text(setting) else {"unknown": "perhaps"}


def said(visit):
    """The words of the notices, notes, messages and remarks."""
    words = [visit.notices]
    for part in parts_of(visit.as_sent()):
        if part.get("view") in ("note", "message"):
            words.append(part["text"])
        words += [part["label"]] if part.get("kind") == "remark" else []
        words += [part["problem"]] if part.get("problem") else []
    return " ".join(words)


@on_each_page
@pytest.mark.parametrize("fault", ["low", "high", "between", "unknown", "long"])
def test_an_invalid_value_is_named_whether_a_link_or_an_event_gives_it(page, fault, opened):
    declared = fields(page.choices) if page.path != "glossary" else fields(Choices)
    given = {each.name: invalid_values(each).get(fault) for each in declared}
    given = {name: value for name, value in given.items() if value is not None}
    if not given:
        return
    # The glossary draws no model, and other pages' choices wait for their page.
    by_link = opened(next(each for each in PAGES if each.path == "glossary"), **given)
    by_event = opened(page).choose(**given)
    for visit in (by_link, by_event):
        assert [name for name in given if name not in visit.notices] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.menu_item.name)
def test_a_link_that_the_app_wrote_meets_no_objection(page, opened):
    for tab in page.tabs or [""]:
        link = opened(page, view=tab).link
        assert not opened(page, **link).host.objections.notices(True), link


def settings_to_try():
    for page in PAGES:
        name = page.menu_item.name
        yield pytest.param(page, page.choices, id=name)
        if isinstance(page, ScenePage) and not page.own_model:
            marks = [] if page.path in FOR_SHARED else [pytest.mark.exhaustive]
            yield pytest.param(page, Choices, id=f"{name}-shared", marks=marks)


@pytest.mark.parametrize(("page", "declared"), [*settings_to_try()])
def test_a_number_beyond_what_the_model_or_the_text_allows_is_named(page, declared, opened):
    """A number is clamped if it matters, and yet its two highest values draw the same."""
    silent = []
    for setting in filter(is_number, fields(declared)):
        name, (low, high) = setting.name, setting.metadata["range"]
        for tab in page.tabs or [""]:

            def with_value(value, name=name, tab=tab):
                return opened(page, view=tab, **NEEDS.get(name, {}) | {name: value})

            if name in (highest := with_value(high)).notices:
                continue
            drawn = highest.as_sent()
            if (
                drawn != with_value(max(low, 0)).as_sent()
                and drawn == with_value(high - 1).as_sent()
            ):
                silent.append((name, tab))
    assert silent == []


@on_each_page
def test_an_unknown_word_is_used_or_named_on_some_tab(page, opened):
    declared = [*fields(page.choices), *(fields(Choices) if page.path == "backprop" else ())]

    def is_noticed(name, tab):
        link = {"view": tab, **NEEDS.get(name, {})}
        return opened(page, **link | {name: "zebra"}).as_sent() != opened(page, **link).as_sent()

    names = {each.name for each in declared if is_text(each)} - OF_THE_SHELL - REMEMBERED
    names -= OF_A_RUN
    tabs = page.tabs or [""]
    assert [name for name in names if not any(is_noticed(name, tab) for tab in tabs)] == []


def results(visit):
    """What is drawn, without the controls and their buttons, which hold the typed text."""
    return [view for view in visit.as_sent() if view["view"] not in ("controls", "editor")]


@on_each_page
@pytest.mark.parametrize(
    "start",
    [
        pytest.param("hello " * 60, id="many words"),
        pytest.param("hello " * 8, id="a few words", marks=pytest.mark.exhaustive),
        pytest.param("hello world.\n" * 8, id="lines", marks=pytest.mark.exhaustive),
    ],
)
def test_the_end_of_a_long_text_is_read_or_something_is_said(page, start, opened):
    silent = []
    for tab in page.tabs or [""]:
        visit = opened(page, view=tab)
        parts = parts_of(visit.as_sent())
        names = {part["name"] for part in parts if part.get("kind") == "lines"}
        for name in names | ({page.text_choice} if isinstance(page, ScenePage) else set()):
            short = opened(page, view=tab, **{name: "hello"})
            one, other = (opened(page, view=tab, **{name: start + end}) for end in ("how", "hola"))
            if said(one) == said(short) and results(one.settle()) == results(other.settle()):
                silent.append((name, tab))
    assert silent == []
