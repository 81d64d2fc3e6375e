"""A model whose weights are rounded to a few bits.

The rounded matrices are a copy. All visitors who choose the same bits and group size share one.
"""

import copy
from dataclasses import replace

from transformer.analysis.quantization import Rounding, matrices_to_round, quantized
from transformer.api import Model
from transformer.checkpoints.memory import size_in_words
from transformer.errors import InputError
from transformer.scene.altered import without_parts
from transformer.scene.choices import WHOLE_MATRIX, Choices
from transformer.scene.models import LoadedModel
from transformer.trace.intervention import Intervened


def parse_rounding(bits: int | str, group: str) -> Rounding:
    """Only those that the controls offer, so that a link cannot ask for copies without end."""
    if objections := Choices.objections({"bits": bits, "group": group}):
        raise InputError(" ".join(objections.values()))
    return Rounding(int(bits), None if group == WHOLE_MATRIX else int(group))


def spell_group(rounding: Rounding) -> str:
    return WHOLE_MATRIX if rounding.group is None else str(rounding.group)


def chosen_rounding(choices: Choices) -> Rounding:
    return parse_rounding(choices.bits, choices.group)


def why_no_copy(loaded: LoadedModel) -> str:
    """The reason why this model's matrices may not be copied, or "" if they may."""
    size = sum(each.nbytes for each in matrices_to_round(loaded.whole.model.network).values())
    if size <= (limit := loaded.models.copy_limit()):
        return ""
    return (
        f"A rounded copy of this model would take {size_in_words(size)} of memory, and the limit "
        f"here is {size_in_words(limit)}. Choose a smaller model."
    )


def rounded(loaded: LoadedModel, rounding: Rounding) -> LoadedModel:
    """The same model with rounded weights. The parts and heads that were off are off in it too."""
    if why := why_no_copy(loaded):
        raise InputError(why)
    whole = loaded.whole

    def build() -> Model:
        return Model(quantized(whole.model.network, rounding), whole.model.vocabulary)

    kept = loaded.models.keep(whole.source, (whole.key, rounding), build)

    def altered_like(exact: LoadedModel) -> LoadedModel:
        broken = without_parts(kept, Choices(off=",".join(exact.off)))
        model = copy.copy(broken.model)
        model.vocabulary = exact.model.vocabulary
        if isinstance(exact.model.network, Intervened):
            model.network = Intervened(model.network, exact.model.network.interventions)
        return replace(
            exact,
            model=model,
            key=(exact.key, rounding),
            head_types=broken.head_types,
            with_every_part=exact.with_every_part and altered_like(exact.with_every_part),
            with_every_head=exact.with_every_head and altered_like(exact.with_every_head),
            rounding=rounding,
            without_rounding=exact,
            made_from=whole,
        )

    return altered_like(loaded)
