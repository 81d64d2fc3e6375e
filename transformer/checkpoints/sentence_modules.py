"""How a sentence-transformers checkpoint makes one vector of a whole text.

Its modules.json lists the steps, and each step may have settings in a folder of its own. A
checkpoint whose steps are not all implemented still runs as far as its tokens' vectors.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from transformer.checkpoints.files import read_json, read_json_value, read_optional_json
from transformer.errors import InputError, require_whole_number
from transformer.model.config import Config, Pooling

MODULES, POOLING = "modules.json", "1_Pooling/config.json"
READER, LIBRARY = "sentence_bert_config.json", "config_sentence_transformers.json"
SENTENCE_FILES = (MODULES, POOLING, READER, LIBRARY)

STEPS = {"Transformer": "", "Pooling": "1_Pooling", "Normalize": "2_Normalize"}  # with its folder
MODES: dict[str, Pooling] = {"mean": "mean", "cls": "first", "lasttoken": "last", "max": "max"}
# Older files have a flag for each mode.
FLAG, FLAG_NAMES = "pooling_mode_", {"mean_tokens": "mean", "cls_token": "cls", "max_tokens": "max"}
# The settings that would change the vector, each with the one value that is implemented.
IMPLEMENTED: dict[str, dict[str, object]] = {
    READER: {
        "do_lower_case": False,
        "transformer_task": "feature-extraction",
        "module_output_name": "token_embeddings",
        "processing_kwargs": None,
    },
    LIBRARY: {"default_prompt_name": None, "truncate_dim": None},
    "2_Normalize/config.json": {
        "module_input_name": "sentence_embedding",
        "module_output_name": "sentence_embedding",
    },
}


class SentenceModules(NamedTuple):
    pooling: Pooling = "none"
    unit_length: bool = False
    max_tokens: int | None = None  # its makers cut a longer text here
    refusal: str = ""  # why the steps that it lists are not run


def read_modules(folder: Path) -> SentenceModules:
    """With no modules.json, a checkpoint is not a sentence model."""
    if not (folder / MODULES).exists():
        return SentenceModules()
    try:
        return _read_modules(folder)
    except InputError as error:
        return SentenceModules(refusal=str(error))


def with_pooling(config: Config, folder: Path) -> Config:
    """The config with the checkpoint's pooling, if that takes the place of an output layer."""
    if config.predicts or config.has_cross_attention:
        return config
    modules = read_modules(folder)
    return replace(config, pooling=modules.pooling, unit_length=modules.unit_length)


def _read_modules(folder: Path) -> SentenceModules:
    steps = _steps(read_json_value(folder / MODULES))
    if "Pooling" not in steps:
        return SentenceModules()
    for name, implemented in IMPLEMENTED.items():
        _require(name, read_optional_json(folder / name), implemented)
    max_tokens = read_optional_json(folder / READER).get("max_seq_length")
    if max_tokens is not None:
        require_whole_number(f"max_seq_length in {READER}", max_tokens, 3)
    if not (folder / POOLING).exists():
        raise InputError(f"{MODULES} lists a pooling step, but {POOLING} is missing.")
    return SentenceModules(_mode(read_json(folder / POOLING)), "Normalize" in steps, max_tokens)


def _steps(listed: Any) -> list[str]:
    if not isinstance(listed, list) or not all(isinstance(each, dict) for each in listed):
        raise InputError(f"{MODULES} is damaged: it should hold a list of steps.")
    steps: list[str] = []
    for module, usual in zip(listed, [*STEPS, *[""] * len(listed)], strict=False):
        kind = str(module.get("type"))[:120]
        # The library has moved its classes between modules, and kept their names.
        if not (kind.startswith("sentence_transformers.") and kind.endswith(f".{usual}")):
            raise InputError(
                f"{MODULES} lists {kind} as step {len(steps) + 1}, which is not implemented."
            )
        if (path := module.get("path")) != STEPS[usual]:
            raise InputError(f"{MODULES} keeps {usual} in {path!r}, which is not supported.")
        steps.append(usual)
    return steps


def _require(name: str, settings: Mapping[str, Any], implemented: Mapping[str, object]) -> None:
    for key, value in implemented.items():
        if settings.get(key) and settings[key] != value:
            raise InputError(f"{name} sets {key} to {settings[key]!r}, which is not implemented.")


def _mode(settings: Mapping[str, Any]) -> Pooling:
    flagged = [key.removeprefix(FLAG) for key in settings if key.startswith(FLAG) and settings[key]]
    chosen = settings.get("pooling_mode") or [FLAG_NAMES.get(flag, flag) for flag in flagged]
    modes = [str(mode) for mode in chosen] if isinstance(chosen, list) else [str(chosen)]
    mode = " and ".join(modes) or "mean"
    if mode not in MODES:
        raise InputError(
            f"{POOLING} asks for the pooling mode {mode}, which is not implemented. These are, "
            f"one at a time: {', '.join(MODES)}."
        )
    return MODES[mode]
