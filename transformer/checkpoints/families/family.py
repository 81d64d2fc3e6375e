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
    """A fine-tuned head. `table` and `pooler` are their names for its two linear layers."""

    table: str
    labelled: Labelled
    pooler: str = ""
    activation: Activation | None = None


TAGGER, AT_THE_LAST_TOKEN = Classifier("classifier", "each"), Classifier("score", "last")


@dataclass(frozen=True)
class Family:
    config: Callable[[dict[str, Any]], Config]
    modules: Callable[[Config], Mapping[str, str]]  # our module -> theirs; {} is the layer
    prefix: str  # what the model's keys begin with when it is saved inside a head's class
    body: str  # a pattern for its top-level modules. A key outside them is a task head's
    ignored: str  # a pattern for the keys that we know we do not need
    tokenizer_class: str  # for a checkpoint that names none
    token_ids: Mapping[str, int]  # for a config.json that omits them
    input_format: InputFormat = field(default_factory=InputFormat)
    tidy_key: Callable[[str], str] = lambda key: key  # one spelling for each, after the prefix
    # Given our name for a weight, the config, and config.json's own settings.
    convert: Callable[[str, Tensor, Config, dict[str, Any]], Tensor] = lambda _, tensor, *__: tensor
    classifier: Classifier | None = None  # of whole texts
    tagger: Classifier = TAGGER


def activation(name: str) -> Activation:
    if name not in ACTIVATION_NAMES:
        raise InputError(f"the activation {name!r} is not supported.")
    return ACTIVATION_NAMES[name]


def require(settings: dict[str, Any], **implemented: object) -> None:
    """Refuse a setting that we would otherwise silently get wrong."""
    for name, value in implemented.items():
        if settings.get(name) not in (value, None):
            raise InputError(f"{name} = {settings[name]!r} is not supported.")
