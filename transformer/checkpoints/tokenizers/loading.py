"""Build the tokenizer that a checkpoint's folder describes, giving Hugging Face's ids."""

import hashlib
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import tokenizers
from tokenizers import AddedToken, models, processors

from transformer.checkpoints.families import FAMILIES
from transformer.checkpoints.files import read_json
from transformer.checkpoints.generation_config import GenerationConfig
from transformer.checkpoints.sentence_modules import read_modules
from transformer.checkpoints.tokenizers.classes import (
    GPT2,
    TokenizerClass,
    as_written,
    choose_class,
    written_word_pieces,
)
from transformer.checkpoints.tokenizers.files import TokenizerFiles, added_token
from transformer.errors import InputError, require_whole_number
from transformer.text import Tokenizer
from transformer.text.byte_pairs import END_OF_TEXT, TiktokenBytePairs
from transformer.text.chat import ChatTemplate
from transformer.text.input_format import InputFormat
from transformer.text.pipeline import PipelineTokenizer

VOCABULARY_FILES = ("tokenizer.json", "vocab.json", "vocab.txt")
CHAT_TEMPLATE = "chat_template.jinja"
NO_VOCABULARY = f"has no tokenizer that can be read: it needs one of {', '.join(VOCABULARY_FILES)}."
# tiktoken takes ids to be merge order. That holds for GPT-2's vocabulary, not for every vocab.json.
GPT2_DIGEST = "a04740758d27af4ed948a3d3bc757aa2ad0093ad814a1e00a2e8954a1a952816"
BOUNDARY_ROLES = ("bos_token", "eos_token", "pad_token", "cls_token", "sep_token")


def load_tokenizer(folder: Path) -> Tokenizer:
    if not any((folder / name).exists() for name in VOCABULARY_FILES):
        raise InputError(f"{folder} {NO_VOCABULARY}")
    config = read_json(folder / "config.json")
    family = FAMILIES.get(str(config.get("model_type")))
    try:
        files = TokenizerFiles(folder)
        tokenizer = _build(files, chosen := choose_class(files, config, family))
        chat = _chat_template(files, chosen)
    except InputError:
        raise
    except Exception as error:  # the tokenizers library raises plain Exception
        raise InputError(f"The tokenizer's files are damaged ({error}).") from None
    stated = {name: value for name, value in config.items() if value is not None}
    usual_ids = {"pad_token_id": family.pad_id if family else None}
    _set_up_writing(tokenizer, usual_ids | stated, GenerationConfig(folder))
    sentences = read_modules(folder)
    tokenizer.input_format = replace(
        family.input_format if family else InputFormat(),
        chat=chat,
        max_pooled_tokens=sentences.max_tokens,
        pooling_refusal=sentences.refusal,
    )
    return tokenizer


def _chat_template(files: TokenizerFiles, chosen: TokenizerClass) -> ChatTemplate | None:
    source, file = files.settings.get("chat_template"), files.folder / CHAT_TEMPLATE
    if file.exists():
        source = file.read_text(encoding="utf-8-sig")
    elif isinstance(source, list):  # several, by name
        source = {each["name"]: each["template"] for each in source}.get("default")
    named = {role: token.content for role, token in files.named_tokens(chosen.tokens).items()}
    return ChatTemplate(source, named) if isinstance(source, str) and source else None


def _set_up_writing(
    tokenizer: Tokenizer, config: dict[str, Any], generation: GenerationConfig
) -> None:
    """Where writing starts and ends, and the settings that it follows."""
    tokenizer.end_ids, tokenizer.pad_id = generation.end_ids, config.get("pad_token_id")
    starts = (config.get("decoder_start_token_id"), generation.start_id, tokenizer.pad_id)
    tokenizer.start_id = next((token for token in starts if token is not None), None)
    is_started = bool(config.get("is_encoder_decoder")) and tokenizer.start_id is not None
    if is_started:
        require_whole_number("decoder_start_token_id", tokenizer.start_id, 0, tokenizer.size - 1)
    tokenizer.generation = generation.settings(tokenizer.start_id if is_started else None)


def _build(files: TokenizerFiles, chosen: TokenizerClass) -> Tokenizer:
    named = files.named_tokens(chosen.tokens)
    added = _added_tokens(files, chosen, named)
    if chosen is GPT2 and _is_plain_gpt2(files, added):
        return TiktokenBytePairs(files.model["vocab"])
    spelled = {role: token.content for role, token in named.items()}
    pipeline = chosen.build(files, spelled.get("unk_token", ""))
    pipeline.add_tokens(added)
    pipeline.encode_special_tokens = files.flag("split_special_tokens")
    pipeline.post_processor = _post_processor(files, chosen, pipeline, spelled)
    boundaries = [spelled[role] for role in BOUNDARY_ROLES if role in spelled]
    tokenizer = PipelineTokenizer(pipeline, boundaries)
    tokenizer.sanitizes_chats = files.flag("sanitize_control_tokens")
    tokenizer.chat_control_tokens = files.chat_control_tokens()
    if chosen.kind == "WordPiece":
        tokenizer.separator_id = pipeline.token_to_id(spelled["sep_token"])
    if "mask_token" in spelled:
        tokenizer.mask_id = pipeline.token_to_id(spelled["mask_token"])
    return tokenizer


def _added_tokens(
    files: TokenizerFiles, chosen: TokenizerClass, named: dict[str, AddedToken]
) -> list[AddedToken]:
    """The tokens that are never split. Those new to the vocabulary get their ids in this order."""
    added = files.listed_tokens()
    seen = {token.content for token in added}
    if chosen.build in (as_written, written_word_pieces):  # these keep the file's own tokens
        seen |= {token["content"] for token in files.described.get("added_tokens", [])}
    special = [*named.values(), *files.extra_tokens(chosen.extra_tokens(files))]
    added += {repr(token): token for token in special if token.content not in seen}.values()
    if not chosen.obeys_token_flags:
        added += [added_token(token.content) for token in special]
    with_roles = {token.content for token in named.values()}
    for token in added:
        if token.content in with_roles:
            token.special = True
    return added


def _asked_ends(files: TokenizerFiles) -> tuple[str | None, str | None]:
    """The special tokens that the settings ask for around a text.

    If there is a tokenizer.json, its own template decides instead.
    """
    if files.described:
        return None, None
    return (
        "bos_token" if files.flag("add_bos_token") else None,
        "eos_token" if files.flag("add_eos_token") else None,
    )


def _post_processor(
    files: TokenizerFiles,
    chosen: TokenizerClass,
    pipeline: tokenizers.Tokenizer,
    spelled: dict[str, str],
) -> processors.PostProcessor | None:
    """The step that puts special tokens around a text."""
    if chosen.obeys_template and (template := files.described.get("post_processor")):
        shell = json.loads(tokenizers.Tokenizer(models.BPE()).to_str())
        shell["post_processor"] = template
        return tokenizers.Tokenizer.from_str(json.dumps(shell)).post_processor
    ends = chosen.ends if any(chosen.ends) else _asked_ends(files)
    before, after = ([role] if role in spelled else [] for role in ends)
    ids = [(role, pipeline.token_to_id(spelled[role])) for role in before + after]
    return processors.TemplateProcessing(single=[*before, "$A", *after], special_tokens=ids)


def _is_plain_gpt2(files: TokenizerFiles, added: list[AddedToken]) -> bool:
    """Whether this is GPT-2's own tokenizer with nothing changed, which tiktoken can run."""
    template = files.described.get("post_processor") or {}
    adds_tokens = any(_asked_ends(files)) or not (
        template.get("type", "ByteLevel") == "ByteLevel" or template.get("special_tokens") == {}
    )
    flags = ("add_prefix_space", "split_special_tokens", "sanitize_control_tokens")
    if adds_tokens or any(map(files.flag, flags)):
        return False
    if any(t.content != END_OF_TEXT or t.lstrip or t.rstrip or t.single_word for t in added):
        return False
    vocabulary, merges = files.model["vocab"], files.model["merges"]
    pieces = [*sorted(vocabulary, key=vocabulary.__getitem__), *map(" ".join, merges)]
    return bool(added) and hashlib.sha256(" ".join(pieces).encode()).hexdigest() == GPT2_DIGEST
