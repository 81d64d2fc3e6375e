"""What the By hand and Build pages show."""

import re
import time

from tests.support import oracle
from tests.support.browser.app import near
from tests.support.pictures import ids_on, pictures_on
from tests.support.reader import Reader, words_in
from tests.support.visitor import Visit


def test_the_tutorial_is_written_out_and_the_paper_corrects_it():
    page = Reader("by-hand", "tiny")
    assert page.result("Attention, head 0: scores")[3] == near(135.5517)
    assert page.result("Output matrix")[:2] == [near(11.463943, 1e-5), near(-13.180165, 1e-5)]
    assert page.result("Layer norm")[:2] == [near(1.718877, 1e-5), near(-0.563653, 1e-5)]
    assert "This follows the 2017 paper" in page.click("Standard maths").words()
    assert page.result("Embedding and positions")[4:6] == [near(2.8415), near(3.5403)]
    assert "÷ √3" in words_in(page.equation("Attention, head 0: scaling"))


def test_the_decoder_and_the_loop():
    page = Reader("by-hand", "tiny", view="decoder")
    assert "Encoder's output" in words_in(page.equation("Cross-attention, head 1: key"))
    assert len(page.set("Round", 0).result("Attention, head 0: values, blended")) == 3
    page.click("The loop")
    assert [row[2] for row in page.rows("It stopped at EOS")] == ["hola", "mundo", "EOS"]
    expected = oracle.ours("by-hand").trace("hello world")["next_logits"].softmax(-1)
    assert page.result("Softmax") == [near(p) for p in expected]
    bias = page.find(
        "bias", lambda part: part.get("title") == "Bias", page.equation("Linear layer")
    )
    page.act("edit", [f"{bias['name']}[5]", "-50"])  # EOS can no longer win
    assert len(page.rows("stopped after 12 rounds")) == 12


def test_by_hand_backwards():
    page = Reader("by-hand", "tiny", view="backward").select("The right word", "world")
    start = page.result("From the loss")[-10:]
    assert sum(start) == near(0) and min(start) == start[2]
    assert page.fact("the real new loss") < page.fact("the loss:")


def test_sizing():
    page = Reader("build").click("Untrained twin of GPT-2")
    assert page.rows("124,439,808 parameters")[0][:2] == ["token table", "38,597,376"]
    page.click("Billions of weights").act("fold", ["more-choices", True])
    assert "50,257 would be padded to 50,304, for a token table of 824 MB" in page.words("note")
    page.click("Sizing").select("Show the size of", "T5")
    assert page.rows(f"{oracle.theirs('t5').num_parameters():,} parameters")


def test_t5_has_no_scaling_to_take_away():
    page = Reader("build", "t5", view="break")
    assert page.button("No √d scaling")["disabled"]
    assert "does not scale its scores" in page.words()


def test_the_four_experiments_take_one_click_each():
    page = Reader("build", "tiny", view="break")

    def finding(experiment):
        return page.click(experiment).view("heading")["caption"]["finding"]

    assert "as they were. In the whole model, it changes" in finding("Order is lost")
    after, before = map(int, re.findall(r"(\d+)%", finding("Attention goes all or nothing")))
    assert after > 2 * before
    assert re.search(r"is \S+ × 10⁻(⁹|¹\S) times", finding("The gradient fades"))
    assert len(page.chart("after")[0]["y"]) == 12
    assert "overflows in layer" in finding("Numbers blow up")
    assert "Float32 ends at" in page.click("Explain").words("explanation")


def test_a_mirror_run_marks_the_row_that_the_learning_lesson_speaks_of():
    visit = Visit("train", "tiny", task="mirror", train_steps=2).act("start_run")
    while "loss" not in ids_on(visit.draw()):
        assert not visit.host.workspace.problem
        time.sleep(0.1)
    (pattern,) = (each for each in pictures_on(visit) if each["id"] == "pattern")
    assert pattern["rows"].chosen == 11
