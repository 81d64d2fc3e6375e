"""Untrained models: random weights from a seed."""

from dataclasses import replace

import torch

from transformer.model import Config, Transformer
from transformer.model.linear import Embedding, Linear

RANDOM_CONFIG = Config(
    vocab_size=256,
    context=1024,
    d_model=64,
    n_heads=4,
    n_kv_heads=4,
    d_head=16,
    d_mlp=256,
    decoder_layers=4,
    positions="sinusoidal",
    tied=False,
)
# It cuts an image into 8 × 8 patches, and its ten labels have no meaning.
RANDOM_IMAGE_CONFIG = replace(
    RANDOM_CONFIG,
    vocab_size=1,
    context=65,
    patch_size=16,
    image_height=128,
    image_width=128,
    encoder_layers=4,
    decoder_layers=0,
    positions="learned",
    labels=tuple(f"label {number}" for number in range(10)),
    labelled="first",
)


@torch.no_grad()
def seeded_transformer(config: Config, seed: int = 0, scale: float | None = 1.0) -> Transformer:
    """Weights have deviation `scale` / sqrt(inputs), or 1 if there is no scale.

    At a scale of 1, a sum of that many products is about as large as its inputs.
    """
    # A generator of its own leaves the caller's random numbers alone.
    generator = torch.Generator().manual_seed(seed)
    network = Transformer(config)
    for name, module in network.named_modules():
        if isinstance(module, Linear):
            deviation = 1.0 if scale is None else scale * module.weight.shape[1] ** -0.5
            module.weight.normal_(std=deviation, generator=generator)
            if module.bias is not None:
                module.bias.zero_()
        elif isinstance(module, Embedding):
            makes_logits = name == "output_table" or config.tied
            module.weight.normal_(
                std=config.d_model**-0.5 if makes_logits else 1, generator=generator
            )
    return network
