from transformer.model.block import Block
from transformer.model.stack import Stack
from transformer.ui.bridge import show
from transformer.ui.bridge.source import formula_and_code
from transformer.ui.lessons import page as lessons
from transformer.ui.state.session import current_scene
from transformer.views import overview

scene = current_scene()
NAMES = {"built": "your model", "by-hand": "the by-hand model"}

look_for = (
    "Each token has a lane, and lanes only meet in attention. Hover a token to see whom it "
    "reads; click any cell to see its arithmetic."
)
mask, fills_gaps = (
    scene.tokenizer.mask_id,
    scene.config.predicts and not scene.config.decoder_layers,
)
if scene.loaded.source.is_seeded:
    look_for += " This model is untrained, so its guesses are noise."
elif fills_gaps and mask is not None and mask not in scene.trace.ids:
    look_for += f" Type {scene.tokenizer.label(mask)} to give it a gap to fill."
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
show(overview.diagram(scene))

steps = ("resid_pre", "pattern", "z", "resid_mid", "post", "resid_post")
names = [*scene.names(("", "attn", "mlp"), *steps), "logits"]
formula_and_code(scene, names, Stack.forward, Block.forward)
