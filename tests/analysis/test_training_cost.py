"""The cost of training, against PyTorch's own count and a published one."""

from dataclasses import replace

import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from tests.support.reader import Reader
from transformer.analysis import sizing
from transformer.checkpoints.seeded import seeded_transformer
from transformer.model import Config
from transformer.views.build.training_cost import time_in_words

SMALL = Config(
    vocab_size=50,
    context=8,
    d_model=16,
    n_heads=2,
    n_kv_heads=2,
    d_head=8,
    d_mlp=40,
    decoder_layers=2,
)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"gated": True, "n_kv_heads": 1},
        {"encoder_layers": 1},
        {"encoder_layers": 2, "decoder_layers": 0},
    ],
)
def test_it_is_what_a_forward_and_a_backward_pass_multiply(changes):
    config, ids = replace(SMALL, **changes), torch.arange(15).view(3, 5)
    network = seeded_transformer(config, 0).requires_grad_()
    with FlopCounterMode(display=False) as counter:
        target = ids if config.has_cross_attention else None
        final = network(ids, lambda name, tensor: tensor, target_ids=target)
        network.unembed(final).sum().backward()
    assert sizing.training_flops(config, 15, 5) == counter.get_total_flops()


def test_gpt3_costs_what_its_paper_says():
    """Table D.1 of Brown et al. (2020) leaves out attention's scores, which add 3%."""
    shape = {"d_model": 12_288, "n_heads": 96, "n_kv_heads": 96, "d_head": 128, "d_mlp": 49_152}
    gpt3 = replace(SMALL, vocab_size=50_257, context=2048, decoder_layers=96, **shape)
    assert sizing.training_flops(gpt3, 300 * 10**9, 0) == pytest.approx(3.14e23, rel=0.002)
    assert sizing.training_flops(gpt3, 300 * 10**9, 2048) == pytest.approx(3.14e23, rel=0.03)


def test_sizing_shows_it_for_any_number_of_tokens():
    page = Reader("build", "tiny", view="sizing").set("Millions of tokens to train on", 7)
    table = page.table("training it on 7,000,000 tokens")
    flops, laptop, gpu = (row["cells"][1]["value"] for row in table["rows"])
    config = page.scene.config
    assert flops == 3 * 7e6 * sizing.flops_per_token(config, config.context)
    assert [laptop, gpu] == pytest.approx([flops / 100e9, flops / 400e12])


def test_times_are_given_in_a_unit_that_suits_them():
    times = [*map(time_in_words, (0.02, 60, 5400, 86_400 * 731))]
    assert times == ["0.02 seconds", "1 minute", "1.5 hours", "2 years"]
