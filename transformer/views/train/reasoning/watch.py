"""The Watch tab for a chain-of-thought run, and for a run that learns from a reward."""

from collections.abc import Callable
from functools import partial

from transformer.errors import InputError
from transformer.scene.opening import changed
from transformer.scene.scene import Scene
from transformer.training import step
from transformer.training.reasoning import grpo, sums, writing
from transformer.training.reasoning.rewards import Rewards
from transformer.views.attention.patterns import AttentionView
from transformer.views.common.source import formula_and_code
from transformer.views.components import (
    Caption,
    Description,
    Views,
    controls,
    further,
    message,
    picture,
    side_by_side,
    tables,
)
from transformer.views.train import curves
from transformer.views.train.reasoning import changed_step, group_table, heads, progress, race
from transformer.views.train.reasoning.choices import REASONING_VIEWS, REWARD_VIEWS
from transformer.views.train.reasoning.group import Group, NextStep
from transformer.views.train.reasoning.group_numbers import GroupNumbers
from transformer.views.train.watch import Watch

HEIGHT, SAMPLES_HEIGHT = 450, 140
GRPO_LOSS = (
    r"\text{loss} = -\frac{1}{n} \sum_{i=1}^{n} \frac{A_i}{|o_i|} \sum_t "
    r"\frac{p(o_{i,t})}{p_\text{old}(o_{i,t})}"
)
Heading = Callable[[Caption], Views]


def _top(run: Watch, scene: Scene, heading: Views, *settings: Description) -> Views:
    run.host.show_scene(scene)
    yield heading
    yield run.bar()
    yield run.timeline(scene)
    if run.history.plan.task == "reward":
        shown = controls.segments("Show", "reward_view", run.choices.reward_view, REWARD_VIEWS)
    else:
        view = run.choices.reasoning_view
        shown = controls.segments("Show", "reasoning_view", view, REASONING_VIEWS)
    yield controls.row(shown, *settings, key="watched-view")


def _race(run: Watch, scene: Scene, heading: Heading) -> Views:
    yield _top(run, scene, heading(race.caption(run)))
    yield side_by_side(
        [4, 3],
        race.during_the_run(run, HEIGHT),
        [race.by_digits(run, HEIGHT - SAMPLES_HEIGHT), run.samples(SAMPLES_HEIGHT)],
    )
    yield further(curves.loss(run.experiment, run.rivals, run.step, 325))
    yield tables.note(race.DEFINITIONS)


def _changed_step(run: Watch, scene: Scene, heading: Heading) -> Views:
    change = changed_step.chosen_change(scene.loaded, run.choices)
    scene = changed(scene, addresses=change.addresses())
    settings = changed_step.settings(run.choices, change)
    yield _top(run, scene, heading(changed_step.caption(change)), *settings)
    yield changed_step.table(scene.numbers, change, HEIGHT)


def _heads(run: Watch, scene: Scene, heading: Heading) -> Views:
    settings = [*changed_step.settings(run.choices, None), heads.on_attention(run, scene)]
    yield _top(run, scene, heading(heads.caption(run, scene)), *settings)
    pattern = picture.row(AttentionView(scene).pattern(), height=HEIGHT)
    yield side_by_side(2, heads.table(scene, HEIGHT), pattern)


def _unusable_sum(why: str, run: Watch, scene: Scene, heading: Heading) -> Views:
    settings = changed_step.settings(run.choices, None)
    yield _top(run, scene, heading(changed_step.caption(None)), *settings)
    picture_id = "changed-step" if run.choices.reasoning_view == "change" else "working-heads"
    yield message("This sum cannot be used", why) | {"id": picture_id}


def _reasoning(run: Watch, heading: Heading) -> Views:
    view: Callable[[Watch, Scene, Heading], Views] = _race
    if (shown := run.choices.reasoning_view) != "race":
        try:
            run.example = changed_step.worked_sum(run.choices.own_sum)
            view = _changed_step if shown == "change" else _heads
        except InputError as error:
            view = partial(_unusable_sum, str(error))
    yield view(run, scene := run.scene(), heading)
    code = (sums.running_totals, sums.taught, writing.write_after, step.train_step)
    yield formula_and_code(scene, run.host, [], *code)


def _progress(run: Watch, scene: Scene, heading: Heading) -> Views:
    yield _top(run, scene, heading(progress.caption(run)))
    yield side_by_side(
        [4, 3],
        progress.chart(run, HEIGHT),
        [progress.idle_groups(run, HEIGHT - SAMPLES_HEIGHT), run.samples(SAMPLES_HEIGHT)],
    )
    yield tables.note(progress.DEFINITIONS)


def _group(run: Watch, scene: Scene, heading: Heading) -> Views:
    next_step, wanted = NextStep(run.history, run.step, scene.loaded), run.choices.shown_group
    try:
        question = next_step.find(wanted)
    except InputError as error:
        yield _top(run, scene, heading(progress.caption(run)))
        yield message("This run’s steps cannot be repeated here", str(error))
        return
    group = None if question is None else Group(next_step, question, run.choices.whole_step)
    if group:
        scene = changed(scene, addresses=GroupNumbers(group).addresses())
    caption = group_table.caption(scene.numbers, group, wanted, run.history.plan.reward)
    yield _top(run, scene, heading(caption), *group_table.settings(run.choices, next_step))
    yield group_table.table(scene.numbers, group, HEIGHT) if group else group_table.missing(wanted)


def _reward(run: Watch, heading: Heading) -> Views:
    run.rivals = []  # No other run is drawn here, so none gets a colour.
    view = {"curves": _progress, "group": _group}[run.choices.reward_view]
    yield view(run, scene := run.scene(), heading)
    code = (Rewards.loss, grpo.advantages, grpo.grpo_loss)
    yield formula_and_code(scene, run.host, [], *code, formula=GRPO_LOSS)


def draw(run: Watch, heading: Heading) -> Views:
    yield (_reward if run.history.plan.task == "reward" else _reasoning)(run, heading)
