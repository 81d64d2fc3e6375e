"""A sweep's maps, drawn again and again for as long as it runs."""

import time

import streamlit as st

from transformer.errors import InputError
from transformer.ui.bridge import show
from transformer.ui.bridge.layout import is_recording
from transformer.ui.state.session import Session
from transformer.ui.state.sweeps import attempt_at
from transformer.views.investigate.sweep_map import Progress, Survey, so_far
from transformer.views.scene import Scene

POLL_SECONDS = 0.3


def show_live(session: Session, scene: Scene, tool: str, survey: Survey, height: int) -> None:
    refusal = ""
    try:
        for each in survey.maps:
            each.sweep.require_bounded()
    except InputError as error:
        refusal = str(error)
    attempt = attempt_at(session, tool, survey, may_run=not refusal)
    while is_recording() and attempt.is_running:
        attempt.watched = time.monotonic()
        time.sleep(POLL_SECONDS)
    was_running, drawings = attempt.is_running, 0

    def live() -> None:
        nonlocal drawings
        drawings += 1
        attempt.watched = time.monotonic()
        if drawings > 1 and was_running and not attempt.is_running:
            st.rerun()  # to end the polling
        problem = refusal or attempt.problem or (attempt.job.problem if attempt.job else "")
        progress = Progress(attempt.findings, attempt.is_running, problem, not refusal)
        show(so_far(scene.numbers, survey, progress, height))

    (
        live
        if is_recording()
        else st.fragment(live, run_every=POLL_SECONDS if was_running else None)
    )()
