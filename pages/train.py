import streamlit as st

from transformer.errors import InputError
from transformer.training import schedules, step
from transformer.views.components import picture
from transformer.ui.state import session as sessions
from transformer.ui.bridge import Description, draw
from transformer.views.components.controls import act
from transformer.views.components.controls import button
from transformer.views.components.controls import notice
from transformer.views.scene import heading
from transformer.views.scene import tab_among
from transformer.ui.bridge.source import formula_and_code
from transformer.ui.training.workspace import workspace_of
from transformer.views.attention import AttentionView
from transformer.ui.training import actions
from transformer.ui.training import curves
from transformer.ui.training import saved_runs
from transformer.ui.training import set_up
from transformer.ui.training import watch
from transformer.ui.training.form import Form

session = sessions.current()
choices, workspace = session.choices, workspace_of(session.visitor)
actions.answer(session, workspace)
is_preparing = workspace.is_preparing
is_busy = is_preparing or any(each.state == "running" for each in workspace.experiments.values())

TABS = {"set-up": "Set up", "watch": "Watch", "saved": "Saved"}
tab = tab_among(TABS, choices.view or ("watch" if workspace.experiments or is_busy else ""))
LOSS = r"\text{loss} = -\frac{1}{n}\sum_{i=1}^{n} \ln p(\text{right token}_i)"


def begin(look_for: str, *more: Description, has_formula: bool = False) -> None:
    heading("Train", look_for, TABS, tab, has_formula=has_formula)
    dismiss = button("Dismiss", act("dismiss_run_problem"))
    notices = [notice(workspace.problem, dismiss, tone="problem")] if workspace.problem else []
    notices += more
    if notices:
        draw("notices", key="run-problems", notices=notices)


def watched() -> watch.Watch | InputError | None:
    if is_preparing or not (choices.run or workspace.names()):
        return None
    try:
        return watch.Watch(session, workspace, workspace.require(choices.run))
    except InputError as error:
        return error


if tab == "set-up":
    form = Form(choices, workspace)
    begin("The model starts as noise. Each step shows it some examples and nudges every weight.")
    set_up.show_tasks(form)
    settings, data, schedule = st.columns([13, 25, 15])
    with settings:
        set_up.show_settings(form)
    with data:
        set_up.show_data(form, height=440)
    with schedule:
        curves.show_schedules(form.plan, height=440)
elif tab == "saved":
    begin(saved_runs.where_they_are())
    saved_runs.show(session, workspace, height=500)
    draw("ticker", key="ticker", wait=2000 if is_busy and "deleting" not in session.kept else None)
elif not isinstance(run := watched(), watch.Watch):
    begin("A run’s loss, accuracy and attention appear here as it learns.")
    if run:
        watch.show_missing(str(run), workspace)
    else:
        watch.show_waiting(is_preparing)
    draw("ticker", key="ticker", wait=300 if is_preparing else None)
else:
    begin(watch.LOOK_FOR[run.history.plan.task], *run.notices(), has_formula=True)
    screen = run.screen()
    attention = AttentionView(screen)
    run.show_bar()
    run.show_timeline(screen)
    left, middle, right = st.columns([10, 7, 9])
    with left:
        curves.show_loss(run.experiment, run.rivals, run.step, height=325)
        curves.show_accuracy(run.check, height=168)
    with middle:
        heads_height = 325 if screen.depth > 2 else 215
        attention.show_all_heads(heads_height)
        curves.show_rate(run.history.plan, run.step, height=493 - heads_height)
    with right:
        picture.show(attention.pattern("one"), height=360)
        run.show_samples(height=133)
    watch.show_definitions()
    formula_and_code(screen, [], step.learn, step.dropout, schedules.learning_rate, formula=LOSS)
    draw("ticker", key="ticker", wait=250 if run.is_replaying else 900 if is_busy else None)
