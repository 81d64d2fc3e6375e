"""What the Generate page says about the context window."""

from transformer.analysis import PROBABILITIES
from transformer.analysis.sizing import FLOAT_BYTES
from transformer.scene.scene import Scene
from transformer.text import counted
from transformer.views.common.phrases import OVERFLOWED, figure, percent
from transformer.views.components import Caption
from transformer.views.generate.window import Window

ASSISTANTS = (
    "An assistant’s window is far larger, but the whole conversation must fit in it. When it no "
    "longer does, the program around the model refuses, drops the oldest messages, or replaces "
    "them with a summary. It usually keeps its own opening instructions."
)


def _finding(window: Window) -> str:
    whole = window.scene.numbers[PROBABILITIES].read(window.position)
    inside = window.inside[PROBABILITIES].read(window.position_inside)
    if not (whole.isfinite().all() and inside.isfinite().all()):
        return OVERFLOWED
    old, new, name = window.favourite, window.favourite_inside, window.scene.trace.output_name
    if not window.fallen:
        return (
            f"The text has {counted(window.length, 'token')} and fits in the window, so nothing is "
            f"lost. The best guess {window.place} is {name(old)} ({percent(whole[old])})."
        )
    count, before, after = len(window.fallen), percent(whole[old]), percent(inside[old])
    fallen = f"{counted(count, 'token')} {'has' if count == 1 else 'have'} fallen out of the window"
    guess = f"the best guess {window.place}"
    if old != new:
        return (
            f"{fallen}, and {guess} changes from {name(old)} ({before}) to {name(new)} "
            f"({percent(inside[new])})."
        )
    change = f"stays at {before}" if before == after else f"goes from {before} to {after}"
    return f"{fallen}, but {guess} is still {name(old)}. Its probability {change}."


def _to_try(window: Window) -> str:
    if window.has_encoder or not window.fallen:
        if window.length == 1:
            return "Type a longer text, and watch its first words fall out."
        return "Drag the Window slider, and watch the guess change as tokens fall out."
    if window.buttons()[0]["disabled"]:
        return "Click an earlier token of your text, and the window slides back to it."
    return "Widen the Window, or press One more token."


def _example(window: Window) -> str:
    config = window.scene.config
    numbers = 2 * config.decoder_layers * config.n_kv_heads * config.d_head
    return (
        f"Each token leaves a key and a value in the cache for each of "
        f"{counted(config.decoder_layers, 'layer')} and {counted(config.n_kv_heads, 'KV head')}, "
        f"with {counted(config.d_head, 'number')} in each. That makes {numbers:,} numbers, of "
        f"{FLOAT_BYTES} bytes each.\nSo every further token adds "
        f"{figure(numbers * FLOAT_BYTES / 1e6)} MB, and the model’s limit of "
        f"{counted(config.context, 'token')} takes {figure(window.megabytes(config.context))} MB."
    )


def caption(window: Window) -> Caption:
    cache = (
        "For each token that it reads, attention makes two lists of numbers, called a key and a "
        "value. The KV cache keeps them for the next step, so it grows in step with the text. "
        "That memory is one reason why windows are limited."
    )
    if not window.scene.config.causal_mask:
        cache += " With the causal mask off, the decoder has to make its own again at every step."
    return Caption(
        finding=_finding(window),
        reading="A model reads only the tokens (words or parts of words) that fit in its context "
        "window. Here you can shrink that.",
        to_try=_to_try(window),
        guide=[
            "A model has no memory apart from the text that it is given. Here it is run twice: on "
            "the whole text, and afresh on only the newest tokens. A token that has fallen out is "
            "not dimly remembered. For the model, it was never there.",
            cache,
            "A start marker, if the model has one, keeps its place in the window. The table shows "
            "the model’s own probabilities, with no temperature or penalty.",
        ],
        example=_example(window),
    )


def at_the_limit(scene: Scene) -> str:
    limit, context = scene.loaded.token_limit, scene.config.context
    reads = f"This model’s real window holds {counted(context, 'token')}"
    if limit < context:
        reads += f", and this app gives it at most {limit:,}"
    return (
        f"{reads}. At that limit the app drops nothing from the start: it stops writing, Chat asks "
        f"for a shorter conversation, and a longer text loses its end, with a notice. {ASSISTANTS}"
    )
