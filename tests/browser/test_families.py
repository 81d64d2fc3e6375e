"""Every page is drawn with every kind of model."""

import pytest
from playwright.sync_api import expect

from tests.support.browser.app import Server
from tests.support.browser.tours import PAGES, tour

HOUSE = "The house is wonderful."


@pytest.mark.parametrize(
    ("model", "part", "refused"),
    [
        ("gpt2", "decoder", set()),
        pytest.param("smollm2", "decoder", set(), marks=pytest.mark.exhaustive),
        pytest.param("bert", "decoder", {"Generate"}, marks=pytest.mark.exhaustive),
        ("t5", "cross", set()),
    ],
)
def test_every_page_with_every_kind_of_model(app, model, part, refused):
    # The neuron tab would otherwise scan over a hundred passages.
    tour(app.open(model=model, part=part, text=HOUSE, layer=11, head=11, passages=HOUSE), refused)


@pytest.mark.exhaustive
def test_the_inside_pages_of_an_encoder_decoders_encoder(app):
    tour(app.open(model="t5", part="encoder", text=HOUSE), set(), PAGES[3:8])


@pytest.mark.exhaustive
def test_a_folder_from_the_command_line_with_no_output_layer(visit, tiny_folder):
    with Server("--offline", "--model", tiny_folder("bert-headless")) as server:
        app = visit(server).open(text="a")
        assert "/" not in app.parameters["model"]
        tour(app, {"Next token", "Generate"})


def test_translate_opens_on_t5_whose_steps_need_no_new_pass(app):
    app.open("translate", model="tiny", text=HOUSE)
    expect(app.view("heading")).to_contain_text("Tiny is not a translator")
    expect(app.page.locator("#model")).to_have_text("T5 in place of Tiny")
    expect(app.figure("Cross-attention")).to_be_visible()
    expect(app.view("lines")).to_contain_text("The translationYour text")
    passes = app.pass_number
    app.set("Layer", 3).check("Mean of heads").click("Step from the start").click("Next step")
    app.point_at("Cross", 4, 2, (6, 11))
    expect(app.tooltip).to_contain_text("not yet")
    assert app.pass_number == passes

    app.click("Batch").click("Decoder")
    expect(app.figure("On the translation")).to_be_in_viewport(ratio=1)
