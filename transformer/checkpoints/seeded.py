"""Untrained models: random weights from a seed."""

import torch

from transformer.model.config import Config
from transformer.model.linear import Linear, Table
from transformer.model.transformer import Transformer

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


@torch.no_grad()
def seeded_transformer(config: Config, seed: int = 0) -> Transformer:
    generator = torch.Generator().manual_seed(seed)  # its own, so that callers' seeds are untouched
    network = Transformer(config)
    for name, module in network.named_modules():
        if isinstance(module, Linear) or name == "output_table":
            weight = module.get_parameter("weight")
            # A sum of n such products is about as large as its inputs.
            weight.normal_(std=weight.shape[1] ** -0.5, generator=generator)
        elif isinstance(module, Table):
            module.weight.normal_(generator=generator)
        if isinstance(module, Linear) and module.bias is not None:
            module.bias.zero_()
    return network
