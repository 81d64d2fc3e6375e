"""What each part of the Attention page depends on, so that a saved file need not record pairs."""

from transformer.scene.scene import Scene
from transformer.views.attention.choices import AttentionChoices
from transformer.views.attention.images import tabs as image_tabs
from transformer.views.attention.patterns import MAX_LINES, TABS, AttentionView
from transformer.views.attention.steps import Steps
from transformer.views.page import Depends

# In a saved file, the caption does not follow the marked token: see row.py.
WORDS_AND_CONTROLS = ("heading", "controls", "notices", "note", "spans")
STEP_TITLES = ("step-1", "step-2", "step-3", "step-4")
# The bars under step 2 are missing on purpose: they show the chosen token's row of one head.
STEP_PICTURES = (
    *("queries", "rotated-queries", "keys", "rotated-keys", "values"),
    *("dot-products", "scores", "mask", "softmax"),
    *("pattern", "values-to-blend", "blended-values"),
    *("concatenated", "output-matrix", "output"),
)


def dependencies(scene: Scene, choices: AttentionChoices) -> dict[str, Depends]:
    """The token only marks a row, until the text is so long that it chooses which rows show."""
    if scene.config.reads_images:
        return image_tabs.dependencies(scene)
    view = AttentionView(scene, choices)
    marked: list[str] = []
    if scene.tab(TABS) == "steps":
        steps, key_count = Steps(view), len(scene.trace.ids_of(view.key_stack))
        if len(steps.queries) == len(scene.labels) and len(steps.keys) == key_count:
            marked += STEP_PICTURES
    else:
        marked.append("pattern")
        if max(view.pattern().values.shape) <= MAX_LINES:
            marked.append("lines")
    unmarked = (*WORDS_AND_CONTROLS, *STEP_TITLES, "all-heads", "ranked-heads")
    return dict.fromkeys(unmarked, Depends.ON_HEAD) | dict.fromkeys(marked, Depends.ON_EACH_APART)
