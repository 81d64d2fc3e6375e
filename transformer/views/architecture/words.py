"""What the Architecture page says about its figure."""

import math

from transformer.scene.scene import Scene
from transformer.text import counted, quoted
from transformer.views.common.patches import WHAT_A_PATCH_IS
from transformer.views.common.phrases import percent
from transformer.views.components import Caption, Description

HALVES = {
    "decoder": "has only the right half of this diagram, which writes text",
    "encoder": "has only the left half of this diagram, which reads text",
    "encoder-decoder": "has both halves of this diagram",
}


def _outcome(scene: Scene, drawn: Description) -> str:
    if not drawn["likeliest"]:
        return "a vector comes out for each"
    best = dict(drawn["likeliest"])
    if not math.isfinite(best["probability"]):
        return "the numbers overflow on the way"
    token = best["token"]
    name = quoted(token if scene.config.labels else token.removeprefix("·") or token)
    kind = "label" if scene.config.labels else "guess"
    kind = f"untrained {kind}" if scene.loaded.source.is_seeded else kind
    return f"the {kind} {name} ({percent(best['probability'])}) comes out"


def _for_images(scene: Scene, drawn: Description) -> Caption:
    config, count = scene.config, len(scene.trace.ids)
    ending = "This model has no labels, so it ends at the top of the encoder, with its vectors."
    if config.labels:
        ending = "At the top, the class token’s vector is turned into a score for every label."
    return Caption(
        finding="This is a text model’s encoder, with a new first step. Your picture goes up "
        f"through {counted(config.encoder_layers, 'layer')} as {count - 1:,} patches and a class "
        f"token, and {_outcome(scene, drawn)}.",
        reading="The diagram shows the original Transformer, a translator from 2017. Read its left "
        "half from the bottom up. Each box is a step, and the shaded frame is one layer. A patch "
        "is a small square of the picture, and the class token collects the answer.",
        to_try="Click a coloured box to open the page that explains it.",
        guide=[
            WHAT_A_PATCH_IS,
            "Only the lowest box knows about pixels. It multiplies each patch’s numbers by one "
            "matrix, the patch projection, where a text model would look a word up in a table. "
            "Every step above it sees only vectors, and would work as well on words.",
            "In attention, a patch matches its query (Q) with the others’ keys (K), and takes a "
            f"blend of their values (V). {ending} The right half of the diagram writes text, so "
            "an image model has no use for it.",
        ],
        example=f"The lowest box says [{count}, {config.d_model}]: one row for the class token and "
        f"{count - 1:,} for the patches. Each patch came in as {config.d_patch:,} numbers, three "
        f"for each of its pixels, and leaves that box as {config.d_model:,}.",
    )


def figure(scene: Scene, drawn: Description) -> Caption:
    if scene.config.reads_images:
        return _for_images(scene, drawn)
    config, count = scene.config, len(scene.trace.ids)
    layers = counted(sum(config.stacks.values()), "layer")
    return Caption(
        finding=f"This model {HALVES[config.kind]}. Your text goes up through {layers} as "
        f"{counted(count, 'token')}, and {_outcome(scene, drawn)}.",
        reading="The diagram shows the original Transformer, a translator from 2017, whose encoder "
        "reads and whose decoder writes. Read it from the bottom up. Each box is a step, and a "
        "shaded frame is one layer, which is repeated. A token is a word or a piece of one.",
        to_try="Click a coloured box to open the page that explains it.",
        guide=[
            "The original comes from a research paper, “Attention Is All You Need”. Its encoder "
            "reads the "
            "whole source text. Its decoder writes one token at a time, and is masked, which means "
            "that it cannot look ahead. Models such as GPT-2 keep only the decoder, and BERT only "
            "the encoder.",
            "Each token is held as a vector, a list of numbers. In attention, a token matches its "
            "query (Q) with the others’ keys (K), and takes a blend of their values (V). Several "
            "heads do that side by side. The arrow that goes round a step carries the old vector, "
            "and Add & Norm adds the step’s result to it and rescales the sum.",
            "The boxes keep the original’s order, and the orange notes say where this model "
            "differs. A translator’s decoder reads what it has itself written so far, which is "
            "why the paper calls that text Outputs.",
        ],
        example=f"The lowest box says [{count}, {config.d_model}]: a table with "
        f"{counted(count, 'row')}, one for each token, and {counted(config.d_model, 'number')} in "
        "each. Its coloured cells are a corner of that table. The Layer and Head sliders choose "
        "whose cells the other boxes show.",
    )
