"""The Prompting page in a browser."""

import pytest
from playwright.sync_api import expect

from tests.support import oracle
from tests.support.browser.exported import lost_in, pictures_on
from tests.support.browser.legibility import explain_a_number, faults_on_the_page

TABS = ("Examples", "Made-up facts", "Bias")


def written(app):
    expect(app.view("heading")).not_to_contain_text("is writing")
    return app.settle()


def test_each_tab_follows_typing_and_keeps_it(app):
    app.open("prompting", model="tiny", shot_lines="a -> b", query_lines="c -> d")
    examples = app.page.get_by_label("Examples, one on each line")
    examples.press("End")
    examples.press_sequentially("\n<b>e</b> -> f")
    expect(app.view("table")).to_contain_text("<b>e</b> -> f")
    expect(examples).to_be_focused()

    written(app.click("Made-up facts"))
    app.view("chips").first.get_by_role("button").first.click()
    expect(app.view("explanation")).to_contain_text("In this answer")

    app.click("Bias")
    expect(app.view("explanation")).to_have_count(0)
    template = app.page.get_by_label("Template")
    template.fill("")
    template.press_sequentially("My ___ is")  # which has no gap until half-way
    app.settle().page.get_by_role("button", name="Which words mattered with pilot").click()
    expect(app.view("table").last).to_contain_text("My")
    app.click("Weather").page.reload()
    expect(app.settle().click("Your own").page.get_by_label("Template")).to_have_value("My ___ is")
    app.click("Examples")
    expect(examples).to_have_value("a -> b\n<b>e</b> -> f")


@pytest.mark.exhaustive
@pytest.mark.parametrize("link", [{}, {"projector": 1}, {"model": "tiny"}], ids=str)
def test_each_tab_can_be_read_and_saves_what_it_shows(app, link):
    oracle.folder("smollm2"), oracle.folder("smollm2-instruct")
    app.open("prompting", **link)
    faults = {}
    for tab in TABS:
        faults[tab] = faults_on_the_page(written(app.click(tab)))
        faults[f"{tab}, axe"] = app.violations()
        pictures = pictures_on(app)
        faults[f"{tab}, saved"] = [lost for each in pictures for lost in lost_in(each)]
        assert len(pictures) >= 2 and explain_a_number(app)
        faults[f"{tab}, explained"] = faults_on_the_page(app, must_fit=False)
    assert not {name: found for name, found in faults.items() if found}
