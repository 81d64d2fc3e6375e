"""Links and saved files, each read back by something that did not write it."""

import csv
import io
import re
from urllib.parse import parse_qs, parse_qsl, urlparse
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from PIL import Image
from playwright.sync_api import expect

import transformer
from tests.support import oracle
from tests.support.browser.app import NODE_MODULES, near
from tests.support.browser.pictures import assert_same_cells
from tests.support.browser.sharing import READ_QR, press, saved
from transformer.scene.choices import Choices
from transformer.ui.sharing import link

HOSTILE = '=1+1 </script><b>"café", -2\n@x'


def rows_of(file):
    assert file.read(3) == b"\xef\xbb\xbf"
    return list(csv.reader(io.TextIOWrapper(file, "utf-8", newline="")))


def texts_of(file):
    return ["".join(text.itertext()) for text in ElementTree.parse(file).findall(".//{*}text")]


def told(app, title):
    """What the Python button has to say."""
    press(app, title, "Python")
    dialog = app.page.get_by_role("dialog").nth(1)
    dialog.wait_for()
    code = dialog.get_by_label("Code")
    text = code.input_value() if code.count() else dialog.inner_text()
    app.page.keyboard.press("Escape")
    expect(dialog).to_have_count(0)
    return text


@pytest.fixture
def reproduced(app, monkeypatch):
    """Runs a picture's code, and checks that it gives the numbers that the picture saves."""
    monkeypatch.setattr(transformer, "load", oracle.ours)  # which keeps one model at a time

    def run(title):
        scope = {}
        exec(told(app, title), scope)
        arrays, values = np.load(saved(app, title, "NumPy")), scope["values"]
        for name, value in values.items() if isinstance(values, dict) else [(None, values)]:
            np.testing.assert_allclose(
                arrays[name] if name else arrays, value, rtol=1e-4, atol=1e-4
            )
        return values

    return run


def leave_dialog(app):
    app.page.keyboard.press("Escape")
    expect(app.page.get_by_role("dialog")).to_have_count(0)
    return app


def test_attention_is_saved_in_every_format(app, reproduced, context, tmp_path):
    patterns = torch.cat(oracle.outputs("gpt2", HOSTILE).attentions)
    app.open("attention", text=HOSTILE)
    labels = app.tokens.all_inner_texts()
    assert not any("share/dialog.js" in url for url in app.requests)
    on_screen = Image.open(io.BytesIO(app.figure("Head 4.3").screenshot())).convert("RGB")

    app.figure("Head 4.3").hover()
    app.click("Save")
    with app.page.expect_download() as download:
        app.page.get_by_role("button", name="PNG").click()
    png = Image.open(download.value.path()).convert("RGB")
    assert download.value.suggested_filename == "head-4-3.png" and png.width > 2.9 * on_screen.width
    assert_same_cells(png, on_screen)
    texts = texts_of(saved(app, "Head 4.3", "SVG"))
    assert {*labels, "Head 4.3", f"key token ({len(labels)})", "0", "1", "masked"} <= set(texts)
    assert {*labels, "thicker line: more attention"} <= set(texts_of(saved(app, "lines", "SVG")))

    array = np.load(saved(app, "Head 4.3", "NumPy"))
    header, *body = rows_of(saved(app, "Head 4.3", "CSV"))
    assert array.dtype == np.float32
    assert np.array_equal(np.array([row[2:] for row in body], np.float32), array)
    assert header[2:] == [row[1] for row in body] and header[2:6] == ["'=", "'1", "'+", "'1"]
    assert [token.removeprefix("'") for token in header[2:]] == labels
    assert not any(token.startswith(tuple("=+-@")) for token in header)
    oracle.assert_close(reproduced("Head 4.3"), patterns[4, 3], 1e-4)
    oracle.assert_close(reproduced("All 144 heads"), patterns, 1e-4)
    last = rows_of(saved(app, "All 144 heads", "CSV"))[-1]
    assert last[:2] == ["11", "11"] and float(last[4]) == near(patterns[11, 11, -1, 0])

    file = tmp_path / "attention.html"
    file.write_bytes(saved(app, "interactive", "HTML").read())
    app.requests.clear()
    context.set_offline(True)
    try:
        app.page.goto(file.as_uri())
        expect(app.tokens).to_have_text(labels)
        assert app.cell("Head 4.3", 5, 2) == near(patterns[4, 3, 5, 2])
        app.page.mouse.click(*app.point_at("All 144 heads", 7, 9, (12, 12)))
        assert app.cell("Head 7.9", 6, 1) == near(patterns[7, 9, 6, 1])
        app.tokens.nth(3).click()
        expect(app.view("lines").locator(".gf-reader.gf-chosen")).to_have_text(labels[3])
        assert app.violations() == []
    finally:
        context.set_offline(False)
    assert [url for url in app.requests if not url.startswith("data:")] == [file.as_uri()]


def test_the_save_button_keeps_to_the_corner_of_its_picture(app):
    app.open("attention", model="tiny", layer=0, head=0)
    picture, button = app.figure("Head 0.0"), app.page.get_by_role("button", name="Save")
    for _ in range(2):
        app.page.mouse.move(0, 0)
        x, y = app.point_at("Head 0.0", 3, 1, (8, 8))
        app.settle()
        frame, box = picture.bounding_box(), button.bounding_box()
        assert 0 <= frame["x"] + frame["width"] - box["x"] - box["width"] < 20
        app.page.mouse.click(x, y)  # the explanation opens, and squeezes the picture
        app.panel.wait_for()


def test_the_other_kinds_of_picture_are_saved(app, reproduced):
    text = "The cat sat on the"
    expected = oracle.outputs("gpt2", text)
    app.open(text=text, detail=1)
    assert {"·cat", "head 3", "·floor", "0.0764"} <= set(texts_of(saved(app, "forward", "SVG")))
    assert len(reproduced("forward")) > 12

    leave_dialog(app).go("Next token")
    header, *body = rows_of(saved(app, "Likeliest", "CSV"))
    best = expected.logits[0, -1].softmax(-1).topk(len(body)).values
    assert [float(row[header.index("probability")]) for row in body] == [*map(near, best)]
    assert body[-1][0] in texts_of(saved(app, "Likeliest", "SVG"))  # though scrolled out of sight
    assert [row[2] for row in rows_of(saved(app, "surprising", "CSV"))[1:3]] == ["The", "·cat"]
    oracle.assert_close(reproduced("Logits"), expected.logits[0, -1], 1e-3)

    leave_dialog(app).go("Layer norm").click("Through the layers").chart("residual-norm")
    first = [row for row in rows_of(saved(app, "Length", "CSV")) if row[0].startswith("The")]
    lengths = [near(state[0, 0].norm()) for state in expected.hidden_states[1:12]]
    assert [float(row[2]) for row in first[:11]] == lengths
    assert list(np.load(saved(app, "Length", "NumPy"))["The (first token)"][:11, 1]) == lengths
    assert {"The (first token)", "layer (12)"} <= set(texts_of(saved(app, "Length", "SVG")))
    chart = Image.open(saved(app, "Length", "PNG")).convert("RGB")
    assert (0xEE, 0x6A, 0x24) in {colour for _, colour in chart.getcolors(10**6)}


def test_code_minds_the_task_and_the_target_and_admits_what_it_cannot_make(app, reproduced):
    app.open(
        "attention",
        model="t5",
        text="I see it.",
        part="cross",
        view="steps",
        language="French",
        attention_step="all",
    )
    assert re.search(r'"translate English to French: I see it.", target="Je', told(app, "Softmax"))
    for title in ("Key (K)", "Softmax", "Heads concatenated"):
        reproduced(title)
    assert reproduced("Softmax").shape[0] > 2
    leave_dialog(app).set("Target", "Voilà !")
    assert len(reproduced("Softmax")) == len(oracle.tokenizer("t5")("Voilà !").input_ids)

    leave_dialog(app).go("Translate").click("Batch")
    assert "padded" in told(app, "Sentence 2")
    leave_dialog(app).go("By hand")
    assert 'load("by-hand")' in told(app, "Embedding and positions")
    assert "settings of your own" in told(leave_dialog(app).click("Standard maths"), "Embedding")
    leave_dialog(app).go("Embeddings").pick_model("Custom")
    assert "Build page" in told(app, "Each token’s vector")
    assert "taken away" in told(app.open("attention", model="random", off="residual"), "Head 3.3")
    assert "mean" in told(
        app.open("attention", model="random", ablated=0.1, ablation="mean"), "Head 3.3"
    )
    assert "edits" in told(app.open("attention", model="random", ablated="0.1,0.2"), "Head 3.3")
    reproduced("Head 3.3")


def test_the_link_and_its_qr_code_open_the_same_view(app):
    app.open("attention", text=HOSTILE, layer=2, head=5, aside=1, projector=1).set("Head", 7)
    app.page.evaluate("delete Navigator.prototype.clipboard")  # as it is on plain http
    marked = app.view("strip").locator(".gf-chosen").inner_text()
    code = app.click("Share").page.get_by_role("img", name="QR code")
    app.page.add_script_tag(path=NODE_MODULES / "jsqr/dist/jsQR.js")
    scanned = app.page.evaluate(READ_QR, list(code.screenshot()))
    assert scanned == app.page.get_by_label("Link", exact=True).input_value()
    expect(app.page.get_by_role("dialog")).to_contain_text("on this computer only")

    app.click("Copy")
    leave_dialog(app).prompt.fill("")
    app.prompt.press("ControlOrMeta+v")
    expect(app.prompt).to_have_value(scanned)

    app.page.goto(scanned)
    assert app.settle().prompt.input_value() == HOSTILE and "projector" not in app.parameters
    assert app.figure("Head 2.7").is_visible() and app.page.get_by_label("aside").is_checked()
    assert app.view("strip").locator(".gf-chosen").inner_text() == marked

    # The teacher is at 127.0.0.1, but the class needs the address that it joined at.
    shared = app.page.evaluate(
        """async (address) => (await import(address))
             .linkSection("http://classroom.invalid:8501/").querySelector("input").value""",
        [url for url in app.requests if url.endswith("share/link.js")][-1],
    )
    assert shared.startswith("http://classroom.invalid:8501/attention?")
    assert parse_qs(urlparse(shared).query)["text"] == [HOSTILE]


def test_a_link_says_what_it_cannot_carry(monkeypatch):
    longest = "http://a/?text=".ljust(link.MAX_QR_BYTES, "x")
    assert len(link.answer(longest, Choices(), "", None)["qr"]) == 177
    too_long = link.answer(longest + "x", Choices(model="trained"), "", None)
    assert too_long["qr"] is None and too_long["link"] == longest + "x"
    assert "only in your browser" in too_long["notes"][0] and "2,954" in too_long["notes"][1]
    monkeypatch.setenv("GLASSFORMER_JOIN_URL", "http://classroom.invalid:8501")
    assert link.WaysToJoin().join_at == "http://classroom.invalid:8501"


@pytest.mark.parametrize(
    "link",
    [
        "attention?view=steps&attention_step=all",
        "attention?aside=1",
        "embeddings?view=sum",
        "feed-forward?view=neurons",
        "layernorm?",
        "?detail=1",
    ],
)
def test_every_python_button_gives_what_is_drawn_or_says_why_not(app, reproduced, link):
    path, _, query = link.partition("?")
    app.open(path, model="tiny", text="I will not speak", **dict(parse_qsl(query))).click("Share")
    groups = app.page.get_by_role("dialog", name="Share").get_by_role("group")
    groups.first.wait_for()
    offering = groups.filter(has=app.page.get_by_role("button", name="Python"))
    titles = offering.evaluate_all("all => all.map(group => group.ariaLabel)")
    for title in titles:
        if "NumPy instead" not in told(app, title):
            reproduced(title)
    assert titles or "aside" in link
    assert "Mask" in titles or "steps" not in link
