"""What the Prompting page's tabs share: their model, their bundled texts and their links."""

from collections import Counter
from dataclasses import replace

import pytest

from tests.support.prompting import finding, opened
from tests.support.reader import Reader
from tests.support.small_models import SmallModels
from transformer.analysis import Cell
from transformer.analysis.numbers import RECIPES
from transformer.scene.addresses import PASSES
from transformer.views.pages import PAGES
from transformer.views.prompting.facts import writing
from transformer.views.prompting.page import PAGE
from transformer.views.prompting.page import TABS as EVERY_TAB

TABS = ("examples", "facts", "bias")
SMALL = "layers:1,heads:1,width:4,head_size:2,mlp:1"


class AtHand(SmallModels):
    """Says that these models are on this computer, and lets `tiny` play each of them."""

    def __init__(self, *names):
        super().__init__()
        self.names = names

    def on_disk(self):
        return super().on_disk() | {name: self.offers[name] for name in self.names}

    def load(self, name):
        assert self.is_ready(name)
        stand_in = super().load("random" if name == "smollm2" else "tiny")
        return replace(stand_in, source=self.offers[name], key=name)

    def token_limit(self, config):
        return config.context


@pytest.fixture(autouse=True)
def short_answers(monkeypatch):
    monkeypatch.setattr(writing, "MAX_ANSWER_TOKENS", 2)


@pytest.mark.parametrize(
    ("at_hand", "link", "used"),
    [
        (("gpt2", "smollm2"), {"model": "gpt2"}, "smollm2"),
        (("gpt2", "smollm2"), {"model": "gpt2", "prompted_model": "gpt2"}, "gpt2"),
        (("gpt2", "smollm2"), {"model": "gpt2", "ablated": "0.1"}, "gpt2"),
        (("pythia", "smollm2"), {"model": "pythia"}, "pythia"),
        (("bert", "smollm2"), {"model": "bert"}, "smollm2"),
        (("gpt2",), {"model": "gpt2"}, "gpt2"),
        (("gpt2", "bert"), {"model": "bert", "prompted_model": "smollm2"}, "gpt2"),
        ((), {"model": "built", "recipe": f"{SMALL},stacks:encoder"}, "tiny"),
        ((), {"model": "built", "recipe": SMALL}, "built"),
    ],
)
def test_the_model_that_runs(at_hand, link, used):
    page = opened("examples", models=AtHand(*at_hand), query_lines="a -> b", **link)
    assert page.control("Model")["value"] == page.scene.loaded.source.name == used
    assert page.choices.model == link["model"]
    assert ("Download SmolLM2" in page.words()) == ("smollm2" not in at_hand)
    assert ("switched off" in page.notices) == ("ablated" in link)


def test_a_picked_model_stays_when_the_tab_changes():
    page = opened("bias", "gpt2", AtHand("gpt2", "pythia", "smollm2"), query_lines="a -> b")
    page.choose(prompted_model="pythia")
    for tab in ("Examples", "Made-up facts", "Bias"):
        assert page.click(tab).settle().scene.loaded.source.name == "pythia"


def test_a_lesson_quotes_the_model_that_the_tab_runs_and_not_the_chosen_one():
    page = opened("examples", "gpt2", AtHand("gpt2", "smollm2"), query_lines="a -> b")
    host = page.host
    of_a_lesson = host.open_scene(host.open_model(host.choices), [])
    assert of_a_lesson.loaded.source.name == "gpt2"
    quoted = of_a_lesson.numbers.value(Cell.parse("mean_right_answer(written)[2]"))
    assert quoted == pytest.approx(page.chart("few-shot-curve")[-1]["y"][2])


@pytest.mark.parametrize("tab", TABS)
def test_a_model_of_whole_words_reads_the_tabs_own_words(tab):
    page = opened(tab, "built", recipe=f"{SMALL},tokenizer:words")
    assert page.scene.loaded.source.name == "built" and not page.view("message")


@pytest.mark.parametrize("tab", TABS)
def test_a_model_whose_numbers_overflow_gets_no_claim(tab):
    page = opened(tab, "built", recipe=SMALL)
    page.scene.loaded.model.network.token_table.weight.data.fill_(float("nan"))
    page.host.models.results = {
        k: v for k, v in page.host.models.results.items() if k[0] == "model"
    }
    page.host.forget_page_states()
    page.draw().settle()
    assert "overflow" in finding(page) or "NaN or infinite" in page.words("message")


def test_no_function_in_an_address_has_two_meanings():
    declared = [page.addresses(page.choices()) for page in PAGES if page is not PAGE]
    declared += [tab.addresses(PAGE.choices()) for tab in EVERY_TAB.values()]
    names = Counter([*PASSES, *RECIPES])
    for each in declared:
        names.update([*each.passes, *each.quantities])
    assert [name for name, count in names.items() if count > 1] == []


def test_typed_texts_outlast_a_look_at_the_bundled_ones_and_a_reload():
    page = opened("bias", models=SmallModels()).click("Weather").set("Words for the gap", "Rome")
    assert page.control("Topic")["value"] == "own" and page.control("or with")["value"] == "cold"
    assert page.click("Jobs").control("Template")["value"] == "The ___ said that"
    assert "fillers" not in page.link
    memory = page.host.memory
    page.reload().act("recall", memory).click("Your own")
    assert page.control("Words for the gap")["value"] == "Rome"


def test_a_link_holds_only_its_own_tabs_texts():
    page = Reader("prompting", "tiny", SmallModels(), shot_lines="a -> b", real_question="Who?")
    assert "shot_lines" in page.link and "real_question" not in page.link
    page.click("Made-up facts").settle()
    assert "shot_lines" not in page.link and page.link["real_question"] == "Who?"


@pytest.mark.parametrize(
    "cell",
    [
        *("right_answer(zebra)[0,0]", "part_read(written,99,0)[0,0,0]", "right_answer()[0,0]"),
        *("mean_part_read(written,1,0,9.9)[0]", "few_shot(written,0,0,99,logits)[0,0]"),
        *("mean_probability(zebra)[0]", "answering(real,9,0,logits)[0,0]", "word_effect(9)[0]"),
        *("samples_with_word(real)[999]", "leaning(99)[0]", "examples_read(written,1,0,x)[0]"),
    ],
)
def test_an_address_of_no_number_opens_no_explanation(cell):
    page = opened("bias", models=SmallModels(), fillers="a", query_lines="a -> b", explain=cell)
    assert page.view("table") and not page.view("explanation")
