"""A conversation, and tuning a model to hold one."""

import pytest
from playwright.sync_api import expect

from tests.support import oracle


def test_a_conversation_is_answered_explained_and_carried_to_other_pages(app):
    oracle.folder("smollm2-instruct"), oracle.folder("smollm2")
    app.open("chat", chat="[]")
    app.page.get_by_label("Message", exact=True).fill("What is the capital of Peru?")
    app.page.keyboard.press("Enter")
    expect(app.view("sequence")).to_contain_text("tuning multiplied most")
    reply = app.view("chat").locator("[data-role=assistant]")
    expect(reply).to_have_text("The capital of Peru is Lima.")
    app.view("sequence").get_by_role("button").last.click()
    expect(app.view("heading")).to_contain_text("It gave the end token a probability")
    expect(app.view("sequence").locator(".gf-scroll [data-role=user]")).to_have_count(7)
    app.click("Lima", app.view("chat"))
    expect(app.view("table").first.locator("tr.gf-chosen")).to_contain_text("Lima")
    app.view("table").last.locator(".gf-number").nth(1).click()
    expect(app.view("explanation")).to_contain_text("They agree")
    assert app.fits_window(app.page.get_by_role("button", name="Send"))
    assert app.parameters["chat"] == '["What is the capital of Peru?"]'
    app.click("See its attention")
    assert app.parameters["model"] == "smollm2-instruct"
    expect(app.tokens).to_have_count(44)


@pytest.mark.exhaustive
def test_a_model_is_tuned_on_edited_examples_and_opens_elsewhere(app):
    oracle.folder("smollm2")
    app.open("train", task="instruct", train_steps=300)
    examples = app.page.get_by_role("textbox", name="Examples")
    examples.fill("Who? | <b>Me</b>\nWhy?")
    expect(app.view("editor")).to_contain_text("Line 2")
    examples.fill("\n".join(f"What is {n}? | Zebra" for n in range(5)))
    expect(app.view("chips")).to_contain_text("Z")
    app.click("Start")
    expect(app.view("replies").locator("tbody tr")).to_have_count(6)
    app.click("Stop").click("Open in the other pages")
    assert app.parameters["model"] == "trained"
