"""What the pages say and show of a checkpoint's own head, tasks and special tokens."""

import shutil

from playwright.sync_api import expect

from tests import oracle
from tests.browser.app import Server


def test_a_classifier_opens_and_its_head_is_named(visit, tiny_folder, tmp_path):
    folder = shutil.copytree(tiny_folder("t5"), tmp_path / "classifier")
    oracle.open_with(oracle.hf.T5ForSequenceClassification, folder).save_pretrained(folder)
    with Server("--offline", "--model", folder) as server:
        app = visit(server).open(text="Fine")
        expect(app.view("heading").locator("h1")).to_contain_text("classifier")
        expect(app.notices).to_contain_text("classification_head.dense.weight")
        assert app.tokens.all_inner_texts() == ["·Fine", "</s>", "<pad>", "·Fine"]
        expect(app.click("Dismiss").notices).to_have_count(0)


def test_t5_takes_a_typed_task_and_keeps_the_gaps_that_it_fills(app):
    app.open("translate", model="t5", text="summarize: It rains.")
    expect(app.tokens.first).to_have_text("·summarize")
    expect(app.paste("Note: it rains.").tokens.first).to_have_text("·translate")
    app.select("Task", "No task prefix").paste("The <extra_id_0> walks in <extra_id_1> park")
    expect(app.view("chips").locator("h2")).to_contain_text("<extra_id_1> the")
