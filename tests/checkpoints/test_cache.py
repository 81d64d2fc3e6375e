"""What is in Hugging Face's cache counts as a model only once all that it reads has arrived."""

import hashlib
import json
import shutil
from pathlib import Path

import huggingface_hub
import pytest
from huggingface_hub import constants

import transformer
from tests.support import letters, oracle
from tests.support.fake_hub import REPOSITORY, serving
from tests.support.sentence_models import write_json
from transformer import InputError
from transformer.checkpoints.downloads import completeness
from transformer.checkpoints.downloads.hub import download
from transformer.checkpoints.registry import SHORT_NAMES
from transformer.checkpoints.sentence_modules import MODULES, SENTENCE_FILES
from transformer.checkpoints.sources import folder_of, is_on_disk, resolve
from transformer.cli import main

SOURCE, WEIGHTS = resolve(REPOSITORY), "model.safetensors"


@pytest.fixture
def folder(tmp_path):
    return letters.save("gpt2", tmp_path / "model", suppress_tokens=list(range(1, 12)))


@pytest.fixture
def hub(folder, tmp_path, monkeypatch):
    with serving(folder, tmp_path, monkeypatch) as server:
        yield server


def fetch_as_another_program(*names):
    for name in names:
        huggingface_hub.hf_hub_download(REPOSITORY, name)


@pytest.fixture(scope="module")
def bert(tiny_folder):
    """Made before the hub is replaced, as it borrows the real BERT's vocabulary."""
    return tiny_folder("bert")


def test_a_cased_bert_waits_for_its_tokenizer_config(bert, hub, tmp_path, monkeypatch):
    cased = shutil.copytree(bert, tmp_path / "cased")
    (cased / "tokenizer_config.json").write_text('{"do_lower_case": false}')
    hub.folders[REPOSITORY] = cased
    fetch_as_another_program("config.json", WEIGHTS, "vocab.txt")
    with monkeypatch.context() as patch:
        patch.setattr(constants, "HF_HUB_OFFLINE", True)
        for _ in range(2):  # the first try leaves a record, which is no sign of a whole download
            assert not is_on_disk(SOURCE)
            with pytest.raises(InputError, match=r"offline.*tokenizer_config\.json"):
                transformer.load(REPOSITORY)
    expected = oracle.hf.AutoTokenizer.from_pretrained(cased).encode("Paris")
    assert transformer.load(REPOSITORY).trace("Paris").ids == expected
    assert expected != oracle.hf.AutoTokenizer.from_pretrained(bert).encode("Paris")


# Few programs ask for modules.json, so its absence alone is not held against a checkpoint.
@pytest.mark.parametrize("late", [name for name in completeness.OPTIONAL_FILES if name != MODULES])
def test_any_optional_file_that_has_not_arrived_is_fetched_alone(hub, folder, late):
    vocabulary = {letter: token for token, letter in enumerate(letters.LETTERS)}
    (folder / "vocab.json").write_text(json.dumps(vocabulary))
    (folder / "merges.txt").write_text("#version: 0.2\n")
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "GPT2Tokenizer"}')
    (folder / "added_tokens.json").write_text('{"<one>": 12}')
    (folder / "special_tokens_map.json").write_text('{"pad_token": "<one>"}')
    (folder / "chat_template.jinja").write_text("{{ messages[0].content }}")
    for name in SENTENCE_FILES:
        write_json(folder / name, [] if name == MODULES else {"about": name})
    if late == "merges.txt":  # which is read only where there is no tokenizer.json
        (folder / "tokenizer.json").unlink()
    names = (file.relative_to(folder).as_posix() for file in folder.rglob("*.*"))
    fetch_as_another_program(*(name for name in names if name != late))
    hub.downloaded.clear()
    assert not is_on_disk(SOURCE)
    assert transformer.load(REPOSITORY).generate("cd", 3) == "aaa" and hub.downloaded == [late]
    hub.fault = "down"
    assert is_on_disk(SOURCE) and transformer.load(REPOSITORY).generate("cd", 3) == "aaa"


def test_a_download_by_release_0_2_opens_offline(hub, monkeypatch):
    download(SOURCE)
    next(hub.cache.glob("*/listing-*.json")).unlink()  # it wrote all else as we do
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    for _ in range(2):
        assert transformer.load(REPOSITORY).generate("cd", 3) == "aaa"


def test_files_that_hugging_faces_client_found_absent_are_not_waited_for(hub, folder):
    fetch_as_another_program(*(file.name for file in folder.iterdir()))
    absent = (404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": "a" * 40}, b"")
    hub.intercept = lambda method, path: absent
    for name in ("added_tokens.json", "special_tokens_map.json", "chat_template.jinja"):
        assert not is_on_disk(SOURCE)
        with pytest.raises(huggingface_hub.errors.EntryNotFoundError):
            fetch_as_another_program(name)
    assert is_on_disk(SOURCE)


@pytest.mark.parametrize("name", [*oracle.PRETRAINED, "minilm"])
def test_a_pinned_model_needs_no_record_to_be_known_complete(name, tmp_path, monkeypatch):
    source, real = SHORT_NAMES[name], oracle.folder(name)
    here = {file for file in completeness.OPTIONAL_FILES if (real / file).exists()}
    assert here == set(source.optional_files)
    snapshot = tmp_path / real.relative_to(constants.HF_HUB_CACHE)
    shutil.copytree(real, snapshot, copy_function=lambda _, copy: Path(copy).touch())
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("GLASSFORMER_HOME", str(tmp_path))
    assert is_on_disk(source)
    (snapshot / "tokenizer_config.json").unlink()
    assert not is_on_disk(source)


def test_a_mirror_that_names_files_by_their_plain_sha1(hub, folder):
    hub.etag = lambda body: hashlib.sha1(body).hexdigest()
    config = download(SOURCE) / "config.json"
    assert folder_of(SOURCE) == config.parent
    config.write_text("{}")
    with pytest.raises(InputError, match=r"config\.json is damaged"):
        folder_of(SOURCE)
    assert main(["download", REPOSITORY]) == 0
    assert config.read_bytes() == (folder / "config.json").read_bytes()


@pytest.mark.parametrize("prefix", [b"", b"a name of the mirror's own"])
def test_a_repair_behind_a_mirror_keeps_the_files_that_are_sound(hub, prefix):
    snapshot = download(SOURCE)
    if not (snapshot / WEIGHTS).is_symlink():
        pytest.skip("the checksums are in the cache's links")
    hub.etag = lambda body: hashlib.sha1(prefix + body).hexdigest()
    hub.downloaded.clear()
    assert main(["download", REPOSITORY]) == 0
    assert folder_of(SOURCE) == snapshot and not hub.downloaded
