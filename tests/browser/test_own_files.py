"""Putting right how the Train page read a file."""

import json

import pytest
from playwright.sync_api import expect

from tests.support import oracle
from tests.support.browser.app import Server
from tests.support.pairs import PLAIN, written
from transformer.checkpoints.saved import SavedModel

PAIRS = "Use your own sentence pairs"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def server(home):
    with Server("--offline", "--model=tiny", GLASSFORMER_HOME=str(home)) as running:
        yield running


def upload(app, label, name, raw):
    app.page.get_by_label(label).set_input_files({"name": name, "mimeType": "", "buffer": raw})
    expect(app.page.get_by_label("Data", exact=True)).to_contain_text(name)
    app.settle()


def can_start(app):
    return app.page.get_by_role("button", name="Start", exact=True).is_enabled()


def shown_pairs(app):
    sides = (app.page.locator(f'td[data-role="{role}"] bdi') for role in ("Source", "Target"))
    return list(zip(*(side.all_inner_texts() for side in sides), strict=True))


def test_a_table_is_put_right_in_its_preview_and_trained_as_shown(app, home):
    app.open("train", task="translation", data="own", train_steps=1, view="set-up")
    assert "not here" in app.page.get_by_role("alert").inner_text() and not can_start(app)

    upload(app, PAIRS, "ids.tsv", written(enumerate(dict(PLAIN)), "\t").encode())
    assert "one column" in app.page.get_by_role("alert").inner_text() and not can_start(app)
    assert shown_pairs(app.select("Source", "Column 1"))[1] == ("1", PLAIN[1][0]) and can_start(app)

    upload(app, PAIRS, "a.en", "\n".join(dict(PLAIN)).encode())
    assert not can_start(app)
    upload(app, "Add a file of translations", "a.es", "\n".join(dict(PLAIN).values()).encode())
    assert shown_pairs(app) == PLAIN

    rows = [("id", "en", "es"), *((n, *pair) for n, pair in enumerate(PLAIN * 2)), (9, "Alone.")]
    upload(app, PAIRS, "table.csv", written(rows).encode())
    assert shown_pairs(app)[:25] == PLAIN and app.rows("50 pairs")[-1][0] == "52"
    expect(app.view("pairs")).to_be_in_viewport(ratio=1)
    assert not app.violations()
    assert shown_pairs(app.select("Header", "No"))[0] == ("en", "es")
    assert shown_pairs(app.select("Source", "Column 3"))[0] == ("es", "en")
    assert shown_pairs(app.click("Swap"))[0] == ("en", "es")
    app.select("Header", "Yes").click("Swap").page.reload()
    assert shown_pairs(app.settle())[0] == PLAIN[0][::-1]
    expect(app.click("Start").view("runs")).to_contain_text("Finished")
    example = SavedModel(home / "models" / "translation-1").index["history"]["examples"][0]
    assert (example["answer"], example["prompt"]) in PLAIN


def test_a_texts_encoding_is_named_and_can_be_changed(app):
    text = "Кошка спит на окне, а собака ждёт.\n" * 80
    app.open("train", task="text", view="set-up")
    upload(app, "Use your own text", "book.txt", text.encode("cp1251"))
    preview = app.view("excerpt")
    assert "read as Windows-1251" in preview.inner_text() and text[:30] in preview.inner_text()
    app.select("Encoding", "UTF-8")
    assert "line 1" in app.page.get_by_role("alert").inner_text() and not can_start(app)
    app.select("Encoding", "KOI8-R (Russian)")
    assert text[:30].encode("cp1251").decode("koi8-r") in preview.inner_text() and can_start(app)


def test_unclear_columns_are_asked_for_and_answers_keep_their_lines(app):
    oracle.folder("smollm2")
    rows = [{"done": f"def f(x):\n    return {n}", "wish": f"Return {n}."} for n in range(9)]
    rows[8]["done"] = "and on " * 99
    app.open("train", task="instruct", view="set-up")
    upload(app, "Use your own questions and answers", "code.json", json.dumps(rows).encode())
    assert "Choose the columns" in app.page.get_by_role("alert").inner_text()
    assert not can_start(app.select("Question", "2: wish"))
    assert can_start(app.select("Answer", "1: done"))
    app.page.reload()
    preview = app.settle().view("pairs")
    assert preview.locator("bdi").all_inner_texts()[:2] == [rows[0]["wish"], rows[0]["done"]]
    assert "Cut short at 128 tokens: 1 example." in preview.inner_text()
    expect(preview).to_be_in_viewport(ratio=1)
    assert not app.violations()
