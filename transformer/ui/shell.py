"""What surrounds every page: the menu, the prompt, the tokens and the explanation panel."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from transformer.analysis.breaking import first_overflow
from transformer.errors import InputError
from transformer.paths import ASSETS
from transformer.trace.recording import LONG_TEXT
from transformer.ui import bridge, navigation
from transformer.ui.bridge import show
from transformer.ui.lessons import editor, player
from transformer.ui.models import picker, variants
from transformer.ui.models.cache import MODELS
from transformer.ui.server.access import note_who_runs_the_page
from transformer.ui.state import by_hand, explanation
from transformer.ui.state.session import BUS, SCENE, PageState, Session, begin_run
from transformer.ui.state.visitor import current_visitor
from transformer.ui.work import allocator
from transformer.ui.work.accelerator import ACCELERATOR
from transformer.ui.work.limits import is_own_computer
from transformer.ui.work.scheduler import SCHEDULER
from transformer.views import opening, prompt_rows
from transformer.views.architecture import you_are_here
from transformer.views.choices.settings import MOST_CHARACTERS
from transformer.views.components.description import CannotShow, Description, describe, message
from transformer.views.examples import examples_for, opening_for
from transformer.views.models import BY_HAND, LoadedModel
from transformer.views.pages import Page
from transformer.views.scene import Scene
from transformer.views.selection import Suggestion

Places = dict[str, DeltaGenerator]
PLACES = ("lesson", "target", "status", "strip", "page", "footer", "panel", "end")


@dataclass
class Held(PageState):
    suggestion: Suggestion | None = None


def run() -> None:
    note_who_runs_the_page()
    session = begin_run(current_visitor)
    if not session.runs:  # the browser keeps these, and would set its icon anew each time
        st.set_page_config(layout="wide", page_icon=str(ASSETS / "icon.svg"))
    with SCHEDULER.answering(in_background=session.goes_on_by_itself):
        answer(session)


def answer(session: Session) -> None:
    editor.answer_clicks(session)
    player.follow(session)
    page, script = navigation.route(session)
    picker.settle(session)
    if not session.has_own_text:
        open_with_example(session, page)
    bridge.begin_run()
    show(navigation.menu(page, session))
    with st.container(key="prompt"):
        show(None if page.stands_alone else prompt(session, page))

    # Places are reserved in screen order, then filled as what they show becomes known.
    places = {name: st.container(key=name) for name in PLACES}
    try:
        (show_alone if page.stands_alone else show_page)(session, page, script, places)
        if scene := SCENE.get():
            with places["panel"]:
                show(explanation.panel(session, scene))
        with places["lesson"]:
            show(player.words(session, page, scene), editor.described(session, page, scene))
    except Exception:
        with places["end"]:
            finish(session, None)  # or the browser would wait for an answer for ever
        raise
    with places["footer"]:
        show(navigation.footer(page, session))
    with places["end"]:
        finish(session, scene)
    if scene and len(scene.trace.ids) > LONG_TEXT:
        allocator.return_free_memory()


def open_with_example(session: Session, page: Page) -> None:
    choices, example = session.choices, opening_for(variants.source_of(session.choices))
    choices.text = example.text
    if example.head and not (session.has_own_head or page.stands_alone or page.has_own_model):
        choices.layer, choices.head = example.head


def run_script(run: Callable[[], object]) -> None:
    try:
        run()
    except CannotShow as instead:
        show(instead.description)
    except InputError as error:
        show(message("This cannot be shown", str(error)))


def show_alone(session: Session, page: Page, script: st.Page, places: Places) -> None:
    with places["status"]:
        picker.show_notices(session, None, [], None)
    with places["page"]:
        run_script(script.run)


def model_for(session: Session, page: Page) -> LoadedModel:
    if not page.has_own_model:
        return picker.load(session)
    by_hand.apply_edits(session)
    return variants.chosen(opening.as_read_by(page, session.choices))


def open_scene(session: Session, page: Page, loaded: LoadedModel, notes: list[str]) -> Scene:
    """After the clicks that the page answers from its numbers."""
    clicks = session.take(*page.actions)
    while True:
        notes.clear()
        scene = opening.open_scene(page, loaded, session.choices, notes)
        session.shown_stack = scene.stack
        session.choices.pin_token(scene.stack)
        if not clicks:
            return as_suggested(session, page, scene)
        with suppress(InputError):  # the page says what stands in the way
            session.choose(page.actions[clicks.pop(0)[0]](scene))


def as_suggested(session: Session, page: Page, scene: Scene) -> Scene:
    fresh, held = page.suggest(scene), session.state(Held)
    if not (
        held.suggestion and fresh.holds_while and fresh.holds_while == held.suggestion.holds_while
    ):
        held.suggestion = fresh
    scene = opening.with_suggestion(scene, held.suggestion)
    return replace(scene, whereabouts=you_are_here(scene, page.path))


def show_page(session: Session, page: Page, script: st.Page, places: Places) -> None:
    loading, notes = places["status"].container(key="loading"), list[str]()
    with loading, nullcontext() if session.is_typing else st.spinner("Loading the model…"):
        loaded = model_for(session, page)
    try:
        SCENE.set(scene := open_scene(session, page, loaded, notes))
    except InputError as error:
        with places["status"]:
            picker.show_notices(session, loaded, notes, None)
        with places["page"]:
            name = "hand_text" if page.has_own_model else "text"
            show(prompt_rows.hint(loaded, str(error), name, getattr(session.choices, name)))
        return
    with places["strip"]:
        show(token_strip(scene, page))
    if scene.config.has_cross_attention and not page.has_own_model:
        with places["target"]:
            show(prompt_rows.target_row(scene, page, session.choices))
    with places["page"]:
        run_script(script.run)
    with places["status"]:
        picker.show_notices(session, loaded, notes, first_overflow(scene.trace))


def prompt(session: Session, page: Page) -> Description:
    name = "hand_text" if page.has_own_model else "text"
    source = MODELS.offers[BY_HAND] if page.has_own_model else variants.source_of(session.choices)
    return describe(
        "prompt",
        name=name,
        text=getattr(session.choices, name),
        most=MOST_CHARACTERS + 1,
        examples=examples_for(source),
        picker=None if page.has_own_model else picker.picker(session),
    )


def token_strip(scene: Scene, page: Page) -> Description:
    kind = ACCELERATOR.device_of(scene.loaded.model.network).type.upper()
    device, count = "the CPU" if kind == "CPU" else f"the GPU ({kind})", len(scene.trace.ids)
    tokens = f"{count:,} token{'s' * (count != 1)}"
    if not is_own_computer():  # passes are shared: their cost tells how another's text begins
        return prompt_rows.token_strip(scene, page, f"{tokens} · on {device}", None)
    run = MODELS.timed_trace(scene.loaded, scene.trace.inputs)
    tokens += f", {count - run.reused:,} run anew" if run.reused else ""
    about = f"{tokens} · {run.seconds * 1000:,.0f} ms on {device}"
    return prompt_rows.token_strip(scene, page, about, run.number)


def finish(session: Session, scene: Scene | None) -> None:
    """Tell the browser that its events are drawn, and what the address bar should now say."""
    choices = session.choices
    session.actions.clear()  # any that are left were meant for a page that has been left
    if scene and scene.loaded.source.name == choices.model:
        choices = replace(choices, layer=scene.layer, head=scene.head)
    session.runs += 1
    report = {"session": session.id, "run": session.runs, "handled": session.handled}
    link, keeps_going = choices.link(session.shown_stack), session.keeps_going and bool(scene)
    show(describe("bus", key=BUS, **report, parameters=link, keep_going=keeps_going))
