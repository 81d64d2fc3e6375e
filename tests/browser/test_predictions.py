"""What would give a lesson's prediction away is out of sight while it is asked."""

import re

from playwright.sync_api import expect

BLURRED = re.compile("blur")


def test_a_spotlight_blurs_the_other_pictures_and_the_pages_own_notes(app):
    app.open("lessons", lesson="tokens", lesson_step=2)
    expect(app.page.locator('[data-picture="merges"]')).to_have_css("filter", BLURRED)
    expect(app.page.locator('[data-picture="tokens"]')).to_have_css("filter", "none")
    app.open("lessons", lesson="attention", lesson_step=4)
    expect(app.view("step")).to_have_css("filter", BLURRED)


def test_a_lesson_hides_the_buttons_that_are_named_after_their_results(app):
    app.open("lessons", lesson="residuals", lesson_step=2)
    expect(app.page.locator('[data-key="classic-failures"]')).to_have_css("display", "none")
