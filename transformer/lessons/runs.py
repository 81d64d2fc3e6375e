"""The training run that a lesson's step is about."""

from transformer.experiments.experiment import Experiment
from transformer.experiments.trained import snapshot_model
from transformer.lessons import steps
from transformer.lessons.lesson import Step
from transformer.lessons.measures import StepScene
from transformer.trace import Inputs, read_inputs
from transformer.views.train.form import Form
from transformer.views.train.page import PAGE as TRAIN
from transformer.views.visit import Visit
from transformer.work.limits import limits


class StillTraining(Exception):
    """A step's words need a result that is not in yet."""


def _form(step: Step, visit: Visit) -> Form:
    return Form(steps.visit_for(step, visit).choices_of(TRAIN), visit.workspace)


def run_for(step: Step, visit: Visit) -> Experiment | None:
    """The visitor's newest run with the step's settings, unless it was stopped or has failed.

    One that was read from disk will not do: a step may go back to its earlier snapshots.
    """
    workspace, form = visit.workspace, _form(step, visit)
    material = form.material_at_hand()
    base_name = form.base_name if form.fine_tunes else ""
    wanted = (form.plan, material and material.hash, base_name)
    for run in reversed(workspace.up_to_date().values()):
        history = run.history
        is_alike = (history.plan, history.data_hash, history.base_name) == wanted
        if is_alike and 0 in run.run.snapshots and run.state not in ("stopped", "failed"):
            return run
    return None


def start(step: Step, visit: Visit) -> None:
    """In a classroom, a run on built-in data is trained once, and each student gets a copy."""
    workspace, form = visit.workspace, _form(step, visit)
    if limits().is_classroom and form.data != "own" and not form.fine_tunes:
        [(stem, make)] = form.makers().items()
        material = form.material_at_hand()  # A lesson may have typed examples of its own.
        workspace.join(repr((form.plan, form.data, material and material.hash)), stem, make)
    else:
        form.start()


def set_up(step: Step, visit: Visit, may_start: bool) -> None:
    """Watch the run that the step is about, or else start it."""
    if run := run_for(step, visit):
        visit.choices_of(TRAIN).watched = run.name
    elif may_start:
        start(step, visit)


def is_watched(run: Experiment, visit: Visit) -> bool:
    name = visit.choices_of(TRAIN).watched_run(visit.choices)
    return run is (visit.workspace.experiments.get(name) or visit.workspace.find(""))


def scene_for(step: Step, visit: Visit) -> StepScene:
    """For a step that trains, the pass is the Train page's: the run's first held-out example."""
    if not step.trains:
        return steps.as_measured(steps.scene_of(step, visit))
    run = run_for(step, visit)
    if run is None or run.state not in ("finished", "diverged"):
        raise StillTraining
    wanted = steps.visit_for(step, visit)
    snapshot = wanted.choices_of(TRAIN).wanted_step(wanted.choices)
    loaded, example = snapshot_model(visit.models, run, snapshot), run.history.examples[0]
    config, tokenizer = loaded.model.config, loaded.model.tokenizer
    if config.has_cross_attention:
        inputs = read_inputs(config, tokenizer, example.prompt, example.answer)
    else:
        inputs = Inputs((*tokenizer.encode(example.prompt), *tokenizer.encode(example.answer)))
    scene = wanted.scene_on(loaded, loaded.trace(inputs), [])
    shown = run.run.step_near(snapshot)
    check = next(check for check in run.history.checks if check.step == shown)
    return StepScene(**vars(scene), history=run.history, check=check)
