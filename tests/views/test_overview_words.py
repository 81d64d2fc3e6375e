"""What the Overview says of its pictures, and what it offers a model that fills gaps."""

import pytest

from tests.support import oracle
from tests.support.reader import Reader
from transformer.scene.examples import ITALY
from transformer.views.common.phrases import percent


def finding(page):
    return page.view("heading")["caption"]["finding"]


def test_a_text_with_no_gap_is_explained_and_gets_one_without_losing_a_word():
    page = Reader("", "bert", text=ITALY)
    chance = oracle.outputs("bert", ITALY).logits[0, -2].softmax(-1).max()
    assert "your text has none" in finding(page)
    assert f"where “fluent” stands, and says “.” ({percent(chance)})" in finding(page)
    assert page.click("Add a gap to fill").choices.text == f"{ITALY} [MASK]."
    assert finding(page).startswith("BERT fills the gap with “italian”")

    assert page.type("Who are you?! ").click("Add a gap to fill").choices.text == (
        "Who are you [MASK]?!"
    )
    assert "nothing else ends your sentence" in finding(page.type(f"{ITALY} [MASK]"))
    assert page.click("Add a full stop").choices.text == f"{ITALY} [MASK]."


@pytest.mark.parametrize(("text", "stays"), [("I will not speak, my", False), ("I will", True)])
def test_an_example_that_came_back_in_a_link_gives_way_to_the_next_models(text, stays):
    session = Reader("", "tiny", text=text).host
    session.opening_link, session.has_own_text = {"text": text}, True
    session.choose({"model": "random"})
    assert session.has_own_text == stays


def test_an_open_layer_tells_its_strongest_link_and_why_the_first_token_has_more():
    page = Reader("", text=ITALY, detail=1, layer=9, head=8)
    weight = oracle.outputs("gpt2", ITALY).attentions[9][0, 8, 9, 4]
    assert finding(page) == (
        f"In head 8 of layer 9, “fluent” gives {percent(weight)} of its attention to “Italy”. "
        "Most attention goes to “He”, where a head rests when nothing fits."
    )
    assert oracle.outputs("gpt2", ITALY).attentions[7][0, 2, :, 1:].tril(-2).max() < 0.2
    assert finding(page.choose(layer=7, head=2)).startswith("No link stands out")
    assert "only itself" in finding(page.type("He"))


def test_an_untrained_models_answer_is_called_noise():
    page = Reader("", "random", text="cats")
    assert "is noise" in finding(page) and "chance" in finding(page.choose(detail=1))


def test_a_temperature_that_was_set_on_another_page_is_named():
    chance = (oracle.outputs("gpt2", ITALY).logits[0, -1] / 2).softmax(-1).max()
    page = Reader("", "gpt2", text=ITALY, temperature=2)
    assert f"“Italian” next ({percent(chance)} at a temperature of 2)" in finding(page)
