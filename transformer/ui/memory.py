"""The choices that are not in the address. The browser keeps them: see assets/js/memory.js.

So a page is as it was left, after a reload or a restart of the server.
"""

from dataclasses import replace
from typing import TypedDict

from transformer.scene.choices import Choices
from transformer.scene.settings import Settings
from transformer.views.pages import PAGES
from transformer.views.visit import Visit


class Memory(TypedDict):
    pages: dict[str, dict[str, str]]  # each page's own choices, by its path
    shared: dict[str, str]  # the shared choices that the page on show has no use for
    basis: dict[str, str]  # the values that those choices depend on, such as the prompt


def memory_of(visit: Visit) -> Memory:
    unshown = visit.unshown_choices()
    chosen = visit.choices.changed() | {"text": visit.choices.text}
    shared = {name: value for name, value in chosen.items() if name in unshown}
    kept: list[Settings] = [Choices.from_link(shared), *visit.own_choices.values()]
    basis = {name for each in kept for name in each.depends_on()}.intersection(Choices.names())
    if basis & {"model"}:  # a name alone does not tell built or trained models apart
        basis |= {"recipe", "run"}
    pages = {path: changed for path, own in visit.own_choices.items() if (changed := own.changed())}
    return Memory(pages=pages, shared=shared, basis=visit.choices.spelled(sorted(basis)))


def _still_private(stored: Settings, visit: Visit) -> set[str]:
    """Of the private choices that the browser kept, those that stay so beside the link's own."""
    restored = replace(visit.own)
    restored.update(stored.spelled(stored.private()))
    return stored.private() & restored.private()


def recall(visit: Visit, memory: Memory, with_shown_page: bool) -> None:
    """Restore the choices that the browser kept, except those made for another prompt or model."""
    choices, unshown = visit.choices, visit.unshown_choices()
    wanted = {*Choices.names()} if with_shown_page else unshown
    shared = {name: value for name, value in memory["shared"].items() if name in wanted}
    choices.update(shared)
    basis = Choices.from_link(memory["basis"])
    changed = choices.with_dependents(basis.differences(choices).intersection(memory["basis"]))
    choices.forget_after(changed, keeping=set(Choices.names()).difference(shared))
    for page in PAGES:
        stored = memory["pages"].get(page.path)
        own = page.choices.from_link(stored if isinstance(stored, dict) else {})
        own.set_aside(own.forget_after(changed), basis)
        if with_shown_page or page is not visit.page:
            visit.own_choices[page.path] = own
        else:
            visit.own.update(own.spelled(visit.own.unshown(choices) | _still_private(own, visit)))
