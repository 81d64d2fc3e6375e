"""An image model's traces, edits and gradients, and their explanations down to the pixels."""

import copy
import json
import random
import subprocess
import sys

import pytest
import torch
from PIL import Image
from safetensors import safe_open

from tests.support import image_models, oracle
from tests.support.comparing import assert_relatively_close
from tests.support.explanations import check, operands, walk
from tests.support.image_models import CLASSIFIERS, TINY, noise, random_image_model, their_pixels
from tests.support.other_passes import numbers_of, with_loss
from transformer import InputError, load
from transformer.analysis.address import Cell
from transformer.analysis.descent import Descent
from transformer.analysis.explain import explain, image_rules
from transformer.analysis.gradient_descent import Example, Nudged
from transformer.analysis.lens import lens_logits
from transformer.analysis.numbers import Numbers
from transformer.api import Model
from transformer.checkpoints.saved import network_from
from transformer.cli import main
from transformer.images.photographs import PHOTOGRAPHS
from transformer.images.reading import read_image
from transformer.trace.image import IMAGE_TOKENS, NORMALIZED, PATCHES, PIXELS
from transformer.trace.recording import arguments_for


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return {name: image_models.save_tiny(name, tmp_path_factory.mktemp(name)) for name in TINY}


def assert_same_gradients(folder, model_class, image, answer):
    model, theirs = load(folder, "cpu"), oracle.open_with(model_class, folder)
    gradients, pixels = model.gradients(image, answer=answer), their_pixels(folder, image)
    label = torch.tensor([model.config.labels.index(answer)])
    output = image_models.run(theirs, pixels.requires_grad_(), labels=label)
    seen = {NORMALIZED: pixels}
    for layer, attention in enumerate(output.attentions):
        seen[f"encoder.{layer}.attn.pattern"] = attention
        seen[f"encoder.{layer}.resid_pre"] = output.hidden_states[layer]
    embeddings = theirs.base_model.embeddings
    weights = {
        "token_table.weight": embeddings.cls_token,
        "patch_embedding.projection.weight": embeddings.patch_embeddings.projection.weight,
        "output_table.weight": theirs.classifier.weight,
    }
    expected = iter(torch.autograd.grad(output.loss, [*seen.values(), *weights.values()]))
    assert gradients.loss == pytest.approx(output.loss.item(), rel=1e-4)
    for name in seen:
        assert_relatively_close(gradients[name], next(expected)[0], name)
    for name in weights:
        assert_relatively_close(gradients.weight(name), next(expected).flatten(1), name)
    assert all(gradients[name].shape == gradients.trace[name].shape for name in gradients.names)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_gradients_are_hugging_faces(name, folders):
    assert_same_gradients(folders[name], TINY[name][0], noise(), "cup")


def test_so_are_the_real_vits():
    cat, model_class = read_image(PHOTOGRAPHS["cat"].path), image_models.PRETRAINED["vit"]
    assert_same_gradients(oracle.folder("vit"), model_class, cat, "tiger cat")


def test_every_number_and_every_gradient_is_explained(folders):
    chance, operations = random.Random(0), set()
    for name, folder in folders.items():
        model = load(folder, "cpu")
        trace = model.trace(noise())
        weights = [f"weight({each})" for each, _ in model.network.named_parameters()]
        derived = ["components(encoder.1.resid_post)", "pixel_size(encoder.image.normalized)"]
        operations |= walk(trace, [*trace.names, *weights, *derived], samples=3)
        check(Numbers(trace), Cell(IMAGE_TOKENS, (0, 5)))
        if name not in CLASSIFIERS:
            continue
        walk(trace, [f"lens(0,{each})" for each in trace.names[-4:]], 2, numbers_of(trace))
        numbers = with_loss(model.gradients(noise(), answer="dog"))
        for each in [*trace.names, *weights]:
            values = numbers[f"grad({each})"].values
            largest = torch.unravel_index(values.abs().argmax(), values.shape)
            last = [size - 1 for size in values.shape]
            for at in (map(int, largest), last, map(chance.randrange, values.shape)):
                check(numbers, Cell(f"grad({each})", tuple(at)))
    assert operations >= set(image_rules.RULES)


def test_a_probability_leads_down_to_a_pixel_of_the_image():
    image = noise(128, 128)
    numbers = Numbers(random_image_model().trace(image))
    waiting, seen = [Cell("probabilities(1,0,1)", (0, 3))], set()
    while waiting[-1].name != PIXELS:
        for operand in operands(explain(numbers, waiting.pop()).working):
            is_of_a_patch = operand.cell and (operand.cell.name, operand.cell.at[0] > 0)
            if operand.cell and is_of_a_patch not in seen:
                seen.add(is_of_a_patch)
                waiting.append(operand.cell)
    (colour, row, column), found = waiting[-1].at, explain(numbers, waiting[-1])
    assert found.value == image.getpixel((column, row))[colour]
    assert f"{('red', 'green', 'blue')[colour]} the pixel in row {row}, column" in found.sentence


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_weights_gradients_and_the_preview_of_a_step_are_autograds(name, folders):
    model = load(folders[name], "cpu")
    gradients, network = model.gradients(noise(), answer="cup"), copy.deepcopy(model.network)
    final = network(**arguments_for(network, gradients.trace.labelled))
    gradients.objective.loss(network.unembed(final[:1])).backward()
    for key, weight in network.named_parameters():
        oracle.assert_close(gradients.weight(key), weight.grad, 1e-4, key)
    way, example = Descent(gradients), Example(gradients.trace.labelled, 0, 1)
    preview = Nudged(model.network, [example], way.direction).losses([0.05])
    stepped = Model(network_from(model.config, way.moved(0.05)), model.vocabulary)
    assert stepped.gradients(noise(), answer="cup").loss == pytest.approx(float(preview), abs=1e-5)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_the_lens_ends_at_the_models_own_logits(name, folders):
    trace = load(folders[name], "cpu").trace(noise())
    oracle.assert_close(lens_logits(trace, 0)[-1], trace["next_logits"], 1e-5)


def test_an_edit_of_the_pixels_or_the_patches_is_a_change_of_the_image():
    model, image = random_image_model(), noise(128, 128)
    mirrored = model.trace(image, edits={PIXELS: lambda pixels: pixels.flip(-1)})
    expected = model.trace(image.transpose(Image.Transpose.FLIP_LEFT_RIGHT))
    assert torch.equal(mirrored["next_logits"], expected["next_logits"])

    covered = image.copy()
    covered.paste("white", (32, 16, 48, 32))
    edited = model.trace(image, edits={PATCHES: lambda x: x.index_fill(0, torch.tensor(10), 1.0)})
    assert edited.labels[11] == "row 1, column 2"
    assert torch.equal(edited["next_logits"], model.trace(covered)["next_logits"])
    assert not torch.equal(edited["next_logits"], model.trace(image)["next_logits"])


def test_a_path_a_string_and_a_pillow_image_give_the_same_trace(tmp_path):
    model, path = random_image_model(), tmp_path / "noise.png"
    noise().save(path)
    with Image.open(path) as opened:
        traces = [model.trace(each) for each in (noise(), path, str(path), opened)]
    assert len({trace.inputs for trace in traces}) == 1
    assert model.trace(noise(seed=1)).inputs != traces[0].inputs
    assert model.quantized(8).trace(path).names == traces[0].names


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.trace("The cat sat on the"), "image 'The cat sat on the' cannot be"),
        (lambda model: model.trace([1, 2]), "not as list"),
        (lambda model: model.trace(torch.zeros(3, 128, 128)), "not as Tensor"),
        (lambda model: model.trace(noise(), "a target"), "takes a target"),
        (lambda model: model.gradients(noise()), "one of its labels"),
        (lambda model: model.generate(noise()), "reads images"),
        (lambda model: model.encode("cat"), "reads images"),
        (lambda model: model.embed(noise()), "reads images"),
        (lambda _: oracle.ours("random").trace(noise()), "reads text, and not images"),
        (lambda _: oracle.ours("random").gradients(noise()), "reads text, and not images"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call(random_image_model())


def test_the_command_prints_labels_and_saves_every_tensor(folders, tmp_path, capsys):
    image, out = str(PHOTOGRAPHS["cat"].path), tmp_path / "trace.safetensors"
    command = ["trace", image, "--device", "cpu", "--model"]
    assert main([*command, str(folders["vit"]), "--out", str(out)]) == 0
    trace, saved = load(folders["vit"], "cpu").trace(image), safe_open(out, "pt")
    best, printed = trace["next_logits"].softmax(dim=-1).max(dim=-1), capsys.readouterr().out
    assert "17 tokens: the class token, and 4 x 4 patches of 4 x 4 pixels" in printed
    assert f"{best.values:.4f}  {trace.config.labels[best.indices]}" in printed
    assert saved.metadata()["image"] == image
    assert json.loads(saved.metadata()["labels"]) == trace.labels
    assert all(torch.equal(saved.get_tensor(name), trace[name]) for name in trace.names)

    assert main([*command, str(folders["dinov2"])]) == 0
    first = load(folders["dinov2"], "cpu").trace(image).final_vectors[0, 0]
    assert f"encoder.final_norm.out, begins {first:.4f}" in capsys.readouterr().out


def test_a_text_model_imports_nothing_for_images():
    program = (
        "import sys, transformer.cli; transformer.load('tiny', 'cpu').trace('Hi');"
        "print([name for name in sys.modules if name.startswith(('PIL', 'transformer.images.'))])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
