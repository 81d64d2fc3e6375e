"""Every tab opens with what its picture shows, how to read it, and one thing to try."""

import re

import pytest

from tests.support.small_models import SmallModels
from tests.support.visitor import Visit
from transformer.views.chat import conversation
from transformer.views.page import ScenePage
from transformer.views.pages import PAGES

MODEL_FOR = {"chat": "assistant", "translate": "by-hand", "by-hand": "by-hand"}  # or else tiny
TEXTS = ("hello world how", "how hello hello world world")  # which all of those can read
LISTS = ("lessons", "glossary")  # which have no picture to read
TABS = [(page, tab) for page in PAGES for tab in page.tabs or [""] if page.path not in LISTS]
# The tabs whose pictures do not depend on the text, by page and tab.
SAME_FOR_ANY_TEXT = {
    ("build", "design"),
    ("build", "sizing"),
    ("embeddings", "words"),
    ("by-hand", "worksheet"),
}
ABOUT_A_TEXT = [
    (page, tab)
    for page, tab in TABS
    if isinstance(page, ScenePage) and (page.path, tab) not in SAME_FOR_ANY_TEXT
]
# Each part takes a line or two of a laptop's screen, so the picture stays above the fold.
MAX_FINDING, MAX_READING_AND_TRY = 220, 330
A_WHOLE_SENTENCE = re.compile(r"[^a-z\s].*[.?!][”)]?", re.DOTALL)


@pytest.fixture(autouse=True)
def short_replies_and_no_saved_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("GLASSFORMER_HOME", str(tmp_path))
    monkeypatch.setattr(conversation, "MAX_REPLY_TOKENS", 3)


def on_each(tabs):
    names = [f"{page.menu_item.name}-{tab}".strip("-") for page, tab in tabs]
    return pytest.mark.parametrize(("page", "tab"), tabs, ids=names)


def caption_of(page, tab, text):
    model = MODEL_FOR.get(page.path, "tiny")
    typed = {page.text_choice: text} if isinstance(page, ScenePage) else {}
    visit = Visit(page.path, model, SmallModels(), view=tab, **typed)
    return visit.settle().view("heading")["caption"]


def assert_is_whole(caption):
    assert caption.keys() == {"finding", "reading", "to_try", "guide", "example"}
    assert caption["guide"]
    for words in (*caption.pop("guide"), *caption.values()):
        assert A_WHOLE_SENTENCE.fullmatch(words), words
    assert len(caption["finding"]) <= MAX_FINDING
    assert len(caption["reading"] + caption["to_try"]) <= MAX_READING_AND_TRY


@on_each(TABS)
def test_a_tab_has_a_whole_caption(page, tab):
    assert_is_whole(caption_of(page, tab, TEXTS[0]))


@on_each([(page, tab) for page, tab in TABS if isinstance(page, ScenePage)])
def test_with_an_image_model_a_tab_has_a_whole_caption_or_says_why_not(page, tab):
    visit = Visit(page.path, "viewer", SmallModels(), view=tab).settle()
    if message := visit.view("message"):
        assert A_WHOLE_SENTENCE.fullmatch(message["text"])
    else:
        assert_is_whole(visit.view("heading")["caption"])


@on_each(ABOUT_A_TEXT)
def test_the_finding_is_about_this_very_text(page, tab):
    assert len({caption_of(page, tab, text)["finding"] for text in TEXTS}) == len(TEXTS)
