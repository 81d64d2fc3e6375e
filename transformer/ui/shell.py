"""What surrounds every page: the menu, the prompt, the tokens and the explanation panel."""

import streamlit as st

from transformer.errors import InputError
from transformer.text.labels import visible
from transformer.ui import bridge, controls, model_choice, navigation, prompt
from transformer.ui import session as sessions
from transformer.ui.bridge import draw
from transformer.ui.choices import ANIMAL, LANGUAGES, MOST_CHARACTERS
from transformer.ui.examples import OPENING, examples_for
from transformer.ui.library import LIBRARY, Loaded, Pass
from transformer.ui.paths import ASSETS
from transformer.ui.screen import Screen
from transformer.ui.session import BUS, Session
from transformer.ui.views import explanation


def run() -> None:
    st.set_page_config(layout="wide", page_icon=str(ASSETS / "icon.svg"))
    session = sessions.current()
    page, script = navigation.route(session)
    model_choice.settle(session)
    if not session.has_own_text:
        session.choices.text = OPENING.get(LIBRARY.offers[session.choices.model].kind, ANIMAL)
    bridge.begin_run()

    # Places are reserved in screen order, then filled as what they show becomes known.
    navigation.menu(page)
    show_prompt(session)
    names = ("target", "status", "strip", "page", "footer", "panel", "end")
    target, status, strip, body, footer, panel, end = (st.container(key=name) for name in names)

    with status:
        loading = st.container(key="loading")
    with loading:
        loaded = model_choice.load(session)
    notes: list[str] = []
    screen = None
    try:
        inputs, expected = prompt.read_prompt(loaded, session.choices, notes)
    except InputError as error:
        with body:
            show_hint(loaded, str(error))
    else:
        run = LIBRARY.run(loaded, inputs)
        screen = Screen(session, loaded, run.trace, expected)
        with target:
            show_target(screen)
        with body:
            script.run()
        with strip:
            show_tokens(screen, run)
        with panel:
            explanation.show(screen)
    with status:
        model_choice.show_notices(session, loaded, notes)
    with footer:
        navigation.footer(page)
    with end:
        finish(session, screen)


def show_prompt(session: Session) -> None:
    draw(
        "prompt",
        text=session.choices.text,
        most=MOST_CHARACTERS + 1,
        examples=examples_for(LIBRARY.offers[session.choices.model]),
        picker=model_choice.picker(session),
    )


def show_target(screen: Screen) -> None:
    if not screen.config.has_cross_attention:
        return
    choices = screen.choices
    languages = {name: f"English to {name}" for name in LANGUAGES} | {"none": "No task prefix"}
    own = "" if choices.target else screen.tokenizer.decode(screen.expected)
    field = controls.lines("Target", "target", choices.target)
    field["placeholder"] = f"{own}   (the model’s own; type here to use yours)"
    draw(
        "controls",
        key="target-row",
        controls=[controls.select("Task", "language", choices.language, languages), field],
    )


def show_hint(loaded: Loaded, hint: str) -> None:
    examples = examples_for(loaded.source)[:3]
    buttons = [controls.button(text, controls.choose(text=text)) for text, _ in examples]
    draw("message", title="Nothing to read yet", text=hint, buttons=buttons)


def show_tokens(screen: Screen, run: Pass) -> None:
    rows = [
        {
            "stack": stack,
            "labels": [visible(label) for label in screen.trace.labels_of(stack)],
            "chosen": screen.token if stack == screen.stack else None,
            "changes": {} if stack == screen.stack else {"part": stack},
        }
        for stack in screen.config.stacks
    ]
    device = {"cpu": "the CPU", "cuda": "the GPU (CUDA)", "mps": "the GPU (MPS)"}[
        screen.loaded.model.device.type
    ]
    count = len(screen.trace.ids)
    about = f"{count:,} token{'s' * (count != 1)} · {run.seconds * 1000:,.0f} ms on {device}"
    draw("strip", rows=rows, about=about, pass_number=run.number)


def finish(session: Session, screen: Screen | None) -> None:
    """Tell the browser that its events are drawn, and what the address bar should now say."""
    choices = session.choices
    session.actions.clear()  # any that are left were meant for a page that has been left
    layer, head = (screen.layer, screen.head) if screen else (choices.layer, choices.head)
    always = {"model": choices.model, "text": choices.text, "layer": str(layer), "head": str(head)}
    session.runs += 1
    draw(
        "bus",
        key=BUS,
        session=session.id,
        run=session.runs,
        handled=session.handled,
        parameters=always | choices.changed() | always,
        keep_going=screen is not None and screen.keep_going,
    )
