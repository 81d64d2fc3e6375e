"""Numbers that reach the logit lens and a second sentence, with no page around them."""

from functools import partial

from transformer.analysis import lens
from transformer.analysis.numbers import RECIPES, Numbers
from transformer.analysis.pairs import Pair


def numbers_of(trace, second=None):
    numbers = Numbers(trace)
    numbers.passes = {
        "lens": partial(lens.stopped_after, trace, partial(lens.lens_logits, trace)),
        "second": lambda: Numbers(second, "In the second sentence"),
    }
    numbers.recipes = RECIPES | {
        "difference": lambda first, _, name: Pair(first).difference(name),
        "likeness": lambda first, _, name: Pair(first).likeness(name),
    }
    return numbers
