"""A page as it would be for the other heads or layers, so that a slider need not wait for them.

assets/js/ahead.js asks for these, and shows one until the server's own answer arrives.
"""

from collections.abc import Callable
from dataclasses import replace

from transformer.ui.bridge.layout import into
from transformer.ui.state.session import SCENE, Session
from transformer.ui.work.scheduler import SCHEDULER
from transformer.views import opening
from transformer.views.components.description import Description, describe
from transformer.views.pages import BY_PATH
from transformer.views.scene import Scene, window

MOST_TOKENS, MOST_PAGES = 128, 32


def is_offered(session: Session, scene: Scene | None) -> bool:
    """It is a courtesy, so nobody else is made to wait for it."""
    is_short = scene is not None and len(scene.labels) <= MOST_TOKENS
    return BY_PATH[session.path].looks_ahead and is_short and not SCHEDULER.has_queue


def pages(session: Session, scene: Scene, run_page: Callable[[], None]) -> list[Description]:
    if not (asked := [along for _, along in session.take("look_ahead")]):
        return []
    heads = window(scene.config.n_heads, scene.head, MOST_PAGES) if "head" in asked else ()
    layers = window(scene.depth, scene.layer, MOST_PAGES) if "layer" in asked else ()
    selections = [replace(scene.selection, head=head) for head in heads]
    selections += [replace(scene.selection, layer=layer) for layer in layers]
    made = []
    for selection in selections:
        if not is_offered(session, scene):
            break
        choices = replace(scene.choices, layer=selection.layer, head=selection.head)
        made.append(page := describe("place", key=f"{choices.layer}.{choices.head}", items=[]))
        SCENE.set(opening.changed(scene, choices=choices, selection=selection))
        with into(page["items"]):
            run_page()
    SCENE.set(scene)
    return made
