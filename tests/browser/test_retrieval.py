"""Notes are pasted or uploaded, searched, and kept in their visitor's browser alone."""

import pytest
from playwright.sync_api import expect

from tests.support.browser.app import PATIENCE_MS
from tests.support.browser.exported import lost_in, pictures_on
from tests.support.browser.legibility import explain_a_number, faults_on_the_page

PASSAGES = "passages, nearest in meaning first"


def opened(app):
    return app.open("prompting", view="retrieval", model="tiny")


def paste(app, box, text):
    """As a person does it. Playwright's `fill` is very slow with thousands of lines."""
    app.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    app.page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
    box.select_text()
    box.press("ControlOrMeta+V")


def add_file(app, content):
    file = {"name": "mine.txt", "mimeType": "text/plain", "buffer": content}
    app.page.get_by_label("Add a file", exact=True).set_input_files(file)


def test_notes_are_typed_and_uploaded_and_outlast_a_reload(app):
    box = opened(app).page.get_by_label("Notes", exact=True).and_(app.page.locator("textarea"))
    box.fill("")
    box.press_sequentially("My <b>zebra</b> is called Quentin.")
    add_file(app, "The café shuts at five.".encode("cp1252"))
    expect(box).to_have_value("My <b>zebra</b> is called Quentin.\n\nThe café shuts at five.")
    app.page.get_by_label("Question", exact=True).fill("What is the name of my pet?")
    answer = app.page.locator('[data-picture="answer-with"]')
    expect(answer).to_contain_text("Quentin")
    assert "Quentin" not in app.page.url and "notes" not in app.parameters
    add_file(app, b"a" * 200_001)
    expect(app.view("notes")).to_contain_text("notes may have at most 200 kB")
    app.page.reload()
    expect(app.page.get_by_role("table", name=PASSAGES)).to_contain_text("<b>zebra</b>")


@pytest.mark.exhaustive
def test_the_longest_notes_can_be_stopped_and_are_then_read_to_their_end(app):
    box = opened(app).page.get_by_label("Notes", exact=True).and_(app.page.locator("textarea"))
    last = "The key to the cellar is under the blue flowerpot."
    rooms = (
        f"Room {n} of the hotel is on floor {n // 40}, and it has a view." for n in range(4000)
    )
    notes = "\n".join(rooms)[: 200_000 - len(last) - 1] + f"\n{last}"
    paste(app, box, f"{notes}!")
    expect(app.view("notes")).to_contain_text("200,001 bytes")
    box.press("Backspace")
    app.page.get_by_label("Question", exact=True).fill("Where is the cellar key?")
    expect(app.page.get_by_role("progressbar")).to_be_visible()
    app.page.get_by_role("button", name="Stop", exact=True).click()
    app.page.get_by_role("button", name="Carry on").click()
    answer = app.page.locator('[data-picture="answer-with"]')
    expect(answer).to_contain_text("blue flowerpot", timeout=5 * PATIENCE_MS)
    app.page.reload()
    expect(box).to_have_value(notes)
    expect(app.view("table").locator("tr.gf-chosen")).to_contain_text(last)


@pytest.mark.exhaustive
@pytest.mark.parametrize("projector", [0, 1])
def test_every_picture_can_be_read_and_saves_what_it_shows(app, projector):
    app.open("prompting", view="retrieval", model="tiny", projector=projector)
    app.view("facts").wait_for()
    assert not faults_on_the_page(app.settle()) and not app.violations()
    pictures = pictures_on(app)
    assert len(pictures) >= 5 and not [lost for each in pictures for lost in lost_in(each)]
    assert explain_a_number(app) and not faults_on_the_page(app, must_fit=False)
