from transformer.model.block import Block
from transformer.ui import controls
from transformer.ui.screen import Screen
from transformer.ui.source import formula_and_code
from transformer.ui.views import by_hand

screen = Screen.current()
screen.part = "decoder"
TABS = {"encoder": "Encoder", "decoder": "Decoder", "loop": "The loop", "worksheet": "Worksheet"}
tab, options = screen.tab(TABS), by_hand.options(screen)
HOW = (
    "Select a result to light the row and column that made it. Type over any boxed number, and "
    "all that follows changes."
)

if tab == "encoder":
    screen.heading("By hand", f"The encoder gives one vector per word. {HOW}", TABS, *options)
    by_hand.show_departures(screen)
    by_hand.show_stack(screen, screen.numbers, "encoder")
elif tab == "decoder":
    look_for = f"The decoder reads what it has written, then the encoder. {HOW}"
    screen.heading("By hand", look_for, TABS, by_hand.round_control(screen), *options)
    by_hand.show_departures(screen)
    by_hand.show_stack(screen, by_hand.round_of_loop(screen), "decoder")
elif tab == "loop":
    look_for = (
        "Each round, the decoder's last vector chooses a word, which joins its input. Nothing is "
        "trained, so a sentence that makes sense is luck: the first seed was picked for it."
    )
    screen.heading("By hand", look_for, TABS, by_hand.round_control(screen), *options)
    numbers = by_hand.round_of_loop(screen)
    by_hand.show_loop(screen, numbers)
    by_hand.show_equations(screen, numbers, ["logits"])
else:
    look_for = (
        "One encoder layer with one head on “hello world”, in small whole numbers. Each seed "
        "makes a new sheet, "
        "and the answers print on their own page."
    )
    screen.heading(
        "By hand", look_for, TABS, controls.number("Seed", "sheet", screen.choices.sheet)
    )
    by_hand.show_worksheet(screen)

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
formula_and_code(screen, [f"encoder.0.{step}" for step in steps], Block.forward)
