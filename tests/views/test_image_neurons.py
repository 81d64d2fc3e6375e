"""The Feed-forward and Layer norm pages for an image, against Hugging Face."""

import pytest
import torch

from tests.support import image_models
from tests.support.image_pages import (
    assert_whole_caption,
    finding_of,
    opened_with_theirs,
    picture_called,
)
from transformer.views.common.phrases import figure


def their_neurons(model, pixels, layer):
    """[position, neuron]: what the layer's second feed-forward matrix reads."""
    width = model.config.intermediate_size
    linear = [each for each in model.modules() if getattr(each, "in_features", 0) == width]
    seen = []
    with linear[layer].register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0][0])):
        model(pixels)
    return seen[0]


def test_a_neurons_activations_lie_over_the_picture(tmp_path):
    visit, model, pixels = opened_with_theirs("vit", tmp_path, "feed-forward", layer=1, neuron=7)
    theirs = their_neurons(model, pixels, 1)
    for tab in ("neuron", "neurons"):
        drawn = picture_called(visit.choose(view=tab), "neuron-map")["picture"]
        assert torch.allclose(drawn.values[0], theirs[:, 7], atol=1e-4)
    maps = picture_called(visit, "neuron-maps")["picture"]
    assert torch.allclose(maps.values, theirs[1:, maps.rows.places].T, atol=1e-4)

    for number, activations in enumerate(theirs[1:].T[:12]):
        finding, peak = finding_of(visit.choose(neuron=number)), activations.max()
        row, column = divmod(int(activations.argmax()), 4)
        said = f"row {row}, column {column}, at {figure(peak)}" if peak > 0 else "does not fire"
        assert said in finding


def test_a_neuron_can_promote_any_label_though_there_are_fewer_patches(tmp_path, monkeypatch):
    model_class, settings, preprocessor = image_models.TINY["vit"]
    many = settings | {"id2label": {at: f"thing {at}" for at in range(90)}}
    monkeypatch.setitem(image_models.TINY, "many", (model_class, many, preprocessor))
    visit, *_ = opened_with_theirs("many", tmp_path, "feed-forward", view="neuron")
    rows = [row["cells"] for row in picture_called(visit, "promotes")["rows"]]
    name = rows[0][1]["cell"].partition("[")[0]
    best = visit.scene.numbers[name].read().topk(len(rows)).indices.tolist()
    assert [label["text"] for label, _ in rows] == [f"thing {at}" for at in best] and max(best) > 17


@pytest.mark.parametrize("name", ["vit", "dinov2-gated", "dinov2-classifier"])
def test_every_tab_has_a_whole_caption_that_speaks_of_no_text(name, tmp_path):
    visit, *_ = opened_with_theirs(name, tmp_path, "layernorm")
    tabs = {"layernorm": ("one", "layers"), "feed-forward": ("neurons", "token", "neuron")}
    for path, views in tabs.items():
        for view in views:
            for token in (0, 5):
                said = str(assert_whole_caption(visit.go(path, view=view, token=token)))
                assert not any(each in said for each in ("your text", "a word", "passage"))


def test_the_lengths_include_the_longest_vector(tmp_path):
    visit, model, pixels = opened_with_theirs("dinov2", tmp_path, "layernorm", view="layers")
    lengths = torch.cat(image_models.run(model, pixels).hidden_states[1:]).norm(dim=-1)
    curves = picture_called(visit, "residual-norm")["data"]
    assert max(max(each["y"]) for each in curves) == pytest.approx(float(lengths.max()), rel=1e-4)
