"""A model with parts switched off, and the notice that says so on every page."""

from dataclasses import replace

from transformer.analysis import breaking
from transformer.analysis.breaking import SWITCHES
from transformer.analysis.quantity import Cell
from transformer.api import Model
from transformer.ui.bridge import Description
from transformer.ui.choices import Choices
from transformer.ui.controls import badge, button, choose, notice
from transformer.ui.library import LIBRARY
from transformer.ui.loaded import Loaded


def broken(whole: Loaded, choices: Choices) -> Loaded:
    off, model = breaking.applicable(whole.model.config, choices.off.split(",")), whole.model
    if not off:
        return whole

    def build() -> Model:
        return Model(breaking.without(model.network, off), model.tokenizer, model.device)

    return replace(LIBRARY.keep(whole.source, (whole.key, off), build), whole=whole, off=off)


def restore_button(loaded: Loaded, switch: str) -> Description:
    others = ",".join(name for name in loaded.off if name != switch)
    return badge(f"no {SWITCHES[switch].title} ×", choose(off=others))


def broken_notices(loaded: Loaded, overflow: Cell | None) -> list[Description]:
    if not (loaded.off or overflow):
        return []
    text = "This model is broken on purpose." if loaded.off else ""
    buttons = [restore_button(loaded, switch) for switch in loaded.off]
    if overflow:
        text += (
            " Its numbers overflow into NaN or ∞ (drawn black, or white on dark), first in "
            f"{overflow.name}."
        )
        buttons.insert(0, button("Explain", choose(explain=str(overflow))))
    return [notice(text, *buttons, tone="problem")]
