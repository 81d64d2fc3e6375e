"""One small file per family: how its config.json and its weight names map onto ours."""

from typing import Any

from transformer.checkpoints.families.bert import BERT
from transformer.checkpoints.families.dinov2 import DINOV2
from transformer.checkpoints.families.distilbert import DISTILBERT
from transformer.checkpoints.families.family import Family, require_full_attention
from transformer.checkpoints.families.gpt2 import GPT2
from transformer.checkpoints.families.gpt_neox import GPT_NEOX
from transformer.checkpoints.families.granite_moe import GRANITE_MOE
from transformer.checkpoints.families.llama import LLAMA
from transformer.checkpoints.families.qwen import QWEN2, QWEN3
from transformer.checkpoints.families.roberta import ROBERTA, XLM_ROBERTA
from transformer.checkpoints.families.t5 import T5
from transformer.checkpoints.families.vit import VIT
from transformer.errors import InputError
from transformer.model import Config

FAMILIES = {
    "gpt2": GPT2,
    "gpt_neox": GPT_NEOX,
    "llama": LLAMA,
    "qwen2": QWEN2,
    "qwen3": QWEN3,
    "granitemoe": GRANITE_MOE,
    "bert": BERT,
    "distilbert": DISTILBERT,
    "roberta": ROBERTA,
    "xlm-roberta": XLM_ROBERTA,
    "t5": T5,
    "vit": VIT,
    "dinov2": DINOV2,
}
# These send Hugging Face to other files, or make its layers differ from each other.
REFUSED_SETTINGS = ("configuration_files", "transformers_weights", "per_layer_config")


def read_config(settings: dict[str, Any]) -> tuple[Family, Config]:
    """The family and config that a config.json describes, or the reason it cannot be run."""
    model_type = settings.get("model_type")
    if not isinstance(model_type, str) or model_type not in FAMILIES:
        raise InputError(
            f"The model_type {model_type!r} is not supported. Choose a checkpoint of one of "
            f"these types: {', '.join(FAMILIES)}."
        )
    if settings.get("quantization_config"):
        raise InputError(
            "Quantized weights (quantization_config) are not supported. "
            "Choose the unquantized checkpoint."
        )
    if settings.get("auto_map"):
        raise InputError(
            "This checkpoint needs its own Python code (auto_map), which Glassformer never runs."
        )
    if settings.get("pruned_heads"):
        raise InputError("Checkpoints with pruned heads (pruned_heads) are not supported.")
    for key in REFUSED_SETTINGS:
        if settings.get(key):
            raise InputError(f"config.json sets {key}, which is not supported.")
    family = FAMILIES[model_type]
    settings = {key: settings[key] for key in settings if key not in family.unread_settings}
    try:
        config = family.config(settings)
        if config.decoder_layers:
            require_full_attention(settings, config.context)
        return family, config
    except InputError as error:
        raise InputError(f"config.json cannot be used: {error}") from None
    except KeyError as missing:
        raise InputError(f"config.json lacks the setting {missing}.") from None
    except (TypeError, ValueError, ArithmeticError, AttributeError) as error:
        quoted = [
            key for key, value in settings.items() if isinstance(value, str) and value.isdigit()
        ]
        cause = f"write {', '.join(quoted)} without quotes" if quoted else error
        raise InputError(f"config.json holds a value of the wrong kind ({cause}).") from None
