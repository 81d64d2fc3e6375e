"""Attention distance and rollout, against plain loops over Hugging Face's attention weights."""

import math
from dataclasses import replace

import pytest
import torch

from tests.support import image_models, oracle
from tests.support.explanations import walk
from transformer import load
from transformer.analysis import Numbers
from transformer.api import Model
from transformer.checkpoints.seeded import RANDOM_IMAGE_CONFIG, seeded_transformer
from transformer.errors import InputError
from transformer.images.photographs import PHOTOGRAPHS
from transformer.images.preprocessing import ImageProcessor

PATTERN = "encoder.1.attn.pattern"


@pytest.fixture(scope="module", params=["vit-oblong", "dinov2"])
def both(request, tmp_path_factory):
    """Our trace of an image, and their attention weights: [layer, head, query, key]."""
    folder, image = tmp_path_factory.mktemp("model"), image_models.noise()
    image_models.save_tiny(request.param, folder)
    theirs = image_models.their_attention(image_models.TINY[request.param][0], folder, image)
    return load(folder, "cpu").trace(image), theirs


def test_a_heads_distance_is_the_mean_of_its_patches_weighted_distances(both):
    trace, theirs = both
    (rows, columns), side = trace.config.patch_grid, trace.config.patch_size
    centres = [(row * side, column * side) for row in range(rows) for column in range(columns)]
    ours = Numbers(trace)[f"mean_reach({PATTERN})"].read()
    for head, pattern in enumerate(theirs[1].tolist()):
        by_patch = [
            sum(
                weight * math.dist(own, other)
                for weight, other in zip(row[1:], centres, strict=True)
            )
            / sum(row[1:])
            for row, own in zip(pattern[1:], centres, strict=True)
        ]
        assert ours[head] == pytest.approx(sum(by_patch) / len(by_patch), abs=1e-3)


def test_rollout_is_the_product_of_the_layers_with_the_identity_added(both):
    trace, theirs = both
    with_identity = theirs.mean(dim=1) + torch.eye(theirs.shape[-1])
    first, second = with_identity / with_identity.sum(dim=-1, keepdim=True)
    ours = Numbers(trace)[f"rollout({PATTERN})"].read()
    torch.testing.assert_close(ours, second @ first, atol=1e-5, rtol=0)
    assert not torch.allclose(ours, first @ second, atol=1e-5)


def test_without_a_residual_connection_rollout_keeps_nothing():
    config = replace(RANDOM_IMAGE_CONFIG, residual=False)
    trace = Model(seeded_transformer(config), ImageProcessor(config)).trace(image_models.noise())
    first, second = (trace[f"encoder.{layer}.attn.pattern"].mean(dim=0) for layer in (0, 1))
    torch.testing.assert_close(Numbers(trace)[f"rollout({PATTERN})"].read(), second @ first)
    walk(trace, [f"rollout({PATTERN})"], 2)


def test_each_number_explains_itself(both):
    names = [f"{function}({PATTERN})" for function in ("reach", "mean_reach", "rollout")]
    operations = walk(both[0], [*names, "rollout(encoder.0.attn.pattern)"], 12)
    assert operations == {"reach", "mean_reach", "rollout"}


@pytest.mark.parametrize("name", ["reach(decoder.0.attn.pattern)", "rollout(decoder.0.attn.q)"])
def test_only_attention_has_a_reach_and_only_patches_have_distances(name):
    with pytest.raises(InputError, match="no quantity"):
        Numbers(oracle.ours("tiny").trace("the king"))[name]


def test_vit_has_heads_that_look_nearby_in_its_first_layer_and_none_in_its_last():
    numbers = Numbers(load(oracle.folder("vit"), "cpu").trace(PHOTOGRAPHS["cat"].path))
    first, last = (numbers[f"mean_reach(encoder.{n}.attn.pattern)"].read() for n in (0, 11))
    extremes = [round(float(each)) for each in (*first.aminmax(), *last.aminmax())]
    assert extremes == [0, 117, 120, 132]
