import streamlit as st

from transformer.errors import InputError
from transformer.training import schedules, step
from transformer.ui import picture
from transformer.ui import session as sessions
from transformer.ui.bridge import Description, draw
from transformer.ui.controls import act, button, notice
from transformer.ui.screen import heading, tab_among
from transformer.ui.source import formula_and_code
from transformer.ui.studio.desk import desk_of
from transformer.ui.views.attention import AttentionView
from transformer.ui.views.train import actions, curves, kept, set_up, watch
from transformer.ui.views.train.form import Form

session = sessions.current()
choices, desk = session.choices, desk_of(session.visitor)
actions.answer(session, desk)
is_preparing = desk.is_preparing
is_busy = is_preparing or any(each.state == "running" for each in desk.experiments.values())

TABS = {"set-up": "Set up", "watch": "Watch", "saved": "Saved"}
tab = tab_among(TABS, choices.view or ("watch" if desk.experiments or is_busy else ""))
LOSS = r"\text{loss} = -\frac{1}{n}\sum_{i=1}^{n} \ln p(\text{right token}_i)"


def begin(look_for: str, *more: Description, has_formula: bool = False) -> None:
    heading("Train", look_for, TABS, tab, has_formula=has_formula)
    dismiss = button("Dismiss", act("dismiss_run_problem"))
    notices = [notice(desk.problem, dismiss, tone="problem")] if desk.problem else []
    notices += more
    if notices:
        draw("notices", key="run-problems", notices=notices)


def watched() -> watch.Watch | InputError | None:
    if is_preparing or not (choices.run or desk.names()):
        return None
    try:
        return watch.Watch(session, desk, desk.require(choices.run))
    except InputError as error:
        return error


if tab == "set-up":
    form = Form(choices, desk)
    begin("The model starts as noise. Each step shows it some examples and nudges every weight.")
    set_up.show(form)
elif tab == "saved":
    begin(kept.where_they_are())
    kept.show(session, desk, height=500)
    draw("ticker", key="ticker", wait=2000 if is_busy and "deleting" not in session.kept else None)
elif not isinstance(run := watched(), watch.Watch):
    begin("A run’s loss, accuracy and attention appear here as it learns.")
    if run:
        watch.show_missing(str(run), desk)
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
