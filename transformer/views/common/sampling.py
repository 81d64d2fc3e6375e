"""The sliders that shape the choice of a token."""

from transformer.analysis.prediction import can_write
from transformer.scene.choices import Choices
from transformer.scene.penalties import chosen_settings
from transformer.scene.scene import Scene
from transformer.views.components import Description, controls

MAX_PENALTY, MAX_NGRAM_SIZE = 2, 6  # the sliders' ends, unless a checkpoint or a link goes further
HINTS = {
    "temperature": "Below 1, the likeliest token gains. Above 1, the chances even out.",
    "top_k": "Only this many of the likeliest tokens can be picked.",
    "top_p": "Only the likeliest tokens can be picked, until their probabilities add up to this.",
    "repetition_penalty": "Above 1, a token that is already in the text becomes less likely.",
    "no_repeat_ngram_size": "No run of this many tokens may come a second time.",
}


def _with_hints(*sliders: Description) -> list[Description]:
    return [controls.hinted(slider, HINTS[slider["name"]]) for slider in sliders]


def sampling_controls(choices: Choices) -> list[Description]:
    return _with_hints(
        controls.slider("Temperature", "temperature", choices.temperature, step=0.05),
        controls.slider("Top-k", "top_k", choices.top_k, off=0),
        controls.slider("Top-p", "top_p", choices.top_p, step=0.01, off=1),
    )


def penalty_controls(scene: Scene) -> list[Description]:
    if not can_write(scene.config):
        return []
    own, chosen = scene.vocabulary.generation, chosen_settings(scene)
    penalties = (own.repetition_penalty, chosen.repetition_penalty)
    sizes = (own.no_repeat_ngram_size, chosen.no_repeat_ngram_size)
    return _with_hints(
        controls.slider(
            "Repetition penalty",
            "repetition_penalty",
            chosen.repetition_penalty,
            max(MAX_PENALTY, *penalties),
            minimum=round(min(1, *penalties), 2),
            step=0.01,
            off=1,
        ),
        controls.slider(
            "No-repeat n-gram",
            "no_repeat_ngram_size",
            chosen.no_repeat_ngram_size,
            max(MAX_NGRAM_SIZE, *sizes),
            minimum=0,
            off=0,
        ),
    )
