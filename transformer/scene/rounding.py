"""A model whose weights are rounded to a few bits.

The rounded matrices are a copy, which all who choose the same bits and group size share. Where
there is no room for it, each matrix is rounded whenever it is used. The numbers are the same.
"""

import copy
from dataclasses import replace

from transformer.analysis.quantization import (
    Rounding,
    matrices_to_round,
    quantized,
    quantized_on_the_fly,
)
from transformer.api import Model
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


def _copied_if_room(exact: LoadedModel, rounding: Rounding) -> LoadedModel:
    network, vocabulary, models = exact.model.network, exact.model.vocabulary, exact.models
    size = sum(matrix.nbytes for matrix in matrices_to_round(network).values())

    def copied() -> Model:
        return Model(quantized(network, rounding), vocabulary)

    def on_the_fly() -> Model:
        return Model(quantized_on_the_fly(network, rounding), vocabulary)

    key = (exact.key, rounding)
    kept = models.keep_if_room(exact.source, key, size, copied)
    return kept or models.keep(exact.source, (*key, "on the fly"), on_the_fly)


def rounded(loaded: LoadedModel, rounding: Rounding) -> LoadedModel:
    """The same model with rounded weights. The parts and heads that were off are off in it too."""
    whole = loaded.whole

    def altered_like(exact: LoadedModel) -> LoadedModel:
        kept = _copied_if_room(without_parts(whole, Choices(off=",".join(exact.off))), rounding)
        model = copy.copy(kept.model)
        model.vocabulary = exact.model.vocabulary
        if isinstance(exact.model.network, Intervened):
            model.network = Intervened(model.network, exact.model.network.interventions)
        return replace(
            exact,
            model=model,
            key=(exact.key, rounding),
            head_types=kept.head_types,
            with_every_part=exact.with_every_part and altered_like(exact.with_every_part),
            with_every_head=exact.with_every_head and altered_like(exact.with_every_head),
            rounding=rounding,
            without_rounding=exact,
            made_from=whole,
        )

    return altered_like(loaded)
