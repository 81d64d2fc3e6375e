"""Whatever preprocessor_config.json says, we get Hugging Face's pixels or refuse it by name."""

import json
import shutil

import pytest
import torch
from PIL import Image

from tests.support import image_models, oracle
from tests.support.fake_hub import REPOSITORY, serving
from tests.support.image_models import noise, their_pixels, write_preprocessor
from transformer import InputError, load
from transformer.checkpoints.preprocessor_config import DEFAULTS, load_image_processor
from transformer.checkpoints.sources import as_found, is_on_disk, resolve
from transformer.model.patches import normalize_pixels
from transformer.trace.inputs import pixels_of

SHAPES = [(45, 30), (30, 47), (1, 1), (300, 7), (224, 224)]
CROP = {"do_center_crop": True, "crop_size": {"height": 15, "width": 20}}
CHANGES = [
    {},
    *({"resample": number} for number in range(6)),
    {"size": 18},
    {"size": [12, 31]},
    {"size": {"height": 9, "width": 40}, "do_center_crop": False},
    CROP | {"size": {"shortest_edge": 23}},
    CROP | {"size": {"shortest_edge": 8}},  # so the crop is wider than the image
    CROP | {"do_resize": False},
    CROP | {"size": 19, "default_to_square": False},
    CROP | {"size": 19, "default_to_square": True},
    {"do_center_crop": True, "crop_size": 17},
    {"do_rescale": False},
    {"rescale_factor": 0.01},
    {"do_normalize": False},
    {"image_mean": 0.1, "image_std": [0.3, 0.2, 0.7]},
    {"do_convert_rgb": False, "do_pad": False, "pad_size": None},
]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return image_models.save_tiny("dinov2", tmp_path_factory.mktemp("dinov2"))


@pytest.fixture
def folder(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "model")


def assert_same_pixels(folder, settings, shapes=SHAPES):
    write_preprocessor(folder, settings)
    processor = load_image_processor(folder)
    for shape in shapes:
        pixels = pixels_of(processor.config, processor.inputs(image := noise(*shape)))
        ours = normalize_pixels(pixels, processor.config)
        oracle.assert_close(ours, their_pixels(folder, image)[0], 2e-4, f"{settings} on {shape}")


@pytest.mark.parametrize("name", DEFAULTS)
def test_every_setting_of_every_class(name, folder):
    for change in CHANGES:
        settings = {"image_processor_type": f"{name}ImageProcessor"} | change
        assert_same_pixels(folder, settings, SHAPES if "crop_size" in change else SHAPES[:2])


@pytest.mark.parametrize(
    "settings",
    [
        {},  # the model type's own class
        {"feature_extractor_type": "ViTFeatureExtractor", "size": 32},
        {"feature_extractor_type": "DeiTFeatureExtractor", "size": 32, "crop_size": 28},
        {"image_processor_type": "ViTImageProcessorFast"},
    ],
)
def test_the_ways_of_naming_a_class(settings, folder):
    assert_same_pixels(folder, settings, SHAPES[:1])


def test_every_setting_that_hugging_face_has_is_followed_or_refused(folder):
    known = oracle.hf.processing_utils.ImagesKwargs.__annotations__
    followed = {key for change in CHANGES for key, value in change.items() if value} | {
        *("do_resize", "do_rescale", "do_normalize"),
        *("do_convert_rgb", "data_format", "input_data_format", "return_tensors"),
        *("device", "disable_grouping"),
    }
    for key in known.keys() - followed:
        write_preprocessor(folder, {key: 3})
        with pytest.raises(InputError, match=key):
            load(folder)


@pytest.mark.parametrize(
    "settings",
    [
        {"image_processor_type": "ConvNextImageProcessor"},
        {"feature_extractor_type": "BeitFeatureExtractor"},
        {"crop_pct": 0.875},
        {"do_pad": True},
        {"auto_map": {"AutoImageProcessor": "own.Code"}},
        {"size": {"shortest_edge": 20, "longest_edge": 30}},
        {"size": {"max_height": 20, "max_width": 30}},
        {"size": "224"},
        {"size": 0},
        {"crop_size": 10**6},
        {"crop_size": 2},  # smaller than a patch
        {"do_center_crop": False},  # which leaves each image a size of its own
        {"do_resize": "no"},
        {"resample": 9},
        {"rescale_factor": 0},
        {"image_std": [1, 0, 1]},
        {"image_mean": [0.5]},
        {"image_mean": float("nan")},
    ],
    ids=json.dumps,
)
def test_the_rest_is_refused_by_name(settings, folder):
    write_preprocessor(folder, settings)
    with pytest.raises(InputError, match=rf"preprocessor_config\.json.*{next(iter(settings))}"):
        load(folder)


def test_a_vit_reads_only_images_of_its_own_size(tmp_path):
    write_preprocessor(image_models.save_tiny("vit", tmp_path), {"size": 20})
    with pytest.raises(InputError, match=r"20 × 20 pixels, but the image_size .* is 16 × 16"):
        load(tmp_path)


def test_a_thin_strip_is_refused_before_it_is_blown_up(folder):
    write_preprocessor(folder, {})
    with pytest.raises(InputError, match="too long and thin"):
        load(folder, "cpu").trace(Image.new("RGB", (60_000, 1)))


def test_a_download_fetches_the_preprocessor_and_then_needs_no_network(
    folder, tmp_path, monkeypatch
):
    with serving(folder, tmp_path, monkeypatch) as hub:
        logits = load(REPOSITORY, "cpu").trace(noise()).final_vectors
        assert hub.downloaded == ["config.json", "preprocessor_config.json", "model.safetensors"]
        hub.fault = "down"
        assert is_on_disk(source := resolve(REPOSITORY)) and as_found(source).reads_images
        assert torch.equal(load(REPOSITORY, "cpu").trace(noise()).final_vectors, logits)


@pytest.mark.parametrize("settings", [None, {"crop_pct": 0.9}])
def test_a_download_that_cannot_work_stops_before_its_weights(
    settings, folder, tmp_path, monkeypatch
):
    (folder / "preprocessor_config.json").unlink()
    if settings:
        write_preprocessor(folder, settings)
    with serving(folder, tmp_path, monkeypatch) as hub:
        with pytest.raises(InputError, match=r"preprocessor_config\.json"):
            load(REPOSITORY)
        assert "model.safetensors" not in hub.downloaded
