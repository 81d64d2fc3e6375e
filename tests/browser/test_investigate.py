"""Investigate's own controls. Its numbers are in tests/views/test_investigate_page.py."""

import re

from playwright.sync_api import expect

from tests.support.browser.app import near, number
from tests.support.browser.sweeps import sweep_is

DRINK = "When Mary and John went to the store, {} gave a drink to"
EFFECTS = "Change with each head"


def test_a_link_explains_a_cell_that_no_sweep_has_reached_and_a_switch_agrees(app):
    app.open("investigate", model="random", view="ablation", text="abc", explain="effects()[0,1]")
    linked = app.verdict()[1]
    assert sweep_is(app, "done").cell(EFFECTS, 0, 1) == near(linked) != 0

    switch = app.page.get_by_role("switch", name="Head 0.1", exact=True)
    switch.click()
    assert app.settle().parameters["ablated"] == "0.1"
    assert number(app.fact("after")) - number(app.fact("before")) == near(linked, 2e-3)
    expect(switch).not_to_be_checked()
    app.click("head 0.1 ×")
    expect(switch).to_be_checked()


def test_every_question_is_drawn_and_a_second_sentence_stays_text(app):
    app.open("investigate", model="tiny", text="the king is", second="the queen is")
    tabs = app.page.get_by_role("group", name="View").get_by_role("button")
    for tab in tabs.all_inner_texts()[1:]:
        app.click(tab, within=app.view("heading"))
        drawn = app.page.locator("[data-key=page] :is(canvas, .main-svg, table)")
        expect(drawn.first, tab).to_be_visible()
    app.pick_model("GPT-2").set("Second sentence", "When <b>Seán</b> left")
    assert {"·king", "·<", "án"} <= set(app.view("aligned").locator("span").all_inner_texts())


def test_a_long_sweep_can_be_cancelled_and_ends_when_the_text_changes(app):
    app.open("investigate", model="gpt2", view="ablation", text="cat " * 80)
    bar = sweep_is(app, "waiting").view("sweep")
    expect(app.click("Try them all").view("sweep")).to_contain_text(re.compile(r"[1-9]\d* of 144"))
    sweep_is(app.click("Cancel"), "waiting")
    assert 0 < int(re.search(r"Stopped after (\d+)", bar.inner_text())[1]) < 144
    assert app.cell(EFFECTS, 11, 0) != 0
    app.point_at(EFFECTS, 0, 0, (12, 12))
    assert "not tried yet" in app.tooltip.inner_text()
    sweep_is(app.click("Continue"), "running").paste("The cat sat on the")
    assert "No head has been tried" in bar.inner_text()
    app.paste("cat " * 129)
    assert "up to 128 tokens" in bar.inner_text()


def test_an_example_loses_neither_my_sentence_nor_leaves_its_words_on_a_new_one(app):
    mine = "My dog likes to"
    app.open("investigate", model="gpt2", text=mine).click("Split the score")
    assert (app.parameters["answer"], app.parameters["rival"]) == ("Mary", "John")
    assert app.paste(DRINK.format("Mary")).parameters["answer"] == "Mary"  # still the same story
    assert not {"answer", "rival"} & set(app.paste(mine).parameters)

    app.click("Show an example").click("Start").click("Use my sentence")
    assert app.prompt.input_value() == mine


def test_my_second_sentence_outlasts_an_example_and_a_reload(app):
    app.open("investigate", model="tiny", text="the king is", view="compare", compare="vector")
    app.set("Second sentence", "the queen is").click("Start").click("Compare two sentences")
    assert app.parameters["second"] != "the queen is"
    app.page.reload()
    assert app.settle().click("Bring it back").parameters["second"] == "the queen is"
