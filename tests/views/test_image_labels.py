"""The Next token page for an image: Hugging Face's labels, and NumPy's principal components."""

import numpy as np
import pytest
import torch

from tests.support.explanations import walk
from tests.support.image_models import save_tiny
from tests.support.image_pages import (
    assert_whole_caption,
    finding_of,
    opened_with_theirs,
    picture_called,
)
from tests.support.reader import CachingModels
from tests.support.visitor import OneModel, Visit
from transformer.analysis.derived_image import principal_components
from transformer.views.common.phrases import percent


@pytest.mark.parametrize("name", ["vit", "dinov2-classifier"])
def test_the_labels_are_hugging_faces_whatever_the_sampling(name, tmp_path):
    visit, model, pixels = opened_with_theirs(name, tmp_path, "next-token")
    best = model(pixels).logits[0].softmax(dim=-1).sort(descending=True)
    labels = [model.config.id2label[at] for at in best.indices.tolist()]
    rows = picture_called(visit.choose(temperature=3, top_k=1), "likeliest")["rows"]
    assert [row["cells"][0]["text"] for row in rows] == labels
    assert [row["cells"][2]["value"] for row in rows] == pytest.approx(best.values, abs=1e-5)
    assert f"“{labels[0]}” ({percent(best.values[0])})" in assert_whole_caption(visit)["finding"]


@pytest.mark.parametrize("name", ["dinov2", "dinov2-gated", "vit"])
def test_the_colours_are_the_principal_components_of_the_final_patches(name, tmp_path):
    visit, model, pixels = opened_with_theirs(name, tmp_path, "next-token", view="components")
    patches = model.base_model(pixels).last_hidden_state[0, 1:].double().numpy()
    variances, directions = np.linalg.eigh(np.cov(patches.T))
    expected = ((patches - patches.mean(axis=0)) @ directions[:, :-4:-1]).T
    drawn = picture_called(visit, "components")["picture"]
    signs = np.sign((expected * drawn.values.numpy()).sum(axis=1, keepdims=True))
    assert drawn.values.numpy() == pytest.approx(expected * signs, abs=1e-3)

    caption = assert_whole_caption(visit)
    assert percent(variances[-3:].sum() / variances.sum()) in caption["guide"][1]
    assert f"sets {(expected[0] * signs[0] > 0).sum()} of the {len(patches)}" in finding_of(visit)
    walk(visit.scene.trace, [drawn.name], 5)


def test_a_toy_model_with_too_few_patches_still_has_three_components():
    found = principal_components(torch.tensor([[0.0, 1], [2, 1]]), torch.ones(2, dtype=torch.bool))
    assert found.directions.shape == (3, 2) and found.shares.tolist() == [1, 0, 0]


@pytest.mark.exhaustive
def test_dinov2s_first_component_finds_the_cup():
    visit = Visit("next-token", "dinov2", CachingModels(), image="coffee")
    first = picture_called(visit, "first-component")["picture"].values.view(16, 16)
    assert (first[4:9, 6:10] > 0).all() and first[-1, -1] < 0 and first[0, -1] < 0


def test_an_explanation_names_a_label_with_its_spaces(tmp_path):
    save_tiny("vit", tmp_path)
    config = tmp_path / "config.json"
    config.write_text(config.read_text().replace('"cat"', '"Egyptian cat"'))
    visit = Visit("next-token", "own", OneModel(tmp_path), explain="next_logits[0]")
    explanation = str(visit.view("explanation"))
    assert "“Egyptian cat”" in explanation and "Egyptian·cat" not in explanation
