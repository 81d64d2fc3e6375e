"""Build the tokenizer that a checkpoint's folder describes."""

import hashlib
import json
from pathlib import Path
from typing import Any

import tokenizers
from tokenizers import decoders, implementations, models, pre_tokenizers

from transformer.checkpoints.files import read_json, read_optional_json
from transformer.errors import InputError, require_whole_number
from transformer.text.byte_pairs import END_OF_TEXT, TiktokenBytePairs
from transformer.text.pipeline import PipelineTokenizer
from transformer.text.tokenizer import Tokenizer

VOCABULARY_FILES = ("tokenizer.json", "vocab.json", "vocab.txt")
NO_VOCABULARY = f"has no tokenizer that can be read: it needs one of {', '.join(VOCABULARY_FILES)}."
# tiktoken takes ids to be merge order. That holds for GPT-2's vocabulary, not for every vocab.json.
GPT2_VOCABULARY_DIGEST = "c5b6d0dd3a8e7a88e5ccd1053ee40e63047a280d04bc29e2f9340d847f013b90"


def load_tokenizer(folder: Path) -> Tokenizer:
    if not any((folder / name).exists() for name in VOCABULARY_FILES):
        raise InputError(f"{folder} {NO_VOCABULARY}")
    settings = read_json(folder / "config.json") | read_optional_json(
        folder / "generation_config.json"
    )
    options = read_optional_json(folder / "tokenizer_config.json")
    try:
        tokenizer = _tiktoken(folder, options) or PipelineTokenizer(_pipeline(folder, options))
    except InputError:
        raise
    except Exception as error:  # the tokenizers library raises plain Exception
        raise InputError(f"The tokenizer's files are damaged ({error}).") from None
    end = settings.get("eos_token_id")
    tokenizer.end_ids = tuple(end if isinstance(end, list) else [] if end is None else [end])
    tokenizer.pad_id = settings.get("pad_token_id")
    start = settings.get("decoder_start_token_id")
    tokenizer.start_id = tokenizer.pad_id if start is None else start
    for token in tokenizer.end_ids:
        require_whole_number("eos_token_id", token, 0)
    if settings.get("is_encoder_decoder") and tokenizer.start_id is not None:
        require_whole_number("decoder_start_token_id", tokenizer.start_id, 0, tokenizer.size - 1)
    return tokenizer


def _tiktoken(folder: Path, options: dict[str, Any]) -> Tokenizer | None:
    vocabulary = read_optional_json(folder / "vocab.json")
    digest = hashlib.sha256(" ".join(sorted(vocabulary, key=vocabulary.__getitem__)).encode())
    if digest.hexdigest() != GPT2_VOCABULARY_DIGEST:
        return None
    changed = any(
        options.get(name) for name in ("add_prefix_space", "add_bos_token", "add_eos_token")
    )
    if changed or _added_tokens(folder, options).keys() - {END_OF_TEXT}:
        return None
    return TiktokenBytePairs(vocabulary)


def _added_tokens(folder: Path, options: dict[str, Any]) -> dict[str, int]:
    listed = options.get("added_tokens_decoder", {})
    described = read_optional_json(folder / "tokenizer.json").get("added_tokens", [])
    return (
        read_optional_json(folder / "added_tokens.json")
        | {entry["content"]: int(token) for token, entry in listed.items()}
        | {entry["content"]: entry["id"] for entry in described}
    )


def _pipeline(folder: Path, options: dict[str, Any]) -> tokenizers.Tokenizer:
    splits_like_gpt2 = str(options.get("tokenizer_class")).startswith("GPT2Tokenizer")
    if (folder / "tokenizer.json").exists():
        pipeline = tokenizers.Tokenizer.from_str(json.dumps(read_json(folder / "tokenizer.json")))
    elif (folder / "vocab.txt").exists():
        lines = (
            (folder / "vocab.txt").read_text(encoding="utf-8-sig").removesuffix("\n").split("\n")
        )
        word_pieces = implementations.BertWordPieceTokenizer(
            {piece: token for token, piece in enumerate(lines)},
            lowercase=options.get("do_lower_case", True),
            strip_accents=options.get("strip_accents"),
        )
        pipeline = tokenizers.Tokenizer.from_str(word_pieces.to_str())
    else:
        lines = (folder / "merges.txt").read_text(encoding="utf-8-sig").split("\n")
        merges = [
            line.partition(" ")[::2] for line in lines if line and not line.startswith("#version")
        ]
        pipeline = tokenizers.Tokenizer(models.BPE(read_json(folder / "vocab.json"), merges))
        pipeline.decoder = decoders.ByteLevel()
        added = _added_tokens(folder, options)
        pipeline.add_special_tokens([*sorted(added, key=added.__getitem__), END_OF_TEXT])
        splits_like_gpt2 = True
    if splits_like_gpt2:
        # Hugging Face lets the named class overrule tokenizer.json, so we do too.
        prefix = bool(options.get("add_prefix_space"))
        pipeline.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=prefix)
    return pipeline
