"""A run's snapshot as a model that the other pages can show."""

from dataclasses import replace

from transformer.api import Model
from transformer.checkpoints.registry import Source
from transformer.errors import InputError
from transformer.ui.choices import Choices
from transformer.ui.library import LIBRARY, TRAINED
from transformer.ui.loaded import Loaded
from transformer.ui.studio.desk import desk_of
from transformer.ui.studio.experiment import Experiment
from transformer.ui.visitors import current_visitor


def chosen_experiment(choices: Choices) -> Experiment:
    if experiment := desk_of(current_visitor()).find(choices.run):
        return experiment
    raise InputError(
        "A trained model belongs to the browser that trained it, and this one has no such run. "
        "Train or upload one on the Train page."
    )


def source_for(experiment: Experiment, step: int) -> Source:
    return replace(
        LIBRARY.offers[TRAINED],
        title=f"{experiment.name} at step {step:,}",
        kind=experiment.run.config.kind,
        examples=tuple(example.prompt for example in experiment.history.examples),
    )


def trained_source(choices: Choices) -> Source | None:
    try:
        experiment = chosen_experiment(choices)
    except InputError:
        return None
    return source_for(experiment, experiment.run.step_near(choices.snapshot))


def trained(choices: Choices) -> Loaded:
    experiment = chosen_experiment(choices)
    step, network = experiment.run.snapshot_near(choices.snapshot)
    return LIBRARY.keep(
        source_for(experiment, step),
        (TRAINED, experiment.identity, step),
        lambda: Model(network, experiment.run.tokenizer, LIBRARY.chosen_device()),
    )
