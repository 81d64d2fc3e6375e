"""The Vision Transformer: a pre-norm encoder that reads an image's patches, and labels it."""

from typing import Any

from torch import Tensor

from transformer.checkpoints.families.family import Classifier, Family, activation, flag, require
from transformer.errors import InputError, require_whole_number
from transformer.model import Config
from transformer.model.config import COLOURS, LARGEST_IMAGE_SIDE

POSITIONS = "encoder.position_table.weight"
MODULES = {
    "token_table.weight": "embeddings.cls_token",
    POSITIONS: "embeddings.position_embeddings",
    "patch_embedding.projection": "embeddings.patch_embeddings.projection",
    "encoder.blocks.{}.attn_norm": "layers.{}.layernorm_before",
    "encoder.blocks.{}.attn.query": "layers.{}.attention.q_proj",
    "encoder.blocks.{}.attn.key": "layers.{}.attention.k_proj",
    "encoder.blocks.{}.attn.value": "layers.{}.attention.v_proj",
    "encoder.blocks.{}.attn.output": "layers.{}.attention.o_proj",
    "encoder.blocks.{}.mlp_norm": "layers.{}.layernorm_after",
    "encoder.blocks.{}.mlp.widen": "layers.{}.mlp.fc1",
    "encoder.blocks.{}.mlp.narrow": "layers.{}.mlp.fc2",
    "encoder.final_norm": "layernorm",
    "output_table": "classifier",
}
# Hugging Face writes either spelling. The order matters, as one of these contains another.
OLDER_SPELLINGS = {
    "encoder.layer.": "layers.",
    "attention.query": "q_proj",
    "attention.key": "k_proj",
    "attention.value": "v_proj",
    "attention.output.dense": "attention.o_proj",
    "intermediate.dense": "mlp.fc1",
    "output.dense": "mlp.fc2",
    "weights_out": "down_proj",
}


def height_and_width(settings: dict[str, Any], key: str, default: int) -> tuple[int, int]:
    size = settings.get(key, default)
    sides = size if isinstance(size, list) and len(size) == 2 else [size, size]
    for side in sides:
        require_whole_number(key, side, 1, LARGEST_IMAGE_SIDE)
    return sides[0], sides[1]


def config(settings: dict[str, Any]) -> Config:
    require(settings, num_channels=COLOURS, is_causal=False)
    width, heads = settings.get("hidden_size", 768), settings.get("num_attention_heads", 12)
    patch_height, patch_width = height_and_width(settings, "patch_size", 16)
    if patch_height != patch_width:
        raise InputError("patch_size must describe a square.")
    image_height, image_width = height_and_width(settings, "image_size", 224)
    return Config(
        vocab_size=1,
        context=1 + (image_height // patch_height) * (image_width // patch_width),
        d_model=width,
        n_heads=heads,
        n_kv_heads=heads,
        d_head=settings.get("head_dim") or width // heads,
        d_mlp=settings.get("intermediate_size", 3072),
        encoder_layers=settings.get("num_hidden_layers", 12),
        patch_size=patch_height,
        image_height=image_height,
        image_width=image_width,
        norm_eps=settings.get("layer_norm_eps", 1e-12),
        positions="learned",
        qkv_bias=flag(settings, "qkv_bias", True),
        activation=activation(settings, "hidden_act", "gelu"),
        predicts=False,  # unless it has a classifier
        labelled="first",
    )


def tidy_key(key: str) -> str:
    for older, newer in OLDER_SPELLINGS.items():
        key = key.replace(older, newer)
    return key


def convert(our_name: str, tensor: Tensor, config: Config, settings: dict[str, Any]) -> Tensor:
    if tensor.ndim == 4:  # a convolution's filters: [d_model, channel, row, column]
        return tensor.flatten(1)
    return tensor.flatten(0, 1) if tensor.ndim == 3 else tensor  # the tables have a batch axis


VIT = Family(
    config=config,
    modules=lambda _: MODULES,
    prefix="vit",
    body="embeddings|encoder|layers|layernorm",
    ignored=r"embeddings\.mask_token|pooler\..*",
    tokenizer_class=None,
    tidy_key=tidy_key,
    convert=convert,
    classifier=Classifier("classifier", "first"),
    image_processor_class="ViT",
)
