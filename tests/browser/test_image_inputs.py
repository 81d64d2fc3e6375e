"""The pages on which a picture becomes vectors, with a small image model from the Build page."""

import pytest
from playwright.sync_api import expect

from tests.support.browser.app import near
from tests.support.browser.exported import lost_in, pictures_on
from tests.support.browser.sharing import saved

BUILT = {"model": "built", "recipe": "stacks:images,positions:learned"}
SCREENS = [
    ("architecture", {}),
    ("tokens", {}),
    *(("embeddings", {"view": tab}) for tab in ("vectors", "sum", "similar")),
    *(("positions", {"view": tab}) for tab in ("similar", "waves")),
]


def test_a_little_picture_is_chosen_by_a_click_or_by_keys(app):
    app.open("positions", **BUILT)
    app.page.mouse.click(*app.point_at("Each position", 2, 3, (8.3, 8.4)))
    expect(app.figure("How alike")).to_contain_text("the patch in row 2, column 3")
    app.settle().figure("Each position").locator("canvas").focus()
    for key in ("ArrowDown", "ArrowLeft", "Enter"):
        app.page.keyboard.press(key)
    expect(app.figure("How alike")).to_contain_text("the patch in row 3, column 2")
    assert not app.settle().violations()


def test_a_filters_match_explains_itself_down_to_a_pixel(app):
    app.open("embeddings", **BUILT)
    app.page.mouse.click(*app.point_at("How well each patch", 1, 1, (8.5, 8.5)))
    recomputed, traced = app.settle().verdict()
    assert recomputed == near(traced)
    app.follow("x").follow("normalized pixel").follow("pixel")
    expect(app.panel).to_contain_text("of the resized image has, from 0 to 255")


@pytest.mark.exhaustive
@pytest.mark.parametrize(("path", "choices"), SCREENS, ids=str)
def test_every_picture_is_accessible_and_saves_what_it_shows(app, path, choices):
    pictures = pictures_on(app.open(path, **BUILT, **choices))
    assert pictures and not [lost for picture in pictures for lost in lost_in(picture)]
    assert not app.violations()
    for title in app.page.locator("figcaption b").all_inner_texts():
        assert saved(app, title, "PNG").read(4) == b"\x89PNG"
