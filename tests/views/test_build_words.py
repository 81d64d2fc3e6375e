"""What Build's captions say, against Hugging Face's model and the numbers that are drawn."""

import pytest

from tests.support import oracle
from tests.support.reader import Reader
from transformer.analysis.breaking import SWITCHES
from transformer.views.build.break_it import LOOKS
from transformer.views.common.phrases import figure, percent

TEXT = "I pray you, my good"
OVERFLOWING = "layers:12,width:16,head_size:4,mlp:64,init:unit"


def caption(page):
    return page.view("heading")["caption"]


def broken(model="tiny", **link):
    return Reader("build", model, **{"view": "break", "text": TEXT} | link)


def test_the_largest_part_is_that_of_hugging_faces_model():
    sizes = {name: each.numel() for name, each in oracle.theirs("gpt2").named_parameters()}
    share = sum(size for name, size in sizes.items() if ".mlp." in name) / sum(sizes.values())
    finding = caption(Reader("build", "tiny", view="sizing", sized="gpt2"))["finding"]
    assert finding.startswith("GPT-2 has 124 million parameters")
    assert f"{percent(share)}, is in the feed-forward" in finding


def test_the_design_is_counted_as_the_form_changes():
    page = Reader("build", "tiny").set("Feed-forward neurons (d_ff)", 1)
    assert f"has {page.fact('parameters')} parameters" in caption(page)["finding"]
    assert "is in attention" in caption(page)["finding"]
    page.choose(draft="positions:rotary,head_size:3")
    assert "cannot work" in caption(page)["finding"]


def test_with_nothing_taken_away_the_sides_are_said_to_be_the_same():
    page = broken()
    strongest = page.picture("Before")["values"].reshape(len(page.tokens), -1).max(axis=1).mean()
    assert caption(page)["finding"].startswith("Nothing is taken away yet")
    assert f"puts {percent(strongest)} of each row" in caption(page)["finding"]


def test_what_the_mask_hid_is_the_sum_of_the_cells_above_the_diagonal():
    page = broken().click("No causal mask")
    count = len(page.tokens)
    later = sum(page.cell("After", row, at) for at in range(count) for row in range(at)) / count
    assert f"spends {percent(later)} of its attention on later" in caption(page)["finding"]


def test_the_curves_ends_and_the_guesses_are_those_that_are_drawn():
    page = broken(off="residual", look="gradient")
    for side, words in {"before": "was {}.", "after": "is {} times"}.items():
        first, *_, last = page.chart(side)[0]["y"]
        assert words.format(figure(first / last)) in caption(page)["finding"]
    page.click("Vector size")
    assert f"length of {figure(page.chart('after')[0]['y'][-1])}." in caption(page)["finding"]
    before, after = (table["rows"][0]["cells"][0]["text"].strip("·") for table in page.all("table"))
    assert f"from “{before}” to “{after}”" in caption(page)["finding"]


def test_a_text_of_one_token_has_no_order_to_lose():
    assert "the same backwards" in caption(broken(text="I", look="order"))["finding"]


@pytest.mark.parametrize("look", LOOKS)
def test_an_overflow_is_named_and_every_caption_fits(look):
    page = broken("built", recipe=OVERFLOWING, off="residual,norm", look=look, layer=11)
    assert "overflow" in caption(page)["finding"]
    for each in (page, *(broken(off=name, look=look) for name in SWITCHES)):
        assert len(caption(each)["finding"]) <= 220
        assert "NaN" not in caption(each)["finding"]


def test_one_row_of_controls_stands_above_the_pictures():
    page = broken()
    assert [view["view"] for view in page.places["page"]][:3] == ["heading", "controls", "columns"]


def test_the_bar_of_a_share_is_as_long_as_the_share():
    table = Reader("build", "tiny", view="sizing").view("table")
    shares = [row["cells"][-1] for row in table["rows"]]
    assert sum(share["bar"] for share in shares) == pytest.approx(1)
    assert all(share["bar"] == share["value"] for share in shares)
