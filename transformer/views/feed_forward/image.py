"""The Feed-forward page for an image, where a neuron's activations can be laid over the picture."""

from collections.abc import Callable

from torch import Tensor

from transformer.scene.scene import Scene, top
from transformer.views.common.patches import photo_of
from transformer.views.common.selected import layer_stamp
from transformer.views.common.selectors import layer_controls
from transformer.views.components import (
    Description,
    Views,
    button,
    choose,
    heading,
    overlay,
    picture,
    side_by_side,
    stamped,
    tables,
    tiles,
)
from transformer.views.feed_forward import image_words, neuron, pictures
from transformer.views.feed_forward.choices import NeuronChoices

TABS = {"neurons": "Most active neurons", "token": "One token", "neuron": "What a neuron does"}
HEIGHT = 510
LISTED, ACROSS = 20, 5
PROMOTED, SUPPRESSED = 7, 4


def most_active(activations: Tensor) -> list[int]:
    """The neurons that are highest over their best tenth of the patches. `[patch, neuron]`

    Ranked by their peaks, most would be neurons that fire at one outlying patch.
    """
    best = activations.nan_to_num().topk(max(len(activations) // 10, 1), dim=0).values
    return top(best.mean(dim=0), LISTED)


def over_the_picture(scene: Scene, number: int) -> Description:
    name, title = scene.name("mlp", "post"), f"Where neuron {number} of layer {scene.layer} fires"
    drawn = overlay.per_patch(
        scene.numbers, name, overlay.EACH_PATCH, number, title=title, id="neuron-map"
    )
    return overlay.on_patches(photo_of(scene), drawn, height=HEIGHT)


def promoted(card: neuron.Card) -> Views:
    """A table, because a label can be too long for a chip."""
    scene = card.scene
    if not neuron.reaches_logits(scene):
        yield tables.note("What this neuron adds does not go straight into the labels’ scores.")
        return
    lists = {"promotes": card.promoted[:PROMOTED], "suppresses": top(-card.pushes, SUPPRESSED)}
    for verb, labels in lists.items():
        rows = [
            tables.row(
                tables.token(scene.trace.output_label(label)),
                tables.traced(scene.numbers, card.promotes, label),
            )
            for label in labels
        ]
        table = tables.table(verb, f"At [CLS], it {verb} these", ["label", "added score"], rows)
        yield stamped(table, layer_stamp(scene))


def _most_active_tab(scene: Scene, choices: NeuronChoices) -> Views:
    name, patches = scene.name("mlp", "post"), range(1, len(scene.labels))
    listed = most_active(scene.numbers[name].read()[1:])
    number = neuron.chosen(scene, choices) if choices.neuron >= 0 else listed[0]
    more = button(f"What neuron {number} does", choose(view="neuron", neuron=number))
    yield heading(image_words.most_active(scene, number), more, *layer_controls(scene), tabs=TABS)
    title = "The most active neurons of this layer"
    drawn = picture.matrix(
        scene.numbers, name, rows=patches, columns=listed, flip=True, title=title, id="neuron-maps"
    )
    maps = tiles.tiles(
        drawn,
        [f"neuron {each}" for each in listed],
        across=ACROSS,
        tile_width=scene.config.patch_grid[1],
        colouring="each",
        choice="neuron",
        chosen=number,
        height=HEIGHT,
    )
    photo = overlay.photograph(photo_of(scene), "photograph", "The picture", height=HEIGHT)
    yield side_by_side([3, 4, 4], photo, over_the_picture(scene, number), maps)


def _token_tab(scene: Scene, choices: NeuronChoices) -> Views:
    yield heading(image_words.one_token(scene), *layer_controls(scene), tabs=TABS)
    beside = [pictures.top_neurons(scene), pictures.activation_curve(scene)]
    yield side_by_side([7, 4], pictures.steps(scene), beside)


def _neuron_tab(scene: Scene, choices: NeuronChoices) -> Views:
    card = neuron.Card(scene, choices)
    yield heading(image_words.one_neuron(card), *card.pickers(), tabs=TABS)
    listed, fired = card.candidates(HEIGHT), over_the_picture(scene, card.neuron)
    if scene.config.predicts:
        yield side_by_side([14, 13, 15, 15], listed, fired, promoted(card), card.dial(HEIGHT))
    else:
        photo = overlay.photograph(photo_of(scene), "photograph", "The picture", height=HEIGHT)
        yield side_by_side([2, 3, 3], listed, fired, photo)


DRAW_TAB: dict[str, Callable[[Scene, NeuronChoices], Views]] = {
    "neurons": _most_active_tab,
    "token": _token_tab,
    "neuron": _neuron_tab,
}


def draw(scene: Scene, choices: NeuronChoices) -> Views:
    yield DRAW_TAB[scene.tab(TABS)](scene, choices)
