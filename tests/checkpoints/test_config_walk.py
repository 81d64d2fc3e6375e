"""Whatever a config.json says, our numbers are Hugging Face's, or the key is refused by name.

The keys are the fields of transformers' config class, and all others that it is seen to read.
"""

import contextlib
import dataclasses
import json
import math
import shutil

import pytest
import torch

from tests.support import image_models, oracle
from tests.support.config_changes import CHANGES, HARMLESS, PAD
from tests.support.config_reads import recording
from tests.support.oracle import LINEAR_ROPE, LLAMA3_ROPE, hf
from transformer import InputError
from transformer.checkpoints.families import FAMILIES, read_config
from transformer.checkpoints.preprocessor_config import load_image_processor
from transformer.checkpoints.weights import load_network, own_head
from transformer.text.tokenizer import ByteTokenizer
from transformer.trace import Inputs, label_tokens, record

pytestmark = pytest.mark.filterwarnings("ignore:`rope_scaling` is deprecated")

TINY_NAMES = {"gpt_neox": "neox", "granitemoe": "granite"}
TEXT, TARGET = (0, 5, PAD, 9, 1, 12, 30, 4, 8, 21, PAD), (0, 6, 11, 2, 17, 3)
WEIGHTS = "model.safetensors"
ABSENT = object()
# Another test walks these. transformers reads them from config.json only to move them there.
GENERATION_KEYS = hf.GenerationConfig().to_dict().keys() - HARMLESS.keys() - CHANGES.keys()
LOADING = {"dtype": torch.float32, "ignore_mismatched_sizes": True, "output_loading_info": True}


class Checkpoint:
    """A tiny one, with one of transformers' heads."""

    def __init__(self, model_type, auto_class, folder, **changes):
        model_class, sizes = self.tiny(model_type)
        self.config_class, self.auto_class = model_class.config_class, auto_class
        self.original, self.folder = folder / "original", folder / "changed"
        save_with_random_weights(auto_class.from_config(self.config_class(**sizes)), self.original)
        self.settings = json.loads((self.original / "config.json").read_text())
        self.settings.pop("rope_parameters", None)  # so that the older keys have their say
        self.settings |= changes

    def tiny(self, model_type):
        _, model_class, sizes = oracle.TINY[TINY_NAMES.get(model_type, model_type)]
        sizes = sizes | {"vocab_size": 40}
        if model_type == "t5":  # transformers cannot write with a decoder deeper than the encoder
            sizes["num_decoder_layers"] = 2
        if model_type == "gpt_neox":  # so that the usual quarter of a head is a whole pair
            sizes["hidden_size"] = 32
        return model_class, sizes

    def write(self, settings):
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        shutil.copy(self.original / WEIGHTS, self.folder)
        (self.folder / "config.json").write_text(json.dumps(settings))

    def keys_read(self):
        """(key, the function that reads it)"""
        self.write(self.settings)
        with recording() as reads:
            self.theirs()
        fields = {(field.name, "a field") for field in dataclasses.fields(self.config_class)}
        others = GENERATION_KEYS | LOADING.keys()
        return fields | {read for read in reads if read[0] not in others}

    def their_model(self):
        model, report = self.auto_class.from_pretrained(self.folder, **LOADING)
        if any(report.values()):  # the change calls for other weights, so it gets them
            save_with_random_weights(model, self.folder / "fitting")
            (self.folder / "fitting" / WEIGHTS).replace(self.folder / WEIGHTS)
        return model

    @torch.no_grad()
    def theirs(self, writes=True):
        """The logits of the text, and of two tokens that are written after it."""
        model = self.their_model()
        text, is_pair = torch.tensor([TEXT]), self.auto_class is hf.AutoModelForSeq2SeqLM
        target = {"decoder_input_ids": torch.tensor([TARGET])} if is_pair else {}
        logits = model(text, **target, return_dict=True).logits[0]
        # Without a causal mask, a KV cache is not exact, and `generate` refuses.
        if not (writes and model.can_generate() and getattr(model.config, "is_causal", True)):
            return logits, None
        written = model.generate(
            text,
            attention_mask=torch.ones_like(text),
            max_new_tokens=2,
            min_new_tokens=2,
            output_logits=True,
            return_dict_in_generate=True,
        )
        return logits, (tuple(written.sequences[0, :-1].tolist()), written.logits[-1][0])

    def difference(self, network, expected):
        return largest_difference(network, *expected)

    def fault(self, key, value):
        """What is wrong with our answer to this change, if anything."""
        settings, name = changed(self.settings, key, value), key.rpartition(".")[2]
        if settings == self.settings:
            return None
        try:
            read_config(settings)
        except InputError as refusal:
            if name in str(refusal):
                return None
        self.write(settings)
        expected = None  # if transformers fails, there is nothing to equal, and any refusal will do
        for writes in (True, False):
            with contextlib.suppress(Exception):
                expected = expected or self.theirs(writes)
        try:
            network = load_network(self.folder)
        except InputError as refusal:
            return f"is refused as: {refusal}" if expected and name not in str(refusal) else None
        difference = self.difference(network, expected) if expected else 0
        return None if difference < 1e-4 else f"moves the logits by {difference:.2g}"


class ImageCheckpoint(Checkpoint):
    def tiny(self, model_type):
        return image_models.TINY[model_type][:2]

    def write(self, settings):
        super().write(settings)
        size = settings.get("image_size") or 224 if settings.get("model_type") == "vit" else 28
        image_models.write_preprocessor(self.folder, image_models.STRETCHED | {"size": size})

    @torch.no_grad()
    def theirs(self, writes=True):
        processor = hf.ViTImageProcessorPil.from_pretrained(self.folder)
        pixels = processor(image_models.noise(), return_tensors="pt").pixel_values
        return self.their_model()(pixels, return_dict=True).logits[0], None

    def difference(self, network, expected):
        processor = load_image_processor(self.folder)
        trace = record(network, label_tokens(processor.inputs(image_models.noise()), processor))
        if "next_logits" not in trace:  # the config names no classifier, so none is run
            return 0 if own_head(self.folder) else math.inf
        return float((trace["next_logits"] - expected[0]).abs().max())


def largest_difference(network, logits, written):
    is_pair = network.config.has_cross_attention

    def trace(*ids):
        return record(network, label_tokens(Inputs(*ids), ByteTokenizer()))

    ours = trace(TEXT, TARGET) if is_pair else trace(TEXT)
    pairs = [(ours["logits" if logits.ndim == 2 else "next_logits"], logits)]
    if written:
        ids, last_logits = written
        pairs.append(((trace(TEXT, ids) if is_pair else trace(ids))["next_logits"], last_logits))
    assert all(actual.shape == expected.shape for actual, expected in pairs)
    return max(float((actual - expected).abs().max()) for actual, expected in pairs)


def save_with_random_weights(model, folder):
    torch.manual_seed(0)
    oracle.randomize(model)
    model.save_pretrained(folder)


def changed(settings, key, value):
    name, _, inner = key.partition(".")
    if inner:
        value = changed(settings[name], inner, value)
    others = {other: settings[other] for other in settings if other != name}
    return others if value is ABSENT else others | {name: value}


def checkpoints_of(model_type, folder):
    """The language model first, and then others that make transformers run more of its code."""
    if FAMILIES[model_type].image_processor_class:
        yield ImageCheckpoint(model_type, hf.AutoModelForImageClassification, folder / "first")
        return
    head = hf.AutoModelForMaskedLM if "bert" in model_type else hf.AutoModelForCausalLM
    head = hf.AutoModelForSeq2SeqLM if model_type == "t5" else head
    first = Checkpoint(model_type, head, folder / "first")
    yield first
    if hasattr(first.config_class, "rope_parameters"):
        for rope in (LINEAR_ROPE, LLAMA3_ROPE):
            yield Checkpoint(model_type, head, folder / rope["rope_type"], rope_parameters=rope)
    if FAMILIES[model_type].classifier:
        yield Checkpoint(model_type, hf.AutoModelForSequenceClassification, folder / "classifier")
        yield Checkpoint(model_type, hf.AutoModelForTokenClassification, folder / "tagger")


def faults_in(model_type, folder, values_for):
    faults, walked = [], set()
    for checkpoint in checkpoints_of(model_type, folder):
        reads = checkpoint.keys_read()
        # A key is walked again where another function reads it.
        keys = {key for key, _ in reads - walked}
        walked |= reads
        faults += [f"{key} is unknown" for key in keys - CHANGES.keys() - HARMLESS.keys()]
        harmless = {key: HARMLESS[key] for key, _ in reads if key in HARMLESS}
        checkpoint.write(checkpoint.settings | harmless)
        expected = checkpoint.theirs()
        assert checkpoint.difference(load_network(checkpoint.folder), expected) < 1e-4
        for key in sorted(keys & CHANGES.keys()):
            for value in values_for(key):
                if fault := checkpoint.fault(key, value):
                    spelled = "left out" if value is ABSENT else f"= {value!r}"
                    faults.append(f"{checkpoint.folder.parent.name}: {key} {spelled} {fault}")
    return faults


@pytest.mark.parametrize("model_type", FAMILIES)
def test_every_key_gives_hugging_faces_numbers_or_is_refused_by_name(model_type, tmp_path):
    faults = faults_in(model_type, tmp_path, CHANGES.get)
    assert not faults, "\n".join(faults)


@pytest.mark.exhaustive
@pytest.mark.parametrize("model_type", FAMILIES)
def test_so_does_every_key_that_is_null_or_left_out(model_type, tmp_path):
    faults = faults_in(model_type, tmp_path, lambda key: [None, ABSENT])
    assert not faults, "\n".join(faults)


def test_a_key_that_a_later_transformers_reads_is_found_however_it_is_read(tmp_path, monkeypatch):
    checkpoint = Checkpoint("llama", hf.AutoModelForCausalLM, tmp_path, rope_parameters=LINEAR_ROPE)
    set_up, forward = hf.LlamaConfig.__post_init__, hf.LlamaForCausalLM.forward

    def later_set_up(self, **kwargs):
        kwargs.pop("popped", None)
        set_up(self, **kwargs)

    def later_forward(self, *inputs, **options):
        getattr(self.config, "looked_for", None)
        self.config.rope_parameters.get("inside")
        return forward(self, *inputs, **options)

    later_forward.__wrapped__ = forward  # transformers inspects its signature
    monkeypatch.setattr(hf.LlamaConfig, "__post_init__", later_set_up)
    monkeypatch.setattr(hf.LlamaConfig, "attribute_map", {"alias": "hidden_size"})
    monkeypatch.setattr(hf.LlamaForCausalLM, "forward", later_forward)
    unknown = {key for key, _ in checkpoint.keys_read()} - CHANGES.keys() - HARMLESS.keys()
    assert unknown == {"popped", "looked_for", "alias", "rope_parameters.inside"}


def test_a_key_that_we_ignore_is_a_fault(tmp_path, monkeypatch):
    checkpoint = Checkpoint("llama", hf.AutoModelForCausalLM, tmp_path)
    llama = FAMILIES["llama"]
    careless = dataclasses.replace(
        llama, config=lambda settings: llama.config(settings | {"is_causal": True})
    )
    monkeypatch.setitem(FAMILIES, "llama", careless)
    assert "moves the logits" in checkpoint.fault("is_causal", False)
