"""Token ids, edits while generating and quantized models, each against Hugging Face."""

from contextlib import ExitStack
from functools import cache

import numpy as np
import pytest
import torch
from transformers import DynamicCache, EncoderDecoderCache

from tests.support import hooked, oracle
from tests.support.rounding import round_matrix, rounded_copy
from transformer import InputError, load
from transformer.analysis.quantization import Rounding, quantized_on_the_fly, rounded
from transformer.api import Model

TEXT = "The cat sat on the"
EIFFEL = "The Eiffel Tower is located in the city of"


@pytest.fixture(scope="module")
def pair(tiny_folder):
    @cache
    def ours_and_theirs(name):
        folder = tiny_folder(name)
        return load(folder, "cpu"), oracle.open_with(oracle.TINY[name][1], folder)

    return ours_and_theirs


@pytest.mark.parametrize("name", ["gpt2", "llama", "bert", "t5"])
def test_encode_and_decode_are_hugging_faces_and_undo_each_other(pair, name):
    model, theirs = pair(name)[0], oracle.tokenizer(oracle.TINY[name][0])
    special = theirs.mask_token or theirs.unk_token
    for text in ("the cat sat, unbelievably.", f"a {special} b", ""):
        ids = model.encode(text)
        assert ids == theirs(text).input_ids
        assert model.decode(ids) == theirs.decode(theirs(text, add_special_tokens=False).input_ids)
    assert model.decode(model.encode("the cat sat")) == "the cat sat"
    assert len(model.encode("cat " * 2000)) >= 2000  # more than its context, so as to count them


def test_decode_takes_one_id_and_keeps_what_a_text_could_hold(pair):
    model = pair("gpt2")[0]
    assert model.decode(3797) == model.decode(torch.tensor(3797)) == " cat"
    assert model.decode(np.array([464, 3797])) == "The cat"
    assert model.decode([50256]) == "<|endoftext|>"
    assert model.decode(model.encode(" 東京 🙂\n")) == " 東京 🙂\n"
    with pytest.raises(InputError, match="position 1 must be a whole number from 0 to 50,256"):
        model.decode([464, 50257])


@pytest.mark.parametrize(("name", "text"), [("tiny", "My lord,\n"), ("by-hand", "hello world")])
def test_the_bundled_models_decode_what_they_encode(name, text):
    model = oracle.ours(name)
    assert model.decode(model.encode(text)) == text


def test_a_conversation_is_encoded_as_it_is_traced():
    tokenizer, messages = (
        oracle.our_tokenizer("smollm2-instruct"),
        [{"role": "user", "content": "Hi"}],
    )
    model = Model(oracle.ours("random").network, tokenizer)
    theirs = oracle.tokenizer("smollm2-instruct")
    assert model.encode(messages) == theirs.apply_chat_template(
        messages, add_generation_prompt=True, return_dict=False
    )


@pytest.mark.parametrize(
    "kind", [list, tuple, torch.tensor, np.array, lambda ids: [*np.array(ids)]]
)
def test_ids_are_read_as_they_are(pair, kind):
    model, theirs = pair("gpt2")
    ids = [464, 269, 265, 3332]  # "The c" "at" " sat", which no text is cut into
    expected = theirs(torch.tensor([ids]), labels=torch.tensor([ids]))
    trace = model.trace(kind(ids))
    assert trace.ids == ids and {*map(type, trace.ids)} == {int}
    oracle.assert_close(trace["logits"], expected.logits[0].detach(), 1e-4)
    assert model.gradients(kind(ids)).loss == pytest.approx(expected.loss.item(), abs=1e-4)
    loss = -expected.logits[0, -1].log_softmax(dim=-1)[319].item()
    assert model.gradients(ids, answer=kind([319])[0]).loss == pytest.approx(loss, abs=1e-4)
    written = theirs.generate(torch.tensor([ids]), max_new_tokens=4, do_sample=False)[0, 4:]
    assert model.generate(kind(ids), 4) == model.decode(written)


def test_nothing_is_added_to_ids_and_a_target_may_be_ids_too(pair):
    assert pair("bert")[0].trace([0, 4937]).ids == [0, 4937]
    model, theirs = pair("t5")
    source, target = [37, 1712, 1], [316, 0, 25]
    expected = theirs(torch.tensor([source]), labels=torch.tensor([target]))
    oracle.assert_close(model.trace(source, target)["logits"], expected.logits[0].detach(), 1e-4)
    loss = model.gradients(source, torch.tensor(target)).loss
    assert loss == pytest.approx(expected.loss.item(), abs=1e-4)


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (["One text.", "Another."], "list of strings.*Loop over"),
        (("One text.",), "list of strings.*Loop over"),
        (torch.tensor([[464, 3797]]), r"several rows.*ids\[0\]"),
        ([464, -1], "position 1 must be a whole number from 0 to 50,256, not -1"),
        ([464, 50257], "not 50257"),
        (torch.tensor([464.0]), "whole number"),
        ([464, True], "not True"),
        ([464, " cat"], "position 1"),
        ([], "empty"),
        ([464] * 97, "97 tokens, but this model reads at most 96"),
        (464, "a string or a list of token ids, not int"),
        (b"cat", "not bytes"),
        ([{"role": "user", "content": "Hi"}], "no chat template"),
    ],
)
def test_a_wrong_kind_of_text_is_named(pair, text, told):
    model = pair("gpt2")[0]
    for method in (model.trace, model.generate, model.gradients):
        with pytest.raises(InputError, match=told):
            method(text)


def written_with_hooks(theirs, ids, hooks, count=8, **settings):
    """`hooks` pairs a module with a function of its input or, if `True` follows, of its output."""
    with ExitStack() as handles:
        for module, change, *is_output in hooks:
            if is_output:
                handle = module.register_forward_hook(lambda _, __, out, f=change: f(out))
            else:
                handle = module.register_forward_pre_hook(lambda _, x, f=change: (f(x[0]), *x[1:]))
            handles.enter_context(handle)
        if theirs.config.is_encoder_decoder:  # its own cache takes both stacks to be as deep
            settings["cache"] = EncoderDecoderCache(DynamicCache(), DynamicCache())
        ids = torch.tensor([ids])
        output = theirs.generate(ids, max_new_tokens=count, do_sample=False, **settings)[0]
    return output[1 if theirs.config.is_encoder_decoder else ids.shape[1] :].tolist()


def as_generated(model, ids):
    tokenizer = model.tokenizer
    return (tokenizer.decode if model.config.has_cross_attention else tokenizer.continuation)(ids)


@pytest.mark.parametrize("beams", [1, 3])
@pytest.mark.parametrize("name", ["gpt2", "llama", "t5"])
def test_steering_equals_hugging_face_with_hooks(pair, name, beams):
    model, theirs = pair(name)
    direction = 3 * torch.randn(24, generator=torch.Generator().manual_seed(1))
    width = model.config.d_head

    def steer_newest(x):
        x = x.clone()
        x[..., -1, :] += direction
        return x

    def without_head_1(z):
        z[1] = 0
        return z

    def without_its_columns(joined):
        return joined.index_fill(-1, torch.arange(width, 2 * width), 0)

    edits = {"decoder.1.resid_pre": steer_newest, "decoder.0.attn.z": without_head_1}
    changes = (steer_newest, without_its_columns)
    if name == "t5":
        edits["encoder.1.resid_pre"] = lambda x: x - direction
        changes += (edits["encoder.1.resid_pre"],)
    hooks = [(hooked.module_reading(theirs, n), f) for n, f in zip(edits, changes, strict=True)]
    ids, plain = model.encode(TEXT), model.generate(TEXT, 8, beams=beams)
    expected = as_generated(model, written_with_hooks(theirs, ids, hooks, num_beams=beams))
    assert model.generate(TEXT, 8, beams=beams, edits=edits) == expected != plain
    assert model.generate(TEXT, 8, beams=beams) == plain


@pytest.mark.parametrize("beams", [1, 2])
def test_keys_and_values_are_edited_once_and_then_cached(pair, beams):
    model, theirs = pair("t5")
    layer, seen = theirs.decoder.block[1].layer, []

    def stretch(x):
        seen.append(x.shape[-2])
        return -3 * x

    edits = dict.fromkeys(["decoder.1.attn.v", "decoder.1.cross.v"], stretch)
    text = model.generate(TEXT, 8, beams=beams, edits=edits)
    ids = model.encode(TEXT)
    assert seen.count(len(ids)) == 1 and {*seen} == {1, len(ids)}
    hooks = [(each.v, stretch, True) for each in (layer[0].SelfAttention, layer[1].EncDecAttention)]
    assert text == as_generated(model, written_with_hooks(theirs, ids, hooks, num_beams=beams))
    assert text != model.generate(TEXT, 8, beams=beams)


@pytest.mark.parametrize("beams", [1, 2])
@pytest.mark.parametrize("name", ["logits", "next_logits"])
def test_the_logits_can_be_edited(pair, name, beams):
    def favour_cat(logits):
        logits[..., 3797] += 100
        return logits

    assert pair("gpt2")[0].generate(TEXT, 3, beams=beams, edits={name: favour_cat}) == " cat" * 3


def test_an_edit_is_handed_the_prompt_and_then_each_new_token(pair):
    model, shapes = pair("gpt2")[0], {}

    def watching(name):
        return lambda x: shapes.setdefault(name, []).append(list(x.shape)) or x

    names = ["decoder.0.resid_post", "decoder.0.attn.k", "decoder.0.attn.pattern", "next_logits"]
    model.generate(TEXT, 3, edits={name: watching(name) for name in names})
    assert [shapes[name] for name in names] == [
        [[5, 24], [1, 24], [1, 24]],
        [[3, 5, 8], [3, 1, 8], [3, 1, 8]],
        [[3, 5, 5], [3, 1, 6], [3, 1, 7]],
        [[50257]] * 3,
    ]
    with pytest.raises(IndexError, match=r"handed a tensor of shape \[1, 24\].*one new token"):
        model.generate(TEXT, 3, edits={names[0]: lambda x: x + x[4]})
    with pytest.raises(InputError, match=r"Did you mean 'decoder\.0\.attn\.z'"):
        model.generate(TEXT, 0, edits={"decoder.0.atn.z": torch.neg})
    with pytest.raises(InputError, match="must keep the shape"):
        model.generate(TEXT, 3, beams=2, edits={names[0]: lambda x: x[0]})


@pytest.mark.parametrize(("bits", "group"), [(4, 8), (3, 7), (2, 1000), (8, None)])
@pytest.mark.parametrize("name", ["gpt2", "llama", "bert", "t5"])
def test_a_quantized_model_equals_hugging_faces_with_rounded_weights(pair, name, bits, group):
    model, theirs = pair(name)
    before = model.trace(TEXT)
    trace = model.quantized(bits, group).trace(TEXT)
    expected = hooked.logits(rounded_copy(theirs, bits, group), trace.inputs)
    oracle.assert_close(trace["logits"], expected, 1e-4)
    assert not torch.allclose(trace["logits"], before["logits"], atol=1e-4)
    assert torch.equal(model.trace(TEXT)["logits"], before["logits"])
    lean = quantized_on_the_fly(model.network, Rounding(bits, group))
    target = torch.tensor(trace.target_ids) if trace.target_ids else None
    with torch.no_grad():
        assert torch.equal(lean(torch.tensor(trace.ids), target_ids=target), trace.final_vectors)


def test_a_group_is_rounded_as_by_hand():
    matrix = torch.tensor([[0.9, -0.4, 0.1, 0.0, 0.0, 0.0, -0.06, 0.045]])
    by_hand = torch.tensor([[0.9, -0.3, 0.0, 0.0, 0.0, 0.0, -0.06, 0.04]])
    torch.testing.assert_close(rounded(matrix, Rounding(3, 3)), by_hand)
    torch.testing.assert_close(rounded(matrix, Rounding(3, None)), round_matrix(matrix, 3, None))
    torch.testing.assert_close(rounded(matrix, Rounding(32, 3)), matrix)


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ((1,), "bits must be a whole number from 2 to 32"),
        ((4.5,), "bits must be"),
        (("4",), "bits must be"),
        ((4, 0), "group must be a whole number of 1 or more"),
    ],
)
def test_impossible_bits_and_groups_are_refused(pair, arguments, told):
    with pytest.raises(InputError, match=told):
        pair("gpt2")[0].quantized(*arguments)


def test_smollm2_quantized_gives_the_reference_probabilities():
    model = oracle.ours("smollm2")
    (paris,) = model.encode(" Paris")
    expected = {(8, 32): 0.8761, (8, None): 0.658, (4, 32): 0.8911, (4, None): 0, (3, 32): 0.0074}
    for (bits, group), probability in expected.items():
        logits = model.quantized(bits, group).trace(EIFFEL)["next_logits"]
        assert logits.softmax(dim=-1)[paris].item() == pytest.approx(probability, abs=5e-4)
