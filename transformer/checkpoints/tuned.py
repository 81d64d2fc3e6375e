"""A pretrained model with LoRA adapters that were trained here. Its weights are never changed."""

import copy
from collections.abc import Iterator, Mapping
from dataclasses import replace
from weakref import WeakKeyDictionary

from torch import Tensor

from transformer.checkpoints.saved import network_from
from transformer.model import Transformer
from transformer.model.lora import LoRALinear, LoRAParts
from transformer.text import Tokenizer
from transformer.text.chat import ChatTemplate

TEMPLATE = ChatTemplate(
    "{% for message in messages %}"
    "{% if message.role == 'user' %}User: {{ message.content + '\\n' }}"
    "{% elif message.role == 'assistant' %}Assistant: {{ message.content + '\\n' }}"
    "{% else %}{{ message.content + '\\n' }}{% endif %}"
    "{% endfor %}Assistant:"
)
# Building one takes nearly as long as a pass, and DPO asks for it at every step.
_without_adapters = WeakKeyDictionary[Transformer, Transformer]()


def with_template(tokenizer: Tokenizer) -> Tokenizer:
    tokenizer = copy.copy(tokenizer)
    tokenizer.input_format = replace(tokenizer.input_format, chat=TEMPLATE)
    return tokenizer


def _by_module(adapters: Mapping[str, Tensor]) -> Iterator[tuple[str, Tensor, Tensor]]:
    for module in (name.removesuffix(".a") for name in adapters if name.endswith(".a")):
        yield module, adapters[f"{module}.a"], adapters[f"{module}.b"]


def trainable(base: Transformer, adapters: Mapping[str, Tensor]) -> Transformer:
    device = next(iter(adapters.values())).device
    frozen = {name: weight.to(device) for name, weight in base.state_dict().items()}
    network = network_from(base.config, frozen).requires_grad_(False)
    for module, a, b in _by_module(adapters):
        owner, _, matrix = module.rpartition(".")
        adapted = LoRALinear(network.get_submodule(module), a, b)
        network.get_submodule(owner).register_module(matrix, adapted)
    return network


def without_adapters(network: Transformer) -> Transformer:
    """The model that a trainable one started as. The two share their frozen weights."""
    if network not in _without_adapters:
        weights = ((name, w) for name, w in network.named_parameters() if not w.requires_grad)
        frozen = {name.replace(".frozen.", "."): weight.detach() for name, weight in weights}
        _without_adapters[network] = network_from(network.config, frozen).requires_grad_(False)
    return _without_adapters[network]


def merged(base: Transformer, adapters: Mapping[str, Tensor]) -> Transformer:
    """Each adapted matrix remembers its parts as `lora`, for explanations."""
    weights = base.state_dict()
    parts = {
        module: LoRAParts(weights[f"{module}.weight"], a, b)
        for module, a, b in _by_module(adapters)
    }
    sums = {f"{module}.weight": each.frozen + each.change for module, each in parts.items()}
    network = network_from(base.config, weights | sums)
    for module, each in parts.items():
        vars(network.get_submodule(module))["lora"] = each
    return network
