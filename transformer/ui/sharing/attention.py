"""Every head's exact pattern, of which the page itself holds only thumbnails."""

import torch

from transformer.scene.scene import Scene
from transformer.views.attention.choices import AttentionChoices
from transformer.views.attention.patterns import AttentionView
from transformer.views.components import Description

MAX_NUMBERS = 6_000_000  # 24 MB: all of GPT-2's heads on 204 tokens, or all of ViT's


def patterns(scene: Scene, choices: AttentionChoices | None) -> Description:
    """As [layer, head, query, key]. For a long text, only the chosen layer or head is given."""
    view = AttentionView(scene, choices)
    picture = view.pattern()
    layers, heads, part = list(range(scene.depth)), list(range(scene.config.n_heads)), ""
    if len(layers) * len(heads) * picture.values.numel() > MAX_NUMBERS:
        layers, part = [scene.layer], f"layer {scene.layer}"
    if len(heads) * picture.values.numel() > MAX_NUMBERS:
        heads, part = [scene.head], f"head {scene.layer}.{scene.head}"
    values = torch.stack([scene.numbers.make(view.in_layer(n)).read()[heads] for n in layers])
    note = ""
    if part:
        note = f"There are too many tokens for every head to fit, so the file holds {part} alone."
    return {"values": values, "layers": layers, "heads": heads, "picture": picture, "note": note}
