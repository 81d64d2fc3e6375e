"""The By hand page."""

from transformer.analysis import Numbers
from transformer.errors import InputError
from transformer.model.block import Block
from transformer.scene.choices import MODEL_DETAILS
from transformer.scene.models import BY_HAND
from transformer.scene.scene import Addresses, Scene
from transformer.views.by_hand import backward, editing, forward, scorings, words
from transformer.views.by_hand.choices import ByHandChoices, with_by_hand_model
from transformer.views.common.phrases import OVERFLOWED
from transformer.views.common.selectors import head_control
from transformer.views.common.source import formula_and_code
from transformer.views.components import Views, controls, heading, tables
from transformer.views.host import Host, fold
from transformer.views.page import ScenePage, last_stack

TABS = {
    "encoder": "Encoder",
    "decoder": "Decoder",
    "loop": "The loop",
    "scores": "Other scores",
    "backward": "Backward",
    "worksheet": "Worksheet",
}


def _stack(scene: Scene, host: Host, numbers: Numbers, stack: str) -> Views:
    def equations(layer: int) -> Views:
        names = [entry.name for entry in scene.trace.select(stack=stack, layer=layer)]
        id_prefix = f"layer-{layer}-" if layer else ""
        yield forward.equations(scene, numbers, names, editing.refused_edit(host), id_prefix)

    yield equations(0)
    yield tables.note(
        f"That was layer 0. The rest of the {stack} repeats it, each layer with its own weights."
    )
    for layer in range(1, scene.config.stacks[stack]):
        title = f"{stack.capitalize()} layer {layer}"
        yield fold(host, title, f"{stack}-{layer}", equations(layer))


def _encoder_tab(scene: Scene, choices: ByHandChoices, host: Host) -> Views:
    yield heading(words.encoder(scene), *forward.options(scene.choices))
    yield tables.note(words.TWO_HALVES)
    yield _stack(scene, host, scene.numbers, "encoder")


def _decoder_tab(scene: Scene, choices: ByHandChoices, host: Host) -> Views:
    numbers = scene.numbers.other("round", scene.token)
    caption = words.decoder(scene, numbers)
    yield heading(caption, forward.round_control(scene), *forward.options(scene.choices))
    yield tables.facts(*words.in_and_out(scene, numbers), height=64)
    yield _stack(scene, host, numbers, "decoder")


def _loop_tab(scene: Scene, choices: ByHandChoices, host: Host) -> Views:
    numbers = scene.numbers.other("round", scene.token)
    caption = words.loop(scene, numbers)
    yield heading(caption, forward.round_control(scene), *forward.options(scene.choices))
    yield forward.loop(scene)
    yield forward.equations(scene, numbers, ["logits"], editing.refused_edit(host))


def _scores_tab(scene: Scene, choices: ByHandChoices, host: Host) -> Views:
    shrunk = scene.numbers.other("shrunk", f"{choices.hand_size:g}")
    size = controls.slider(
        "Input size", "hand_size", choices.hand_size, step=0.05, of=ByHandChoices
    )
    yield heading(words.scores(scene, shrunk), size, head_control(scene))
    yield scorings.four_ways(shrunk, scene.head, "shrunk-")

    def at_full_size() -> Views:
        yield scorings.four_ways(scene.numbers, scene.head)

    title = "The same four scores, with the input at its full size"
    yield fold(host, title, "full-size", at_full_size(), starts_open=True)


def _backward_tab(scene: Scene, choices: ByHandChoices, host: Host) -> Views:
    numbers = scene.numbers.other("round", scene.token)
    try:
        right_word = backward.right_word(numbers)
    except InputError:  # an edit made the numbers overflow, so keep the Undo button
        why = f"There is no loss to work back from. {OVERFLOWED}"
        yield heading(why, backward.place(scene), *forward.options(scene.choices))
        raise

    def through(stack: str, layer: int, is_first: bool) -> Views:
        id_prefix = "" if is_first else f"{stack}-{layer}-"
        yield backward.through_layer(numbers, stack, layer, id_prefix)

    yield heading(words.backward_pass(scene, numbers), backward.place(scene), right_word)
    yield backward.outcome(numbers)
    yield backward.from_the_loss(numbers)
    yield backward.forecast(numbers)
    layers = [(stack, n) for stack, depth in scene.config.stacks.items() for n in range(depth)]
    for stack, layer in reversed(layers):
        title, is_first = f"Back through {stack} layer {layer}", (stack, layer) == layers[-1]
        yield fold(host, title, f"back-{stack}-{layer}", through(stack, layer, is_first), is_first)


def _worksheet_tab(scene: Scene, choices: ByHandChoices, host: Host) -> Views:
    passes = {"forward": "Forward pass", "backward": "Backward pass"}
    yield heading(
        words.worksheet(choices.sheet_pass, choices.sheet),
        controls.segments("Pass", "sheet_pass", choices.sheet_pass, passes),
        controls.number("Seed", "sheet", choices.sheet, of=ByHandChoices),
    )
    printable = forward.printable if choices.sheet_pass == "forward" else backward.printable
    yield printable(scene, choices.sheet)


DRAW_TAB = {
    "encoder": _encoder_tab,
    "decoder": _decoder_tab,
    "loop": _loop_tab,
    "scores": _scores_tab,
    "backward": _backward_tab,
    "worksheet": _worksheet_tab,
}


def draw(scene: Scene, choices: ByHandChoices, host: Host) -> Views:
    yield DRAW_TAB[scene.tab(TABS)](scene, choices, host)
    steps = ("q", "scores", "pattern", "z", "pre", "out")
    found = scene.trace.select(
        stack="encoder", layer=0, sublayer=("attn", "attn_norm", "mlp"), step=steps
    )
    yield formula_and_code(scene, host, [entry.name for entry in found], Block.forward)


PAGE = ScenePage(
    path="by-hand",
    choices=ByHandChoices,
    draw=draw,
    tabs=TABS,
    also_shows=MODEL_DETAILS[BY_HAND],
    part=last_stack,
    takes_target=lambda shared: False,
    text_choice="hand_text",
    own_model=with_by_hand_model,
    addresses=lambda choices: Addresses({"shrunk": scorings.shrunk}),
    edit_model=editing.apply_edits,
)
