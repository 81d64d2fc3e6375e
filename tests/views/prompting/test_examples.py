"""The Examples tab."""

import math

import pytest
import torch

from tests.support import oracle
from tests.support.prompting import (
    assert_numbers_explain_themselves,
    finding,
    opened,
    their_log_probability,
    with_id,
)
from tests.support.small_models import SmallModels
from tests.support.wording import faults_in
from transformer.views.prompting.examples import lines
from transformer.views.prompting.examples.lines import Pair
from transformer.work import limits

SHORT = {"shot_lines": "a -> b\nc -> d", "query_lines": "e -> f\nmy -> lordship"}


@pytest.fixture(scope="module")
def opposites():
    return opened("examples", "smollm2")


def means(page):
    return page.chart("few-shot-curve")[-1]["y"]


def test_the_curve_rises_as_it_was_measured_to_and_the_caption_says_so(opposites):
    assert [means(opposites)[shots] for shots in (0, 1, 2, 4, 8)] == pytest.approx(
        [0.001, 0.03, 0.62, 0.86, 0.90], abs=0.05
    )  # as measured with Hugging Face, on other words
    assert finding(opposites) == (
        "The examples help: the right answer’s probability averages under 0.1% with none, and 94% "
        "with 8. No weight changed: the model only read its prompt."
    )
    assert opposites.chart("few-shot-curve")[-1]["name"] == "mean: under 0.1% with none, 94% with 8"
    assert all(
        chip["lines"][0][0] == "✓" for chip in with_id(opposites, "few-shot-guesses")["rows"][0]
    )


def test_a_querys_line_and_its_attention_are_hugging_faces(opposites):
    examples = opposites.control("Examples, one on each line")["value"].split("\n")
    (line,) = (each for each in opposites.chart("few-shot-curve") if each.get("showlegend"))
    for shots in (0, 3, 8):
        prompt = "\n".join([*examples[:shots], "good ->"])
        expected = math.exp(their_log_probability("smollm2", prompt, " bad"))
        assert line["y"][shots] == pytest.approx(expected, rel=1e-3)

    with torch.no_grad():
        ids = torch.tensor([oracle.tokenizer("smollm2").encode(prompt)])
        attentions = oracle.theirs("smollm2")(ids, output_attentions=True).attentions
    assert "This is the average of its induction heads" in opposites.words("note")
    shown = with_id(opposites.act("fold", ["other-heads", True]), "few-shot-heads")
    assert shown["names"] == ["induction heads", "top other heads"]
    heads = [(17, 3), (17, 4), (18, 6), (18, 7)]
    marked = sorted(chip["label"] for chip in shown["rows"][0])
    assert marked == [f"layer {layer}, head {head}" for layer, head in heads]
    last = torch.stack([attentions[layer][0, head, -1] for layer, head in heads]).mean(dim=0)
    expected = [last[max(4 * at, 1) : 4 * at + 4].sum() for at in range(9)] + [last[0]]
    table = with_id(opposites, "examples-read")
    shares = [row["cells"][1]["value"] for row in table["rows"]]
    assert shares == pytest.approx([*map(float, expected)], abs=1e-4)
    most_read = [row["cells"][0]["texts"][1].strip() for row in table["rows"][:8]]
    assert most_read == [example.split()[-1] for example in examples]


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("link", "quoted"),
    [
        ({}, [0.001, 0.03, 0.59, 0.83, 0.94]),
        ({"treatment": "wrong"}, [0.001, 0.02, 0.02, 0.03, 0.05]),
        ({"shot_task": "capitals"}, [0.003, 0.26, 0.36, 0.60, 0.63]),
        ({"shot_task": "made-up"}, [0, 0.02, 0.04, 0.30, 0.76]),
    ],
)
def test_the_figures_in_the_docs(link, quoted):
    found = means(opened("examples", "smollm2", **link))
    assert [found[shots] for shots in (0, 1, 2, 4, 8)] == pytest.approx(quoted, abs=0.006)


@pytest.mark.parametrize("link", [{}, {"treatment": "wrong", "readers": "1.0"}, {"shots": 0}])
def test_every_number_explains_itself(link):
    page = opened("examples", **SHORT | link).act("fold", ["other-heads", True])
    assert assert_numbers_explain_themselves(page) >= {"average", "joint", "total", "softmax"}
    shares = [share for _, share in page.rows("Where the model looks")]
    assert sum(shares) == pytest.approx(1, abs=1e-5)
    assert not list(faults_in(page.words("heading")))


def test_a_model_that_learns_nothing_is_not_said_to():
    page = opened("examples", "random", **SHORT)
    assert finding(page).startswith("The examples do little to help here")
    assert "there is no induction head" in page.act("fold", ["other-heads", True]).words()
    assert "This is the average of them all." in page.words("note")
    assert "This is layer 1, head 0." in page.choose(readers="1.0").words("note")


def test_wrong_and_shuffled_examples_are_what_the_model_reads():
    def prompt_lines(page):
        return [
            "".join(row["cells"][0]["texts"]) for row in with_id(page, "examples-read")["rows"][:3]
        ]

    page = opened("examples", **SHORT)
    as_written = means(page)
    assert prompt_lines(page.click("Wrong answers")) == ["a -> d↵", "c -> b↵", "e ->"]
    assert page.chart("few-shot-curve")[-2]["y"] == as_written != means(page)
    assert prompt_lines(page.click("Shuffled")) == ["c -> d↵", "a -> b↵", "e ->"]


def test_no_example_keeps_its_answer_when_several_share_one():
    examples = [Pair(given, answer) for given, answer in zip("abcde", "xxyyx", strict=True)]
    assert [pair.answer for pair in lines.with_wrong_answers(examples)] == [*"yyxxy"]


def test_a_query_with_no_answer_shows_the_guess():
    page = opened("examples", shot_lines="a → b", query_lines="c")
    likeliest = int(oracle.ours("tiny").trace("a -> b\nc ->")["next_logits"].argmax())
    (chip,) = with_id(page, "few-shot-guesses")["rows"][0]
    assert dict(chip["fields"]) == {
        "likeliest token": oracle.ours("tiny").tokenizer.label(likeliest)
    }
    assert "After 1 example, the model’s likeliest token for “c” is" in finding(page)


@pytest.mark.parametrize(
    ("link", "said"),
    [
        ({"shot_lines": "a -> b\nhalf a line"}, "“half a line” is left out"),
        ({"shot_lines": "a -> b\n" * 17}, "Only the first 16 of the 17 examples"),
        ({"shot_lines": "a -> b\n" * 9}, "of 9, as a prompt may have at most 32 tokens"),
        ({"query_lines": "\n".join(f"{n} a b c d -> e" for n in range(9))}, "at most 128 tokens"),
        ({"query_lines": "a " * 40 + "-> b"}, "The queries are too long"),
        ({"query_lines": ""}, "Type a query"),
        ({"shot_lines": "a" * 501}, "Line 1 of the examples has 501 characters"),
        ({"shot_lines": "a -> b", "treatment": "wrong"}, "at least two different answers"),
    ],
)
def test_whatever_is_left_out_is_named_and_the_lists_stay(link, said, monkeypatch):
    monkeypatch.setattr(limits, "_in_force", limits.CLASSROOM._replace(prompt_tokens=32))
    page = opened("examples", models=SmallModels(), **SHORT | link)
    assert said in page.words() and page.control("Queries, with right answers")
