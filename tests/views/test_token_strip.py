"""The words at the end of the row of tokens."""

from tests.support.visitor import Visit


def strip(text, model="tiny"):
    return Visit("tokens", model, text=text).view("strip")


def test_the_tokens_are_counted_and_their_dot_is_explained():
    shown = strip("the king is in love")
    assert shown["rows"][0]["labels"] == ["the", "·king", "·is", "·in", "·love"]
    assert shown["about"] == "5 tokens. A dot (·) is a space."
    assert strip("the")["about"] == "1 token."


def test_other_marks_are_explained_only_where_they_are_drawn():
    plain, marked = (" ".join(strip(text)["details"]) for text in ("the king", "the\n🙂"))
    assert "line break" in marked and "one character" in marked
    assert "line break" not in plain and "one character" not in plain
