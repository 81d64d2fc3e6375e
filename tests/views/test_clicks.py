"""On every tab, a click selects what was clicked, moves nothing else, and is never ignored.

tests/browser/test_clicks.py makes the same checks with a mouse.
"""

from copy import deepcopy

import pytest

from tests.support.clicks import REAL, SMALL, every_tab
from tests.support.reader import CachingModels, parts_of
from tests.support.small_models import SmallModels
from tests.support.visitor import Visit
from tests.support.walk import NOT_FOR_A_WALK
from transformer.scene.choices import NO_TOKEN
from transformer.scene.settings import NEW_TOKENS
from transformer.views.chat import conversation
from transformer.views.frame.markers import Markers
from transformer.views.page import ScenePage

SMALL_MODELS = SmallModels()
# These move the marker on purpose.
STEPS = ("step", "step_back")
# The pages that can show either stack, and so must show the one whose token is clicked.
SHOW_EITHER_STACK = ("", "tokens", "embeddings", "attention", "layernorm", "feed-forward")
SUGGEST_FOR_ONE_STACK = ("tokens", "attention")


def on_every_tab(*kinds):
    """With small models of these kinds and, in an exhaustive run, a real one of every kind."""
    small = every_tab({kind: SMALL[kind] for kind in kinds})
    return pytest.mark.parametrize(
        ("path", "link"), small + every_tab(REAL, pytest.mark.exhaustive)
    )


@pytest.fixture(autouse=True)
def short_replies_and_no_saved_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("GLASSFORMER_HOME", str(tmp_path))
    monkeypatch.setattr(conversation, "MAX_REPLY_TOKENS", 3)


def opened(path, link):
    models = SMALL_MODELS if link["model"] == "built" else CachingModels()
    return Visit(path, models=models, **link)


def markers(visit):
    return dict(visit.scene.selection.tokens) if visit.view("strip") else {}


def token_clicks(visit):
    """(stack, position, event) for two tokens of each row of the strip and of each picture."""
    sent = visit.as_sent()
    for row in visit.view("strip")["rows"]:
        for at in {len(row["labels"]) // 3, len(row["labels"]) - 1}:
            yield row["stack"], at, {"set": row["changes"] | {row["name"]: at}}
    for view in sent:
        events = [part["event"] for part in parts_of(view) if part.get("event")]
        for stack in visit.scene.config.stacks:
            name = f"{stack}_token"
            clicks = [
                (stack, event["set"][name], event)
                for event in events
                if name in event.get("set", ())
                and "action" not in event
                and event["set"].keys() <= {name, f"{stack}_window", "part"}
            ]
            yield from clicks[:1] + clicks[1:][-1:]


def labels_around(visit, event):
    """The tokens of the picture whose chip sends this event."""
    for view in visit.as_sent():
        for row in view["rows"] if view["view"] == "chips" else []:
            if any(chip["event"] == event for chip in row):
                return [chip["label"] for chip in row]
    return None


def restorer(visit):
    """A function that puts the visit back as it is now, which is quicker than a new visit."""
    choices = deepcopy((visit.choices, visit.host.own_choices))
    page, screen = visit.host.page, (visit.places, visit.scene)
    suggested = deepcopy(visit.host.state(Markers))

    def restore():
        visit.host.page, (visit.places, visit.scene) = page, screen
        visit.host.choices, visit.host.own_choices = deepcopy(choices)
        visit.host.forget_page_states()
        vars(visit.host.state(Markers)).update(vars(deepcopy(suggested)))

    return restore


@on_every_tab(*SMALL)
def test_a_click_on_a_token_selects_it_and_moves_nothing_else(path, link):
    visit = opened(path, link)
    if not visit.view("strip"):
        assert not isinstance(visit.host.page, ScenePage)
        return
    restore = restorer(visit)
    turning_back = {"part": visit.choices.part, "tokens_of": visit.scene.stack}
    for stack, position, event in list(token_clicks(visit)):
        restore()
        before, choices = markers(visit), deepcopy(visit.choices)
        around, inputs = labels_around(visit, event), visit.scene.trace.inputs
        visit.send(event)
        if stack in visit.strip:  # Translate lists the decoder's tokens only as its steps
            assert visit.strip[stack]["chosen"] == position
        assert visit.scene.stack == stack or path not in SHOW_EITHER_STACK
        if path in SUGGEST_FOR_ONE_STACK:  # the other marker is out of sight until it is turned to
            visit.choose(**turning_back)
        assert markers(visit) == before | {stack: position}, event
        assert visit.scene.trace.inputs == inputs
        assert visit.choices.differences(choices) <= {f"{stack}_token", f"{stack}_window", "part"}
        if around and path != "translate":  # whose row ends at the step that was clicked
            assert labels_around(visit, event) == around
    clicked = markers(visit)
    assert markers(visit.reload()) == clicked


def presses(visit):
    """The event of each button by its name, with one for each column of a table or a list."""
    found = {}
    for view in visit.as_sent():
        for part in parts_of(view):
            event = part.get("event")
            if not event or event.get("action") in NOT_FOR_A_WALK or part.get("disabled"):
                continue
            if part.get("kind") == "button":
                found[part["label"]] = event
        rows = [row for row in parts_of(view) if "cells" in row]
        # The button of a chosen row may be the one that chooses it.
        rows = [row for row in rows if not row["chosen"] or view["id"] == "likeliest"]
        actions = [part for part in parts_of(rows or view) if part.get("kind") == "action"]
        if enabled := [part for part in actions if part["event"]]:
            found[f"the first in {view['id']}"] = enabled[0]["event"]
    return found


@on_every_tab("encoder-decoder")
def test_each_of_three_presses_does_something_and_leaves_the_markers_alone(path, link):
    visit = opened(path, link)
    restore = restorer(visit)
    for name in presses(visit):
        restore()
        for press in range(3):
            if (event := presses(visit).get(name)) is None or visit.host.page.path != path:
                break
            screen, before, choices = visit.as_sent(), markers(visit), deepcopy(visit.choices)
            visit.send(event)
            assert visit.as_sent() != screen, f"Press {press + 1} of {name} changed nothing"
            changed = visit.choices.differences(choices)
            moves = changed & {*NEW_TOKENS, *NO_TOKEN, "view", "recipe", "edits", "off"}
            if not (moves or event.get("action") in ("go", *STEPS)):
                assert markers(visit) == before, name


@pytest.mark.parametrize("chat", ["[]", '["Who are you?"]'])
def test_each_press_does_something_in_a_chat(chat):
    visit = Visit("chat", "assistant", SMALL_MODELS, chat=chat).settle()
    restore = restorer(visit)
    for name, event in presses(visit).items():
        restore()
        assert visit.as_sent() != visit.send(event).settle().as_sent(), name


def controls_of(visit):
    return {part.get("name"): part for part in parts_of(visit.as_sent()) if "kind" in part}


@on_every_tab("encoder-decoder")
def test_a_layer_a_head_or_a_part_is_obeyed_and_leaves_the_markers_alone(path, link):
    visit = opened(path, link)
    controls = controls_of(visit)
    for name in controls.keys() & {"layer", "head"}:
        before, also = markers(visit), controls[name].get("also", {})
        value = int(controls[name]["value"] == 0)
        visit.send(also | {"set": also.get("set", {}) | {name: value}})
        assert getattr(visit.scene, name) == value and markers(visit) == before, name
    if "part" in controls:
        first, marked = controls["part"]["value"], visit.scene.token
        for part, _ in controls["part"]["options"]:
            assert controls_of(visit.choose(part=part))["part"]["value"] == part
        assert visit.choose(part=first).scene.token == marked
