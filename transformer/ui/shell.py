"""What surrounds every page: the menu, the prompt, the tokens and the explanation panel."""

from contextlib import suppress

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from transformer.analysis.breaking import first_overflow
from transformer.errors import InputError
from transformer.paths import ASSETS
from transformer.text.labels import visible
from transformer.trace.recording import LONG_TEXT
from transformer.ui.work import allocator
from transformer.ui import bridge
from transformer.views.components import controls
from transformer.ui.lessons import player
from transformer.ui.models import picker
from transformer.ui import navigation
from transformer.views import prompt
from transformer.ui.work import streaming
from transformer.ui.models import variants
from transformer.ui.state import session as sessions
from transformer.ui.work.accelerator import ACCELERATOR
from transformer.ui.bridge import draw
from transformer.views.choices import LANGUAGES
from transformer.views.examples import examples_for
from transformer.views.examples import opening_for
from transformer.ui.models.cache import MODELS
from transformer.ui.models.cache import Pass
from transformer.ui.work.limits import limits
from transformer.views.models import LoadedModel
from transformer.views.pages import Page
from transformer.ui.reading import Reading, model_for, read
from transformer.views.scene import Screen
from transformer.ui.state.session import BUS
from transformer.ui.state.session import Session
from transformer.views.choices.settings import MOST_CHARACTERS
from transformer.ui.work.scheduler import SCHEDULER
from transformer.views import explanation

PLACES = ("lesson", "target", "status", "strip", "page", "footer", "panel", "end")


def run() -> None:
    session = sessions.begin_run()
    if not session.runs:  # the browser keeps these, and would set its icon anew each time
        st.set_page_config(layout="wide", page_icon=str(ASSETS / "icon.svg"))
    with SCHEDULER.answering(patiently=session.goes_on_by_itself):
        answer(session)


def answer(session: Session) -> None:
    player.follow(session)
    page, script = navigation.route(session)
    picker.settle(session)
    if not session.has_own_text:
        session.choices.text = opening_for(variants.source_of(session.choices))
    reading = read_ahead(session, page)
    bridge.begin_run()
    navigation.menu(page, session)
    with st.container(key="prompt"):
        if not page.stands_alone:
            show_prompt(session, page.has_own_model)

    # Places are reserved in screen order, then filled as what they show becomes known.
    places = {name: st.container(key=name) for name in PLACES}
    try:
        if page.stands_alone:
            screen = show_alone(session, page, script, places)
        else:
            screen = show_page(session, page, script, places, reading)
        with places["lesson"]:
            player.show(session, page, screen)
    except Exception:
        with places["end"]:
            finish(session, None)  # or the browser would wait for an answer for ever
        raise
    with places["footer"]:
        navigation.footer(page)
    with places["end"]:
        finish(session, screen)
    if screen and len(screen.trace.ids) > LONG_TEXT:
        allocator.return_free_memory()


def run_script(script: st.Page) -> None:
    try:
        script.run()
    except picker.MissingPart:
        pass
    except InputError as error:
        draw("message", title="This cannot be shown", text=str(error), buttons=[])


def show_alone(
    session: Session, page: Page, script: st.Page, places: dict[str, DeltaGenerator]
) -> Screen | None:
    Screen.forget()
    with places["status"]:
        picker.show_notices(session, None, [], None)
    with places["page"]:
        run_script(script)
    if screen := Screen.made():
        with places["panel"]:
            explanation.show(screen)
    return screen


def read_ahead(session: Session, page: Page) -> Reading | None:
    """For a key press, run the model before sending anything for the browser to draw.

    They often share a processor, and a pass waits at every step for its slowest core.
    """
    if session.is_typing and not page.stands_alone:
        with suppress(Exception):  # it will be met again where the page can show it
            return read(session, page, model_for(session, page))
    return None


def show_page(
    session: Session,
    page: Page,
    script: st.Page,
    places: dict[str, DeltaGenerator],
    reading: Reading | None = None,
) -> Screen | None:
    loading = places["status"].container(key="loading")
    if reading is None:
        with loading, st.spinner("Loading the model…"):
            loaded = model_for(session, page)
        reading = read(session, page, loaded)
    loaded, run, notes = reading.loaded, reading.run, reading.notes
    if run is None:
        with places["status"]:
            picker.show_notices(session, loaded, notes, None)
        with places["page"]:
            typed = session.choices.hand_text if page.has_own_model else session.choices.text
            show_hint(loaded, reading.hint, page.has_own_model, is_empty=not typed.strip())
        return None

    screen = Screen(session, loaded, run.trace, reading.expected)
    if screen.config.has_cross_attention and not page.has_own_model:
        with places["target"]:
            show_target(screen, page.takes_target(session.choices.view))
    with places["page"]:
        run_script(script)
    if refusal := streaming.why_wait(session, screen.keep_going):
        session.kept["playing"], session.problem = False, refusal
        st.rerun()
    with places["status"]:
        picker.show_notices(session, loaded, notes, first_overflow(screen.trace))
    with places["strip"]:  # after the page, which may have chosen the most telling token
        show_tokens(screen, run)
    with places["panel"]:
        explanation.show(screen)
    return screen


def show_prompt(session: Session, is_by_hand: bool) -> None:
    name = "hand_text" if is_by_hand else "text"
    draw(
        "prompt",
        name=name,
        text=getattr(session.choices, name),
        most=MOST_CHARACTERS + 1,
        examples=examples_for(
            MODELS.offers["by-hand"] if is_by_hand else variants.source_of(session.choices)
        ),
        picker=None if is_by_hand else picker.picker(session),
    )


def show_target(screen: Screen, takes_target: bool) -> None:
    choices = screen.choices
    languages = {name: f"English to {name}" for name in LANGUAGES} | {"none": "No task prefix"}
    own = "" if choices.target else screen.tokenizer.decode(screen.expected)
    field = controls.lines("Target", "target", choices.target)
    field["placeholder"] = f"{own}   (the model’s own; type here to use yours)"
    task = controls.select("Task", "language", choices.language, languages)
    row = [task] if prompt.takes_tasks(screen.loaded) else []
    if takes_target:
        reset = controls.button("Use the model’s own", controls.choose(target=""))
        row += [field, reset] if choices.target else [field]
    draw("controls", key="target-row", controls=row)


def show_hint(loaded: LoadedModel, hint: str, is_by_hand: bool, is_empty: bool = True) -> None:
    name = "hand_text" if is_by_hand else "text"
    examples = examples_for(loaded.source)[:3]
    buttons = [controls.button(text, controls.choose(**{name: text})) for text, _ in examples]
    title = "Nothing to read yet" if is_empty else "The model cannot read this"
    draw("message", title=title, text=hint, buttons=buttons)


def show_tokens(screen: Screen, run: Pass) -> None:
    rows = [
        {
            "stack": stack,
            "labels": [visible(label) for label in screen.trace.labels_of(stack)[:most]],
            "chosen": screen.token if stack == screen.stack else None,
            "changes": {} if stack == screen.stack else {"part": stack},
        }
        for stack in screen.config.stacks
        if (most := screen.strip_lengths.get(stack)) != 0
    ]
    kind = ACCELERATOR.device_of(screen.loaded.model.network).type.upper()
    device = "the CPU" if kind == "CPU" else f"the GPU ({kind})"
    count = len(screen.trace.ids)
    tokens = f"{count:,} token{'s' * (count != 1)}"
    if limits().is_classroom:  # passes are shared: their cost tells how another's text begins
        draw("strip", rows=rows, about=f"{tokens} · on {device}", pass_number=None)
        return
    tokens += f", {count - run.reused:,} run anew" if run.reused else ""
    about = f"{tokens} · {run.seconds * 1000:,.0f} ms on {device}"
    draw("strip", rows=rows, about=about, pass_number=run.number)


def finish(session: Session, screen: Screen | None) -> None:
    """Tell the browser that its events are drawn, and what the address bar should now say."""
    choices = session.choices
    session.actions.clear()  # any that are left were meant for a page that has been left
    layer, head = (
        (screen.layer, screen.head)
        if screen and screen.loaded.source.name == choices.model
        else (choices.layer, choices.head)
    )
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
