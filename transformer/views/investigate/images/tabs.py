"""The tabs of the Investigate page for an image."""

from collections.abc import Callable
from functools import cache

from transformer.analysis import PROBABILITIES
from transformer.analysis.tampering import shuffled_order, tampered
from transformer.scene.scene import Scene
from transformer.views.common.captions import heading_or
from transformer.views.common.patches import photo_of
from transformer.views.common.refusals import require_output
from transformer.views.common.source import formula_and_code
from transformer.views.components import (
    Caption,
    Description,
    Views,
    button,
    choose,
    notice,
    notices,
    overlay,
    side_by_side,
    tables,
)
from transformer.views.host import Host
from transformer.views.investigate import depths, questions, target
from transformer.views.investigate.choices import InvestigateChoices
from transformer.views.investigate.images import covering, words
from transformer.views.investigate.lens import Lens

# Taking words away and comparing sentences have no meaning here, so they are not offered.
TABS = {"cover": "Cover or shuffle"} | {
    tab: questions.TABS[tab] for tab in ("lens", "attribution", "ablation")
}
PURPOSE = "Each tab is an experiment that shows something of how the model labels a picture."
HEIGHT = 520


def heading(scene: Scene, caption: Callable[[], Caption]) -> Description:
    def checked() -> Caption:
        require_output(scene)
        return caption()

    return heading_or(PURPOSE, checked) | {"tabs": TABS}


def original_notice(choices: InvestigateChoices) -> Description | None:
    """For the other tabs, whose numbers would seem to contradict those of a changed picture."""
    if not (choices.covered or choices.shuffle):
        return None
    text = "This tab reads the original picture, with nothing covered or shuffled."
    return notices(notice(text, button("Back to your version", choose(view="cover"))))


def cover_tab(scene: Scene, choices: InvestigateChoices, host: Host) -> Views:
    goal = cache(lambda: target.goal_of(scene, choices, "cover"))
    changed = cache(lambda: covering.Covering(scene, choices))
    yield heading(scene, lambda: words.cover_or_shuffle(changed(), goal()))
    require_output(scene)
    yield covering.control_row(scene, choices)
    original = overlay.photograph(photo_of(scene), "photograph", "The original", height=260)
    yield side_by_side(
        [2, 4, 5], original, changed().canvas(HEIGHT), changed().effect(goal(), HEIGHT)
    )
    yield formula_and_code(scene, host, [PROBABILITIES], shuffled_order, tampered)


def by_layer(lens: Lens, height: int) -> Description:
    """The label is read at one position only, so the lens is a list and not a grid."""
    scene, (position, answer, _) = lens.scene, lens.goal

    def row(depth: str, label: int) -> Description:
        name = f"lens({depth},{PROBABILITIES})"
        return tables.row(
            depths.named(depth),
            tables.token(scene.trace.output_label(label)),
            tables.traced(scene.numbers, name, position, label, full=1),
            chosen=label == answer,
        )

    rows = [*map(row, lens.streams, lens.best[0][:, 0].tolist())]
    headers = ["stopped after layer", "best guess", "probability"]
    return tables.table("lens", "The best guess after each layer", headers, rows, height)
