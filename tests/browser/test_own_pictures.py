"""Choosing a picture, sending one's own, and finding its patches wherever a label would be."""

import base64
import io
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.browser.app import VIEWPORT, Server, Visitor
from tests.support.browser.sharing import saved as saved_from
from tests.support.image_models import save_tiny
from tests.support.picture_files import (
    BLUE,
    GREEN,
    RED,
    SECRET,
    YELLOW,
    camera_exif,
    quarters,
    saved,
)

UPRIGHT = [RED, GREEN, BLUE, YELLOW]
CORNERS = ["row 0, column 0", "row 0, column 3", "row 3, column 0", "row 3, column 3"]
ON_ITS_SIDE = quarters().transpose(Image.Transpose.ROTATE_90)
FROM_A_PHONE = saved(ON_ITS_SIDE, "HEIF", exif=camera_exif(6))
BRING = """([how, bytes]) => {
  const data = new DataTransfer();
  data.items.add(new File([new Uint8Array(bytes)], "picture"));
  const options = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
  document.body.dispatchEvent(new (how === "drop" ? DragEvent : ClipboardEvent)(how, options));
}"""


@pytest.fixture(scope="module")
def arguments(tmp_path_factory):
    return "--offline", f"--model={save_tiny('vit', tmp_path_factory.mktemp('models') / 'seer')}"


@pytest.fixture(scope="module")
def server(arguments):
    with Server(*arguments) as running:
        yield running


@pytest.fixture
def stranger(context):
    """Makes visitors who each have a browser of their own, which keeps no picture yet."""
    made = []

    def visitor(server, **options):
        made.append(Visitor(context.browser.new_context(viewport=VIEWPORT, **options), server))
        return made[-1]

    yield visitor
    for each in made:
        each.page.context.close()
        assert not each.errors


def colour_of(source):
    image = Image.open(io.BytesIO(base64.b64decode(source.partition(",")[2]))).convert("RGB")
    return image.getpixel((image.width // 2, image.height // 2))


def corners_of(app):
    images = (app.view("strip").get_by_alt_text(label, exact=True) for label in CORNERS)
    return [colour_of(image.get_attribute("src")) for image in images]


def are_near(colours, expected):
    return np.abs(np.subtract(colours, expected)).max() <= 8


def status(app):
    return app.view("prompt").get_by_role("status")


def upload(app, file, label="Upload"):
    chosen = {"name": "IMG_0001.HEIC", "mimeType": "", "buffer": file}
    app.page.locator(f"input[aria-label={label}]").set_input_files(chosen)


def with_own_picture(app):
    expect(status(app)).to_contain_text("Only you can see it")
    app.view("strip").wait_for()
    return app.settle()


def test_a_picture_outlasts_a_reload_and_another_model_and_is_nobody_elses(stranger, server):
    app = stranger(server).open("layernorm", model="tiny", text="my words").pick_model("seer")
    assert not app.prompt.is_visible() and "text" not in app.parameters
    upload(app, FROM_A_PHONE)
    assert are_near(corners_of(with_own_picture(app)), UPRIGHT) and not app.violations()
    assert not any("IMG" in url for url in app.requests)

    app.page.reload()
    assert are_near(corners_of(with_own_picture(app.settle())), UPRIGHT)
    assert app.pick_model("Tiny").prompt.input_value() == "my words"
    app.pick_model("seer").go("Feed-forward").page.go_back()
    assert are_near(corners_of(app.settle()), UPRIGHT)

    link = app.parameters
    other = stranger(server).open("layernorm", **link)
    expect(other.view("message")).to_contain_text("cannot carry")
    expect(app.click("Share").page.get_by_role("dialog")).to_contain_text("cannot carry")
    app.page.keyboard.press("Escape")

    app.page.get_by_label("Remove your picture").click()
    assert app.settle().parameters["image"] == "cat"
    expect(app.open("layernorm", **link).view("message")).to_contain_text("cannot carry")


@pytest.mark.exhaustive
def test_dropping_pasting_and_the_camera(stranger, server):
    app = stranger(server, has_touch=True).open("layernorm")
    for how, colour in (("drop", RED), ("paste", BLUE), ("camera", GREEN)):
        file = saved(Image.new("RGB", (30, 20), colour), "PNG")
        app.click("A rocket")
        if how == "camera":
            assert app.page.get_by_role("button", name="Camera…").is_visible()
            upload(app, file, "Camera")
        else:
            app.page.evaluate(BRING, [how, list(file)])
        assert corners_of(with_own_picture(app)) == [colour] * 4


@pytest.mark.exhaustive
def test_a_file_that_is_refused_says_why_and_changes_nothing(stranger, server):
    app = stranger(server).open("layernorm", image="coffee")
    upload(app, b"Dear diary")
    expect(status(app)).to_contain_text("not a JPEG, PNG, WebP, GIF or HEIC")
    sent = len(app.requests)
    app.page.evaluate(BRING.replace("(bytes)", "(bytes[0])"), ["drop", [20_000_001]])
    expect(status(app)).to_contain_text("over 20 MB")
    assert len(app.requests) == sent and app.settle().parameters["image"] == "coffee"


def test_thumbnails_follow_the_picture_into_axes_explanations_and_saved_files(stranger, server):
    app = stranger(server).open("build", view="break", explain="encoder.0.resid_post[1,0]")
    upload(app, FROM_A_PHONE)
    with_own_picture(app)
    explained = app.panel.get_by_title(CORNERS[0], exact=True).first
    assert are_near(colour_of(explained.get_attribute("src")), RED)
    for title in ("Before", "Guesses"):
        assert SECRET.encode() not in saved_from(app, title, "PNG").read()
    drawing = saved_from(app, "Before", "SVG").read().decode()
    thumbnails = {
        label: colour_of(source)
        for source, label in re.findall(
            r'<image[^>]* href="([^"]+)"[^>]*><title[^>]*>([^<]+)', drawing
        )
    }
    assert are_near([thumbnails[label] for label in CORNERS], UPRIGHT)


def test_a_charts_legend_has_the_thumbnail_of_the_patch_that_it_names(stranger, server):
    app = stranger(server).open("layernorm", view="layers")
    upload(app, FROM_A_PHONE)
    with_own_picture(app)
    legend = app.page.locator(".legend .traces", has_text="marked token").first
    for label, colour in zip(CORNERS[1:3], UPRIGHT[1:3], strict=True):
        app.view("strip").get_by_alt_text(label, exact=True).click()
        expect(legend).to_contain_text(label)
        expect(app.settle().view("strip").get_by_role("button", pressed=True)).to_have_count(1)
        assert are_near(colour_of(legend.locator("image").get_attribute("href")), colour)
    app.page.locator(".scatterlayer").first.locator(".point").last.hover(force=True)
    expect(app.page.locator(".hovertext image")).to_be_visible()
    drawing = saved_from(app, "Length of", "SVG").read().decode()
    assert are_near(colour_of(re.search(r'<image[^>]* href="([^"]+)"', drawing)[1]), BLUE)
    assert "\u2003" not in saved_from(app, "Length of", "CSV").read().decode()


def test_a_thumbnail_that_is_out_of_sight_keeps_no_earlier_picture(stranger, server):
    recipe = "stacks:images,positions:learned"
    app = stranger(server).open("layernorm", model="built", recipe=recipe, token=1)
    app.page.set_viewport_size({"width": 800, "height": 768})
    first, last = (app.view("strip").locator("img").nth(at) for at in (0, -1))
    last.scroll_into_view_if_needed()
    expect(last).to_have_attribute("src", re.compile("data:"))
    first.click()
    upload(app, saved(Image.new("RGB", (30, 20), GREEN), "PNG"))
    with_own_picture(app)
    assert (source := last.get_attribute("src")) is None or colour_of(source) == GREEN
    last.scroll_into_view_if_needed()
    expect(last).to_have_attribute("src", re.compile("data:"))
    assert colour_of(last.get_attribute("src")) == GREEN


@pytest.mark.exhaustive
def test_a_saved_page_has_the_thumbnails_and_says_whose_they_are(stranger, server, tmp_path):
    app = stranger(server).open("attention")
    upload(app, FROM_A_PHONE)
    page = saved_from(with_own_picture(app), "Every head", "HTML").read()
    (tmp_path / "saved.html").write_bytes(page)
    app.page.goto((tmp_path / "saved.html").as_uri())
    assert are_near(corners_of(app.settle()), UPRIGHT)
    expect(app.notices).to_contain_text("own picture")


@pytest.mark.exhaustive
def test_the_browser_sends_its_picture_again_after_a_restart(stranger, arguments):
    with Server(*arguments) as first:
        app = stranger(first).open("layernorm")
        upload(app, FROM_A_PHONE)
        with_own_picture(app)
    with Server(*arguments, port=first.port) as app.server:
        app.page.context.request.get(app.server.owners_address, max_redirects=0)
        app.page.reload()
        assert are_near(corners_of(with_own_picture(app.settle())), UPRIGHT)
