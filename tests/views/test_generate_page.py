"""The Generate page's buttons, against Hugging Face's `generate`."""

import pytest

from tests.support import oracle
from tests.support.browser.app import near
from tests.support.reader import Reader, labels_of, printed

TEXT = "The cat sat on the"
TEA = "I like tea. I like tea. I like"

pytestmark = pytest.mark.usefixtures("both_gpt2s")


def written(page):
    chips = [chip for row in page.view("chips")["rows"] for chip in row if chip["event"]]
    labels = [label for label in labels_of(chips) if label != "next?"]
    return "".join(labels).replace("·", " ").replace("↵", "\n")


def their_output(text, count, **settings):
    inputs = oracle.tokenizer("gpt2")(text, return_tensors="pt")
    return oracle.theirs("gpt2").generate(
        **inputs, max_new_tokens=count, output_scores=True, return_dict_in_generate=True, **settings
    )


def decoded(output):
    return oracle.tokenizer("gpt2").decode(output.sequences[0])


def press_in_row(page, label, row):
    return page.click(label, within=page.table("Likeliest")["rows"][row])


def test_stepping_undoing_and_branching():
    page = Reader("generate", text=TEXT).check("Greedy")
    for _ in range(4):
        page.click("Step")
    assert TEXT + written(page) == decoded(their_output(TEXT, 4, do_sample=False))
    assert page.picture("Cached keys")["shape"] == "[64, 8]"
    assert page.fact("the KV cache") == "590 kB"  # 2 x 12 layers x 8 tokens x 768 x 4 bytes
    assert 4 < float(page.fact("without the cache").removesuffix(" ×")) < 9
    assert page.click("Undo").picture("Cached keys")["shape"] == "[64, 7]"

    page.click("·floor", within=page.view("chips"))
    assert [row[:2] for row in page.rows("Likeliest")[:2]] == [
        ["·floor", printed("0.0764")],
        ["·bed", printed("0.0653")],
    ]
    attention = oracle.outputs("gpt2", TEXT).attentions[4][0, 3, -1]
    assert page.rows("What head 3 of layer 4 read")[0][2] == near(attention.max())
    assert page.explain_row("Likeliest", 1, 1).verdict() == [near(0.0653)] * 2
    assert written(press_in_row(page, "Branch", 1)) == " bed"

    page.click("Start over").check("Greedy").set("Seed", 7).set("Top-k", 40)
    again = oracle.ours("gpt2").generate(TEXT, 2, temperature=1, top_k=40, seed=7)
    assert written(page.click("Step").click("Step")) == again


def test_appending_one_chosen_token_after_another():
    page = Reader("generate", text=TEXT)
    for _ in range(2):
        press_in_row(page, "Append", 1)
    second = oracle.outputs("gpt2", f"{TEXT} bed").logits[0, -1].topk(2).indices[1]
    assert written(page) == " bed" + oracle.tokenizer("gpt2").decode(second)
    assert page.picture("Cached keys")["shape"] == "[64, 7]"
    best = oracle.outputs("gpt2", TEXT + written(page)).logits[0, -1].softmax(-1).max()
    assert page.explain_row("Likeliest", 0, 1).verdict() == [near(best)] * 2
    assert page.reload().rows("Likeliest")[0][1:] == [near(best, 5e-5), "Append"]
    assert page.click("Undo").rows("Likeliest after “bed”")[0][-1] == "Append"
    assert page.click("Step").rows("Likeliest after “bed”")[0][-1] == "Branch"
    assert page.click("next?").rows("Likeliest")[0][-1] == "Append"


def test_a_step_looks_the_same_however_it_was_reached():
    def as_printed(cell):
        return f"{cell:.4f}" if isinstance(cell, float) else cell

    def shown():
        rows = [[*map(as_printed, row)] for row in page.rows("Likeliest")]
        cache = page.picture("Cached keys")
        return page.view("facts"), rows, cache["title"], cache["shape"], cache["columns"]

    page = Reader("generate", text=TEXT, greedy=1).click("Step")
    first = shown()
    page.click("Step").click("Step").click("·floor", within=page.view("chips"))
    assert shown() == first
    page.reload()
    assert shown() == first


def test_a_penalty_goes_from_next_token_to_generate_and_lasts_in_the_link():
    theirs = their_output(TEA, 3, repetition_penalty=1.2)
    page = Reader("next-token", text=TEA).set("Repetition penalty", 1.2)
    first, *_, tea = page.rows("Likeliest")
    assert (first[0], first[3]) == ("·coffee", near(theirs.scores[0][0].softmax(-1).max()))
    assert tea[0] == "·tea"
    assert page.explain_row("Likeliest", -1, 2).verdict() == [near(tea[1] * 1.2, 0.02)] * 2
    assert page.set("Repetition penalty", 1.5).verdict()[1] == near(tea[1] * 1.5, 0.02)

    page.set("Repetition penalty", 1.2).go("Generate").check("Greedy").click("Step")
    page.reload().click("Step").click("Step")
    assert TEA + written(page) == decoded(theirs)
    best = theirs.scores[2][0].softmax(-1).max()
    assert page.explain_row("Likeliest", 0, 2).verdict() == [near(best)] * 2


def test_the_beam_tree_marks_what_generate_returns():
    page = Reader("generate", view="beams", text=TEXT)
    beams = [beam for step in page.view("beams")["steps"] for beam in step if beam["wins"]]
    winner = "".join(labels_of(beams)).replace("·", " ")
    assert winner == oracle.ours("gpt2").generate(TEXT, 8, beams=4)
    assert winner not in page.rows("as likely as greedy")[1][1]


def test_play_stops_at_the_context_limit_and_at_the_end_token():
    page = Reader("generate", "random", text="a" * 1021).click("Play").settle()
    assert "3 tokens written. It has stopped, as the model can read at most" in page.words("chips")
    page = Reader("generate", "t5", text="The house is wonderful.", greedy=1).click("Play").settle()
    assert "wrote its end token" in page.words("chips")
    assert written(page) == " Das Haus ist wunderbar.</s>"
