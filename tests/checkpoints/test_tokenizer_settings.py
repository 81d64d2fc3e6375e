"""Whatever a checkpoint's tokenizer files say, the ids are Hugging Face's or it is refused."""

import inspect
import json
import os
import random
import shutil
from pathlib import Path

import huggingface_hub
import pytest
from transformers.models.auto import tokenization_auto
from transformers.models.auto.tokenization_auto import tokenizer_class_from_name

from tests.support import oracle
from tests.support.tokenizer_cases import (
    FLAGS,
    HARMLESS,
    STYLES,
    awkward_texts,
    small_tokenizer,
    write_case,
)
from transformer import InputError
from transformer.checkpoints.downloads.hub import SMALL_FILES
from transformer.checkpoints.families import FAMILIES
from transformer.checkpoints.tokenizers.classes import CLASSES, MISNAMING_MODELS
from transformer.checkpoints.tokenizers.files import REFUSED_SETTINGS
from transformer.checkpoints.tokenizers.loading import load_tokenizer

CASES = int(os.environ.get("GLASSFORMER_TOKENIZER_CASES", "50"))


def assert_same_ids(folder, texts, case=None):
    ours, theirs = load_tokenizer(folder), oracle.hf.AutoTokenizer.from_pretrained(folder)
    for text in texts:
        assert ours.encode(text) == theirs(text).input_ids, (text, case)
    return ours


def copy_without_weights(name, folder, *left_out):
    for file in oracle.folder(name).iterdir():
        if file.suffix != ".safetensors" and file.name not in left_out:
            shutil.copyfile(file, folder / file.name)


def change(path, **settings):
    before = json.loads(path.read_bytes()) if path.exists() else {}
    path.write_text(json.dumps(before | settings))


@pytest.mark.parametrize("style", STYLES)
def test_ids_equal_hugging_faces_over_classes_settings_and_files(style, tmp_path):
    for seed in range(CASES):
        chance, folder = random.Random(f"{style}{seed}"), tmp_path / "case"
        folder.mkdir()
        case = write_case(chance, style, folder)
        assert_same_ids(folder, awkward_texts(chance, 40), (seed, case))
        shutil.rmtree(folder)


def test_every_class_and_every_setting_that_it_takes_is_among_the_cases():
    """So a setting that a later transformers adds fails here, until someone has looked at it."""
    tried = {name for _, _, names in STYLES.values() for name in names.split()}
    assert tried | {"PreTrained", "TokenizersBackend"} == set(CLASSES)
    known = {*FLAGS, *HARMLESS, *REFUSED_SETTINGS, "additional_special_tokens", "extra_ids"}
    for name in tried - {"MT5"}:  # a name that transformers has dropped
        taken = inspect.signature(tokenizer_class_from_name(f"{name}Tokenizer")).parameters
        settings = {each for each in taken if not each.endswith("_token") and each[0] != "_"}
        assert settings - {"args", "kwargs"} <= known, name


@pytest.mark.parametrize(
    "repository",
    [
        "google/flan-t5-small",
        "google-bert/bert-base-cased",
        "google-bert/bert-base-multilingual-cased",
    ],
)
def test_other_published_tokenizers(repository):
    files = ["config.json", *SMALL_FILES]
    folder = Path(huggingface_hub.snapshot_download(repository, allow_patterns=files))
    assert_same_ids(folder, ["The house ", *awkward_texts(random.Random(3), 300)])


@pytest.mark.parametrize(
    ("left_out", "file", "settings"),
    [
        ("", "tokenizer_config.json", {"add_prefix_space": True}),
        ("", "tokenizer_config.json", {"split_special_tokens": True}),
        ("", "special_tokens_map.json", {"pad_token": "<pad>"}),
        ("tokenizer.json", "tokenizer_config.json", {"add_bos_token": True}),
        ("tokenizer.json", "added_tokens.json", {"myocarditis": 50257}),
    ],
)
def test_gpt2s_vocabulary_with_one_thing_changed(tmp_path, left_out, file, settings):
    copy_without_weights("gpt2", tmp_path, left_out)
    plain, texts = load_tokenizer(tmp_path), awkward_texts(random.Random(5), 100)
    change(tmp_path / file, **settings)
    changed = assert_same_ids(tmp_path, texts)
    assert any(changed.encode(text) != plain.encode(text) for text in texts)


def test_gpt2s_vocabulary_with_fewer_merges(tmp_path):
    copy_without_weights("gpt2", tmp_path, "tokenizer.json")
    merges = tmp_path / "merges.txt"
    merges.write_bytes(b"\n".join(merges.read_bytes().split(b"\n")[:500]))
    assert_same_ids(tmp_path, [oracle.ANIMAL])


@pytest.mark.parametrize(
    ("file", "settings", "named"),
    [
        ("tokenizer_config.json", {"tokenizer_class": "BertJapaneseTokenizer"}, "BertJapanese"),
        ("config.json", {"tokenizer_class": "RoFormerTokenizer"}, "RoFormerTokenizer"),
        ("tokenizer_config.json", {"tokenizer_class": "T5Tokenizer"}, "T5Tokenizer.*WordPiece"),
        ("tokenizer_config.json", {"auto_map": {"AutoTokenizer": ["own.Code", None]}}, "auto_map"),
        ("tokenizer_config.json", {"do_lower_case": "false"}, "do_lower_case"),
        ("tokenizer_config.json", {"unk_token": "<unk>"}, "unk_token"),
        *(("tokenizer_config.json", {name: ["x"]}, name) for name in REFUSED_SETTINGS),
    ],
)
def test_what_is_not_implemented_is_refused_by_name(tmp_path, file, settings, named):
    copy_without_weights("bert", tmp_path)
    change(tmp_path / file, **settings)
    with pytest.raises(InputError, match=named):
        load_tokenizer(tmp_path)


@pytest.mark.parametrize("name", ["t5", "gpt2", "smollm2"])
def test_writing_ends_at_the_tokens_that_hugging_face_ends_it_at(tmp_path, name):
    """Those that the file names. A family's usual ones do not count."""
    copy_without_weights(name, tmp_path, "generation_config.json")
    config = json.loads((tmp_path / "config.json").read_bytes())
    assert load_tokenizer(tmp_path).end_ids == (config.pop("eos_token_id"),)
    (tmp_path / "config.json").write_text(json.dumps(config))
    theirs = oracle.hf.GenerationConfig.from_pretrained(tmp_path, config_file_name="config.json")
    assert theirs.eos_token_id is None and load_tokenizer(tmp_path).end_ids == ()
    change(tmp_path / "config.json", eos_token_id=None)
    assert load_tokenizer(tmp_path).end_ids == ()


@pytest.mark.parametrize(
    "model_type", [name for name, family in FAMILIES.items() if not family.image_processor_class]
)
def test_a_model_type_may_overrule_the_class_that_is_named(tmp_path, model_type):
    (tmp_path / "tokenizer.json").write_text(small_tokenizer("bytes"), encoding="utf-8")
    texts = ["In 2026 cafe\u0301<|endoftext|>", *awkward_texts(random.Random(0), 20)]
    for name in ("GPT2Tokenizer", "RobertaTokenizer", "LlamaTokenizer", "PreTrainedTokenizerFast"):
        change(tmp_path / "config.json", model_type=model_type)
        change(tmp_path / "tokenizer_config.json", tokenizer_class=name)
        assert_same_ids(tmp_path, texts, name)


@pytest.mark.parametrize("model_type", ["gpt2", "llama"])
def test_so_may_a_model_name(tmp_path, model_type):
    assert set(MISNAMING_MODELS) == tokenization_auto.MODELS_WITH_INCORRECT_HUB_TOKENIZER_CLASS
    (tmp_path / "tokenizer.json").write_text(small_tokenizer("bytes"), encoding="utf-8")
    change(tmp_path / "config.json", model_type=model_type, model_name="phi3")
    for name in ("RobertaTokenizer", "LlamaTokenizer"):
        change(tmp_path / "tokenizer_config.json", tokenizer_class=name)
        assert_same_ids(tmp_path, awkward_texts(random.Random(0), 20), name)
