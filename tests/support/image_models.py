"""Small image models with random weights, and Hugging Face's answers for them and the real ones."""

import json
from functools import cache

import numpy as np
import torch
from PIL import Image

from tests.support import oracle
from tests.support.oracle import hf
from transformer.api import Model
from transformer.checkpoints.seeded import RANDOM_IMAGE_CONFIG, seeded_transformer
from transformer.images.preprocessing import ImageProcessor

SIZES = {"hidden_size": 24, "num_hidden_layers": 2, "num_attention_heads": 3, "patch_size": 4}
VIT = SIZES | {"intermediate_size": 40, "image_size": 16}
DINOV2 = SIZES | {"mlp_ratio": 2, "image_size": 24}
LABELS = {"id2label": dict(enumerate(["cat", "cup", "rocket", "dog", "boat"]))}
STRETCHED = {"image_processor_type": "ViTImageProcessor", "size": 16}
CROPPED = {"image_processor_type": "BitImageProcessor", "size": 20, "crop_size": 16}

# name: (its class, its config, its preprocessor_config.json)
TINY = {
    "vit": (hf.ViTForImageClassification, VIT | LABELS, STRETCHED),
    "vit-oblong": (
        hf.ViTForImageClassification,
        VIT | LABELS | {"image_size": [14, 21], "qkv_bias": False},
        STRETCHED | {"size": {"height": 14, "width": 21}, "image_mean": [0.2, 0.4, 0.6]},
    ),
    "vit-headless": (hf.ViTModel, VIT, STRETCHED),
    "dinov2": (hf.Dinov2Model, DINOV2, CROPPED),
    "dinov2-classifier": (hf.Dinov2ForImageClassification, DINOV2 | LABELS, CROPPED),
    "dinov2-gated": (
        hf.Dinov2Model,
        DINOV2 | {"use_swiglu_ffn": True},
        CROPPED | {"crop_size": {"height": 12, "width": 18}},
    ),
}
CLASSIFIERS = [name for name, (_, settings, _) in TINY.items() if "id2label" in settings]
PRETRAINED = {"vit": hf.ViTForImageClassification, "dinov2": hf.Dinov2Model}


def noise(width=45, height=30, seed=0):
    """An image in which every pixel differs from its neighbours, so no mix-up can hide."""
    values = np.random.default_rng(seed).integers(0, 256, (height, width, 3), dtype=np.uint8)
    return Image.fromarray(values)


@cache
def random_image_model():
    """8 × 8 patches and ten labels, with no files."""
    return Model(seeded_transformer(RANDOM_IMAGE_CONFIG), ImageProcessor(RANDOM_IMAGE_CONFIG))


def write_preprocessor(path, settings):
    (path / "preprocessor_config.json").write_text(json.dumps(settings))


def save_tiny(name, path, dtype=torch.float32, **saving):
    model_class, settings, preprocessor = TINY[name]
    torch.manual_seed(0)
    model = model_class(model_class.config_class(**settings))
    oracle.randomize(model)
    model.to(dtype).save_pretrained(path, **saving)
    write_preprocessor(path, preprocessor)
    return path


def their_pixels(path, image):
    processor = hf.AutoImageProcessor.from_pretrained(path, backend="pil")
    return processor(image, return_tensors="pt").pixel_values


def run(model, pixels, **options):
    return model(pixels, output_attentions=True, output_hidden_states=True, **options)


@torch.no_grad()
def their_attention(model_class, path, image):
    """[layer, head, query, key]"""
    return torch.cat(run(oracle.open_with(model_class, path), their_pixels(path, image)).attentions)
