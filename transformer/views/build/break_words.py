"""What the Break it tab says about a model before and after a part is taken away."""

import math
from collections.abc import Callable
from typing import NamedTuple

from torch import Tensor

from transformer.analysis import PROBABILITIES, breaking
from transformer.analysis.breaking import SWITCHES
from transformer.text import quoted
from transformer.views.build.break_it import MAX_TOKENS, Comparison, Side
from transformer.views.common.phrases import figure, listing, percent
from transformer.views.components import Caption

MAX_NAMED = 2  # of the parts that are off, so that the finding stays short
ROUNDING = 1e-3  # vectors that differ by less are the same
RESTING = 0.5  # a token that gets this much of all attention needs explaining
OVERFLOWS = "overflows, with numbers too large to store"
SIDES = (
    "Both sides run your {} through the same weights. “Before” is the whole model, and “After” "
    "lacks the parts that you took away. Those stay away on every page until you restore them. A "
    "trained model learned to rely on all its parts, so losing any usually spoils its guesses."
)


class Measure(NamedTuple):
    """The end of a sentence, with {} where its number goes."""

    words: str
    number: str = ""

    def __str__(self) -> str:
        return self.words.format(self.number)


class Look(NamedTuple):
    """The words for one thing that can be compared."""

    subject: str
    measure: Callable[[Side], Measure]  # ends the sentence that the subject begins
    reading: str
    switch: str  # the part whose loss shows best here
    watch: str
    guide: str
    example: str


class Terms(NamedTuple):
    """What the prompt and its parts are called."""

    prompt: str
    parts: str
    token: str  # as a short gloss
    token_in_full: str


TEXT = Terms("text", "words", "a word piece", "a word or a piece of one")
PICTURE = Terms("picture", "patches", "a patch of the picture", "a small square of the picture")


def _terms(comparison: Comparison) -> Terms:
    return PICTURE if comparison.scene.config.reads_images else TEXT


def _pattern(comparison: Comparison, side: Side) -> Tensor:
    scene = comparison.scene
    return side.numbers[scene.name("attn", "pattern")].read(scene.head)


def _attention(comparison: Comparison) -> Look:
    scene, terms = comparison.scene, _terms(comparison)

    def measure(side: Side) -> Measure:
        pattern = _pattern(comparison, side)
        if not pattern.isfinite().all():
            return Measure(OVERFLOWS)
        if "mask" in comparison.off and scene.stack == "decoder":
            later = percent(pattern.triu(1).sum(dim=-1).mean())
            return Measure("spends {} of its attention on later tokens", later)
        strongest = percent(pattern.amax(dim=-1).mean())
        return Measure("puts {} of each row’s attention on one token, on average", strongest)

    before, after = (_pattern(comparison, side) for side in comparison.sides)
    share, column = before.mean(dim=0).max(dim=0)
    reading = f"Each row shows how much one token ({terms.token}) reads the others."
    is_marker = scene.trace.ids_of(scene.stack)[column] in scene.vocabulary.special_ids
    if len(before) > 2 and share > RESTING and (column == 0 or is_marker):
        resting = quoted(scene.labels[column])
        reading += f" It must add up to 100%, so spare attention rests on {resting}."
    row_before, row_after = before[scene.token], after[scene.token]
    drawn = scene.window(MAX_TOKENS)
    read = drawn[int(row_before[drawn.start : drawn.stop].nan_to_num().argmax())]
    return Look(
        f"head {scene.head} of layer {scene.layer}",
        measure,
        reading,
        "mask" if scene.config.is_causal(scene.stack) else "scaling",
        "compare the two grids",
        f"Attention lets each token, {terms.token_in_full}, take from the others. A head is one "
        "of several attentions in a layer. The causal mask hides later tokens (the hatched cells), "
        "and √d scaling shrinks the scores before they are turned into shares.",
        f"Find the row of {scene.token_name} and the column of {quoted(scene.labels[read])}. That "
        f"cell holds {percent(row_before[read])} of the row’s attention under “Before”, and "
        f"{percent(row_after[read])} under “After”.",
    )


def _order(comparison: Comparison) -> Look:
    terms = _terms(comparison)

    def change(side: Side) -> float:
        return breaking.order_effect(side.numbers.trace, side.backwards.trace)

    def measure(side: Side) -> Measure:
        if side.numbers.trace.inputs == side.backwards.trace.inputs:
            return Measure(f"changes nothing, as this {terms.prompt} is the same backwards")
        if not math.isfinite(largest := change(side)):
            return Measure("cannot be judged, as the numbers overflow")
        if largest < ROUNDING:
            return Measure("leaves each token’s numbers as they were")
        return Measure("changes a token’s numbers by up to {}", figure(largest))

    config = comparison.scene.config
    is_told_by_mask = "positions" in comparison.off and config.is_causal(config.first_stack)
    reading = (
        f"Each row is a token’s final numbers. The lower grids read the {terms.prompt} backwards."
    )
    if is_told_by_mask:
        reading += " The causal mask, which hides later tokens, still gives the order away."
    before, after = map(change, comparison.sides)
    return Look(
        f"reversing the {terms.parts}",
        measure,
        reading,
        "mask" if is_told_by_mask else "positions",
        "compare a token’s two rows",
        f"Each token, {terms.token_in_full}, leaves the model as a vector: a list of numbers. "
        "Attention by itself does not know where a token stands, so a model is told the positions. "
        f"If it can tell order, the same token gets another vector when the {terms.prompt} is "
        "reversed.",
        "Find the same token in an upper grid and in the one under it, and subtract its numbers "
        f"column by column. Over all tokens and columns, the largest gap is {figure(before)} "
        f"under “Before”, and {figure(after)} under “After”.",
    )


def _ends(comparison: Comparison) -> str:
    before, after = (comparison.curve(side) for side in comparison.sides)
    return (
        f"Under “Before”, the leftmost point is at {figure(before[0])} and the rightmost at "
        f"{figure(before[-1])}. Under “After”, they are at {figure(after[0])} and "
        f"{figure(after[-1])}. On a log scale, equal steps up mean multiplying by the same amount."
    )


def _size(comparison: Comparison) -> Look:
    def measure(side: Side) -> Measure:
        lengths = comparison.curve(side)
        for layer, length in enumerate(lengths):
            if not math.isfinite(length):
                return Measure(f"overflows in layer {layer}, growing too large to store")
        return Measure("leaves the last layer with a length of {}", figure(lengths[-1]))

    return Look(
        f"the vector of {comparison.scene.token_name}",
        measure,
        "A vector is the list of numbers that stands for a token. Each point is its length, or "
        "overall size, after one layer.",
        "norm",
        "compare where the curves end",
        "Every layer adds to a token’s vector, so it tends to grow. A layer norm brings the "
        "numbers back to a steady size before each step reads them. The length of a vector is the "
        "square root of the sum of its squared numbers.",
        _ends(comparison),
    )


def _gradient(comparison: Comparison) -> Look:
    def measure(side: Side) -> Measure:
        sizes = comparison.curve(side)
        first, last = sizes[0], sizes[-1]
        if not (math.isfinite(first) and math.isfinite(last)):
            return Measure(OVERFLOWS)
        if not (first and last):
            return Measure("fades to exactly 0")
        words = "is {} times as large in the first layer as in the last"
        return Measure(words, figure(first / last))

    reading = "The gradient is the signal that a layer learns from. It travels from right to left."
    if "residual" in comparison.off and comparison.scene.config.norm != "none":
        reading += " The layer norms rescale it, so here it can grow as well as fade."
    config = comparison.scene.config
    case = f"on up to {breaking.GRADIENT_TOKENS} tokens of your text"
    if config.reads_images:
        case = f"as if the picture’s right label were {comparison.scene.trace.output_name(0)}"
    return Look(
        "the gradient",
        measure,
        reading,
        "residual",
        "compare the curves’ left ends",
        f"Training measures how wrong the model is, here {case}, and sends a correction backwards "
        "from the last layer to the first. That is the gradient. A residual is a path around a "
        "layer, along which the gradient passes unchanged.",
        _ends(comparison),
    )


LOOKS = {"attention": _attention, "order": _order, "size": _size, "gradient": _gradient}


def _best_guess(comparison: Comparison, side: Side) -> str:
    """Empty if the model has no guess."""
    scene = comparison.scene
    if not scene.config.predicts:
        return ""
    probabilities = side.numbers[PROBABILITIES].read(scene.predicted_at)
    is_usable = probabilities.isfinite().all()
    return scene.trace.output_name(int(probabilities.argmax())) if is_usable else ""


def _guesses(comparison: Comparison) -> str:
    before, after = (_best_guess(comparison, side) for side in comparison.sides)
    if comparison.scene.loaded.source.is_seeded:
        return " This model is untrained."
    has_changed = before and after and before != after
    return f" The best guess turns from {before} to {after}." if has_changed else ""


def _finding(comparison: Comparison, look: Look) -> str:
    before, after = map(look.measure, comparison.sides)
    titles = [SWITCHES[name].title for name in comparison.off]
    if not titles:
        subject = look.subject[0].upper() + look.subject[1:]
        return f"Nothing is taken away yet, so both sides are the same. {subject} {before}."
    gone = (
        f"no {listing(titles, 'or')}" if len(titles) <= MAX_NAMED else f"{len(titles)} parts gone"
    )
    if before == after:
        earlier = ", just as before"
    elif before.words == after.words:
        earlier = f". Before, the figure was {before.number}"
    else:
        earlier = f". In the whole model, it {before}"
    return f"With {gone}, {look.subject} {after}{earlier}."


def _to_try(comparison: Comparison, look: Look) -> str:
    usable = breaking.applicable(comparison.scene.config, SWITCHES)
    if comparison.off and look.switch not in usable:
        return f"Press “{SWITCHES[comparison.off[0]].label}” again to put that part back."
    if look.switch in usable:
        return f"Press “{SWITCHES[look.switch].label}”, and {look.watch}."
    return f"Take a part away with one of the buttons below, and {look.watch}."


def _glossed(comparison: Comparison, look: Look) -> tuple[str, str]:
    """How to read it and what to try, with the purpose of the part that is gone or suggested."""
    reading, to_try = look.reading, _to_try(comparison, look)
    if comparison.scene.choices.projector:  # a second line would push the pictures below the fold
        return reading, to_try
    if comparison.off:
        reading = f"{SWITCHES[comparison.off[-1]].about} {reading}"
    elif SWITCHES[look.switch].applies(comparison.scene.config):
        to_try += f" {SWITCHES[look.switch].about}"
    return reading, f"{to_try} Point at any button to learn what its part does."


def comparison_of(comparison: Comparison) -> Caption:
    look = LOOKS[comparison.look](comparison)
    finding = _finding(comparison, look)
    reading, to_try = _glossed(comparison, look)
    parts = " ".join(switch.about for switch in SWITCHES.values())
    return Caption(
        finding=finding + (_guesses(comparison) if comparison.off else ""),
        reading=reading,
        to_try=to_try,
        guide=[SIDES.format(_terms(comparison).prompt), parts, look.guide],
        example=look.example,
    )
