"""The search in the top bar."""

import pytest
from playwright.sync_api import expect

from tests.support.browser.lessons import bar
from tests.support.browser.search import dialog, score, search, titles_found
from transformer.views.glossary.cards import listed_articles

OWN = {"model": "tiny", "text": "My own words"}
ASKED = {
    "why divide by the square root": "Why divide by the square root of d_k?",
    "QKV": "What are queries, keys and values?",
    "context window": "context window",
    "perplexity": "perplexity",
    "dropout": "dropout",
    "overfitting": "overfitting",
    "chain rule": "chain rule",
    "reason step by step": "What is chain of thought?",
}
NOT_SHOWN = ("FlashAttention", "distillation", "Midjourney")


def is_own(app):
    return (app.parameters["model"], app.prompt.input_value()) == tuple(OWN.values())


def test_queries_in_other_words_find_their_answers_and_others_find_nothing(app):
    app.open("glossary", model="tiny")
    tuning, held_out = score(app, "tuning.txt"), score(app, "held-out.txt")
    print(f"\ntuning: {dict(tuning)}\nheld out: {dict(held_out)}")
    assert tuning["first"] >= 0.95 * tuning["on-topic"] > 90
    assert tuning["nothing found"] >= 0.95 * tuning["off-topic"] > 20
    assert held_out["first"] >= 0.7 * held_out["on-topic"] > 30
    assert held_out["nothing found"] >= 0.8 * held_out["off-topic"] > 10

    assert [titles[0] for titles in titles_found(app, ASKED)] == [*ASKED.values()]
    own_titles = [article.title for article in listed_articles()]
    for title, found in zip(own_titles, titles_found(app, own_titles), strict=True):
        assert title in found[:2]

    for topic in NOT_SHOWN:
        expect(search(app, topic)).to_have_count(1)
        expect(dialog(app)).to_contain_text("has no view of this")
        assert not dialog(app).locator("a").count()
    expect(search(app, "<b>autocomplete</b> on steroids, with a pinch of salt")).to_have_count(0)
    expect(dialog(app)).to_contain_text("Nothing here answers that.")


def test_it_is_fetched_when_first_used_and_works_by_the_keyboard_alone(app):
    keyboard = app.open("attention", **OWN, view="find").page.keyboard
    assert not [url for url in app.requests if "/search/" in url or "search.json" in url]
    assert not [url for url in app.requests if "/vendor/" in url]

    app.prompt.press("/")  # in a field, it is only a character
    assert "/" in app.prompt.input_value() and not dialog(app).count()
    app.paste(OWN["text"]).page.get_by_role("button", name="Examples").focus()
    keyboard.press("/")
    keyboard.type("attention")
    options = dialog(app).get_by_role("option")
    expect(options.first).to_have_attribute("aria-selected", "true")
    for key, chosen in (("ArrowDown", 1), ("ArrowUp", 0), ("ArrowUp", -1)):
        keyboard.press(key)
        expect(options.nth(chosen)).to_have_attribute("aria-selected", "true")
    expect(options.last).to_be_in_viewport()
    keyboard.press("Escape")
    expect(app.page.get_by_role("button", name="Examples")).to_be_focused()

    # This result stays on the same tab of the same page, and Back must undo it all the same.
    keyboard.press("/")
    keyboard.type("induction head")
    keyboard.press("Enter")
    expect(app.prompt).to_have_value("red fox blue owl green frog red fox blue owl green")
    assert app.settle().parameters["order"] == "induction" and not dialog(app).count()
    app.page.go_back()
    expect(app.prompt).to_have_value(OWN["text"])
    assert is_own(app.settle()) and "order" not in app.parameters


def test_back_returns_from_another_model_and_from_a_lessons_step(app):
    search(app.open("tokens", **OWN), "why are positions encoded").first.click()
    assert app.settle().parameters["model"] == "built"
    search(app, "perplexity").first.click()  # it needs a trained decoder
    assert app.settle().parameters["model"] == "gpt2"
    for model in ("built", "tiny"):
        app.page.go_back()
        app.page.wait_for_url(f"**/*model={model}*")
        app.settle()
    assert is_own(app)

    with app.page.expect_navigation():
        search(app, "throw the dice").first.click()
    expect(bar(app.settle())).to_contain_text("Throw the dice")
    assert app.parameters["lesson_step"] == "2" and not is_own(app)
    app.page.go_back()
    assert is_own(app.settle()) and not bar(app).count()


def test_a_result_changes_between_a_text_model_and_an_image_model(app):
    search(app.open("tokens", **OWN), "Attention: Rollout (images)").first.click()
    assert (app.settle().parameters["model"], app.parameters["view"]) == ("vit", "rollout")
    search(app, "Embeddings: Word arithmetic").first.click()
    assert (app.settle().parameters["model"], app.parameters["view"]) == ("gpt2", "words")
    expect(app.prompt).to_have_value(OWN["text"])


def test_it_fits_and_can_be_read_on_every_screen(app):
    app.open("tokens", **OWN)
    screens = [(1366, 768, "light"), (1280, 800, "dark"), (768, 1024, "light"), (360, 740, "dark")]
    for width, height, theme in screens:
        app.page.set_viewport_size({"width": width, "height": height})
        app.page.emulate_media(color_scheme=theme)
        brand, tools = (app.page.locator(name) for name in (".gf-brand", ".gf-tools"))
        assert app.fits_window(tools)
        assert abs(tools.bounding_box()["y"] - brand.bounding_box()["y"]) < 8  # in one row
        assert search(app, "attention").count() > 3 and app.fits_window(dialog(app))
        if width in (1366, 360):
            assert not app.violations()
        app.click("Close")

    app.page.set_viewport_size({"width": 1366, "height": 768})
    assert search(app.click("Present"), "attention") and app.fits_window(dialog(app))


@pytest.mark.exhaustive
def test_it_says_when_the_index_cannot_be_fetched_and_tries_again(app):
    app.open("tokens", **OWN).page.route("**/*search.json", lambda route: route.abort(), times=1)
    expect(search(app, "token")).to_have_count(0)
    expect(dialog(app)).to_contain_text("could not be fetched")
    expect(search(app.click("Close"), "token").first).to_contain_text("A piece of text")
