"""What the Translate page shows of T5, against Hugging Face."""

import pytest
import torch

from tests.support import oracle
from tests.support.browser.app import near
from tests.support.reader import Reader

HOUSE = "The house is wonderful."
TASK = "translate English to German: "


@pytest.fixture(scope="module", autouse=True)
def both_t5s():
    """Held here, so that neither is let go when the other is asked for."""
    return oracle.ours("t5"), oracle.theirs("t5")


def progress(page):
    return page.view("chips")["title"]


def test_translating_step_by_step():
    page = Reader("translate", "t5", text=HOUSE)
    assert progress(page) == "Step 6 of 6: Das Haus ist wunderbar."
    expected = oracle.outputs("t5", TASK + HOUSE, "Das Haus ist wunderbar.")
    page.set("Layer", 3).set("Head", 2)
    assert page.cell("Encoder self", 6, 8) == near(expected.encoder_attentions[3][0, 2, 6, 8])
    assert page.cell("Masked self", 3, 1) == near(expected.decoder_attentions[3][0, 2, 3, 1])
    assert page.cell("Cross", 1, 6) == near(expected.cross_attentions[3][0, 2, 1, 6])
    page.check("Mean of heads")
    assert page.cell("Cross", 1, 6) == near(expected.cross_attentions[3][0, :, 1, 6].mean())

    assert progress(page.click("Step from the start").click("Next step")) == "Step 2 of 6: Das Haus"
    assert "not yet" in page.cell("Cross", 4, 2)
    assert "La maison" in progress(page.select("Task", "English to French"))
    assert "Casa" in progress(page.select("Task", "English to Romanian"))
    assert page.choices.text == HOUSE


def test_the_training_and_batch_views():
    target = "Das Auto ist schön."
    page = Reader("translate", "t5", text=HOUSE, view="training").set("Target", target)
    expected, rows = oracle.outputs("t5", TASK + HOUSE, target), page.rows("what it should predict")
    labels = torch.tensor(oracle.tokenizer("t5")(target).input_ids)
    losses = torch.nn.functional.cross_entropy(expected.logits[0], labels, reduction="none")
    assert [row[1] for row in rows] == ["<pad>", *[row[2] for row in rows[:-1]]]
    assert [row[5] for row in rows] == [near(loss, 6e-3) for loss in losses]
    assert page.fact("mean loss") == near(expected.loss, 1e-3)

    page.click("Batch").set("More sentences, one per line", "Yes.")
    batch = oracle.tokenizer("t5")([TASK + HOUSE, TASK + "Yes."], padding=True)
    roles = [line for chip in page.view("chips")["rows"][-1] for line in chip["lines"]]
    assert [role != "pad" for role in roles] == batch.attention_mask[1] and "end" in roles
    assert "[B, T, D] = [2, 11, 512]" in page.words("step")
    assert page.cell("padding mask", 0, 10) == "masked"
    assert float(page.fact("padding changed")) < 1e-4
    assert "start" in page.click("Decoder").words("chips")


def test_t5_takes_a_typed_task_and_keeps_the_gaps_that_it_fills():
    page = Reader("translate", "t5", text="summarize: It rains.")
    assert page.tokens[0] == "·summarize"
    assert page.type("Note: it rains.").tokens[0] == "·translate"
    page.select("Task", "No task prefix").type("The <extra_id_0> walks in <extra_id_1> park")
    assert "<extra_id_1> the" in progress(page)
