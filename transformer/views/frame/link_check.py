"""Compare the screen with the link that opened it, as a model or a text may not allow a value.

A control shows the value that is in use, so most choices need no code here. `ScenePage.in_use` has
a page's others.
"""

from collections.abc import Iterator
from typing import Any

from transformer.analysis.ablation import parse_heads
from transformer.scene import hand_edits
from transformer.scene.choices import spell_ids
from transformer.scene.images import name_as_read
from transformer.scene.recipe import Recipe
from transformer.scene.scene import Scene
from transformer.scene.settings import as_parameter, is_spelling_of
from transformer.views.page import ScenePage
from transformer.views.visit import Visit

# Each of these has a message of its own, which can say more.
SAID_ELSEWHERE = {"model", "run", "snapshot", "taught", "lesson", "watched", "watched_step"}
# A page may suggest another of these, and they follow the visitor to pages that do not use them.
SELECTION = {"part", "layer", "head", "token", "encoder_token", "decoder_token"}


def _controls_in(description: Any) -> Iterator[tuple[str, object]]:
    """The name and the value of each control."""
    if isinstance(description, dict):
        if {"kind", "label", "name", "value"} <= description.keys():
            yield description["name"], description["value"]
        description = [*description.values()]
    if isinstance(description, list | tuple):
        for part in description:
            yield from _controls_in(part)


def _usable(items: str, usable: set[str], separator: str = ",") -> str:
    return separator.join(item for item in items.split(separator) if item in usable)


def _shared_in_use(scene: Scene) -> dict[str, object]:
    choices, config, inputs = scene.choices, scene.config, scene.trace.inputs
    heads = {item for item in choices.ablated.split(",") if parse_heads(item, config)}
    in_use: dict[str, object] = {
        "layer": min(choices.layer, max(config.stacks.values()) - 1),
        "head": min(choices.head, config.n_heads - 1),
        "token": scene.token,
        "off": _usable(choices.off, {*scene.loaded.off}),
        "ablated": _usable(choices.ablated, heads),
    }
    in_use |= {f"{stack}_token": token for stack, token in scene.selection.tokens.items()}
    for name, ids in (("ids", inputs.ids), ("target_ids", scene.expected)):
        # A text that is cut to fit has its own message, and may get a closing token.
        if not getattr(choices, name).startswith(spell_ids(ids[:-1] or ids)):
            in_use[name] = ""
    return in_use


def _in_use(visit: Visit, drawn: object, scene: Scene | None) -> dict[str, object]:
    page, choices, own = visit.page, visit.choices, visit.own
    edits = {edit for edit in choices.edits.split(";") if hand_edits.parse_edits(edit)}
    in_use = vars(choices) | vars(own) | {"view": ""} | dict(_controls_in(drawn))
    in_use = {name: value for name, value in in_use.items() if name not in SELECTION}
    in_use["recipe"] = Recipe.as_read(choices.recipe)
    in_use["image"] = name_as_read(choices.image)
    in_use["edits"] = _usable(choices.edits, edits, ";")
    if scene and isinstance(page, ScenePage):
        asked = page.in_use.keys() & visit.objections.link.keys()
        in_use |= {name: page.in_use[name](scene, own) for name in asked}
        if not (page.own_model or visit.stand_in):
            in_use |= _shared_in_use(scene)
    return in_use | visit.choices_in_use()


def check(visit: Visit, drawn: object, scene: Scene | None) -> None:
    """Note each value in the opening link that the screen does not show."""
    objections, link = visit.objections, visit.objections.link
    # While another model stands in for the link's, the rest of the link is not meant for it.
    if not link or link.get("model", visit.choices.model) != visit.choices.model:
        return
    objections.unmet = {}
    usual = vars(type(visit.choices)()) | vars(type(visit.own)())
    stored = vars(type(visit.choices).from_link(link)) | vars(type(visit.own).from_link(link))
    for name, value in _in_use(visit, drawn, scene).items():
        # A default leaves the choice to the page.
        if name not in stored or name in SAID_ELSEWHERE or stored[name] == usual[name]:
            continue
        if not (value == stored[name] or is_spelling_of(str(stored[name]), value)):
            instead = (
                "it is ignored"
                if value == ""
                else f"the page opened with {as_parameter(name, value)}"
            )
            objections.unmet[name] = (
                f"The link’s {as_parameter(name, link[name])} is not possible here, so {instead}."
            )
