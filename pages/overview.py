from transformer.model.block import Block
from transformer.model.stack import Stack
from transformer.ui.bridge import show
from transformer.ui.state.session import current_scene
from transformer.ui.bridge.source import formula_and_code
from transformer.views import lessons, overview

scene = current_scene()
NAMES = {"built": "your model", "by-hand": "the by-hand model"}

look_for = (
    "Each token has a lane, and lanes only meet in attention. Hover a token to see whom it "
    "reads; click any cell to see its arithmetic."
)
if scene.loaded.source.is_seeded:
    look_for += " This model is untrained, so its guesses are noise."
elif scene.tokenizer.mask_id is not None and scene.tokenizer.mask_id not in scene.trace.ids:
    look_for += " Type [MASK] to give it a gap to fill."
show(
    scene.heading(
        f"Inside {NAMES.get(scene.choices.model, scene.loaded.source.title)}",
        look_for,
        None,
        *([] if scene.choices.lesson else lessons.first_lesson_offer()),
        scene.layer_control(),
        scene.head_control(),
    )
)
show(overview.show(scene))

steps = ("resid_pre", "attn.pattern", "attn.z", "resid_mid", "mlp.post", "resid_post")
formula_and_code(scene, [*map(scene.name, steps), "logits"], Stack.forward, Block.forward)
