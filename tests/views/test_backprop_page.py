"""One training step, by GPT-2's published numbers."""

from tests.support.browser.app import near
from tests.support.reader import Reader, parts_of, printed


def numbers_in(description):
    return [part for part in parts_of(description) if part.get("kind") == "number" and part["cell"]]


def test_gpt2_is_taught_a_word_in_one_step():
    page = Reader("backprop").click("Example: “The cat sat on the” → mat")
    assert page.fact("its probability") == printed("0.0040")
    assert page.fact("the loss") == printed("5.511")

    page.click("2 Backward pass").set("Layer", 4)
    assert page.click("3 Weights").fact("the size of all") == printed("212.80")
    gradient = next(each for each in numbers_in(page.views) if each["value"] == printed("0.1704"))
    assert page.choose(explain=gradient["cell"]).verdict() == [near(0.17039)] * 2
    assert page.click("Check it").verdict() == [near(0.17039, 2e-3)] * 2
    page.act("follow", page.view("explanation")["trail"][-1][0])  # as "← Back" does
    assert "not computed" in page.click("The number itself").words("explanation")
    page.click("Its gradient").follow("upstream")
    assert page.link["explain"].startswith("grad(decoder.4.mlp.pre)")

    promise, real, _ = page.choose(explain="").click("4 Update").chart("rates")
    at = real["x"].index(1e-4)
    assert [promise["y"][at], real["y"][at]] == [near(0.98, 0.01), near(1.288, 2e-3)]
    page.click("Take this step")
    assert page.rows("Your sentence")[0] == ["·mat", printed("0.0040"), printed("0.2759")]
    assert page.rows("for the second")[0][2] > 0.1


def test_adams_moments_are_explained():
    page = Reader("backprop", "tiny", view="update").click("AdamW").click("Take this step")
    for at in (2, 3, 4):
        cell = numbers_in(page.table("One weight"))[at]["cell"]
        recomputed, traced = page.choose(explain=cell).verdict()
        assert recomputed == near(traced, 1e-7) != 0
    assert "taught" not in page.click("Undo").link
