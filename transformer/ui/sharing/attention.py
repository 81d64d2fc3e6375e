"""Every head's exact pattern, of which the page itself holds only thumbnails."""

import torch

from transformer.text.labels import visible
from transformer.ui.bridge import pack
from transformer.views.attention import MOST_LINES, AttentionView
from transformer.views.components.description import Description
from transformer.views.scene import Scene

MOST_NUMBERS = 5_000_000  # 20 MB: all of GPT-2's heads on 186 tokens
HEIGHT = 540


def patterns(scene: Scene) -> Description:
    """[layer, head, query, key]. Of a long text, only the chosen layer or the chosen head."""
    view = AttentionView.on_its_tab(scene)
    picture = view.pattern()
    layers, heads, part = list(range(scene.depth)), list(range(scene.config.n_heads)), ""
    if len(layers) * len(heads) * picture.values.numel() > MOST_NUMBERS:
        layers, part = [scene.layer], f"layer {scene.layer}"
    if len(heads) * picture.values.numel() > MOST_NUMBERS:
        heads, part = [scene.head], f"head {scene.layer}.{scene.head}"
    values = torch.stack([scene.numbers.make(view.in_layer(n)).read()[heads] for n in layers])
    note = part and f"The text is too long for every head to fit, so the file holds {part} alone."
    return {"values": values, "layers": layers, "heads": heads, "picture": picture, "note": note}


def for_file(scene: Scene) -> Description:
    """All that assets/js/share/saved-attention.js draws from."""
    view, exact = AttentionView.on_its_tab(scene), patterns(scene)
    kind = "Cross-attention" if view.kind == "cross" else "Attention"
    title = f"{kind} in {scene.loaded.source.title}"
    is_altered = bool(scene.loaded.off or scene.loaded.heads_off)
    rows = [
        {"stack": stack, "labels": [visible(label) for label in scene.trace.labels_of(stack)]}
        for stack in dict.fromkeys((view.key_stack, scene.stack))
    ]
    packed = pack(
        exact
        | {"title": title, "token_rows": rows, "token": scene.token, "most_lines": MOST_LINES}
        | {"grid": view.all_heads(HEIGHT), "height": HEIGHT}
        | {"notes": [exact["note"], "Parts of this model are switched off." * is_altered]}
    )
    as_array = torch.frombuffer(bytearray(packed), dtype=torch.uint8)
    return {"packed": as_array, "title": title, "note": exact["note"]}
