"""A run's snapshot as a model that the other pages can show."""

from dataclasses import replace

from transformer.api import Model
from transformer.checkpoints.registry import Source
from transformer.errors import InputError
from transformer.ui.bridge import Description
from transformer.views.choices import Choices
from transformer.views.components.controls import act
from transformer.views.components.controls import button
from transformer.views.components.controls import choose
from transformer.views.components.controls import notice
from transformer.ui.models.cache import MODELS
from transformer.views.models import TRAINED
from transformer.views.models import LoadedModel
from transformer.ui.training.workspace import workspace_of
from transformer.ui.training.experiment import Experiment
from transformer.ui.server.visitors import current_visitor


def chosen_experiment(choices: Choices) -> Experiment:
    return workspace_of(current_visitor()).require(choices.run)


def hold_to_its_run(choices: Choices) -> None:
    """`model=trained` alone is the newest run. Named, it cannot turn into another unnoticed."""
    workspace = workspace_of(current_visitor())
    # A lesson knows its steps by their choices, and a run in preparation is about to be the newest.
    if choices.model == TRAINED and not (choices.run or choices.lesson or workspace.is_preparing):
        choices.run = next(iter(workspace.names()), "")


def snapshot_notices(experiment: Experiment, wanted: int) -> list[Description]:
    """A link may ask for a snapshot that was never taken, or is no longer kept."""
    shown = experiment.run.step_near(wanted)
    if wanted in (-1, shown):
        return []
    text = f"{experiment.name} has no snapshot at step {wanted:,}, so this is step {shown:,}."
    if 0 not in experiment.run.snapshots:
        text += " A saved run keeps only its last."
    return [notice(text, button("Dismiss", choose(snapshot=shown)), tone="problem")]


def trained_notices(choices: Choices) -> list[Description]:
    try:
        return snapshot_notices(chosen_experiment(choices), choices.snapshot)
    except InputError:  # deleted since the page began: the next one says so
        return []


def picker_offers(choices: Choices) -> list[Description]:
    """One for each run, in memory or saved. None is read until it is chosen."""
    shown = trained_source(choices) if choices.model == TRAINED else None
    names = workspace_of(current_visitor()).names()
    current = shown and (choices.run or next(iter(names), ""))
    return [
        {
            "name": TRAINED if name == current else f"{TRAINED}/{name}",
            "title": shown.title if shown and name == current else name,
            "kind": MODELS.offers[TRAINED].kind,
            "size": "",
            "status": "yours",
            "event": choose(model=TRAINED, run=name, snapshot=-1) | act("want_model", TRAINED),
        }
        for name in names
    ]


def source_for(experiment: Experiment, step: int) -> Source:
    return replace(
        MODELS.offers[TRAINED],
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


def trained(choices: Choices) -> LoadedModel:
    experiment = chosen_experiment(choices)
    step, network = experiment.run.snapshot_near(choices.snapshot)
    return MODELS.keep(
        source_for(experiment, step),
        (TRAINED, experiment.identity, step),
        lambda: Model(network, experiment.run.tokenizer),
    )
