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


def marked(page, id):
    """The numbers that stand out on a card."""
    items = page.find(id, lambda part: part.get("id") == id)["items"]
    return [
        item["picture"]["values"][row * len(item["picture"]["columns"]["places"]) + column]
        for item in items
        if isinstance(item, dict)
        for row, column in item["marked"]
    ]


def test_the_encoder_quotes_the_marked_numbers_of_its_first_card():
    page = by_hand()
    cards = page.view("equations")["equations"]
    assert [card["id"] for card in cards[:2]] == ["embedding", "attn-0-query"]
    assert numbers_in(page.finding)[2:] == marked(page, "embedding") == [1, 3, 3, 5]
    assert "1 × 0 + 3 × 1 + 3 × 0 + 5 × 1 = 8" in page.caption["example"]


def test_the_decoder_counts_the_rows_of_its_first_card():
    page = by_hand(view="decoder")
    assert "the 2 words written so far" in page.finding
    assert len(last_matrix(page, "embedding")) == (1 + 2) * 4
    assert "only SOS" in page.set("Round", 0).finding


def test_the_decoder_says_where_the_text_comes_in_and_what_comes_out():
    page = by_hand(view="decoder", token=1)
    (so_far, _), (text, where), (word, _) = page.view("facts")["facts"]
    assert (so_far, text, word) == ("SOS hola", "hello world", "→ mundo")
    rows = [
        next(item for item in card["items"] if isinstance(item, dict))["picture"]["rows"]["labels"]
        for card in page.view("equations")["equations"]
    ]
    assert numbers_in(where) == [rows.index(["hello", "world"]) + 1]


def test_the_backward_tab_corrects_the_guess_after_any_word():
    page = by_hand(view="backward").select("Correct the guess after", "hola")
    assert "should follow “hola”" in page.finding
    came_in = page.equation("Linear layer: the gradient of W output")["items"][0]
    assert came_in["picture"]["title"] == "Decoder’s result transposed"


def test_the_worksheet_names_its_softmax_card():
    sheet = by_hand(view="worksheet").view("worksheet")
    assert "card 7, softmax" in sheet["instructions"]
    assert sheet["equations"][7 - 1]["id"] == "attn-0-softmax"


def test_only_the_picked_seed_is_said_to_be_picked():
    assert "we tried Seeds" in by_hand(view="loop").finding
    assert "is luck" in by_hand(view="loop", hand_seed=1).finding


def test_a_round_is_told_as_the_table_lists_it():
    page = by_hand(view="loop")
    rounds = page.rows("it writes")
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
    assert marked(page, "shrunk-scaled-scores") == pytest.approx([scaled[0, 1]], abs=1e-5)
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
    assert [chance] == as_percent(numpy.exp(-loss)) and "“world” should follow" in page.finding
    assert "a mistake to learn from" in page.finding
    assert page.select("The right word", "EOS").finding.startswith("Suppose that")
