"""Backprop's right word and its captions, against Hugging Face's models."""

import pytest
import torch

from tests.support import oracle
from tests.support.browser.app import near
from tests.support.reader import Reader
from transformer.scene.examples import ITALY
from transformer.views.backprop.page import TABS
from transformer.views.common.phrases import figure, percent

PRETEND = "Pretend that the model’s second guess is right"
SPEECH = "I pray you, my good lord"
OVERFLOWING = {"recipe": "layers:12,width:16,head_size:4,mlp:64,init:unit", "off": "residual,norm"}


def finding(page):
    return page.view("heading")["caption"]["finding"]


def right_word(page):
    return page.control("The right word")["placeholder"]


def test_the_right_word_is_the_texts_own_and_the_gradient_is_hugging_faces():
    theirs, ids = oracle.theirs("gpt2"), torch.tensor([oracle.tokenizer("gpt2").encode(ITALY)])
    output = theirs(ids, output_hidden_states=True)
    loss = -output.logits[0, -2].log_softmax(-1)[ids[0, -1]]
    page = Reader("backprop", text=ITALY, layer=9)
    assert page.strip["decoder"]["chosen"] == ids.numel() - 2
    assert finding(page).startswith("In your text, “fluent” comes after “speaks”.")
    assert percent((-loss).exp().item()) in finding(page) and figure(loss.item()) in finding(page)

    matrix = theirs.transformer.h[9].mlp.c_fc.weight  # [input, output]
    stream, gradient = torch.autograd.grad(loss, (output.hidden_states[9], matrix))
    first, second = (page.tokens[at].strip("·") for at in stream[0].norm(dim=-1).topk(2).indices)
    assert f"strongest at “{first}”, then “{second}”" in finding(page.click("2 Backward pass"))
    row, column = divmod(int(gradient.abs().argmax()), matrix.shape[1])
    verb = "lower" if gradient[row, column] > 0 else "raise"
    assert f"input {row} to output {column} matters most" in finding(page.click("3 Weights"))
    assert finding(page).endswith(f"will {verb} it.")


@pytest.mark.parametrize(
    ("model", "matrix"),
    [
        ("tiny", "decoder.blocks.*.mlp.widen.weight"),
        ("tiny", "decoder.blocks.*.attn.query.weight"),
        ("tiny", "decoder.blocks.*.attn.output.weight"),
        ("tiny-translator", "decoder.blocks.*.cross.key.weight"),
    ],
)
def test_the_boxes_over_the_grids_work_out_the_largest_gradient(model, matrix):
    page = Reader(
        "backprop", model, text="the king sees me", view="weights", matrix=matrix, layer=1
    )
    assert page.own.matrix == matrix and not page.notices

    def marked_column(title):
        drawn = page.picture(title)
        places = list(drawn["columns"]["places"])
        column = drawn["values"].reshape(-1, len(places))[
            :, places.index(drawn["columns"]["chosen"])
        ]
        return column, drawn["rows"]["chosen"]

    (came_in, token), (came_back, _) = map(marked_column, ("What came in", "that came back"))
    assert token == abs(came_in * came_back).argmax()
    assert page.fact("came in at") == pytest.approx(came_in[token], rel=1e-3)
    assert page.fact("came back to") == pytest.approx(came_back[token], rel=1e-3)
    assert page.fact("their product") == pytest.approx((came_in * came_back).sum(), rel=1e-3)


def test_a_typed_word_and_the_second_guess_are_about_the_end_of_the_text():
    page = Reader("backprop", "tiny", text=SPEECH)
    trace = oracle.ours("tiny").trace(SPEECH)
    end, second = len(trace.ids) - 1, int(trace["next_logits"].topk(2).indices[1])
    assert page.scene.numbers.backward.target[0] < end
    assert page.check(PRETEND).scene.numbers.backward.target == (end, second)
    assert "We pretend" in finding(page.reload())
    page.check(PRETEND).set("The right word", "king")
    assert finding(page).startswith("You say that “king” is right after “lord”.")


def test_a_step_keeps_to_the_same_word_and_does_what_was_forecast():
    page = Reader("backprop", "tiny", text=SPEECH, view="update")
    target, now = page.scene.numbers.backward.target, page.fact("now")
    forecast = finding(page)
    assert page.click("Take this step").reload().scene.numbers.backward.target == target
    assert page.fact("now") > now
    journey = f"from {percent(now)} to {percent(page.fact('now'))}"
    assert journey in forecast and journey in finding(page)


def test_a_step_that_is_too_large_is_said_to_spoil_the_second_sentence():
    page = Reader("backprop", "tiny", text=SPEECH, view="update")
    assert "spoil" not in finding(page)
    assert "spoil" in finding(page.set("Learning rate", 10))


def test_an_encoder_learns_its_best_guess_at_a_gap_and_its_own_token_elsewhere():
    page = Reader("backprop", "bert", text="The capital of France is [MASK].")
    assert right_word(page) == "paris" and "best guess, at 42%" in finding(page)
    page.type("The cat sat down")
    assert right_word(page) == page.tokens[page.strip["encoder"]["chosen"]]


def test_a_translator_learns_the_next_word_of_the_target():
    page = Reader("backprop", "by-hand", text="hello world", target="mundo hola", decoder_token=0)
    assert right_word(page) == "mundo" and finding(page).startswith("In the translation, “mundo”")
    chance = page.scene.trace["logits"][0].softmax(-1)[page.scene.trace.target_ids[1]]
    assert page.fact("its probability") == near(chance)


def test_one_token_has_no_next_word():
    assert finding(Reader("backprop", "tiny", text="I")).startswith("No answer is given after “I”")


def test_a_gradient_that_never_arrives_is_said_to_be_0():
    recipe = "layers:64,width:8,heads:1,head_size:2,mlp:2,init:small,norm:none"
    page = Reader("backprop", "built", recipe=recipe, off="residual", layer=0, view="weights")
    assert "is 0, so this guess teaches those weights nothing" in finding(page)
    assert "is exactly 0 by layer 0" in finding(page.click("2 Backward pass"))


@pytest.mark.parametrize("tab", TABS)
def test_a_tab_with_no_gradients_keeps_its_heading(tab):
    page = Reader("backprop", "tiny", text="my " * 70, view=tab)
    assert "one step of training" in finding(page) and "too long" in page.words("message")
    page = Reader("backprop", "built", **OVERFLOWING, text="a b c", view=tab)
    assert "NaN" not in finding(page)
