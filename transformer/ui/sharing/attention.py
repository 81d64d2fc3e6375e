"""Every head's exact pattern, of which the page itself holds only thumbnails."""

import torch

from transformer.text.labels import visible
from transformer.ui.bridge import Description, pack
from transformer.views.scene import Screen
from transformer.views.attention import MOST_LINES
from transformer.views.attention import AttentionView

MOST_NUMBERS = 5_000_000  # 20 MB: all of GPT-2's heads on 186 tokens
HEIGHT = 540


def patterns(screen: Screen) -> Description:
    """[layer, head, query, key]. Of a long text, only the chosen layer or the chosen head."""
    view = AttentionView(screen)
    picture = view.pattern("one")
    layers, heads, part = list(range(screen.depth)), list(range(screen.config.n_heads)), ""
    if len(layers) * len(heads) * picture.values.numel() > MOST_NUMBERS:
        layers, part = [screen.layer], f"layer {screen.layer}"
    if len(heads) * picture.values.numel() > MOST_NUMBERS:
        heads, part = [screen.head], f"head {screen.layer}.{screen.head}"
    values = torch.stack([screen.numbers.make(view.in_layer(n)).read()[heads] for n in layers])
    note = part and f"The text is too long for every head to fit, so the file holds {part} alone."
    return {"values": values, "layers": layers, "heads": heads, "picture": picture, "note": note}


def for_file(screen: Screen) -> Description:
    """All that assets/js/share/saved-attention.js draws from."""
    view, exact = AttentionView(screen), patterns(screen)
    kind = "Cross-attention" if view.kind == "cross" else "Attention"
    title = f"{kind} in {screen.loaded.source.title}"
    is_altered = bool(screen.loaded.off or screen.loaded.heads_off)
    rows = [
        {"stack": stack, "labels": [visible(label) for label in screen.trace.labels_of(stack)]}
        for stack in dict.fromkeys((view.key_stack, screen.stack))
    ]
    packed = pack(
        exact
        | {"title": title, "token_rows": rows, "token": screen.token, "most_lines": MOST_LINES}
        | {"grid": view.all_heads(HEIGHT), "height": HEIGHT}
        | {"notes": [exact["note"], "Parts of this model are switched off." * is_altered]}
    )
    as_array = torch.frombuffer(bytearray(packed), dtype=torch.uint8)
    return {"packed": as_array, "title": title, "note": exact["note"]}
