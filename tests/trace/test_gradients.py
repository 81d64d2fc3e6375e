"""The backward pass: against Hugging Face's autograd, torch's optimizers and published values."""

import copy
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import transformer
from tests.support import hooked, oracle
from tests.support.comparing import assert_relatively_close
from tests.support.explanations import check, operands
from tests.support.other_passes import with_loss
from transformer import InputError
from transformer.analysis.address import Cell
from transformer.analysis.breaking import SWITCHES, without
from transformer.analysis.descent import Descent
from transformer.analysis.explain import explain, image_rules
from transformer.analysis.explain.chain_rule import BACKWARD
from transformer.analysis.gradient_descent import Example, Nudged
from transformer.api import Model
from transformer.checkpoints.saved import network_from
from transformer.trace.intervention import Intervened, Intervention

CAT, TEXT, TARGET = "The cat sat on the", "the cat saw the [MASK] dog", "die Katze sah die"
PREDICTING = [name for name in oracle.TINY if name not in ("bert-headless", "t5-encoder")]
W1 = "decoder.blocks.4.mlp.widen.weight"


def gradients_of(model, answer=None):
    return model.gradients(TEXT, TARGET if model.config.has_cross_attention else None, answer)


def against_hugging_face(model, theirs, tokenizer):
    gradients, inputs = gradients_of(model), dict(tokenizer(TEXT, return_tensors="pt"))
    labels = tokenizer(TARGET if model.config.has_cross_attention else TEXT, return_tensors="pt")
    seen, hooks = {}, []
    for entry in gradients.trace.select(step=("resid_pre", "z")):
        reader = hooked.module_reading(theirs, entry.name)
        hooks.append(
            reader.register_forward_pre_hook(lambda _, x, n=entry.name: seen.update({n: x[0]}))
        )
    output = theirs(**inputs, labels=labels.input_ids, output_attentions=True)
    for hook in hooks:
        hook.remove()
    for key, prefix in {
        "attentions": f"{model.config.last_stack}.{{}}.attn",
        "encoder_attentions": "encoder.{}.attn",
        "decoder_attentions": "decoder.{}.attn",
        "cross_attentions": "decoder.{}.cross",
    }.items():
        seen |= {
            f"{prefix.format(at)}.pattern": each for at, each in enumerate(output.get(key, []))
        }
    seen["logits"], table = output.logits, theirs.get_input_embeddings().weight
    *expected, for_table = torch.autograd.grad(output.loss, [*seen.values(), table])
    assert gradients.loss == pytest.approx(output.loss.item(), rel=1e-4)
    for name, gradient in zip(seen, expected, strict=True):
        ours = (
            gradients[name].transpose(0, 1).flatten(1) if name.endswith(".z") else gradients[name]
        )
        assert_relatively_close(ours, gradient[0], name)
    ours = gradients.weight("token_table.weight")
    ours = ours * getattr(theirs.config, "embedding_multiplier", 1)  # which is folded into ours
    if (padding := theirs.get_input_embeddings().padding_idx) is not None:
        ours[padding] = for_table[padding]  # which Hugging Face never trains
    assert_relatively_close(ours, for_table, "the token table")
    assert all(gradients[name].shape == gradients.trace[name].shape for name in gradients.names)


@pytest.mark.parametrize("name", ["gpt2", "bert", "t5", "smollm2"])
def test_pretrained_models_against_hugging_face(name):
    against_hugging_face(oracle.ours(name), oracle.theirs(name), oracle.tokenizer(name))


@pytest.mark.parametrize("name", PREDICTING)
def test_every_architecture_against_hugging_face(name, tiny_folder):
    (_, model_class, _), folder = oracle.TINY[name], tiny_folder(name)
    theirs = oracle.open_with(model_class, folder)
    against_hugging_face(
        transformer.load(folder, "cpu"), theirs, oracle.tiny_tokenizer(name, folder)
    )


def by_autograd(model, gradients):
    """A copy of the network, with every weight's gradient made the usual way."""
    network, (ids, target, *_) = copy.deepcopy(model.network), vars(gradients.trace.inputs).values()
    final = network(torch.tensor(ids), target_ids=torch.tensor(target) if target else None)
    gradients.objective.loss(network.unembed(final)[list(gradients.objective.positions)]).backward()
    return network


@pytest.fixture
def models(tiny_folder):
    """Every architecture, and every way to break one."""
    found, random_model = (
        [transformer.load(tiny_folder(n), "cpu") for n in PREDICTING],
        oracle.ours("random"),
    )
    return found + [
        Model(without(random_model.network, [off]), random_model.tokenizer) for off in SWITCHES
    ]


def test_every_gradient_of_every_tensor_and_weight_follows_from_the_chain_rule(models):
    chance, operations = random.Random(0), set()
    for model in models:
        gradients = gradients_of(model)
        numbers, expected = with_loss(gradients), by_autograd(model, gradients)
        for name, weight in expected.named_parameters():
            # Some are 0 but for rounding: a key's bias raises a whole row of scores alike.
            size = max(float(weight.grad.abs().max()), 1e-2)
            oracle.assert_close(gradients.weight(name), weight.grad, 1e-3 * size, name)
        for name in [*gradients.names, *(f"weight({each})" for each in gradients.weight_names)]:
            values = numbers[f"grad({name})"].values
            largest = torch.unravel_index(values.abs().argmax(), values.shape)
            for at in (map(int, largest), map(chance.randrange, values.shape)):
                check(numbers, Cell(f"grad({name})", tuple(at)))
        operations |= {entry.operation for entry in gradients.trace.select()}
    assert operations - {"sinusoid", "last_row"} == set(BACKWARD) - set(image_rules.BACKWARD)


def test_a_head_that_is_off_passes_nothing_back():
    plain = oracle.ours("random")
    off = Intervened(plain.network, [Intervention("decoder.1.attn.z", 2, torch.zeros(()))])
    numbers = with_loss(Model(off, plain.tokenizer).gradients("abc"))
    for head in (1, 2):
        for name in ("v", "pattern"):
            value = check(numbers, Cell(f"grad(decoder.1.attn.{name})", (head, 1, 0))).value
            assert (value == 0) == (head == 2)


def test_the_published_gradients_of_gpt2():
    model = oracle.ours("gpt2")
    with ThreadPoolExecutor() as two_visitors:
        mat, _ = two_visitors.map(lambda word: model.gradients(CAT, answer=word), (" mat", " bed"))
    assert all(weight.grad is None for weight in model.network.parameters())
    numbers, sizes = with_loss(mat), mat.weight(W1).abs()
    assert mat.loss == pytest.approx(5.5105, abs=2e-4)
    assert check(numbers, Cell("grad_norm()", (0,))).value == pytest.approx(212.8, abs=0.1)
    assert float(sizes[434, 393]) == float(sizes.max()) == pytest.approx(0.17039, abs=5e-5)
    assert float(sizes.median()) == pytest.approx(0.0004, abs=5e-5)
    example = Example(mat.trace.labelled, 4, *mat.objective.answers)
    losses = Nudged(model.network, [example], Descent(mat).direction).losses([1e-5, 1e-4, 1e-3])
    assert losses[:, 0].tolist() == pytest.approx([5.0582, 1.288, 0], abs=2e-3)
    assert check(numbers, Cell("promised(1e-05)", (0,))).value == pytest.approx(5.0577, abs=3e-4)

    waiting, seen = [Cell(f"grad(weight({W1}))", (434, 393))], set()
    while waiting:
        for operand in operands(explain(numbers, waiting.pop()).working):
            if operand.cell and operand.cell.name not in seen:
                seen.add(operand.cell.name)
                waiting += [operand.cell] * operand.cell.name.startswith("grad(")
    assert {"grad(logits)", "decoder.4.mlp_norm.out"} <= seen
    start = check(numbers, Cell("grad(logits)", (4, *mat.objective.answers)))
    assert start.value == pytest.approx(0.00404 - 1, abs=1e-5)


def test_a_nudge_measures_a_gradient_or_says_that_it_cannot():
    gradients = oracle.ours("gpt2").gradients(CAT, answer=" mat")
    numbers, values = with_loss(gradients), gradients.weight(W1)

    def checked(name, at):
        found = explain(numbers, Cell(f"checked({name})", tuple(map(int, at))))
        return found.working.result / (found.value or 1), found.working.verdict

    for wanted, within in ((0.17039, 0.01), (-0.000769, 0.2)):
        at = divmod(int((values - wanted).abs().argmin()), 768)
        ratio, verdict = checked(f"weight({W1})", at)
        assert ratio == pytest.approx(1, abs=within) and "agree" in verdict
    assert "too small" in checked(f"weight({W1})", divmod(int(values.abs().argmin()), 768))[1]
    for name in ("decoder.4.attn.pattern", "decoder.2.mlp_norm.std", "decoder.9.attn.k", "logits"):
        at = torch.unravel_index(gradients[name].abs().argmax(), gradients[name].shape)
        assert checked(name, at)[0] == pytest.approx(1, abs=0.03), name


@pytest.mark.parametrize("name", ["gpt2", "bert-untied", "t5", "llama"])
def test_steps_and_their_previews_are_those_of_torchs_optimizers(name, tiny_folder):
    for optimizer, theirs in (("sgd", torch.optim.SGD), ("adamw", torch.optim.AdamW)):
        model, taken = transformer.load(tiny_folder(name), "cpu"), []
        expected = copy.deepcopy(model.network)
        stepper = theirs(expected.parameters(), lr=1e-3)
        for _ in range(2):
            gradients = gradients_of(model, "the")
            way, (position,), (answer,) = (
                Descent(gradients, optimizer, "", taken[:]),
                *gradients.objective[:2],
            )
            examples = [Example(gradients.trace.labelled, position, answer)]
            preview = Nudged(model.network, examples, way.direction).losses([1e-3, 1e-6])
            assert (gradients.loss - float(preview[1])) / 1e-6 == pytest.approx(way.slope(), 0.2)
            numbers = with_loss(gradients, way, 1e-3)
            for step in ("adam_m", "adam_v", "updated"):
                check(numbers, Cell(f"{step}(weight(token_table.weight))", (answer, 3)))
            for key, weight in expected.named_parameters():
                weight.grad = gradients.weight(key)
            stepper.step()
            taken.append(way.taken)
            model = Model(network_from(model.config, way.moved(1e-3)), model.tokenizer)
            for key, weight in expected.named_parameters():
                oracle.assert_close(
                    model.network.get_parameter(key).detach(), weight.detach(), 2e-6, key
                )
            assert gradients_of(model, "the").loss == pytest.approx(float(preview[0]), abs=2e-3)


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("gpt2", ("Hi",), "a second token"),
        ("gpt2", ("Hi", None, " unbelievability"), "one token, but"),
        ("gpt2", ("Hi", None, ""), "cut into nothing"),
        ("bert", ("Hi", None, "there"), "mask token"),
        ("t5", ("Hi",), "a target"),
        ("bert-headless", ("Hi",), "no loss"),
    ],
)
def test_a_loss_that_makes_no_sense_is_refused(name, arguments, message, tiny_folder):
    with pytest.raises(InputError, match=message):
        transformer.load(tiny_folder(name), "cpu").gradients(*arguments)
