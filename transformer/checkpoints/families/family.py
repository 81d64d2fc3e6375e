"""What a family must say about itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from torch import Tensor

from transformer.errors import InputError
from transformer.model.config import Activation, Config, Labelled
from transformer.text.input_format import InputFormat

ACTIVATION_NAMES: dict[str, Activation] = {
    "relu": "relu",
    "gelu": "gelu",
    "gelu_new": "gelu_tanh",
    "gelu_fast": "gelu_tanh",
    "gelu_pytorch_tanh": "gelu_tanh",
    "silu": "silu",
    "swish": "silu",
}


class Classifier(NamedTuple):
    """A fine-tuned head.

    `table` and `pooler` are the checkpoint's names for its two linear layers.
    """

    table: str
    labelled: Labelled
    pooler: str = ""
    activation: Activation | None = None
    patch_mean: bool = False


TAGGER, AT_THE_LAST_TOKEN = Classifier("classifier", "each"), Classifier("score", "last")


@dataclass(frozen=True)
class Family:
    config: Callable[[dict[str, Any]], Config]
    # Our module name -> the checkpoint's; {} is the layer.
    modules: Callable[[Config], Mapping[str, str]]
    prefix: str  # what the model's keys begin with when it is saved inside a head's class
    body: str  # a pattern for its top-level modules. A key outside them is a task head's
    ignored: str  # a pattern for the keys that we know we do not need
    tokenizer_class: str | None  # Hugging Face's default for this model type, if it has one
    pad_id: int | None = None  # for a config.json that names no padding token
    input_format: InputFormat = field(default_factory=InputFormat)
    # Gives each key one spelling, once the prefix is off.
    tidy_key: Callable[[str], str] = lambda key: key
    # The keys that a stored tensor stands for, where several weights may be stored as one.
    split_key: Callable[[str], list[str]] = lambda key: [key]
    # Brings a stored weight into our layout. It is given our name for the weight, the tensor, the
    # config, and config.json's own settings.
    convert: Callable[[str, Tensor, Config, dict[str, Any]], Tensor] = lambda _, tensor, *__: tensor
    classifier: Classifier | None = None  # its head for labelling whole texts
    tagger: Classifier = TAGGER
    unread_settings: tuple[str, ...] = ()  # keys of config.json that mean nothing to this family
    shared_table: str = ""  # the key of a table that stands in for any token table not stored
    # Our linear layer -> the key of a vector that its outputs are multiplied by; {} is the layer.
    output_scales: Mapping[str, str] = field(default_factory=dict)
    image_processor_class: str = ""  # Hugging Face's default, if the family reads images
    resizes_positions: bool = False  # so that it reads images of another size than image_size


def activation(settings: dict[str, Any], key: str, default: str) -> Activation:
    name = settings.get(key, default)
    if name not in ACTIVATION_NAMES:
        raise InputError(f"{key} = {name!r} is not supported.")
    return ACTIVATION_NAMES[name]


def flag(settings: dict[str, Any], key: str, default: bool) -> bool:
    value = settings.get(key, default)
    if not isinstance(value, bool):
        raise InputError(f"{key} must be true or false, without quotes.")
    return value


def with_aliases(settings: dict[str, Any], aliases: Mapping[str, str]) -> dict[str, Any]:
    """Some settings have a second name, which wins if a file has both."""
    return settings | {own: settings[alias] for alias, own in aliases.items() if alias in settings}


def require(settings: dict[str, Any], **implemented: object) -> None:
    """Refuse a setting that we would otherwise silently get wrong."""
    for name, value in implemented.items():
        if settings.get(name) not in (value, None):
            raise InputError(f"{name} = {settings[name]!r} is not supported.")


def require_full_attention(settings: dict[str, Any], context: int) -> None:
    """Refuse the settings with which a layer reads or keeps only a part of the text."""
    require(settings, kv_sharing_modes=None)
    if set(settings.get("layer_types") or ()) - {"full_attention"}:
        raise InputError("layer_types may only hold 'full_attention'.")
    for key in ("sliding_window", "attention_chunk_size"):
        if settings.get(key) is not None and settings[key] < context:
            raise InputError(f"{key} = {settings[key]!r} is not supported.")
