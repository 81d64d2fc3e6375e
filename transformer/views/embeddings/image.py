"""The Embeddings page for an image: the filters that turn each patch's pixels into a vector."""

from transformer.analysis import call
from transformer.model.patches import PatchEmbedding
from transformer.model.stack import Stack
from transformer.scene.scene import Scene, top
from transformer.trace.image import IMAGE_TOKENS, PROJECTED, PROJECTION
from transformer.views.common.patches import photo_of, position_name
from transformer.views.common.source import formula_and_code
from transformer.views.components import (
    Description,
    Views,
    controls,
    heading,
    overlay,
    picture,
    side_by_side,
    tiles,
)
from transformer.views.embeddings import image_words, pictures
from transformer.views.embeddings.choices import EmbeddingChoices
from transformer.views.host import Host

TABS = {"vectors": "Filters", "sum": "Patch + position", "similar": "Similarity"}
FILTERS = call("weight", f"{PROJECTION}.weight")
FILTERS_ACROSS, MAX_FILTERS = 8, 40
UPPER_HEIGHT, LOWER_HEIGHT, HEIGHT = 385, 140, 525
SUM_ROWS = 16


def liveliest_filters(scene: Scene) -> list[int]:
    """Those whose results differ most between the patches, with the liveliest first."""
    return top(scene.trace[PROJECTED].std(dim=0, correction=0).nan_to_num(), MAX_FILTERS)


def chosen_filter(scene: Scene, choices: EmbeddingChoices) -> int:
    if choices.filter < 0:
        return liveliest_filters(scene)[0]
    return min(choices.filter, scene.config.d_model - 1)


def filters(scene: Scene, chosen: int) -> Description:
    shown, count = liveliest_filters(scene), scene.config.d_model
    title = f"The {len(shown)} of its {count:,} filters that react most to this picture"
    if len(shown) == count:
        title = "Its filters"
    if chosen not in shown:
        shown[-1], title = chosen, f"The filters that react most, and last of all filter {chosen}"
    return tiles.tiles(
        picture.matrix(scene.numbers, FILTERS, rows=shown, title=title, id="filters"),
        [f"Filter {each}" for each in shown],
        across=FILTERS_ACROSS,
        tile_width=scene.config.patch_size,
        colouring="rgb",
        choice="filter",
        chosen=chosen,
        height=UPPER_HEIGHT,
        note="Each shows the pattern that it looks for. Mid-grey is a weight of 0.",
    )


def _filters_tab(scene: Scene, choices: EmbeddingChoices) -> Views:
    chosen, last = chosen_filter(scene, choices), scene.config.d_model - 1
    slider = controls.slider("Filter", "filter", chosen, last, minimum=0, of=EmbeddingChoices)
    yield heading(image_words.filters(scene, chosen), slider, tabs=TABS)
    title = f"How well each patch matches filter {chosen}"
    matches = overlay.per_patch(
        scene.numbers, PROJECTED, overlay.EACH_PATCH, chosen, title=title, id="filter-matches"
    )
    yield side_by_side(
        2,
        filters(scene, chosen),
        overlay.on_patches(photo_of(scene), matches, height=UPPER_HEIGHT, chosen=scene.token),
    )
    title = f"The vector of {position_name(scene, scene.token)}"
    title += ", with a bar for each filter" if scene.token else ", which is learned"
    vector = picture.vector(
        scene.numbers, IMAGE_TOKENS, scene.token, title=title, id="chosen-vector"
    )
    yield picture.row(vector, height=LOWER_HEIGHT)


def _sum_tab(scene: Scene, choices: EmbeddingChoices) -> Views:
    caption = image_words.addition(scene, pictures.first_dimension(scene, choices))
    yield heading(caption, pictures.dimension_control(scene, choices), tabs=TABS)
    yield pictures.addition(scene, choices, SUM_ROWS)


def _similarity_tab(scene: Scene, choices: EmbeddingChoices) -> Views:
    name, photo = call("cosine", len(scene.labels), IMAGE_TOKENS), photo_of(scene)
    title = "How alike the patches’ vectors are"
    cosines = picture.matrix(scene.numbers, name, chosen=scene.token, title=title, id="similarity")
    yield heading(image_words.similarity(scene, cosines.values[scene.token]), tabs=TABS)
    yield side_by_side(
        2,
        overlay.photograph(photo, "patches", "Point at a patch", height=HEIGHT, chosen=scene.token),
        overlay.by_reader(photo, cosines, "How alike each patch is to {}", height=HEIGHT),
    )


DRAW_TAB = {"vectors": _filters_tab, "sum": _sum_tab, "similar": _similarity_tab}


def draw(scene: Scene, choices: EmbeddingChoices, host: Host) -> Views:
    yield DRAW_TAB[scene.tab(TABS)](scene, choices)
    names = [PROJECTED, *pictures.parts_and_sum(scene)]
    steps = (PatchEmbedding.forward, PatchEmbedding.project, Stack.embed)
    yield formula_and_code(scene, host, names, *steps)
