"""Type, point and click in the real app on GPT-2, and check the answer against Hugging Face.

The rest of these pages' numbers are checked without a browser, in tests/views/test_inside_pages.py.
"""

import pytest
from playwright.sync_api import expect

from tests.support import oracle
from tests.support.browser.app import near, number

TEXT = "The cat sat on the"
LABELS = ["The", "·cat", "·sat", "·on", "·the"]


def test_overview(app):
    app.open().type(TEXT)
    assert app.page.locator(".gf-lane").all_inner_texts() == LABELS
    shown = [row.split("\n")[:2] for row in app.page.locator(".gf-prediction li").all_inner_texts()]
    assert shown[:3] == [["·floor", "0.0764"], ["·bed", "0.0653"], ["·couch", "0.0541"]]
    best = oracle.outputs("gpt2", TEXT).logits[0, -1].softmax(-1).topk(8).values
    assert [number(p) for _, p in shown] == [near(p) for p in best]


def test_attention(app):
    pattern = oracle.outputs("gpt2", TEXT).attentions[7][0, 2]
    app.open("attention", text="x").type(TEXT)
    app.figure("All 144 heads").locator("canvas").focus()
    for key in ["ArrowDown"] * 3 + ["ArrowLeft", "Enter"]:
        app.page.keyboard.press(key)
    assert (app.settle().parameters["layer"], app.parameters["head"]) == ("7", "2")
    assert "5 × 5 numbers" in app.figure("Head 7.2").inner_text()
    app.point_at("Head 7.2", 3, 1, (5, 5))
    assert app.hovered_value() == near(pattern[3, 1])
    app.point_at("Head 7.2", 1, 3, (5, 5))
    expect(app.tooltip).to_contain_text("masked")

    app.tokens.nth(3).hover()
    glow = app.tokens.evaluate_all(
        "all => all.map(t => Number(t.style.getPropertyValue('--shade')))"
    )
    assert glow == [near(share**0.7) for share in pattern[3]]
    lit = app.view("lines").locator("g:not(.gf-dim) path")
    assert lit.count() == int((pattern[3] >= 0.01).sum())


def test_a_line_can_be_hovered_and_explained_after_its_head_has_changed(app):
    app.open("attention", text=TEXT, layer=7, head=1, token=3).set("Head", 2)
    weight = oracle.outputs("gpt2", TEXT).attentions[7][0, 2, 3, 0]
    line = app.view("lines").locator("g:not(.gf-dim) path").first
    expect(line).to_have_css("fill", "none")
    middle = line.evaluate("""path => {
      const { x, y } = path.getPointAtLength(path.getTotalLength() / 2);
      const place = new DOMPoint(x, y).matrixTransform(path.getScreenCTM());
      return [place.x, place.y];
    }""")
    app.page.mouse.move(*middle)
    assert app.hovered_value() == near(weight)
    app.set("Head", 3)
    expect(app.tooltip).to_be_hidden()  # it was about the other head
    app.set("Head", 2).page.mouse.click(*middle)
    assert app.settle().verdict() == [near(weight)] * 2
    app.view("lines").locator(".gf-reader").nth(1).click()
    assert app.settle().parameters["token"] == "1"


def test_chips_show_a_tokens_id_and_bytes_and_open_its_merges(app):
    chips = app.open("tokens", text="hello, world").view("chips")
    shown = chips.first.locator(".gf-chip").all_inner_texts()
    assert shown[1:] == [",\nid 11\n2C", "·world\nid 995\n20 77 6F 72 6C 64"]
    app.click("hello", within=chips)
    first_step = chips.last.locator(".gf-line").first
    assert first_step.locator(".gf-token").all_inner_texts() == list("hello")


def test_a_cell_among_all_the_heads_and_a_point_of_a_chart_are_explained(app):
    app.open("attention", text=TEXT, layer=7, view="steps", attention_step="concatenate")
    hovered = app.cell("Heads concatenated", 3, 66)
    app.page.keyboard.press("Enter")
    assert app.settle().parameters["explain"] == "decoder.7.attn.z[1,3,2]"
    assert app.verdict() == [near(hovered)] * 2
    assert number(app.panel.locator("h2 span").inner_text()) == pytest.approx(hovered, rel=1e-3)

    app.go("Layer norm").click("Through the layers").chart("mean")
    points = app.page.locator("[data-key=mean] .trace").last.locator(".point")
    points.nth(11).click(force=True)
    expect(app.panel).to_contain_text("The mean of the vector for")


def test_the_sampling_sliders_cut_the_table_and_a_token_can_be_appended(app):
    best = oracle.outputs("gpt2", TEXT).logits[0, -1].softmax(-1).topk(3).values
    app.open("next-token", text=TEXT).set("Top-k", 5).set("Top-p", 0.5)
    assert f"{best.sum():.1%}\nkept" in app.view("shares").inner_text()
    assert [row[2] for row in app.set("Temperature", 0).rows("Likeliest")][:2] == ["1", "0"]
    app.click("Append: Append “bed”")
    assert app.prompt.input_value() == TEXT + " bed" and app.tokens.count() == 6


SOURCES = {
    "Overview": "for layer, block in enumerate(self.blocks)",
    "Tokens": "def replay_merges",
    "Embeddings": "functional.embedding",
    "Positions": "def sinusoidal",
    "Attention": "def masked_softmax",
    "Layer norm": "x.square().mean",
    "Feed-forward": "self.activation(up)",
    "Next token": "def unembed",
    "Generate": "def logits_after",
}


def test_the_picture_is_above_the_fold_and_the_code_one_click_away(app):
    pictures = app.open().page.locator('figure, [data-view="layers"], [data-view="chips"]')
    for title, source in SOURCES.items():
        app.go(title)
        expect(app.view("heading"), title).to_be_in_viewport()  # the page is not scrolled
        assert app.fits_window(pictures.first), title
        assert not app.page.locator("details[open]").count(), title
        app.page.get_by_text("Formula and code").click()
        expect(app.view("code"), title).to_contain_text(source)
        expect(app.settle().page.locator("math").first, title).to_be_visible()
