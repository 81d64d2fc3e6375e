"""Recognise a LoRA adapter, which holds changes to another model and cannot run alone."""

from pathlib import Path

from transformer.checkpoints.files import read_json
from transformer.errors import InputError

ADAPTER_CONFIG = "adapter_config.json"
HOW_TO_MERGE = (
    "Merge it with peft: `PeftModel.from_pretrained(base_model, adapter).merge_and_unload()"
    '.save_pretrained("merged")`. Save the tokenizer in that folder too, and open it.'
)


def adapter_refusal(name: str, adapter_config: Path) -> InputError:
    settings = read_json(adapter_config)
    method = str(settings.get("peft_type") or "LoRA").replace("LORA", "LoRA")
    base = settings.get("base_model_name_or_path") or "its base model"
    return InputError(
        f"{name} is a {method} adapter, not a whole model: it holds only changes to {base}. "
        f"{HOW_TO_MERGE}"
    )
