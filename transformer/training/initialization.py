"""Initialization: the model that a run starts from."""

import torch

from transformer.checkpoints.seeded import seeded_transformer
from transformer.model.config import Config
from transformer.model.linear import Embedding
from transformer.model.transformer import Transformer
from transformer.training.plan import Plan
from transformer.training.task import Task

ROTARY_BASE = 200.0  # at the usual 10,000, most pairs would hardly turn in so short a context
MATRIX_SCALE = 0.5
TABLE_STD = 1.0
DIGIT_TABLE_STD = 0.1  # addition stalls unless its digits can soon move into order
OUTPUT_STD = 0.002  # every token starts equally likely, so the loss starts at ln(vocabulary)


def config_for(plan: Plan, task: Task) -> Config:
    is_text = plan.task == "text"
    return Config(
        vocab_size=task.tokenizer.size,
        context=plan.context,
        d_model=plan.width,
        n_heads=plan.heads,
        n_kv_heads=plan.heads,
        d_head=plan.d_head,
        # A gated layer has three matrices, so it is made narrower to hold as many weights.
        d_mlp=plan.width * 8 // 3 // 2 * 2 if is_text else plan.width * 4,
        gated=is_text,
        encoder_layers=plan.layers if task.translates else 0,
        decoder_layers=plan.layers,
        positions=task.positions if plan.positions else "none",
        position_base=ROTARY_BASE,
        tied=False,
    )


@torch.no_grad()
def initial_network(config: Config, plan: Plan) -> Transformer:
    network = seeded_transformer(config, plan.seed, MATRIX_SCALE)
    tables = DIGIT_TABLE_STD if plan.task == "addition" else TABLE_STD
    for name, module in network.named_modules():
        if isinstance(module, Embedding):
            std = OUTPUT_STD if name == "output_table" else tables
            module.weight.mul_(std / module.weight.std())
    return network
