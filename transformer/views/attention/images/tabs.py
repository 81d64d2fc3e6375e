"""The tabs of the Attention page for an image, and what each depends on."""

from transformer.analysis import call
from transformer.analysis.derived_reach import reach, rollout
from transformer.model.attention import Attention, attention_scores, masked_softmax
from transformer.scene.scene import Scene
from transformer.scene.selection import Suggestion
from transformer.views.attention.images import pictures, step_words, words
from transformer.views.attention.patterns import AttentionView
from transformer.views.attention.row import Row
from transformer.views.attention.steps import Steps
from transformer.views.common.patches import CLASS_TOKEN
from transformer.views.common.selectors import head_controls
from transformer.views.common.source import formula_and_code
from transformer.views.components import (
    Description,
    Views,
    button,
    choose,
    controls,
    further,
    heading,
    picture,
    side_by_side,
    tables,
)
from transformer.views.host import Host
from transformer.views.page import Depends

TABS = {
    "heads": "All heads",
    "matrix": "Matrix",
    "steps": "Step by step",
    "distance": "Distance",
    "rollout": "Rollout",
}
READS = "What {} reads"


def _attention_code(scene: Scene, host: Host) -> Description | None:
    names = scene.names("attn", "q", "k", "v", "scores", "pattern", "z", "out")
    return formula_and_code(scene, host, names, Attention.forward, attention_scores, masked_softmax)


def _heads_tab(view: AttentionView, host: Host) -> Views:
    scene = view.scene
    drawn = pictures.one_head(scene)
    caption = words.all_heads(scene, drawn.values, host.is_recording)
    yield heading(caption, *head_controls(scene), tabs=TABS)
    yield side_by_side(
        3,
        pictures.pointer(scene),
        pictures.over_the_photo(scene, drawn, READS),
        pictures.thumbnails(scene),
    )
    if reason := words.recurring_dots(scene):
        yield tables.note(reason)
    yield _attention_code(scene, host)


def _matrix_tab(view: AttentionView, host: Host) -> Views:
    scene = view.scene
    drawn, matrix = pictures.one_head(scene), view.pattern()
    # With so many keys nearly every share is small, and a scale that ran to 100% would be blank.
    matrix.scale = picture.scale_for(matrix.values, "positive")
    caption = words.matrix(scene, drawn.values, host.is_recording)
    yield heading(caption, *head_controls(scene), tabs=TABS)
    yield side_by_side(
        [9, 12, 9],
        pictures.pointer(scene),
        picture.row(matrix, height=pictures.HEIGHT),
        pictures.over_the_photo(scene, drawn, READS),
    )
    yield _attention_code(scene, host)


def _steps_tab(view: AttentionView, host: Host) -> Views:
    scene = view.scene
    row = Row(view, view.pattern(), is_saved=False)
    caption = step_words.StepCaptions(row).chosen()
    yield heading(caption, view.formula(), *head_controls(scene), tabs=TABS)
    steps = Steps(view, row if row.is_finite else None)
    yield steps.control()
    first, *later = steps.shown()
    yield first
    yield further(*later) if later else None
    yield _attention_code(scene, host)


def _distance_tab(view: AttentionView, host: Host) -> Views:
    scene = view.scene
    distances = pictures.Distances(scene)
    yield heading(words.distance(distances), *head_controls(scene), tabs=TABS)
    yield side_by_side(
        [12, 9, 9],
        distances.chart(),
        pictures.pointer(scene),
        pictures.over_the_photo(scene, pictures.one_head(scene), READS),
    )
    heads = {"nearest": distances.nearest, "farthest": distances.farthest}
    yield controls.row(
        *(
            button(f"Show the head that looks {how}", choose(layer=layer, head=head))
            for how, (layer, head) in heads.items()
        )
    )
    pattern = pictures.pattern_name(scene, scene.layer)
    names = [call("reach", pattern), call("mean_reach", pattern)]
    yield formula_and_code(scene, host, names, reach)


def _rollout_tab(view: AttentionView, host: Host) -> Views:
    scene = view.scene
    drawn, last = pictures.rolled_out(scene), pictures.last_layer(scene)
    yield heading(words.rollout(scene, drawn.values), tabs=TABS)
    yield side_by_side(
        3,
        pictures.pointer(scene),
        pictures.over_the_photo(scene, drawn, "Through all layers: {}"),
        pictures.over_the_photo(scene, last, "The last layer alone: {}"),
    )
    yield tables.note(f"{words.LIMITS_OF_ROLLOUT} {words.odd_squares(scene, last.values)}".strip())
    yield formula_and_code(scene, host, [drawn.name], rollout)


DRAW_TAB = {
    "heads": _heads_tab,
    "matrix": _matrix_tab,
    "steps": _steps_tab,
    "distance": _distance_tab,
    "rollout": _rollout_tab,
}


def draw(view: AttentionView, host: Host) -> Views:
    return DRAW_TAB[view.scene.tab(TABS)](view, host)


def suggest(scene: Scene) -> Suggestion:
    """Rollout is about the class token. The other tabs begin with a patch that shows something."""
    if scene.tab(TABS) == "rollout":
        return Suggestion({scene.stack: CLASS_TOKEN}, purpose="rollout")
    return Suggestion({scene.stack: pictures.busiest_patch(scene)})


def dependencies(scene: Scene) -> dict[str, Depends]:
    """An overlay holds every row, so the chosen patch only marks one."""
    tab = scene.tab(TABS)
    if tab == "steps":
        return {}
    if tab == "rollout":
        parts = ("heading", "photograph", "rollout", "last-layer", "note")
        return dict.fromkeys(parts, Depends.ON_TOKEN)
    return {
        "photograph": Depends.ON_TOKEN,
        **dict.fromkeys(("heading", "controls", "note", "head-distances"), Depends.ON_HEAD),
        **dict.fromkeys(("patch-reads", "pattern", "all-heads"), Depends.ON_EACH_APART),
    }
