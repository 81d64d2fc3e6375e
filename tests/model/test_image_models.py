"""Image models give Hugging Face's numbers, on real weights and on small random ones."""

import pytest
import torch

from tests.support import image_models, oracle
from tests.support.image_models import PRETRAINED, TINY, noise, their_pixels
from tests.support.oracle import assert_close
from transformer import load
from transformer.analysis.sizing import parameters_by_part
from transformer.images.photographs import PHOTOGRAPHS
from transformer.images.reading import read_image
from transformer.model.patches import join_patches
from transformer.trace.image import NORMALIZED, PATCHES, PROJECTED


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
    cat = read_image(PHOTOGRAPHS["cat"].path)
    trace = assert_same_pass(oracle.folder(name), PRETRAINED[name], cat)
    assert len(trace.ids) == {"vit": 197, "dinov2": 257}[name]


@pytest.mark.parametrize(
    ("photograph", "label", "probability"),
    [
        ("cat", "Egyptian cat", 0.9772),
        pytest.param("coffee", "espresso", 0.9932, marks=pytest.mark.exhaustive),
        pytest.param("rocket", "missile", 0.5375, marks=pytest.mark.exhaustive),
    ],
)
def test_what_vit_sees_in_the_photographs(photograph, label, probability):
    trace = load("vit", "cpu").trace(PHOTOGRAPHS[photograph].path)
    best = trace["next_logits"].softmax(dim=-1).max(dim=-1)
    assert trace.output_label(int(best.indices)) == label
    assert float(best.values) == pytest.approx(probability, abs=1e-4)


def test_shards_in_half_precision_match(tmp_path):
    image_models.save_tiny("dinov2-classifier", tmp_path, torch.float16, max_shard_size="10KB")
    assert_same_pass(tmp_path, TINY["dinov2-classifier"][0], noise())


@pytest.mark.parametrize("name", ["vit", "dinov2-gated"])
def test_so_do_weights_under_hugging_faces_newer_names(name, tmp_path):
    image_models.save_tiny(name, tmp_path, save_original_format=False)
    assert_same_pass(tmp_path, TINY[name][0], noise())


def test_the_patches_are_the_plain_formulas(tmp_path):
    """The kernel that runs on the CPU is a convolution, and on a GPU it is this product."""
    trace = load(image_models.save_tiny("vit-oblong", tmp_path), "cpu").trace(noise())
    layer, pixels = trace.network.patch_embedding.projection, trace[NORMALIZED]
    assert torch.equal(trace[PATCHES][7], pixels[:, 4:8, 8:12].flatten())
    assert torch.equal(join_patches(trace[PATCHES], trace.config), pixels[:, :12, :20])
    assert_close(trace[PROJECTED], (trace[PATCHES] @ layer.weight.T + layer.bias).detach(), 1e-5)
