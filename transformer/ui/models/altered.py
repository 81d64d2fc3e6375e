"""A model with parts switched off, and the notice that says so on every page."""

import copy
from dataclasses import replace

from transformer.analysis import ablation, breaking
from transformer.analysis.breaking import SWITCHES
from transformer.analysis.address import Cell
from transformer.api import Model
from transformer.trace.swaps import Swapped
from transformer.ui.bridge import Description
from transformer.views.choices import Choices
from transformer.views.components.controls import badge
from transformer.views.components.controls import button
from transformer.views.components.controls import choose
from transformer.views.components.controls import notice
from transformer.ui.models.cache import MODELS
from transformer.views.models import LoadedModel

MOST_BADGES = 6


def broken(whole: LoadedModel, choices: Choices) -> LoadedModel:
    off, model = breaking.applicable(whole.model.config, choices.off.split(",")), whole.model
    if not off:
        return with_heads_off(whole, choices)

    def build() -> Model:
        return Model(breaking.without(model.network, off), model.tokenizer)

    loaded = with_heads_off(MODELS.keep(whole.source, (whole.key, off), build), choices)
    return replace(loaded, whole=with_heads_off(whole, choices), off=off)


def stand_ins(loaded: LoadedModel, method: str) -> ablation.Means | None:
    """What takes the place of a head, in a model that has all of its heads on. None is zero."""
    if method == "zero":
        return None
    return MODELS.remembered(
        loaded, "head means", lambda network: ablation.head_means(network, loaded.model.tokenizer)
    )


def with_heads_off(loaded: LoadedModel, choices: Choices) -> LoadedModel:
    """Not a new model to the library: the weights and the measured habits are the same."""
    heads, method = ablation.parse_heads(choices.ablated, loaded.model.config), choices.ablation
    if not heads:
        return loaded
    model, means = copy.copy(loaded.model), stand_ins(loaded, method)
    model.network = Swapped(model.network, [ablation.switched_off(head, means) for head in heads])
    key = (loaded.key, heads, method)
    return replace(loaded, model=model, key=key, heads_off=heads, heads_set_to=method)


def restore_button(loaded: LoadedModel, switch: str) -> Description:
    others = ",".join(name for name in loaded.off if name != switch)
    return badge(f"no {SWITCHES[switch].title} ×", choose(off=others))


def heads_off_notices(loaded: LoadedModel) -> list[Description]:
    names = [head.spelled(loaded.model.config) for head in loaded.heads_off]
    if not names:
        return []
    buttons = [
        badge(f"head {name} ×", choose(ablated=",".join(n for n in names if n != name)))
        for name in names[:MOST_BADGES]
    ]
    if len(names) > 1:
        buttons.append(button("Restore all", choose(ablated="")))
    count = "One head is" if len(names) == 1 else f"{len(names)} heads are"
    value = "zero" if loaded.heads_set_to == "zero" else "the mean"
    return [notice(f"{count} switched off (set to {value}).", *buttons, tone="problem")]


def broken_notices(loaded: LoadedModel, overflow: Cell | None) -> list[Description]:
    if not (loaded.off or overflow):
        return heads_off_notices(loaded)
    text = "This model is broken on purpose." if loaded.off else ""
    buttons = [restore_button(loaded, switch) for switch in loaded.off]
    if overflow:
        text += (
            " Its numbers overflow into NaN or ∞ (drawn black, or white on dark), first in "
            f"{overflow.name}."
        )
        buttons.insert(0, button("Explain", choose(explain=str(overflow))))
    return [notice(text, *buttons, tone="problem"), *heads_off_notices(loaded)]
