"""A sentence model pools as its checkpoint says, or says which of its steps is not implemented."""

import json

import pytest
import torch

import transformer
from tests.support import fake_hub, oracle
from tests.support.explanations import walk
from tests.support.sentence_models import minilm_vectors, token_vectors, with_modules, write_json
from transformer import InputError
from transformer.checkpoints.downloads import hub
from transformer.checkpoints.sentence_modules import SENTENCE_FILES
from transformer.checkpoints.sources import as_found, resolve
from transformer.trace import label_tokens
from transformer.trace.embedding import sentence_vectors
from transformer.trace.inputs import padded
from transformer.trace.packing import record_packed
from transformer.trace.recording import record_batch
from transformer.trace.reuse import Pass

PUBLISHED = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]
TEXTS = ["A short one.", oracle.ANIMAL]
MEAN = {"pooling_mode_mean_tokens": True}


@pytest.fixture
def checkpoint(tiny_folder, tmp_path):
    return lambda *more: with_modules(tiny_folder("bert-headless"), tmp_path / "model", *more)


def test_minilm_gives_the_cosines_that_its_makers_publish():
    vectors = torch.stack([oracle.ours("minilm").embed(text) for text in PUBLISHED])
    cosines = vectors @ vectors.T
    found = [float(cosines[pair]) for pair in ((0, 1), (0, 2), (1, 2))]
    assert found == pytest.approx([0.6660, 0.1046, 0.1411], abs=6e-5)
    oracle.assert_close(vectors, minilm_vectors(PUBLISHED), 1e-6)


def test_minilm_has_no_logits_and_its_trace_ends_in_the_vector():
    model = oracle.ours("minilm")
    trace = model.trace(PUBLISHED[0])
    assert trace.names[-2:] == ["sentence.pooled", "sentence.unit"] and "logits" not in trace
    oracle.assert_close(trace["sentence.unit"], model.embed(PUBLISHED[0]), 1e-6)
    assert trace.final_vectors.shape == (8, 384)


def test_a_text_that_its_makers_would_cut_is_refused():
    model = oracle.ours("minilm")
    assert model.embed("word " * 254).shape == (384,)
    with pytest.raises(InputError, match=r"257 tokens.*at most 256"):
        model.embed("word " * 255)


@pytest.mark.parametrize(
    ("settings", "pool"),
    [
        (MEAN, lambda x: x.mean(dim=0)),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda x: x[0]),
        ({"pooling_mode_lasttoken": True}, lambda x: x[-1]),
        ({"pooling_mode": "max"}, lambda x: x.amax(dim=0)),
    ],
)
def test_each_way_of_pooling_alone_padded_and_packed(checkpoint, settings, pool):
    folder = checkpoint(settings)
    model = transformer.load(folder, "cpu")
    pooled = torch.stack([pool(each) for each in token_vectors(folder, TEXTS)])
    expected = pooled / pooled.norm(dim=-1, keepdim=True)
    alone = [model.trace(text) for text in TEXTS]
    labelled = [trace.labelled for trace in alone]
    batch = [label_tokens(each, model.vocabulary) for each in padded([t.inputs for t in alone], 0)]
    oracle.assert_close(sentence_vectors(model.network, labelled), expected, 1e-5)
    packed = record_packed(model.network, [*map(Pass, labelled)])
    for traces in (alone, record_batch(model.network, batch), packed):
        oracle.assert_close(torch.stack([t["sentence.pooled"] for t in traces]), pooled, 1e-4)
        oracle.assert_close(torch.stack([t["sentence.unit"] for t in traces]), expected, 1e-5)
        assert walk(traces[0], traces[0].names[-2:], 4) == {"pool", "unit_length"}


def test_with_no_normalize_step_the_vector_keeps_its_length(checkpoint):
    folder = checkpoint(MEAN, ("Transformer", "Pooling"))
    model = transformer.load(folder, "cpu")
    oracle.assert_close(model.embed(TEXTS[0]), token_vectors(folder, TEXTS)[0].mean(dim=0), 1e-5)
    assert model.trace(TEXTS[0]).names[-1] == "sentence.pooled"
    assert as_found(resolve(folder)).kind == "sentence encoder"


def test_an_edit_of_the_pooled_vector_is_carried_on(checkpoint):
    model = transformer.load(checkpoint(MEAN), "cpu")
    trace = model.trace(TEXTS[0], edits={"sentence.pooled": torch.ones_like})
    oracle.assert_close(trace["sentence.unit"], torch.full((24,), 24**-0.5), 1e-6)


DENSE = [
    {"path": path, "type": f"sentence_transformers.models.{step}"}
    for step, path in (("Transformer", ""), ("Pooling", "1_Pooling"), ("Dense", "2_Dense"))
]


@pytest.mark.parametrize(
    ("file", "content", "named"),
    [
        ("modules.json", DENSE, "sentence_transformers.models.Dense as step 3"),
        ("modules.json", [DENSE[0], DENSE[1] | {"path": "../other"}], "'../other'"),
        ("modules.json", {"type": "Pooling"}, "modules.json is damaged"),
        ("1_Pooling/config.json", {"pooling_mode_weightedmean_tokens": True}, "weightedmean"),
        ("1_Pooling/config.json", {"pooling_mode": ["cls", "mean"]}, "cls and mean"),
        ("sentence_bert_config.json", {"do_lower_case": True}, "do_lower_case"),
        ("sentence_bert_config.json", {"max_seq_length": "long"}, "max_seq_length"),
        ("config_sentence_transformers.json", {"default_prompt_name": "query"}, "default_prompt"),
    ],
)
def test_what_is_not_implemented_is_named_and_the_rest_still_runs(checkpoint, file, content, named):
    write_json((folder := checkpoint(MEAN)) / file, content)
    with pytest.warns(UserWarning, match=named):
        model = transformer.load(folder, "cpu")
    assert model.trace(TEXTS[0]).names[-1] == "encoder.1.resid_post"
    with pytest.raises(InputError, match=named):
        model.embed(TEXTS[0])


def test_other_models_say_why_they_have_no_such_vector(tiny_folder):
    with pytest.raises(InputError, match="ends in logits"):
        oracle.ours("tiny").embed("Hello")
    with pytest.raises(InputError, match=r"no modules\.json"):
        transformer.load(tiny_folder("bert-headless"), "cpu").embed("Hello")


def test_the_pooling_files_are_downloaded_and_an_earlier_download_is_completed(
    checkpoint, tmp_path, monkeypatch
):
    folder = checkpoint({"pooling_mode": "cls"})
    with fake_hub.serving(folder, tmp_path, monkeypatch) as server:
        with monkeypatch.context() as earlier:
            others = [name for name in hub.SMALL_FILES if name not in SENTENCE_FILES]
            earlier.setattr(hub, "SMALL_FILES", others)
            snapshot = hub.download(resolve(fake_hub.REPOSITORY))
        with monkeypatch.context() as offline:
            offline.setattr(hub.constants, "HF_HUB_OFFLINE", True)
            assert not transformer.load(fake_hub.REPOSITORY, "cpu").config.pools
        assert transformer.load(fake_hub.REPOSITORY, "cpu").config.pooling == "first"
        assert server.downloaded.count("model.safetensors") == 1
    assert json.loads((snapshot / "1_Pooling/config.json").read_text()) == {"pooling_mode": "cls"}
