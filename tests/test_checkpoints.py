import errno
import json
import os
import shutil
import socket
from types import SimpleNamespace

import pytest
import torch
from huggingface_hub import constants, file_download
from safetensors.torch import load_file, save_file

import transformer
from tests import oracle
from tests.fake_hub import FakeHub
from transformer import InputError
from transformer.checkpoints import hub as downloads
from transformer.checkpoints.sources import is_on_disk, resolve
from transformer.cli import main

REPOSITORY = "school/model"


@pytest.fixture
def folder(tiny_folder, tmp_path):
    return shutil.copytree(tiny_folder("gpt2"), tmp_path / "model")


def use_endpoint(monkeypatch, url):
    monkeypatch.setattr(downloads.huggingface_hub.hf_api.api, "endpoint", url)
    template = url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)


@pytest.fixture
def hub(folder, tmp_path, monkeypatch):
    with FakeHub({REPOSITORY: folder}) as server:
        use_endpoint(monkeypatch, server.url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(file_download.time, "sleep", lambda seconds: None)
        yield server


def change_config(folder, **settings):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))


def logits(name):
    return transformer.load(name, device="cpu").trace("hello")["next_logits"]


def test_a_download_reports_progress_and_then_needs_no_network(hub, folder):
    reports = []
    downloads.download(resolve(REPOSITORY), lambda done, total: reports.append((done, total)))
    assert reports == sorted(reports) and reports[0][0] < reports[-1][0] == reports[-1][1]
    hub.fault = "down"
    assert torch.equal(logits(REPOSITORY), logits(folder))


@pytest.mark.parametrize(
    ("fault", "message"), [("down", "error 503"), ("cut", "cut off"), ("corrupt", "corrupt")]
)
def test_a_failed_download_says_why_and_a_retry_works(hub, folder, fault, message):
    hub.fault = fault
    with pytest.raises(InputError, match=message):
        transformer.load(REPOSITORY)
    assert not is_on_disk(resolve(REPOSITORY))
    hub.fault = None
    assert torch.equal(logits(REPOSITORY), logits(folder))


@pytest.mark.parametrize("name", ["model.safetensors", "vocab.json", "config.json"])
def test_a_file_damaged_on_disk_is_repaired_by_the_download_command(hub, folder, name):
    cached = downloads.download(resolve(REPOSITORY)) / name
    cached.write_bytes(cached.read_bytes()[:200])
    with pytest.raises(InputError, match=f"damaged.*glassformer download {REPOSITORY}"):
        transformer.load(REPOSITORY)
    assert main(["download", REPOSITORY]) == 0
    assert torch.equal(logits(REPOSITORY), logits(folder))


def test_offline(hub, monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        use_endpoint(monkeypatch, f"http://127.0.0.1:{unused.getsockname()[1]}")
        with pytest.raises(downloads.OfflineError, match="offline"):
            transformer.load("gpt2")
    assert logits("random").shape == (256,)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model_type": "mamba"}, "'mamba' is not supported"),
        ({"n_embd": 60_000, "n_layer": 400}, "too large.*GB"),
        ({"n_layer": 10**9}, "decoder_layers must be"),
        ({"n_head": 0}, "wrong kind"),
        ({"scale_attn_weights": "false"}, "true or false"),
        ({"activation_function": "mish"}, "'mish' is not supported"),
        ({"scale_attn_by_inverse_layer_idx": True}, "scale_attn_by_inverse_layer_idx"),
        ({"auto_map": {"AutoModel": "own.Code"}}, "never runs"),
        ({"quantization_config": {"bits": 4}}, "Quantized"),
    ],
)
def test_unusable_configs_are_refused_before_the_weights(hub, folder, settings, message):
    change_config(folder, **settings)
    for name in (REPOSITORY, folder):
        with pytest.raises(InputError, match=message):
            transformer.load(name)
    assert hub.downloaded == ["config.json"]


def test_gated_missing_and_pickled_models_are_refused_before_the_weights(hub, folder):
    with pytest.raises(InputError, match="no public model"):
        transformer.load("school/absent")
    hub.fault = "gated"
    with pytest.raises(InputError, match="gated"):
        transformer.load(REPOSITORY)
    hub.fault = None
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    for name in (REPOSITORY, folder):
        with pytest.raises(InputError, match="pickles"):
            transformer.load(name)
    assert hub.downloaded == ["config.json"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n_embd": 48}, "has shape"),
        ({"n_layer": 3}, "lacks the weight"),
        ({"n_layer": 1}, "no known use"),
    ],
)
def test_weights_that_do_not_fit_their_config(folder, settings, message):
    change_config(folder, **settings)
    with pytest.raises(InputError, match=message):
        transformer.load(folder)


def test_gpt2_keys_load_without_their_prefix(folder):
    expected = logits(folder)
    weights = load_file(folder / "model.safetensors")
    bare = {key.removeprefix("transformer."): value.clone() for key, value in weights.items()}
    save_file(bare | {"h.0.attn.bias": torch.ones(1, 1, 4, 4)}, folder / "model.safetensors")
    assert torch.equal(logits(folder), expected)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_config_saved_by_notepad(folder, encoding):
    expected, path = logits(folder), folder / "config.json"
    settings = json.loads(path.read_text()) | {"note": "café"}
    path.write_text(json.dumps(settings, ensure_ascii=False, indent=1), encoding, newline="\r\n")
    assert torch.equal(logits(folder), expected)


def test_shards_outside_the_folder_are_refused(folder):
    (folder / "model.safetensors").unlink()
    index = {"weight_map": {"wte.weight": "../other.safetensors"}}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))
    with pytest.raises(InputError, match="beside it"):
        transformer.load(folder)


@pytest.mark.parametrize(
    ("name", "message"), [("gtp2", "Did you mean 'gpt2'"), ("", "Name a model")]
)
def test_unknown_names(name, message):
    with pytest.raises(InputError, match=message):
        transformer.load(name)


def test_ids_without_an_owner():
    assert resolve("t5-small") == resolve("google-t5/t5-small") == resolve("t5")
    assert resolve("gpt2-medium").repository == "gpt2-medium"


def test_the_picker_states_true_download_sizes():
    for name in oracle.PRETRAINED:
        size = sum(file.stat().st_size for file in oracle.folder(name).iterdir())
        assert resolve(name).download_bytes == pytest.approx(size, rel=0.01)


@pytest.mark.parametrize("lie", ["header length", "shape", "offsets"])
def test_a_weight_file_that_lies_about_its_sizes(folder, lie):
    tensor = {"dtype": "F32", "shape": [10**6, 10**6], "data_offsets": [0, 16]}
    tensor |= {"data_offsets": [0, 4 * 10**12]} if lie == "offsets" else {}
    header = json.dumps({"wte.weight": tensor}).encode()
    length = 2**60 if lie == "header length" else len(header)
    (folder / "model.safetensors").write_bytes(length.to_bytes(8, "little") + header + bytes(16))
    with pytest.raises(InputError, match=r"model\.safetensors is missing or damaged"):
        transformer.load(folder)


def test_a_full_disk_and_a_read_only_home(hub, monkeypatch):
    def read_only(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=5000))
        with pytest.raises(InputError, match=r"needs .* only 5\.0 kB is free"):
            transformer.load(REPOSITORY)
    shutil.rmtree(constants.HF_HUB_CACHE)
    monkeypatch.setattr(os, "mkdir", read_only)
    with pytest.raises(InputError, match=r"Read-only file system\. Set HF_HOME"):
        transformer.load(REPOSITORY)
