"""Every page on a phone, on a projector, by keyboard, and to axe."""

import re

from playwright.sync_api import expect

from tests.support import oracle
from tests.support.browser.app import Visitor, near
from transformer.views.pages import PAGES

TEXT = "The cat sat on the"
LAPTOP, PHONE = {"width": 1366, "height": 768}, {"width": 390, "height": 844}
PICTURES = ".gf-figure, .js-plotly-plot, [data-view=overview], [data-view=table]"
OVERHANG = """() => {
  const main = document.querySelector('[data-testid=stMain]');
  return Math.max(main.scrollWidth - main.clientWidth, document.body.scrollWidth - innerWidth);
}"""


def set_up(app: Visitor, size, theme):
    app.page.set_viewport_size(size)
    app.page.emulate_media(color_scheme=theme)
    expect(app.page.locator(".stApp")).to_have_css("color-scheme", theme)
    return app.settle()


def test_every_page_passes_axe_in_light_and_dark_and_fits_a_phone(app):
    app.open(text=TEXT)
    for at, page in enumerate(PAGES):
        if page.path == "translate":
            app.go("Tokens").pick_model("T5")  # the Chat page has no picker
        elif page.path == "by-hand":
            app.pick_model("GPT-2")
        looks = [(LAPTOP, "light"), (PHONE, "dark")]
        if at % 2:  # begin with the look that the last page ended in, to save a change
            looks.reverse()
        app.go(page.title)
        if page.path == "chat":
            app.page.get_by_text("Click a word of the reply to see").wait_for()
        for size, theme in looks:
            assert set_up(app, size, theme).violations() == [], (page.title, theme)
            assert app.page.evaluate(OVERHANG) == 0, (page.title, size)
        assert not app.page.locator(".gf canvas:not([role=img][aria-label])").count()


def test_the_keyboard_reaches_charts_and_the_share_dialog(app):
    keyboard, final = app.page.keyboard, oracle.outputs("gpt2", TEXT).hidden_states

    def tab_to(target):
        for _ in range(60):
            keyboard.press("Tab")
            if target.evaluate("target => target === document.activeElement"):
                return
        raise AssertionError(f"Tab never reaches {target}")

    app.open("layernorm", text=TEXT, view="layers").chart("residual-norm")
    tab_to(app.page.get_by_role("button", name="Skip to the page"))
    keyboard.press("Enter")
    tab_to(app.page.locator(".gf-chart").first)
    for key in ("ArrowRight", "ArrowRight", "Enter"):
        keyboard.press(key)
    cell = re.fullmatch(
        r"length\(decoder.2.resid_post\)\[(\d)\]", app.settle().parameters["explain"]
    )
    assert app.verdict()[1] == near(final[3][0, int(cell[1])].norm())
    assert app.violations() == []

    tab_to(app.page.get_by_role("button", name="Share"))
    keyboard.press("Enter")
    app.page.get_by_role("img", name="QR code").wait_for()
    tab_to(app.page.get_by_role("button", name="CSV").first)
    with app.page.expect_download():
        keyboard.press("Enter")
    assert app.violations() == []
    keyboard.press("Escape")
    expect(app.page.get_by_role("button", name="Share")).to_be_focused()
    assert app.settle().panel.is_visible()  # Escape closed only the dialog

    keyboard.press("Escape")
    tab_to(app.page.get_by_role("button", name="Use it"))
    keyboard.press("Enter")
    expect(app.page.get_by_label("Pages").get_by_role("link", name="Generate")).to_be_focused()
    keyboard.press("Enter")
    expect(app.view("heading")).to_contain_text("Generate")


def test_a_projector_gets_large_type_and_a_picture_above_the_fold(app):
    def height_of(selector):
        return app.page.locator(selector).first.bounding_box()["height"]

    def in_sight(count=None):
        pictures = app.page.locator(PICTURES).all()[:count]
        return pictures and all(map(app.fits_window, pictures))

    pattern = oracle.outputs("gpt2", TEXT).attentions[4][0, 3]
    app.open("attention", text=TEXT, view="steps", attention_step="compare")
    assert in_sight() and app.page.locator(PICTURES).nth(3).inner_text().startswith("Softmax")
    label = height_of(".gf-label")
    assert app.click("Present").parameters["projector"] == "1"
    assert height_of(".gf-label") > 1.25 * label and in_sight()

    app.click("All heads").point_at("Head 4.3", 3, 1, (5, 5))
    assert app.hovered_value() == near(pattern[3, 1]) and in_sight()
    expect(app.figure("Head 4.3").locator("canvas")).to_have_accessible_name(
        re.compile(r"query token \(5\) and key token \(5\)\. Highest: 1 at query token 0: The")
    )
    assert app.violations() == []

    app.go("Embeddings").click("Map").chart("map")
    point, tick = app.page.locator(".scatterlayer .point").first, height_of(".xtick text")
    assert app.fits_window(app.page.locator(".main-svg").first)
    box = point.bounding_box()
    app.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(app.page.locator(".hovertext")).to_be_visible()
    assert "projector" not in app.click("Stop presenting").parameters
    assert tick > 1.25 * height_of(".xtick text")
