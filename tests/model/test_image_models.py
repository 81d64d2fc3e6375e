"""Image models give Hugging Face's numbers, forwards and backwards."""

import pytest
import torch

from tests.support import image_models, oracle
from tests.support.image_models import PRETRAINED, TINY, noise, their_pixels
from tests.support.oracle import assert_close
from transformer import load
from transformer.analysis.sizing import parameters_by_part
from transformer.trace.image import NORMALIZED


def assert_same_pass(path, model_class, image):
    trace, pixels = load(path, "cpu").trace(image), their_pixels(path, image)
    with torch.no_grad():
        theirs = image_models.run(oracle.open_with(model_class, path), pixels)
    assert_close(trace[NORMALIZED], pixels[0], 1e-6, "pixels")
    assert_close(trace["encoder.0.resid_pre"], theirs.hidden_states[0][0], 1e-3, "embeddings")
    for layer, attention in enumerate(theirs.attentions):
        assert_close(trace[f"encoder.{layer}.attn.pattern"], attention[0], 1e-4, f"layer {layer}")
        hidden = theirs.hidden_states[layer + 1][0]
        assert_close(trace[f"encoder.{layer}.resid_post"], hidden, 1e-3, f"layer {layer}")
    if "logits" in theirs:
        assert_close(trace["next_logits"], theirs.logits[0], 1e-3, "logits")
    else:
        assert_close(trace.final_vectors, theirs.last_hidden_state[0], 1e-3, "final vectors")
    return trace


@pytest.mark.parametrize("name", TINY)
def test_small_random_models_match(name, tmp_path):
    trace = assert_same_pass(image_models.save_tiny(name, tmp_path), TINY[name][0], noise())
    count = sum(weight.numel() for weight in trace.network.parameters())
    assert sum(parameters_by_part(trace.config).values()) == count


@pytest.mark.parametrize("name", PRETRAINED)
def test_the_real_models_match(name):
    assert_same_pass(oracle.folder(name), PRETRAINED[name], noise(451, 300))
