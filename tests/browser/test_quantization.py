"""The Quantization tab in a browser."""

import pytest
from playwright.sync_api import expect

from tests.support.browser.exported import lost_in, pictures_on
from tests.support.browser.legibility import faults_on_the_page

ASPECTS = ("Rounding", "Error by layer", "Memory and loss", "Outliers")
REAL = [pytest.param(name, marks=pytest.mark.exhaustive) for name in ("gpt2", "bert", "t5")]


@pytest.mark.parametrize("model", ["tiny", *REAL])
def test_each_aspect_can_be_read_saved_and_explained(app, model):
    app.open("build", view="quantization", model=model, text="The cat sat on the")
    for aspect in ASPECTS:
        app.click(aspect)
        expect(app.page.get_by_text("Measured so far")).to_have_count(0, timeout=240_000)
        assert not faults_on_the_page(app.settle()), aspect
        assert not [lost for picture in pictures_on(app) for lost in lost_in(picture)], aspect
    point = app.page.locator(".js-plotly-plot .point").last
    point.click(force=True)
    expect(app.settle().panel).to_contain_text("rounded to 4 bits")
    recomputed, stored = app.verdict()
    assert recomputed == pytest.approx(stored)


@pytest.mark.exhaustive
def test_the_rounded_model_outlasts_a_reload_and_is_put_back_from_any_page(app):
    app.open("build", view="quantization", model="tiny", bits=3)
    app.page.get_by_label("Use the rounded model on every page").check()
    app.settle().go("Generate").page.reload()
    notice = app.page.get_by_text("weights are rounded to 3 bits")
    expect(notice).to_be_visible()
    app.settle().click("Undo the rounding")
    expect(notice).to_have_count(0)
    assert not {"rounded", "bits"} & app.parameters.keys()
