"""The Positions page for an image: what the position vectors know about rows and columns."""

from transformer.analysis import call
from transformer.model.stack import Stack
from transformer.scene.scene import Scene, top
from transformer.views.common.patches import capitalized, photo_of, position_name
from transformer.views.common.refusals import does_not_apply, require_part
from transformer.views.common.source import formula_and_code
from transformer.views.components import (
    Views,
    controls,
    heading,
    overlay,
    picture,
    side_by_side,
    tiles,
)
from transformer.views.host import Host
from transformer.views.positions import image_words
from transformer.views.positions.choices import PositionChoices

TABS = {"similar": "Rows and columns", "waves": "Dimensions"}
POSITIONS = "encoder.embed.position"
HEIGHT = 525
DIMENSIONS_ACROSS, MAX_DIMENSIONS = 7, 42


def _similarity_tab(scene: Scene, choices: PositionChoices) -> Views:
    numbers, patches = scene.numbers, range(1, len(scene.labels))
    name, (_, columns) = call("cosine", len(scene.labels), POSITIONS), scene.config.patch_grid
    title = "Each position, compared with all the others"
    every = picture.matrix(numbers, name, rows=patches, columns=patches, title=title, id="own")
    yield heading(image_words.similarity(scene, every.values), tabs=TABS)
    title = f"How alike each position is to that of {position_name(scene, scene.token)}"
    one = overlay.per_patch(
        numbers, name, scene.token, overlay.EACH_PATCH, title=title, id="chosen-position"
    )
    every.scale = one.scale = picture.Scale("signed", 1, 1, ends=("opposite", "the same"))
    grid_of_grids = tiles.tiles(
        every,
        [capitalized(position_name(scene, at)) for at in patches],
        across=columns,
        tile_width=columns,
        colouring="shared",
        choice=f"{scene.stack}_token",
        chosen=scene.token,
        height=HEIGHT,
        has_axes=True,
    )
    yield side_by_side(2, grid_of_grids, overlay.on_patches(photo_of(scene), one, height=HEIGHT))


def liveliest_dimensions(scene: Scene) -> list[int]:
    """Those that differ most between the patches' positions, with the liveliest first."""
    return top(scene.trace[POSITIONS][1:].std(dim=0, correction=0).nan_to_num(), MAX_DIMENSIONS)


def chosen_dimension(scene: Scene, choices: PositionChoices) -> int:
    if choices.grid_dimension < 0:
        return liveliest_dimensions(scene)[0]
    return min(choices.grid_dimension, scene.config.d_model - 1)


def _dimensions_tab(scene: Scene, choices: PositionChoices) -> Views:
    numbers, count, (_, columns) = scene.numbers, scene.config.d_model, scene.config.patch_grid
    shown, chosen = liveliest_dimensions(scene), chosen_dimension(scene, choices)
    title = f"The {len(shown)} of the {count:,} dimensions that vary most"
    if len(shown) == count:
        title = "Every dimension"
    if chosen not in shown:
        shown[-1], title = chosen, f"The dimensions that vary most, and last of all {chosen}"
    patches = range(1, len(scene.labels))
    every = picture.matrix(
        numbers, POSITIONS, rows=patches, columns=shown, flip=True, title=title, id="dimensions"
    )
    title = f"Dimension {chosen} at each position"
    one = overlay.per_patch(
        numbers, POSITIONS, overlay.EACH_PATCH, chosen, title=title, id="chosen-dimension"
    )
    slider = controls.slider(
        "Dimension", "grid_dimension", chosen, count - 1, minimum=0, of=PositionChoices
    )
    yield heading(image_words.dimension(scene, chosen, one.values[0, 1:]), slider, tabs=TABS)
    little_pictures = tiles.tiles(
        every,
        [f"Dimension {each}" for each in shown],
        across=DIMENSIONS_ACROSS,
        tile_width=columns,
        colouring="each",
        choice="grid_dimension",
        chosen=chosen,
        height=HEIGHT,
        note="Each has its own scale.",
    )
    yield side_by_side(2, little_pictures, overlay.on_patches(photo_of(scene), one, height=HEIGHT))


DRAW_TAB = {"similar": _similarity_tab, "waves": _dimensions_tab}


def draw(scene: Scene, choices: PositionChoices, host: Host) -> Views:
    if POSITIONS not in scene.trace:
        yield heading("This model adds no vector to a patch to say where it is.", tabs={})
        if scene.config.positions == "none":
            require_part(scene, "positions")
        why = "It works the order of the patches into its attention instead."
        raise does_not_apply(scene, "There is no table of positions", why, "vit")
    yield DRAW_TAB[scene.tab(TABS)](scene, choices)
    names = [POSITIONS, call("cosine", len(scene.labels), POSITIONS)]
    yield formula_and_code(scene, host, names, Stack.embed)
