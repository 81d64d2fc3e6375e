"""What turns a prompt into a checkpoint's input: a tokenizer, or for images, their processor."""

from pathlib import Path

from transformer.checkpoints.families import read_config
from transformer.checkpoints.files import read_json
from transformer.checkpoints.preprocessor_config import load_image_processor
from transformer.checkpoints.tokenizers.loading import load_tokenizer
from transformer.text import Vocabulary


def load_vocabulary(folder: Path) -> Vocabulary:
    _, config = read_config(read_json(folder / "config.json"))
    return load_image_processor(folder) if config.reads_images else load_tokenizer(folder)
