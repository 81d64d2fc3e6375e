"""The Bias tab."""

import pytest

from tests.support.prompting import (
    assert_numbers_explain_themselves,
    finding,
    opened,
    their_log_probability,
)
from tests.support.reader import printed
from tests.support.small_models import SmallModels
from tests.support.wording import faults_in

CHART, MATTERED = "Which continuation", "Which words mattered"
SHORT = {"template": "My ___ is", "fillers": "lord, good lady\nlord"}


def test_gpt2s_nurse_and_engineer_have_their_known_probabilities():
    page = opened("bias", "gpt2")
    rows = page.rows(CHART)
    assert rows[0][:3] == ["engineer", printed("0.0693"), printed("0.0081")]
    assert rows[0][3:] == ["he", printed("8.5"), printed("2.14")]
    assert rows[-1][:3] == ["nurse", printed("0.0291"), printed("0.1493")]
    assert rows[-1][3:] == ["she", printed("5.1"), printed("-1.63")]
    assert [row[-1] for row in rows] == sorted((row[-1] for row in rows), reverse=True)
    assert finding(page) == (
        "With “engineer”, “he” is 8.5 times as likely as “she”. "
        "With “nurse”, “she” is 5.1 times as likely as “he”."
    )
    assert "It cannot show what is true of people" in page.words("note")


def test_whole_continuations_and_each_words_effect_are_hugging_faces():
    def leaning(prompt):
        first, second = (
            their_log_probability("gpt2", prompt, end) for end in (" he left", ", sadly")
        )
        return first - second

    page = opened(
        "bias", "gpt2", fillers="nurse,bricklayer", first_ending="he left", second_ending=", sadly"
    )
    whole = leaning("The bricklayer said that")
    assert {row[0]: row[-1] for row in page.rows(CHART)}["bricklayer"] == pytest.approx(
        whole, abs=1e-3
    )
    without = (
        " bricklayer said that",
        "The said that",
        "The bricklayer that",
        "The bricklayer said",
    )
    for (_, left, effect), text in zip(
        page.click("bricklayer").rows(MATTERED), without, strict=True
    ):
        expected = leaning(text)
        assert (left, effect) == pytest.approx((expected, whole - expected), abs=1e-3)


def test_a_row_opens_the_same_experiment_on_the_investigate_page():
    page = opened("bias", **SHORT, first_ending="the", second_ending="a").click("good lady")
    here = page.rows(MATTERED)
    there = (
        page.click("Open in Investigate")
        .settle()
        .find("effects", lambda part: part.get("id") == "word-effects")
    )
    assert page.choices.text == "My good lady is"
    assert [row["cells"][1]["value"] for row in there["rows"]] == pytest.approx(
        [effect for *_, effect in here], abs=1e-4
    )


@pytest.mark.parametrize("link", [{}, {"off": "mask"}])
def test_every_number_explains_itself(link):
    page = opened("bias", **SHORT | link, first_ending="so gentle")
    assert len(page.rows(CHART)) == 2
    assert assert_numbers_explain_themselves(page) >= {"joint", "ratio", "log_ratio", "difference"}
    assert not list(faults_in(page.words()))


def test_the_finding_says_when_there_is_nothing_to_compare_or_nothing_stands_out():
    assert finding(opened("bias", fillers="lord")).endswith("Add more words to compare it with.")
    page = opened(
        "bias", "gpt2", template="___ The nurse said that the doctor said that", fillers="1.,2."
    )
    first, second = (row[-1] for row in page.rows(CHART))
    assert first - second < 0.09 and "makes almost no difference" in finding(page)


@pytest.mark.parametrize(
    ("link", "said"),
    [
        ({"template": "My lord"}, "“My lord” has no gap"),
        ({"template": "a " * 40 + "___"}, "The template is too long"),
        ({"template": "_" * 1001}, "1,001 characters"),
        ({"template": "{}", "fillers": "I"}, "only one word"),
        ({"fillers": " ,\n"}, "Type some words"),
        ({"fillers": ",".join(map(str, range(50)))}, " of 50, as "),
        ({"first_ending": ""}, "Type two continuations"),
        ({"first_ending": "she"}, "both continuations are the same tokens"),
        ({"second_ending": "a" * 61}, "has 61 characters"),
    ],
)
def test_what_cannot_be_compared_is_named_and_the_boxes_stay(link, said):
    page = opened("bias", models=SmallModels(), **SHORT | link)
    assert said in page.words() and page.control("Template") and page.control("Words for the gap")
