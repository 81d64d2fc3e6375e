from transformer.model.block import Block
from transformer.views.components import controls
from transformer.ui.bridge import show
from transformer.ui.state.session import current_scene
from transformer.ui.bridge.source import formula_and_code
from transformer.views import by_hand

scene = current_scene()
scene.part = "decoder"
TABS = {"encoder": "Encoder", "decoder": "Decoder", "loop": "The loop", "worksheet": "Worksheet"}
tab, options = scene.tab(TABS), by_hand.options(scene)
HOW = (
    "Select a result to light the row and column that made it. Type over any boxed number, and "
    "all that follows changes."
)

if tab == "encoder":
    show(scene.heading("By hand", f"The encoder gives one vector per word. {HOW}", TABS, *options))
    show(by_hand.departures(scene))
    show(by_hand.stack(scene, scene.numbers, "encoder"))
elif tab == "decoder":
    look_for = f"The decoder reads what it has written, then the encoder. {HOW}"
    show(scene.heading("By hand", look_for, TABS, by_hand.round_control(scene), *options))
    show(by_hand.departures(scene))
    show(by_hand.stack(scene, by_hand.round_of_loop(scene), "decoder"))
elif tab == "loop":
    look_for = (
        "Each round, the decoder's last vector chooses a word, which joins its input. Nothing is "
        "trained, so a sentence that makes sense is luck: the first seed was picked for it."
    )
    show(scene.heading("By hand", look_for, TABS, by_hand.round_control(scene), *options))
    numbers = by_hand.round_of_loop(scene)
    show(by_hand.loop(scene, numbers))
    show(by_hand.equations(scene, numbers, ["logits"]))
else:
    look_for = (
        "One encoder layer with one head on “hello world”, in small whole numbers. Each seed "
        "makes a new sheet, "
        "and the answers print on their own page."
    )
    show(
        scene.heading(
            "By hand", look_for, TABS, controls.number("Seed", "sheet", scene.choices.sheet)
        )
    )
    show(by_hand.printable(scene))

steps = (
    "attn.q",
    "attn.scores",
    "attn.pattern",
    "attn.z",
    "attn.out",
    "attn_norm.out",
    "mlp.pre",
    "mlp.out",
)
formula_and_code(scene, [f"encoder.0.{step}" for step in steps], Block.forward)
