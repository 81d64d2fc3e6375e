"""Tiny random sentence models, in sentence-transformers' layout, and Hugging Face's vectors."""

import json
import shutil

import torch
import transformers as hf

from tests.support import oracle

FOLDERS = {"Transformer": "", "Pooling": "1_Pooling"}


def write_json(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(content))


def with_modules(headless, folder, pooling, steps=("Transformer", "Pooling", "Normalize")):
    """A copy of a checkpoint, with a modules.json and the settings of its pooling."""
    shutil.copytree(headless, folder)
    modules = [
        {"path": FOLDERS.get(step, f"{at}_{step}"), "type": f"sentence_transformers.models.{step}"}
        for at, step in enumerate(steps)
    ]
    write_json(folder / "modules.json", modules)
    write_json(folder / "1_Pooling" / "config.json", pooling)
    return folder


def token_vectors(folder, texts):
    """For each text, the last layer's [position, d_model]."""
    model = oracle.open_with(hf.AutoModel, folder)
    tokenizer = hf.AutoTokenizer.from_pretrained(folder)
    return [oracle.run(model, tokenizer, text).last_hidden_state[0] for text in texts]


def minilm_vectors(texts):
    """As the model's makers describe it: the mean over the tokens, at a length of 1."""
    means = [each.mean(dim=0) for each in token_vectors(oracle.folder("minilm"), texts)]
    return torch.nn.functional.normalize(torch.stack(means), dim=-1)
