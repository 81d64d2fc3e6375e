"""The Generate page's context window, against Hugging Face and against a real KV cache."""

import pytest

from tests.support import oracle
from tests.support.small_models import SmallModels
from tests.support.visitor import Visit
from transformer.analysis import Cell
from transformer.analysis.explain import explain
from transformer.generation import Decoder
from transformer.trace import Inputs
from transformer.views.generate.window import kept_positions

START, REST = "My dog is called Rex.", " We walk in the park every day. My dog is called"


def window(model="tiny", models=None, **link):
    return Visit("generate", model, models, view="window", **link)


def with_id(visit, id):
    return next(view for view in visit.views if view.get("id") == id)


def positions(visit, id):
    return [dict(chip["fields"])["position"] for chip in with_id(visit, id)["rows"][0]]


def finding(visit):
    return visit.view("heading")["caption"]["finding"]


def one_more(visit):
    return visit.view("heading")["controls"][-1]


def test_the_window_predicts_as_hugging_face_does_from_the_cut_text():
    tokenizer = oracle.tokenizer("gpt2")
    visit = window("gpt2", text=START + REST, window_size=len(tokenizer.encode(REST)))
    sides = [
        oracle.outputs("gpt2", text).logits[0, -1].softmax(-1) for text in (START + REST, REST)
    ]
    for row in with_id(visit, "window-predictions")["rows"]:
        for figure, expected in zip(row["cells"][1:], sides, strict=True):
            token = Cell.parse(figure["cell"]).at[1]
            assert figure["value"] == pytest.approx(float(expected[token]), abs=1e-3)
    old, new = (tokenizer.decode(side.argmax()).strip() for side in sides)
    assert old == "Rex" and finding(visit).startswith("6 tokens have fallen out")
    assert f"changes from “Rex” ({sides[0].max():.1%}) to “{new}”" in finding(visit)
    assert "is still “Rex”" in finding(visit.choose(window_size=17))
    assert "nothing is lost" in finding(visit.choose(window_size=18))


def test_one_more_token_slides_along_the_text_and_then_writes_on():
    visit = window(text="I pray you, my good", window_size=3)
    ids = visit.scene.trace.ids
    visit.choose(decoder_token=len(ids) - 2)
    for length in (len(ids), len(ids) + 1):
        visit.send(one_more(visit)["event"])
        assert positions(visit, "fallen-out") == [*range(length - 3)]
        assert positions(visit, "in-window") == [*range(length - 3, length)]
    written = oracle.ours("tiny").trace(list(ids[-3:]))["next_logits"].argmax()
    assert visit.scene.trace.ids == [*ids, written]


def test_at_the_real_limit_it_stops_and_says_so():
    visit = window("tiny", SmallModels(), text="z" * 40, window_size=64)
    assert one_more(visit)["disabled"] and not positions(visit, "fallen-out")
    assert "this app gives it at most 32" in visit.view("note")["text"]


def test_a_start_marker_keeps_its_place():
    assert kept_positions(6, 3, has_start_marker=True) == [0, 4, 5]
    assert kept_positions(6, 1, has_start_marker=True) == [5]
    assert kept_positions(2, 3, has_start_marker=True) == [0, 1]


@pytest.mark.parametrize("stacks", ["decoder", "encoder-decoder"])
def test_the_sizes_are_those_of_a_real_cache(stacks):
    visit = window("built", recipe=f"stacks:{stacks},layers:3", window_size=5)
    trace = visit.scene.trace
    in_window, whole, _ = (figure for figure, _ in visit.view("facts")["facts"])
    for figure, ids in ((in_window, trace.ids[-5:]), (whole, trace.ids)):
        decoder = Decoder(trace.network, Inputs(ids, trace.inputs.target_ids[:1]))
        decoder.logits_after([])
        working = explain(visit.scene.numbers, Cell.parse(figure["cell"])).working
        assert figure["value"] == working.result == decoder.cache.nbytes / 1e6
    growing, capped = with_id(visit, "cache-size")["data"]
    assert growing["y"][growing["x"].index(len(trace.ids))] == whole["value"]
    assert max(capped["y"]) == in_window["value"]
