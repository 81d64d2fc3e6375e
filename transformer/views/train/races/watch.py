"""The Watch tab for the two races on a text."""

from collections.abc import Callable

from transformer.analysis import sizing
from transformer.scene.scene import Scene
from transformer.training import memorizing, race_records, step
from transformer.views.common.source import formula_and_code
from transformer.views.components import (
    Caption,
    Views,
    button,
    controls,
    go_to,
    place,
    side_by_side,
    tables,
)
from transformer.views.train.races import overfitting, sizes
from transformer.views.train.reasoning.words import diverged, next_move
from transformer.views.train.watch import Watch

HEIGHT, WRITING_HEIGHT = 490, 205
COMPUTE = r"\text{compute} = 3 \cdot \text{FLOPs per token} \cdot \text{tokens}"
Heading = Callable[[Caption], Views]


def _top(run: Watch, scene: Scene, heading: Views) -> Views:
    run.host.show_scene(scene)
    yield heading
    yield run.bar()
    yield run.timeline(scene)


def _to_try(run: Watch, watch_for: str) -> str:
    can_replay = len(run.run.snapshots) > 1
    replay = f"Press Replay, and watch {watch_for}."
    return next_move(run, replay if can_replay else "Go to Set up, and race again on another text.")


def _overfitting(run: Watch, scene: Scene, heading: Heading) -> Views:
    history = run.history
    finding = diverged(run) or overfitting.finding(history, run.step)
    caption = overfitting.caption(history, run.step, finding, _to_try(run, "the marks appear"))
    yield _top(run, scene, heading(caption))
    columns = (
        [
            overfitting.losses(learner, history, run.step, HEIGHT - WRITING_HEIGHT),
            overfitting.writing(learner, history, run.step, WRITING_HEIGHT),
        ]
        for learner in race_records.learners(history)
    )
    yield place("overfitting", side_by_side(2, *columns))
    yield tables.note(overfitting.DEFINITIONS)
    code = (memorizing.mark_copies, memorizing.passage_length, step.train_step)
    yield formula_and_code(scene, run.host, [], *code)


def _sizes(run: Watch, scene: Scene, heading: Heading) -> Views:
    plan, models = run.history.plan, race_records.sizes(run.history, run.run.config)
    finding = diverged(run) or sizes.finding(models, run.step)
    caption = sizes.caption(models, plan, finding, _to_try(run, "the large dots move"))
    yield _top(run, scene, heading(caption))
    to_sizing = button("See what other models cost to train", go_to("build", view="sizing"))
    yield side_by_side(
        [5, 3],
        sizes.chart(models, plan, run.step, HEIGHT),
        [
            sizes.table(models, run.step),
            sizes.limits(models, plan),
            controls.row(to_sizing),
            tables.note(sizes.DEFINITIONS),
        ],
    )
    code = (sizing.training_flops, sizing.flops_per_token, step.train_step)
    yield formula_and_code(scene, run.host, [], *code, formula=COMPUTE)


def draw(run: Watch, heading: Heading) -> Views:
    run.rivals = []  # No other run is drawn here, so none gets a colour.
    view = _sizes if run.history.plan.baseline == "sizes" else _overfitting
    yield view(run, run.scene(), heading)
