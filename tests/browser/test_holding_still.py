"""What is clicked stays under the pointer, and what is framed is what is shown."""

import pytest
from playwright.sync_api import expect

from tests.support.oracle import ANIMAL


@pytest.mark.parametrize("detail", [0, 1])
def test_a_panned_overview_stays_where_it_was(app, detail):
    app.page.set_viewport_size({"width": 760, "height": 768})
    pan = app.open(model="tiny", text="the king is", detail=detail).page.locator(".gf-pan")
    pan.evaluate("box => box.scrollTo(30, 0)")
    app.view("strip").get_by_role("button").first.click()
    assert app.settle() and pan.evaluate("box => box.scrollLeft") == 30


def test_a_clicked_step_of_a_translation_stays_put_and_names_both_words(app):
    app.open("translate", model="t5", text="I saw the car yesterday.")
    token = app.view("chips").get_by_role("button", name="·gestern").first
    before = token.bounding_box()["x"]
    token.click()
    assert app.settle() and token.bounding_box()["x"] == pytest.approx(before, abs=8)
    expect(app.view("strip").get_by_text("·gestern")).to_be_hidden()
    expect(app.figure("Cross-attention")).to_contain_text("·Auto → ·gestern")


def test_the_grid_frames_the_heads_that_are_combined(app):
    def framed(pool):
        return app.select("Show", pool).page.locator(".gf-chosen-head:visible").bounding_box()

    app.open("attention", model="gpt2")
    pools = app.page.get_by_label("Show", exact=True).locator("option").all_inner_texts()
    one, layer, head, every = map(framed, pools)
    assert layer == every | {"y": one["y"], "height": one["height"]}
    assert head == every | {"x": one["x"], "width": one["width"]}
    assert every["width"] == every["height"] > 12 * one["width"]


def test_slanted_labels_stay_inside_the_frame_of_their_bars(app):
    app.open("attention", model="gpt2", text=ANIMAL, view="steps", attention_step="compare")
    bars = app.figure("Without the division")
    frame, labels = bars.bounding_box(), bars.locator(".gf-columns").bounding_box()
    assert labels["y"] + labels["height"] <= frame["y"] + frame["height"] + 1


def test_enter_ends_a_second_sentence_with_its_last_word(app):
    app.open("investigate", model="tiny", text="the king", second="the", view="compare")
    field = app.page.get_by_label("Second sentence", exact=True)
    field.fill("the queen ")
    field.press("Enter")
    assert app.settle() and field.input_value() == "the queen"
    assert app.parameters["second"] == "the queen"
