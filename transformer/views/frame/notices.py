"""What every page says of a model that has been changed, with a way to change it back."""

from contextlib import suppress

from transformer.analysis import Cell
from transformer.errors import InputError
from transformer.scene.models import TRAINED, LoadedModel
from transformer.scene.prompt import is_in_chat_template
from transformer.text import counted, quoted
from transformer.views.common.phrases import listing
from transformer.views.common.refusals import restore_button
from transformer.views.common.snapshots import snapshot_notices
from transformer.views.components import Description
from transformer.views.components.controls import badge, button, choose, notice, problem
from transformer.views.page import ScenePage
from transformer.views.visit import Visit

MAX_BADGES = 6


def heads_off_notices(loaded: LoadedModel) -> list[Description]:
    names = [head.spelled(loaded.model.config) for head in loaded.heads_off]
    if not names:
        return []
    buttons = [
        badge(f"head {name} ×", choose(ablated=",".join(n for n in names if n != name)))
        for name in names[:MAX_BADGES]
    ]
    if len(names) > 1:
        buttons.append(button("Restore all", choose(ablated="")))
    count = "One head is" if len(names) == 1 else f"{len(names)} heads are"
    value = "zeros" if loaded.heads_set_to == "zero" else "its average"
    whose = "its" if len(names) == 1 else "each one’s"
    text = f"{count} switched off, with {whose} output replaced by {value}."
    return [problem(text, *buttons)]


def taught_notices(loaded: LoadedModel, asked_for: str) -> list[Description]:
    count, is_whole = len(loaded.steps), len(asked_for.split(";")) == len(loaded.steps)
    cut = "" if is_whole or not asked_for else " The link asks for steps that cannot be taken here."
    if not count:
        return [problem(cut, button("Dismiss", choose(taught="")))] if cut else []
    labels = loaded.model.config.labels
    name = labels.__getitem__ if labels else loaded.model.vocabulary.label
    words = dict.fromkeys(quoted(name(step.answer)) for step in loaded.steps)
    text = f"This is your own copy of the model, which you taught to say {listing([*words])}.{cut}"
    return [notice(text, badge(f"{counted(count, 'step')} ×", choose(taught="")))]


def rounding_notices(loaded: LoadedModel) -> list[Description]:
    if not (rounding := loaded.rounding):
        return []
    text = (
        f"This model’s weights are rounded to {rounding.bits} bits, with {rounding.sharing}. "
        "That is simulated in 32-bit numbers, so it is no faster."
    )
    return [notice(text, button("Undo the rounding", choose(rounded=False)))]


def broken_notices(loaded: LoadedModel, overflow: Cell | None) -> list[Description]:
    if not (loaded.off or overflow):
        return heads_off_notices(loaded)
    text = "This model is broken on purpose." if loaded.off else ""
    buttons = [restore_button(loaded, switch) for switch in loaded.off]
    if overflow:
        text += (
            f" Some numbers overflow into ∞ or NaN (“not a number”), first in {overflow.name}. "
            "They are drawn black, or white on a dark page."
        )
        buttons.insert(0, button("Explain", choose(explain=str(overflow))))
    return [problem(text, *buttons), *heads_off_notices(loaded)]


def template_notices(loaded: LoadedModel, text: str) -> list[Description]:
    """Offer to put plain text in the chat template, which a chat model was tuned to expect."""
    if loaded.source.kind != "chat" or not text.strip():
        return []
    if (template := loaded.model.tokenizer.input_format.chat) is None:
        return []
    try:
        wrapped = template.render([{"role": "user", "content": text}])
    except InputError:  # the Chat page says why
        return []
    if is_in_chat_template(loaded, text):
        return []
    words = (
        f"{loaded.source.title} expects a conversation, with marks for who speaks (its chat "
        "template). This is plain text."
    )
    return [notice(words, button("Put it in the chat template", choose(text=wrapped), True))]


def model_notices(visit: Visit, loaded: LoadedModel, overflow: Cell | None) -> list[Description]:
    """All the notices about a model. `overflow` is the pass's first cell that is NaN or ∞."""
    choices, found = visit.choices, broken_notices(loaded, overflow)
    if loaded.source.name != choices.model:  # the page has a model of its own
        return found
    found += taught_notices(loaded, choices.taught)
    found += rounding_notices(loaded)
    if isinstance(visit.page, ScenePage) and not visit.is_recording:
        found += template_notices(loaded, choices.text)
    if choices.model == TRAINED:
        with suppress(InputError):  # it was deleted during this run, and the next one says so
            experiment = visit.workspace.require(choices.run)
            found += snapshot_notices(experiment, choices.snapshot, "snapshot")
    return found
