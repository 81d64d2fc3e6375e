"""The route of information on the first screen, by pointer and by keyboard."""

from playwright.sync_api import expect

from tests.support.browser.app import near

ITALY = "He grew up in Italy, so he speaks fluent"


def test_an_edge_explains_its_share_and_opens_its_head(app):
    head = app.open(model="gpt2", text=ITALY).page.get_by_role(
        "link", name="Open head 2 of layer 11,"
    )
    label = head.locator("xpath=..")
    label.get_by_role("button", name="5%").click()
    expect(app.settle().panel).to_contain_text("of “fluent” that layer 11 brings from “Italy”")
    assert app.verdict() == [near(0.0465)] * 2
    expect(app.follow("proximity").panel).to_contain_text("what head 2 brings from “Italy”")
    app.page.keyboard.press("Escape")

    app.settle()
    box = label.bounding_box()
    for across in range(0, int(box["width"]) + 20, 3):  # the curve passes somewhere below it
        app.page.mouse.move(round(box["x"]) + across, round(box["y"]) + 70)
        if "head 11.2" in app.tooltip.inner_text():
            break
    expect(app.tooltip).to_contain_text("Click to open head 11.2")
    app.page.mouse.down(), app.page.mouse.up()
    expect(app.settle().figure("Head 11.2")).to_be_visible()

    app.page.go_back()
    app.settle().view("layers").locator("canvas").focus()
    for key in ["Shift+ArrowRight"] * 3 + ["ArrowUp"] * 5 + ["Enter"]:
        app.page.keyboard.press(key)
    assert app.settle().parameters["explain"] == "route(decoder.11.attn.out)[9,4]"
    app.page.keyboard.press("Escape")
    app.settle().page.get_by_role("link", name="Open the neurons of layer 10").click()
    assert "/feed-forward" in app.settle().page.url and app.parameters["layer"] == "10"
