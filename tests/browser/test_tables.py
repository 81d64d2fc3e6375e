"""Tables as they are laid out. Their numbers are tested with their pages."""

from playwright.sync_api import expect

BOTTOMS = "rows => rows.map((row) => row.getBoundingClientRect().bottom)"


def test_a_long_table_shows_whole_rows_and_counts_the_rest(app):
    app.open("backprop", model="tiny", view="weights")
    table = app.view("table")
    cover = table.locator(".gf-more-rows > small")
    for height in (600, 613):
        app.page.set_viewport_size({"width": 1366, "height": height})
        app.settle().page.wait_for_timeout(200)
        top, bottoms = cover.bounding_box()["y"], table.locator("tbody tr").evaluate_all(BOTTOMS)
        assert min(abs(bottom - top) for bottom in bottoms) < 1.5
        expect(cover).to_contain_text(f"{sum(bottom > top + 1.5 for bottom in bottoms)} more row")
    table.locator(".gf-scroll").evaluate("box => box.scrollTo(0, box.scrollHeight)")
    expect(cover).to_be_hidden()


def test_nothing_has_no_bar(app):
    rows = app.open("build", model="tiny").view("table").locator("tbody tr")
    assert rows.filter(has_text="(none)").locator(".gf-bar i").bounding_box()["width"] == 0
    assert rows.filter(has_text="norms").locator(".gf-bar i").bounding_box()["width"] >= 1
