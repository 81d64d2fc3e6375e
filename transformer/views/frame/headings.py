"""Every page begins with its title and its tabs, even one that has failed to draw."""

from transformer.scene.scene import Scene, tab_among
from transformer.views.architecture.figure import breadcrumb
from transformer.views.common.source import FORMULA_FOLD
from transformer.views.components import Description, controls, describe, heading
from transformer.views.page import ScenePage
from transformer.views.visit import Visit


def with_whole_heading(
    drawn: list[Description], visit: Visit, scene: Scene | None
) -> list[Description]:
    """Fill in what the page left out of its `heading`."""
    has_heading = bool(drawn) and drawn[0]["view"] == "heading"
    given, *rest = drawn if has_heading else [heading(""), *drawn]
    page = visit.page
    usual = page.tabs
    if not scene and page.image_tabs is not None and visit.reads_images(visit.choices):
        usual = page.image_tabs
    tabs = usual if given["tabs"] is None else given["tabs"]
    switch = []
    if tabs:
        tab = given["tab"] or tab_among(tabs, visit.choices.view)
        switch.append(controls.segments("View", "view", tab, tabs))
    # The breadcrumb is a link to another page, which a saved file does not hold.
    has_breadcrumb = isinstance(page, ScenePage) and not visit.is_recording
    whole = describe(
        "heading",
        title=given["title"] or page.title,
        caption=given["caption"],
        tabs=switch,
        controls=given["controls"],
        formula=any(each.get("key") == FORMULA_FOLD for each in rest),
        model=given["model"] or (scene.loaded.full_title if scene else ""),
        here=breadcrumb(scene, page.path) if scene and has_breadcrumb else None,
    )
    return [whole, *rest]
