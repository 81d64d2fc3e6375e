"""The folder that a model trained here is saved in. docs/training.md describes the format.

glassformer.json names the other files, whose names come from their content. A save writes those
first and replaces glassformer.json last, so a killed process leaves the last save whole.
"""

import contextlib
import hashlib
import json
import os
import re
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from transformer.checkpoints.files import read_json
from transformer.checkpoints.memory import require_room, skeleton
from transformer.errors import InputError
from transformer.model.config import Config
from transformer.model.transformer import Transformer
from transformer.text import own

INDEX = "glassformer.json"
FORMAT, VERSION = "glassformer-model", 2  # 2 adds fields that have defaults, so 1 reads as it is
SUFFIXES = {"weights": "safetensors", "optimizer": "safetensors", "data": "txt"}
PART_NAME = r"(weights|optimizer|data)-[0-9a-f]{16}\.(safetensors|txt)"

Weights = dict[str, Tensor]


def is_saved_model(folder: Path) -> bool:
    return os.path.isfile(folder / INDEX)


def network_from(config: Config, weights: Mapping[str, Tensor]) -> Transformer:
    network = skeleton(config)
    network.load_state_dict(weights, assign=True)
    return network


class SavedModel:
    """A folder whose index has been read and checked. Its weights are read when asked for."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.index = folder, read_json(folder / INDEX)
        version = self.index.get("version")
        if self.index.get("format") != FORMAT or not isinstance(version, int):
            raise InputError(f"{INDEX} is damaged: it does not name its format and version.")
        if version > VERSION:
            raise InputError(
                f"This model was saved in format {version} by a newer Glassformer, and this one "
                f"reads up to {VERSION}. Upgrade it."
            )
        try:
            self.config = Config(**self.index["config"])
            self.files: dict[str, str] = {"weights": "", **self.index["files"]}
            self.tokenizer = own.rebuild(self.index["tokenizer"])
            has_safe_names = all(re.fullmatch(PART_NAME, name) for name in self.files.values())
        except (KeyError, TypeError) as error:
            raise InputError(f"{INDEX} is damaged ({error}).") from None
        if not has_safe_names or self.tokenizer.size != self.config.vocab_size:
            raise InputError(f"{INDEX} is damaged: its files or its vocabulary do not fit it.")
        require_room(self.config)

    def part(self, role: str) -> bytes:
        path = self.folder / self.files[role]
        try:
            content = path.read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read {path.name}: {error.strerror}.") from None
        if _file_name(role, content) != path.name:
            raise InputError(f"{path.name} is damaged: its content does not match its checksum.")
        return content

    def tensors(self, role: str, shapes: Mapping[str, torch.Size]) -> Weights:
        try:
            tensors = safetensors.torch.load(self.part(role))
        except (safetensors.SafetensorError, KeyError) as error:
            raise InputError(f"The saved {role} cannot be read ({error}).") from None
        if {name: tensor.shape for name, tensor in tensors.items()} != shapes:
            raise InputError(f"The saved {role} do not have the shapes that {INDEX} calls for.")
        return {name: tensor.to(torch.float32, copy=True) for name, tensor in tensors.items()}

    def weights(self) -> Weights:
        shapes = {name: weight.shape for name, weight in skeleton(self.config).state_dict().items()}
        return self.tensors("weights", shapes)

    def network(self) -> Transformer:
        return network_from(self.config, self.weights())


def _file_name(role: str, content: bytes) -> str:
    return f"{role}-{hashlib.sha256(content).hexdigest()[:16]}.{SUFFIXES.get(role)}"


def files_for(
    config: Config, tokenizer: own.OwnTokenizer, parts: Mapping[str, bytes], history: dict[str, Any]
) -> dict[str, bytes]:
    """The folder's content by file name, with the index last."""
    names = {role: _file_name(role, content) for role, content in parts.items()}
    index = {
        "format": FORMAT,
        "version": VERSION,
        "files": names,
        "config": asdict(config),
        "tokenizer": own.describe(tokenizer),
        "history": history,
    }
    files = {names[role]: content for role, content in parts.items()}
    return files | {INDEX: json.dumps(index, allow_nan=False).encode()}


def write(folder: Path, files: Mapping[str, bytes]) -> None:
    unfinished = folder / ".glassformer-unfinished"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            with unfinished.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            os.replace(unfinished, folder / name)
        for path in folder.iterdir():
            if path.name not in files and re.fullmatch(PART_NAME, path.name):
                path.unlink()
    except OSError as error:
        with contextlib.suppress(OSError):
            unfinished.unlink()
        raise InputError(f"Cannot save in {folder}: {error.strerror}.") from None
