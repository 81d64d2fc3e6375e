"""Numbers over a photograph, by mouse, keyboard and finger, in the app and in saved files."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import transformer
from tests.support import image_models, oracle
from tests.support.browser.app import Visitor, near
from tests.support.browser.exported import lost_in, pictures_on
from tests.support.browser.legibility import explain_a_number, faults_on_the_page, show
from tests.support.browser.overlays import Overlay, mount
from tests.support.browser.sharing import saved
from transformer.analysis import Cell, Numbers
from transformer.images.photographs import PHOTOGRAPHS
from transformer.images.reading import read_image
from transformer.trace.image import NORMALIZED, PROJECTED
from transformer.views.attention.images.tabs import TABS
from transformer.views.components import overlay, picture

SIDE = 16  # DINOv2's patches in a row
CAT = PHOTOGRAPHS["cat"].path
LINK = {"model": "dinov2", "layer": 7, "head": 2}
TABLET = {"viewport": {"width": 1180, "height": 820}, "has_touch": True, "is_mobile": True}


def position(row, column):
    return 1 + row * SIDE + column


@pytest.fixture(scope="module")
def theirs():
    folder, model_class = oracle.folder("dinov2"), image_models.PRETRAINED["dinov2"]
    return image_models.their_attention(model_class, folder, read_image(CAT))[7, 2]


@pytest.fixture(scope="module")
def small():
    """The trace of a model with 8 × 8 patches, and its photograph."""
    trace = image_models.random_image_model().trace(CAT)
    config = trace.config
    return trace, overlay.Photo(trace.inputs.pixels, config.image_width, 8, 8, config.patch_size)


def both(page, side=SIDE):
    return Overlay(page, "photograph", side), Overlay(page, "patch-reads", side)


def test_pointing_asks_nothing_and_a_click_chooses_explains_and_saves(app, theirs):
    photograph, reads = both(app.open("attention", **LINK).page)
    reader, asked = position(3, 12), len(app.requests)
    row, column = divmod(int(theirs[reader, 1:].argmax()), SIDE)
    app.page.mouse.move(*photograph.point(3, 12))
    assert reads.title.inner_text() == "What the patch in row 3, column 12 reads"
    told = reads.canvas.get_attribute("aria-label")
    assert f"row {row}, column {column}," in told.partition("Lowest")[0].partition("Highest")[2]
    _, green, blue = reads.colour(row, column)
    assert (
        blue - green > 100
        and np.ptp(reads.colour(*divmod(int(theirs[reader, 1:].argmin()), SIDE))) < 30
    )
    assert len(app.settle().requests) == asked

    app.page.mouse.click(*photograph.point(3, 12))
    assert app.settle().parameters["token"] == str(reader)
    app.page.mouse.move(*reads.point(5, 9))
    assert app.hovered_value() == near(theirs[reader, position(5, 9)])
    app.page.mouse.click(*reads.point(5, 9))
    assert app.settle().verdict() == [near(theirs[reader, position(5, 9)])] * 2
    expect(reads.figure.locator(".gf-mark")).to_be_visible()
    assert not app.violations()

    title = reads.title.inner_text()
    np.testing.assert_allclose(np.load(saved(app, title, "NumPy")), theirs, atol=1e-4)
    assert title.encode() in saved(app, title, "SVG").getvalue()
    png = np.asarray(Image.open(saved(app, title, "PNG")).convert("RGB"), int)
    assert (png[..., 2] - png[..., 1] > 100).mean() > 0.001
    pixels = np.load(io.BytesIO(saved(app, photograph.title.inner_text(), "NumPy").getvalue()))
    prepared = transformer.load("dinov2", "cpu").trace(CAT)["encoder.image.pixels"]
    assert np.array_equal(pixels["green"], prepared[1])


def test_the_keyboard_reaches_every_patch_and_the_class_token(app, theirs):
    photograph, reads = both(app.open("attention", encoder_token=position(1, 4), **LINK).page)
    photograph.canvas.focus()
    for key in ("ArrowUp", "ArrowUp"):
        app.page.keyboard.press(key)
    assert reads.title.inner_text() == "What the class token reads"
    for key in ("ArrowDown", "ArrowRight", "Enter"):
        app.page.keyboard.press(key)
    assert app.settle().parameters["token"] == "2"
    for key in ("Tab", "ArrowDown", "Enter"):
        app.page.keyboard.press(key)
    assert app.settle().verdict() == [near(theirs[2, position(1, 1)])] * 2


def test_a_finger_chooses_a_patch_and_paints_without_scrolling(context, server, theirs, small):
    with context.browser.new_context(**TABLET) as touching:
        tablet = Visitor(touching, server).open("attention", **LINK)
        photograph, reads = both(tablet.page)
        tablet.page.touchscreen.tap(*photograph.point(9, 2))
        assert tablet.settle() and "row 9, column 2" in reads.title.inner_text()
        tablet.page.touchscreen.tap(*reads.point(8, 2))
        assert tablet.settle().verdict() == [near(theirs[position(9, 2), position(8, 2)])] * 2

        brush = overlay.Painting("covered", [])
        mount(tablet, overlay.photograph(small[1], "paint", "Paint", height=400, painting=brush))
        canvas, screen = (
            Overlay(tablet.page, "paint", 8, False),
            touching.new_cdp_session(tablet.page),
        )
        for kind, row in (("touchStart", 5), ("touchMove", 4), ("touchMove", 3)):
            point = dict(zip("xy", canvas.point(row, 0), strict=True))
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
            tablet.settle()
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        assert tablet.settle().page.evaluate("sent.at(-1)") == {"covered": "25.33.41"}
        assert not tablet.errors


def test_a_stroke_covers_or_uncovers_all_on_its_way_and_so_does_the_keyboard(app, small):
    brush = overlay.Painting("covered", [64], (10, 20, 30))
    drawn = overlay.photograph(small[1], "paint", "Paint", height=400, painting=brush)
    mount(app.open("glossary"), drawn)
    canvas, mouse = Overlay(app.page, "paint", 8, has_class=False), app.page.mouse

    def stroke(*patches):
        mouse.move(*canvas.point(*patches[0]))
        mouse.down()
        for patch in patches[1:]:
            app.settle()
            mouse.move(*canvas.point(*patch))
        mouse.up()
        return app.settle().page.evaluate("sent.at(-1).covered")

    assert stroke((1, 0), (1, 5), (2, 5)) == "9-14.22.64"
    assert canvas.colour(1, 3) == [10, 20, 30] != canvas.colour(0, 3)
    assert stroke((1, 2), (1, 3), (0, 3)) == "9-10.13-14.22.64"
    assert stroke((7, 7)) == "9-10.13-14.22"
    canvas.canvas.focus()
    for key in ("ArrowLeft", "Enter"):
        app.page.keyboard.press(key)
    assert app.settle().page.evaluate("sent.at(-1).covered") == "9-10.13-14.22.63"
    assert "Patches covered: 6" in canvas.canvas.get_attribute("aria-label")


def test_a_click_names_the_cell_of_a_patch_a_colour_or_a_pixel(app, small):
    (trace, photo), size = small, {"height": 420}
    numbers, stream = Numbers(trace), "encoder.0.resid_post"
    by_position = overlay.per_patch(numbers, stream, overlay.EACH_PATCH, 5, id="drawn")
    by_patch = overlay.per_patch(numbers, PROJECTED, overlay.EACH_PATCH, 5, id="drawn")
    colours = picture.matrix(numbers, PROJECTED, columns=range(3), flip=True, id="drawn")
    pixels = picture.matrix(numbers, NORMALIZED, 1, id="drawn")
    three = trace[PROJECTED][:, :3]
    levels = ((three - three.amin(dim=0)) / (three.amax(dim=0) - three.amin(dim=0)))[19]
    cases = [
        (overlay.on_patches(photo, by_position, chosen=0, **size), f"{stream}[20,5]"),
        (overlay.on_patches(photo, by_patch, **size), f"{PROJECTED}[19,5]"),
        (overlay.in_colours(photo, colours, **size), f"{PROJECTED}[19,{int(levels.argmax())}]"),
        (overlay.on_pixels(photo, pixels, **size), NORMALIZED),
    ]
    app.open("glossary")
    for at, (drawn, name) in enumerate(cases):
        mount(app, drawn)
        canvas = Overlay(app.page, "drawn", 8, has_class=at == 0)
        if drawn["kind"] == "colours":
            assert canvas.colour(2, 3) == pytest.approx((255 * levels).tolist(), abs=32)
        app.page.mouse.move(*canvas.point(2, 3))
        shown = app.hovered_value()
        app.page.mouse.click(*canvas.point(2, 3))
        (sent,) = app.page.evaluate("sent")
        cell = Cell.parse(sent["explain"])
        assert sent["explain"].startswith(name) and shown == near(numbers.value(cell), 1e-6)
        assert sent.get("encoder_token") == (20 if at == 0 else None)
    assert [place // photo.patch for place in cell.at[1:]] == [2, 3]


def test_a_notebooks_view_follows_the_pointer_and_holds_other_heads(app, small, tmp_path):
    trace, _ = small
    trace.show("attention", layer=1, head=0).save(file := tmp_path / "view.html")
    app.page.goto(file.as_uri())
    photograph, reads = both(app.settle().page, side=8)
    app.set("Head", 1).page.mouse.click(*photograph.point(6, 1))
    app.settle().page.mouse.move(*reads.point(0, 7))
    assert app.hovered_value() == near(trace["encoder.1.attn.pattern"][1, 50, 8], 1e-6)
    app.open("glossary")  # so that the tab is left on the server's site


def test_the_overview_explains_a_patchs_share_and_opens_a_layer(app):
    view = app.open(model="dinov2").view("image_layers")
    pane = view.locator(".gf-pane").nth(9)
    pane.locator("canvas").hover(position={"x": 3, "y": 3})
    expect(view).to_contain_text("The strongest curves of layer 9")
    share = app.hovered_value()
    pane.locator("canvas").click(position={"x": 3, "y": 3})
    assert app.settle().parameters["explain"] == "route(encoder.9.attn.out)[0,1]"
    assert app.verdict() == [near(share, 1e-6)] * 2 and not app.violations()
    app.page.mouse.move(0, 0)  # the panel has moved the panes, and another may be under the pointer
    expect(view).to_contain_text("The strongest curves of all the layers")
    assert not [
        lost for each in pictures_on(app) if each["id"] == "all-layers" for lost in lost_in(each)
    ]
    assert app.click("Open layer 9").view("overview").is_visible()
    assert app.click("← All layers").go("Glossary").view("glossary").is_visible()


@pytest.mark.exhaustive
@pytest.mark.parametrize(("model", "projector"), [("vit", 0), ("vit", 1), ("dinov2", 0)])
def test_every_tab_can_be_read_and_saves_all_that_it_shows(app, model, projector):
    screens = [("", {}), ("", {"detail": 1}), *(("attention", {"view": tab}) for tab in TABS)]
    app.open("attention", model=model, projector=projector)
    faults = {}
    for path, choices in screens:
        show(app, path, choices)
        found = [*faults_on_the_page(app).items(), *app.violations()]
        # The digits in an open layer's labels name patches, and are no numbers to be saved.
        saving = [each for each in pictures_on(app) if each["id"] != "open-layer"]
        found += [lost for each in saving for lost in lost_in(each)]
        if not projector and explain_a_number(app):
            found += faults_on_the_page(app, must_fit=False).items()
        faults[path, *choices.values()] = found
    assert not {screen: found for screen, found in faults.items() if found}
