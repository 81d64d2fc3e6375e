import os
import subprocess
import sys

import pytest
import torch
from torch.overrides import TorchFunctionMode

import transformer
from tests.support import image_models, oracle
from tests.support.gpu import needs_gpu
from tests.support.oracle import ANIMAL, assert_close
from transformer import InputError, api, device, kernels
from transformer.generation.decoding import Decoder
from transformer.trace.inputs import read_inputs
from transformer.work import accelerator

ARCHITECTURES = ["random", "gpt2", "bert", "t5-gated", "llama-stretched"]


class OneDevice(TorchFunctionMode):
    """Fails as a GPU would when two devices meet. Meta alone lets some of that pass."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        values = [*args, *(kwargs or {}).values()]
        flat = [v for value in values for v in (value if isinstance(value, list) else [value])]
        devices = {v.device for v in flat if isinstance(v, torch.Tensor) and v.ndim}
        assert len(devices) <= 1, f"{function.__name__} mixes {devices}"
        return function(*args, **(kwargs or {}))


def load(name, tiny_folder, where):
    return transformer.load(name if name == "random" else tiny_folder(name), device=where)


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_every_tensor_is_made_on_the_models_device(name, tiny_folder):
    model = load(name, tiny_folder, "cpu")
    model.network.to("meta")
    with OneDevice():
        trace = model.trace(ANIMAL)
        assert {trace[name].device.type for name in trace.names} == {"meta"}
        if model.config.decoder_layers:
            decoder = Decoder(model.network, read_inputs(model.config, model.tokenizer, ANIMAL))
            assert decoder.logits_after([]).is_meta and decoder.logits_after([1]).is_meta


def test_so_is_every_tensor_of_an_image(tmp_path):
    model = transformer.load(image_models.save_tiny("dinov2-classifier", tmp_path), "cpu")
    model.network.to("meta")
    with OneDevice():
        trace = model.trace(image_models.noise())
        assert {trace[name].device.type for name in trace.names} == {"meta"}


@needs_gpu
@pytest.mark.parametrize("name", image_models.TINY)
def test_the_gpu_agrees_with_the_cpu_about_an_image(name, tmp_path):
    folder, image = image_models.save_tiny(name, tmp_path), image_models.noise()
    expected, actual = (transformer.load(folder, where).trace(image) for where in ("cpu", None))
    for tensor in expected.names:
        assert_close(actual[tensor].cpu(), expected[tensor], 1e-4 if "pattern" in tensor else 1e-3)


def test_the_device_check_catches_a_stray_tensor():
    with OneDevice(), pytest.raises(AssertionError, match="mixes"):
        torch.empty(4, 2, device="meta")[torch.arange(2)]


@needs_gpu
@pytest.mark.parametrize("name", ["random", *oracle.TINY])
def test_the_gpu_agrees_with_the_cpu(name, tiny_folder):
    cpu, gpu = load(name, tiny_folder, "cpu"), load(name, tiny_folder, None)
    expected, actual = cpu.trace(ANIMAL), gpu.trace(ANIMAL)
    assert not actual.final_vectors.is_cpu
    for tensor in expected.names:
        within = 1e-4 if "pattern" in tensor else 1e-3
        assert_close(actual[tensor].cpu(), expected[tensor], within, tensor)
    if cpu.config.decoder_layers:
        sampled = {"temperature": 0.8, "top_k": 40, "top_p": 0.9, "seed": 1}
        penalized = {"repetition_penalty": 1.5, "no_repeat_ngram_size": 2}
        for how in ({}, {"beams": 3}, sampled, penalized):
            assert gpu.generate(ANIMAL, **how) == cpu.generate(ANIMAL, **how), how


@needs_gpu
@pytest.mark.parametrize("name", ["random", "gpt2", "t5-gated", "llama-stretched", "granite"])
def test_the_gpus_gradients_agree_with_the_cpus(name, tiny_folder):
    target = "Das Tier war müde" if "t5" in name else None
    expected, actual = (
        load(name, tiny_folder, where).gradients(ANIMAL, target) for where in ("cpu", None)
    )
    assert actual.loss == pytest.approx(expected.loss, rel=1e-5)
    for tensor in expected.names:
        within = 1e-4 * max(1, float(expected[tensor].abs().max()))
        assert_close(actual[tensor].cpu(), expected[tensor], within, tensor)


@needs_gpu
def test_an_edit_may_bring_a_tensor_from_the_cpu(tiny_folder):
    cpu, gpu = load("gpt2", tiny_folder, "cpu"), load("gpt2", tiny_folder, None)
    name = "decoder.0.attn.z"
    other = cpu.trace(ANIMAL)[name].flip(0)
    expected, actual = (model.trace(ANIMAL, edits={name: lambda z: other}) for model in (cpu, gpu))
    assert_close(actual["logits"].cpu(), expected["logits"], 1e-3)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.parametrize("megabytes", [100, 1000])  # too few for the weights, and for the pass
def test_a_gpu_that_really_fills_up_gives_way_to_the_cpu(megabytes):
    text, card = " the" * 1000, torch.cuda.get_device_properties(0)
    torch.cuda.empty_cache()
    before = torch.cuda.memory_allocated()
    torch.cuda.set_per_process_memory_fraction((before + megabytes * 1e6) / card.total_memory)
    try:
        with pytest.warns(RuntimeWarning, match="now runs on the CPU"):
            trace = transformer.load("gpt2").trace(text)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert torch.cuda.memory_allocated() < before + 50e6
    assert_close(trace["next_logits"], oracle.ours("gpt2").trace(text)["next_logits"], 1e-4)


def test_out_of_gpu_memory_falls_back_and_says_so(monkeypatch):
    model, record = transformer.load("random", device="cpu"), api.record
    model.device = torch.device("cuda")

    def record_on_a_full_gpu(*arguments):
        if model.device.type == "cuda":
            raise torch.cuda.OutOfMemoryError("CUDA out of memory")
        return record(*arguments)

    monkeypatch.setattr(api, "record", record_on_a_full_gpu)
    with pytest.warns(RuntimeWarning, match="now runs on the CPU"):
        trace = model.trace("abc")
    assert model.fell_back
    assert torch.equal(trace["logits"], oracle.ours("random").trace("abc")["logits"])


def test_apples_gpu_is_given_only_contiguous_tensors_to_multiply(tiny_folder, monkeypatch):
    """With the meta device in its place. GPT-2's matrices are stored transposed."""
    meta, given = torch.device("meta"), []
    monkeypatch.setattr(kernels, "NEEDS_CONTIGUOUS", ("meta",))
    monkeypatch.setattr(accelerator, "try_device", lambda _: (meta, ""))
    on_cpu, moved_as_it_is = (load("gpt2", tiny_folder, "cpu") for _ in range(2))

    def are_contiguous(network):
        return all(weight.is_contiguous() for weight in network.parameters())

    assert accelerator.Accelerator().run(on_cpu.network, are_contiguous)
    assert not are_contiguous(on_cpu.network)
    assert are_contiguous(api.Model(on_cpu.network, on_cpu.tokenizer, meta).network)

    linear = torch.nn.functional.linear
    monkeypatch.setattr(
        torch.nn.functional, "linear", lambda *inputs: given.extend(inputs[:2]) or linear(*inputs)
    )
    network = moved_as_it_is.network.to(meta)
    network.unembed(network(torch.zeros(2, 3, dtype=torch.long, device=meta))[:, -1])
    assert given and all(tensor.is_contiguous() for tensor in given)


MISUSES = """
import threading, torch
from tests.support.simulated_gpu import GPU, install

def attempt(work):
    try:
        work()
        print("allowed")
    except (TypeError, RuntimeError):
        print("refused")

registered, weight = install(), torch.ones(2, device=GPU, requires_grad=True)
attempt(lambda: (weight * torch.ones(2).to(GPU)).sum().backward())
attempt(lambda: weight * torch.ones(2))
attempt(lambda: weight.double())
attempt(lambda: torch.nn.utils.clip_grad_norm_([weight], 1, foreach=True))
threading.Thread(target=attempt, args=[lambda: weight * 2]).start()
"""


def test_the_simulated_gpu_refuses_what_apples_does(tmp_path):
    where = os.environ | {"SIMULATED_GPU_FOLDER": str(tmp_path)}
    ran = subprocess.run([sys.executable, "-c", MISUSES], env=where, capture_output=True, text=True)
    assert ran.stdout.split() == ["allowed", *["refused"] * 4], ran.stderr


def test_a_gpu_that_fails_its_first_operation_gives_way_to_the_cpu(monkeypatch):
    monkeypatch.setattr(device, "find_device", lambda requested: torch.device("meta"))
    with pytest.warns(RuntimeWarning, match="CPU is used.*meta tensor"):
        model = transformer.load("random")
    assert model.trace("abc")["logits"].is_cpu


def test_an_nvidia_card_with_a_cpu_build_gets_advice(monkeypatch):
    monkeypatch.setattr(torch.version, "cuda", None)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    monkeypatch.setattr(device.shutil, "which", lambda name: None)
    assert device.cuda_build_advice() is None
    monkeypatch.setattr(device.shutil, "which", lambda name: f"C:/Windows/{name}.exe")
    with pytest.raises(InputError, match=r"CPU-only build.*pytorch\.org"):
        transformer.load("random", device="cuda")


def test_cuda_comes_before_mps_before_the_cpu(monkeypatch):
    monkeypatch.setattr(device.platform, "machine", lambda: "arm64")
    for cuda, mps, expected in [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")]:
        monkeypatch.setattr(torch.cuda, "is_available", lambda cuda=cuda: cuda)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda mps=mps: mps)
        assert device.find_device(None).type == expected
    with pytest.raises(InputError, match="Unknown device"):
        device.choose_device("gpu")
