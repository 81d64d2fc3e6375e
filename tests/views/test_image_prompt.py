"""With an image model the picture is the prompt, and the text waits."""

import copy
import re
import subprocess
import sys

import pytest
import torch
from PIL import Image

from tests.support.exports import sections_in
from tests.support.image_models import noise, random_image_model
from tests.support.picture_files import SECRET, camera_exif, png_of, saved
from tests.support.reader import CachingModels
from tests.support.small_models import SmallModels
from tests.support.visitor import Visit
from transformer.analysis import sweep
from transformer.analysis.ablation import head_sweep
from transformer.analysis.goal import Goal
from transformer.errors import InputError
from transformer.experiments import own_images
from transformer.export import view
from transformer.images.photographs import PHOTOGRAPHS
from transformer.lessons.steps import ThisApp
from transformer.text import quoted, visible
from transformer.ui.sharing import code, link

MINE = "own-0123456789ab"
FILE = saved(noise(300, 200), "JPEG", exif=camera_exif(6), comment=SECRET)


def opened(path="layernorm", **parameters):
    return Visit(path, "viewer", SmallModels(), **parameters)


def with_own_picture(path="layernorm"):
    visit = opened(path)
    own_images.keep(visit.host.visitor, MINE, FILE)
    return visit.choose(image=MINE)


def buttons_of(message):
    return {button["label"]: button["event"] for button in message["buttons"]}


@pytest.mark.parametrize("name", PHOTOGRAPHS)
def test_a_link_names_a_photograph_and_holds_no_text(name):
    visit = opened(image=name, text="private words")
    expected = random_image_model().trace(PHOTOGRAPHS[name].path)
    assert torch.equal(visit.scene.trace["logits"], expected["logits"])
    assert visit.link["image"] == name and "text" not in visit.link and not visit.notices


def test_an_unknown_photograph_is_named_in_a_notice():
    visit = opened(image="dog")
    assert visit.scene.image.name == "cat" and "“image=dog” is not possible" in visit.notices


def test_the_text_comes_back_with_a_text_model_and_the_picture_with_an_image_model():
    visit = Visit("layernorm", "tiny", SmallModels(), text="my own words")
    visit.choose(model="viewer").choose(image="rocket")
    memory = copy.deepcopy(visit.host.memory)
    visit.reload().act("recall", memory).choose(model="tiny")
    assert visit.link["text"] == "my own words" and "image" not in visit.link
    memory = copy.deepcopy(visit.host.memory)
    visit.reload().act("recall", memory).choose(model="viewer")
    assert visit.scene.image.name == "rocket"


def test_an_upload_gives_the_numbers_that_its_file_gives_in_python():
    visit = with_own_picture()
    assert visit.scene.image.size == (200, 300)
    assert visit.scene.trace.inputs == random_image_model().trace(FILE).inputs


def test_nobody_else_sees_an_upload_and_its_link_says_so():
    owner = with_own_picture()
    answer = link.answer("http://localhost/", owner.choices, "layernorm", owner.scene)
    assert "cannot carry your picture" in answer["notes"][0]
    other = Visit("layernorm", models=SmallModels(), **owner.link)
    message = other.view("message")
    assert other.scene is None and "link cannot carry" in message["text"]
    assert other.send(buttons_of(message)["A rocket"]).scene.image.name == "rocket"
    assert not link.answer("http://localhost/", other.choices, "layernorm", other.scene)["notes"]


def test_a_removed_upload_is_gone():
    visit = with_own_picture()
    own_images.remove(visit.host.visitor, MINE)
    assert visit.draw().scene is None


def test_an_upload_cannot_take_the_name_of_a_photograph():
    with pytest.raises(InputError):
        own_images.keep("somebody", "cat", FILE)


def test_a_picture_of_one_pixel_can_be_read():
    visit = opened()
    own_images.keep(visit.host.visitor, MINE, png_of(1, 1, 8, 0, [b"\x40"]))
    assert set(visit.choose(image=MINE).scene.trace.inputs.pixels) == {0x40}


def test_a_model_whose_trace_would_not_fit_says_so(monkeypatch):
    monkeypatch.setattr(SmallModels, "token_limit", lambda self, config: 32)
    assert "makes 65 tokens of a picture" in opened().view("message")["text"]


def test_a_saved_page_says_that_it_holds_an_upload_and_has_none_of_its_metadata(monkeypatch):
    monkeypatch.setattr(view, "MAX_FILE_WORK", 5)
    visit = with_own_picture()
    page, _ = view.as_file(visit.host)
    (section,) = sections_in(page)
    screen = section["recordings"][0]["screen"]
    assert "own picture" in screen["status"][0]["notices"][0]["text"]
    assert screen["strip"][0]["patches"]["pixels"].tobytes() == visit.scene.trace.inputs.pixels
    assert SECRET not in page + str(section)


def test_a_saved_page_credits_its_photograph(monkeypatch):
    monkeypatch.setattr(view, "MAX_FILE_WORK", 5)
    (section,) = sections_in(view.as_file(opened(image="coffee").host)[0])
    assert "Rachel Michetti, CC0" in str(section["recordings"][0]["screen"]["status"])


def test_each_label_has_the_pixels_of_the_patch_that_the_model_reads_there():
    visit = opened()
    patches, trace = visit.view("strip")["patches"], visit.scene.trace
    image = Image.frombytes("RGB", (patches["width"],) * 2, patches["pixels"])
    assert ["[CLS]", *patches["labels"]] == visit.strip["encoder"]["labels"] == trace.labels
    for at, label in enumerate(patches["labels"]):
        row, column = map(int, re.findall(r"\d+", label))
        assert divmod(at, patches["columns"]) == (row, column)
        red = image.getpixel((column * patches["side"], row * patches["side"]))[0]
        assert float(trace["encoder.image.patches"][at, 0]) == pytest.approx(
            red / 127.5 - 1, abs=1e-6
        )
        assert (visible(label), quoted(label)) == (label, f"“{label}”")


@pytest.mark.parametrize("path", ["generate", "chat", "prompting", "translate"])
def test_a_page_about_words_says_why_and_offers_a_text_model(path):
    visit = opened(path)
    message = visit.view("message")
    assert "Viewer reads pictures." in message["text"] and not visit.notices
    offered = [event["value"] for event in buttons_of(message).values()]
    assert offered and not any(visit.host.models.offers[name].reads_images for name in offered)


def test_the_python_for_a_picture_reads_the_same_photograph(monkeypatch):
    scene, name = opened(image="rocket").scene, "encoder.1.resid_post"
    monkeypatch.setattr("transformer.load", lambda name: random_image_model())
    exec(code.for_tensors(scene, [{"name": name}]), variables := {})
    assert torch.equal(variables["values"], scene.trace[name])


def test_a_lesson_may_name_a_photograph_but_no_upload():
    app = ThisApp(SmallModels())
    assert app.spell("image", "Coffee") == "coffee"
    for name, words in (("cofee", "Did you mean 'coffee'"), (MINE, "cannot carry")):
        with pytest.raises(InputError, match=words):
            app.spell("image", name)


def test_a_sweep_takes_all_the_patches_though_a_text_that_long_is_refused(monkeypatch):
    monkeypatch.setattr(sweep, "MAX_TOKENS", 8)
    trace = opened().scene.trace
    heads = head_sweep(trace, Goal(0, 1), "encoder", None)
    heads.require_bounded()
    monkeypatch.setattr(sweep, "MAX_IMAGE_TOKENS", 64)
    with pytest.raises(InputError, match="this model makes 65"):
        heads.require_bounded()


@pytest.mark.exhaustive
@pytest.mark.parametrize("model", ["vit", "dinov2"])
def test_a_saved_attention_page_has_room_for_every_head_and_patch(model):
    _, lacking = view.as_file(Visit("attention", model, CachingModels()).host)
    assert not lacking


def test_the_app_imports_nothing_that_reads_images_until_one_is_read():
    program = (
        "import sys, transformer.ui.live, transformer.ui.server;"
        "print({'pillow_heif', 'PIL.ImageCms', 'transformer.images.reading'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


def test_an_image_model_can_be_rounded_and_lose_heads_on_every_page():
    plain = opened().scene.trace["logits"]
    for change in ({"rounded": 1}, {"ablated": "0.1", "ablation": "mean"}, {"off": "mlp"}):
        visit = opened(**change)
        assert visit.notices and not torch.equal(visit.scene.trace["logits"], plain)
