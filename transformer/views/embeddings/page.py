"""The Embeddings page."""

from transformer.errors import InputError
from transformer.model.linear import Embedding
from transformer.model.stack import Stack
from transformer.scene.scene import Scene
from transformer.scene.selection import Suggestion
from transformer.views.common.selectors import stack_control
from transformer.views.common.shown_patch import suggest_patch
from transformer.views.common.source import formula_and_code
from transformer.views.components import Description, Views, heading, picture, side_by_side
from transformer.views.embeddings import image, neighbours, pictures, word_arithmetic, words
from transformer.views.embeddings.choices import EmbeddingChoices
from transformer.views.host import Host
from transformer.views.page import ScenePage

TABS = {
    "vectors": "Vectors",
    "words": "Word arithmetic",
    "sum": "Token + position",
    "similar": "Similarity",
    "map": "Map",
}


def _formula(scene: Scene, host: Host, names: list[str]) -> Description | None:
    return formula_and_code(scene, host, names, Embedding.forward, Stack.embed)


def _vectors_tab(scene: Scene, choices: EmbeddingChoices, host: Host) -> Views:
    near = neighbours.nearest(scene)
    yield heading(words.vectors(scene, near), *stack_control(scene))
    listed = neighbours.table(scene, near, with_ids=False)
    yield side_by_side([2, 5], listed, pictures.vectors(scene))
    yield _formula(scene, host, pictures.parts_and_sum(scene))


def _words_tab(scene: Scene, choices: EmbeddingChoices, host: Host) -> Views:
    typed = word_arithmetic.sum_on_show(scene, choices)
    try:
        sums = word_arithmetic.Arithmetic(scene, typed)
    except InputError:  # the field stays, so that the sum can be put right
        yield heading("Words are vectors (lists of numbers), so they can be added and subtracted.")
        yield word_arithmetic.field(typed)
        raise
    yield heading(words.arithmetic(sums))
    yield word_arithmetic.field(typed)
    yield side_by_side(
        [9, 9, 10],
        sums.table(490),
        sums.plane(490),
        word_arithmetic.scoreboard(scene, choices, 490),
    )
    yield _formula(scene, host, [sums.sum, sums.name])


def _sum_tab(scene: Scene, choices: EmbeddingChoices, host: Host) -> Views:
    caption = words.addition(scene, pictures.first_dimension(scene, choices))
    yield heading(caption, *stack_control(scene), pictures.dimension_control(scene, choices))
    yield pictures.addition(scene, choices)
    yield _formula(scene, host, pictures.parts_and_sum(scene))


def _similarity_tab(scene: Scene, choices: EmbeddingChoices, host: Host) -> Views:
    cosines = pictures.similarity(scene)
    yield heading(words.similarity(scene, cosines), *stack_control(scene))
    listed = neighbours.table(scene, neighbours.nearest(scene))
    yield side_by_side([3, 2], picture.row(cosines, height=525), listed)
    yield _formula(scene, host, [f"neighbours({pictures.parts_and_sum(scene)[0]})"])


def _map_tab(scene: Scene, choices: EmbeddingChoices, host: Host) -> Views:
    alike = pictures.most_alike(scene, pictures.similarity(scene, pictures.MAX_ON_MAP))
    yield heading(words.flat_map(scene, alike), *stack_control(scene))
    yield pictures.flat_map(scene, alike)
    yield _formula(scene, host, [f"projection({pictures.parts_and_sum(scene)[0]})"])


DRAW_TAB = {
    "vectors": _vectors_tab,
    "words": _words_tab,
    "sum": _sum_tab,
    "similar": _similarity_tab,
    "map": _map_tab,
}


def draw(scene: Scene, choices: EmbeddingChoices, host: Host) -> Views:
    draw_tab = image.draw if scene.config.reads_images else DRAW_TAB[scene.tab(TABS)]
    yield draw_tab(scene, choices, host)


def suggest(scene: Scene, choices: EmbeddingChoices) -> Suggestion:
    return suggest_patch(scene) if scene.config.reads_images else neighbours.suggest(scene, choices)


PAGE = ScenePage(
    path="embeddings",
    choices=EmbeddingChoices,
    draw=draw,
    tabs=TABS,
    image_tabs=image.TABS,
    suggest=suggest,
)
