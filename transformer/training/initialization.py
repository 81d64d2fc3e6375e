"""Initialization: the model that a run starts from."""

import torch

from transformer.checkpoints.seeded import seeded_transformer
from transformer.model import Config, Transformer
from transformer.model.linear import Embedding
from transformer.model.lora import adapter_shapes
from transformer.training.plan import REASONING_TASKS, Plan
from transformer.training.task import Task

ROTARY_BASE = 200.0  # at the usual 10,000, most pairs would hardly turn in so short a context
MATRIX_SCALE = 0.5
TABLE_STD = 1.0
# Addition stalls unless the digits' vectors start small enough to move into order quickly.
DIGIT_TABLE_STD = 0.1
OUTPUT_STD = 0.002  # every token starts equally likely, so the loss starts at ln(vocabulary)


def config_for(plan: Plan, task: Task) -> Config:
    is_text = plan.task == "text"
    # A gated layer has three matrices, so it is made narrower to hold as many weights.
    neurons = plan.width * 8 // 3 // 2 * 2 if is_text else plan.width * 4
    return Config(
        vocab_size=task.tokenizer.size,
        context=plan.context,
        d_model=plan.width,
        n_heads=plan.heads,
        n_kv_heads=plan.heads,
        d_head=plan.d_head,
        # Two experts together are as large as the plain layer.
        d_mlp=neurons // 2 * plan.experts if plan.experts else neurons,
        experts=plan.experts,
        experts_per_token=min(2, plan.experts),
        mlp_bias=not plan.experts,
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
    tables = DIGIT_TABLE_STD if plan.task in ("addition", *REASONING_TASKS) else TABLE_STD
    for name, module in network.named_modules():
        if isinstance(module, Embedding):
            std = OUTPUT_STD if name == "output_table" else tables
            module.weight.mul_(std / module.weight.std())
    return network


def initial_adapters(config: Config, plan: Plan) -> dict[str, torch.Tensor]:
    """LoRA's first weights. A is noise and B is 0, so the model starts out equal to its base."""
    chance, bound = torch.Generator().manual_seed(plan.seed), config.d_model**-0.5
    return {
        name: torch.zeros(shape)
        if name.endswith(".b")
        else torch.empty(shape).uniform_(-bound, bound, generator=chance)
        for name, shape in adapter_shapes(config, plan.rank).items()
    }
