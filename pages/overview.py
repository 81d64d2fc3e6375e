from transformer.model.block import Block
from transformer.model.stack import Stack
from transformer.ui.screen import Screen
from transformer.ui.source import formula_and_code
from transformer.ui.views import lessons, overview

screen = Screen.current()
NAMES = {"built": "your model", "by-hand": "the by-hand model"}

look_for = (
    "Each token has a lane, and lanes only meet in attention. Hover a token to see whom it "
    "reads; click any cell to see its arithmetic."
)
if screen.loaded.source.is_seeded:
    look_for += " This model is untrained, so its guesses are noise."
elif screen.tokenizer.mask_id is not None and screen.tokenizer.mask_id not in screen.trace.ids:
    look_for += " Type [MASK] to give it a gap to fill."
screen.heading(
    f"Inside {NAMES.get(screen.choices.model, screen.loaded.source.title)}",
    look_for,
    None,
    *([] if screen.choices.lesson else lessons.first_lesson_offer()),
    screen.layer_control(),
    screen.head_control(),
)
overview.show(screen)

steps = ("resid_pre", "attn.pattern", "attn.z", "resid_mid", "mlp.post", "resid_post")
formula_and_code(screen, [*map(screen.name, steps), "logits"], Stack.forward, Block.forward)
