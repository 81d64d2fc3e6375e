"""By hand's captions, against its cards and against the tutorial's numbers worked out afresh."""

import numpy
import pytest

from tests.support.findings import Captioned, as_figures, as_percent, numbers_in

# Head 1's queries and keys for "hello world", as the tutorial's weights give them.
Q = numpy.array([[4, 8, 6], [6.84, 9.99, 8.84]])
K = numpy.array([[6, 9, 4], [7.99, 12.84, 6.83]])


def by_hand(**link):
    return Captioned("by-hand", "tiny", **link)


def softmax(scores):
    powers = numpy.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def last_matrix(page, id):
    card = page.find(id, lambda part: part.get("id") == id)
    return card["items"][-1]["picture"]["values"]


def test_the_encoder_points_at_the_cards_that_hold_its_numbers():
    page = by_hand()
    cards = page.view("equations")["equations"]
    assert (cards[2 - 1]["id"], cards[7 - 1]["id"]) == ("attn-0-query", "attn-0-softmax")
    assert numbers_in(page.finding)[2:] == as_percent(softmax(numpy.array([68, 105.21]) / 30)[1])
    assert "1 × 0 + 3 × 1 + 3 × 0 + 5 × 1 = 8" in page.caption["example"]
    assert "next to nothing" not in page.finding
    assert "next to nothing" in page.click("As in the paper").finding


@pytest.mark.parametrize("view", ["decoder", "loop"])
def test_a_round_is_told_as_the_table_lists_it(view):
    page, rounds = by_hand(view=view), by_hand(view="loop").rows("it writes")
    for at, (_, _, word, chance) in enumerate(rounds):
        assert f"picks “{word}”" in page.set("Round", at).finding
        assert numbers_in(page.finding)[1:2] == as_percent(chance)


def test_the_first_scores_do_not_saturate_and_the_tutorials_stay_exact():
    page = by_hand(view="scores", head=1)
    dots = page.result("Dot product scores")
    assert dots == pytest.approx((0.2 * Q @ (0.2 * K).T).flatten(), rel=1e-5)
    plain, scaled = (softmax(numpy.reshape(dots, (2, 2)) / by) for by in (1, 3**0.5))
    assert last_matrix(page, "shrunk-scaled-scores") == pytest.approx(scaled.flatten(), abs=1e-5)
    assert scaled.min() > 0.1 and plain[0, 1] - scaled[0, 1] > 0.1
    assert numbers_in(page.finding)[::2] == as_percent(plain[0, 1], scaled[0, 1])
    assert last_matrix(page, "scaled-scores")[1] == 1
    assert "even dividing by √3 hardly changes" in page.set("Input size", 1).finding
    assert page.result("Dot product scores") == pytest.approx((Q @ K.T).flatten(), rel=1e-5)
    assert "can read only itself" in page.type("hello").finding


def test_a_shrunk_number_says_where_it_came_from():
    page = by_hand(view="scores", explain="shrunk(0.2,encoder.0.resid_pre)[0,1]")
    assert page.view("explanation")["value"] == pytest.approx(0.2 * 3)
    assert "The input is multiplied by 0.2" in page.words("explanation")


def test_the_loss_is_told_before_and_after_the_update():
    page = by_hand(view="backward", hand_right="world")
    chance, loss, after = numbers_in(page.finding)
    assert [loss, after] == as_figures(page.fact("the loss:"), page.fact("the real new loss"))
    assert [chance] == as_percent(numpy.exp(-loss)) and "“world” should come" in page.finding
