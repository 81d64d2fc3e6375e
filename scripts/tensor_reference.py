"""Write docs/tensors.md from the catalogue: `python -m scripts.tensor_reference`."""

from dataclasses import replace
from pathlib import Path

from transformer.checkpoints.seeded import RANDOM_CONFIG, RANDOM_IMAGE_CONFIG
from transformer.storage import write_file
from transformer.trace.catalogue import catalogue

PAGE = Path(__file__).resolve().parent.parent / "docs" / "tensors.md"
PLAIN = replace(RANDOM_CONFIG, decoder_layers=1, positions="learned")
IMAGES = replace(RANDOM_IMAGE_CONFIG, encoder_layers=1)
ADDITIONS = {
    "A pre-norm decoder, such as GPT-2": PLAIN,
    "With rotary positions and a gated MLP, such as Llama": replace(
        PLAIN, positions="rotary", gated=True
    ),
    "With post-norm, segments and an output transform, such as BERT": replace(
        PLAIN,
        encoder_layers=1,
        decoder_layers=0,
        norm_place="post",
        segments=2,
        embed_norm=True,
        output_transform=True,
    ),
    "With two stacks and relative positions, such as T5": replace(
        PLAIN, encoder_layers=1, positions="relative", output_scale=0.5
    ),
    "With QK-norm, such as Qwen3": replace(PLAIN, qk_norm=True),
    "With a mixture of experts, such as Granite": replace(
        PLAIN, experts=4, experts_per_token=2, mlp_bias=False
    ),
    "With pooling in place of logits, such as MiniLM": replace(
        PLAIN, predicts=False, pooling="mean", unit_length=True
    ),
    "With patches in place of tokens, such as ViT": IMAGES,
    "With a classifier that also reads its patches, such as DINOv2's": replace(
        IMAGES, patch_mean=True
    ),
}
INTRODUCTION = """# Tensor names

<!-- Written by scripts/tensor_reference.py from transformer/trace/catalogue.py. -->

A name starts with its stack, `encoder` or `decoder`, and inside a layer with the layer's number.
Layers and heads count from 0. `trace.names` lists a model's own names in computing order. Each
table adds to those before it, with layer 0 standing for every layer.

- `scores` is scaled and unmasked, and includes a distance bias if the model has one.
- `q` and `k` are taken before any rotation. With shared KV heads, `k` and `v` have fewer heads.
- `std` is the number that the norm divides by, epsilon included. An RMSNorm has no `mean`.
- In a post-norm model, the `resid_*` tensors are the norms' outputs, and there is no `final_norm`.
- A parallel block, such as Pythia's, has no `resid_mid`: both sublayers read `resid_pre`.
- In a classifier of whole texts, `next_logits` is the row at which the text's label is read.
- A sentence model has no logits. Its last tensor is the vector that `model.embed` returns.
- In an image model, token 0 is the class token, and the patches follow in reading order. So patch n
  of `encoder.image.projected` is token n + 1 of `encoder.embed.token` and of all later tensors.
- `encoder.image.normalized` is what Hugging Face calls `pixel_values`.
"""


def reference() -> str:
    lines, seen = [INTRODUCTION], set()
    for title, config in ADDITIONS.items():
        lines += [f"## {title}\n", "| Name | Axes | One cell is |", "|---|---|---|"]
        for name, entry in catalogue(config).items():
            if entry.name_in_stack not in seen:
                seen.add(entry.name_in_stack)
                axes = ", ".join(axis.title for axis in entry.axes)
                lines.append(f"| `{name}` | {axes} | {entry.sentence} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    write_file(PAGE, reference().encode())
