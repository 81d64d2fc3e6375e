"""A model with some parts removed, such as its norms, or with some heads switched off."""

import copy
from dataclasses import replace

from transformer.analysis import ablation, breaking
from transformer.api import Model
from transformer.scene.choices import Choices
from transformer.scene.models import LoadedModel
from transformer.trace.intervention import Intervened


def without_parts(whole: LoadedModel, choices: Choices) -> LoadedModel:
    off, model = breaking.applicable(whole.model.config, choices.off.split(",")), whole.model
    if not off:
        return whole

    def build() -> Model:
        return Model(breaking.without(model.network, off), model.vocabulary)

    kept = whole.models.keep(whole.source, (whole.key, off), build)
    return replace(kept, off=off, made_from=whole.whole)


def without_heads(loaded: LoadedModel, choices: Choices) -> LoadedModel:
    """Switch off the chosen heads.

    The result shares the weights and the measured head types, so it is not cached as a new model.
    """
    heads, method = ablation.parse_heads(choices.ablated, loaded.model.config), choices.ablation
    if not heads:
        return loaded
    model, means = copy.copy(loaded.model), loaded.stand_ins(method)
    model.network = Intervened(
        model.network, [ablation.switched_off(head, means) for head in heads]
    )
    key = (loaded.key, heads, method)
    return replace(
        loaded,
        model=model,
        key=key,
        heads_off=heads,
        heads_set_to=method,
        with_every_head=loaded,
        made_from=loaded.whole,
    )
