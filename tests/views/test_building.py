import random
from dataclasses import fields, replace

import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

import transformer
from tests.support import oracle
from tests.support.explanations import walk
from tests.support.image_models import noise
from tests.support.oracle import ANIMAL, assert_close
from transformer import InputError
from transformer.analysis import breaking, sizing
from transformer.analysis.breaking import SWITCHES
from transformer.api import Model
from transformer.checkpoints.memory import size_in_words, skeleton
from transformer.generation.decoding import Decoder
from transformer.scene import variants
from transformer.scene.choices import Choices
from transformer.scene.recipe import PRESETS, Recipe
from transformer.text.whole_words import OPEN_VOCABULARY, vocabulary_for
from transformer.trace.inputs import read_inputs
from transformer.ui.models.shared import MODELS
from transformer.views.build.break_it import EXPERIMENTS


def random_recipes(count):
    chance = random.Random(3)
    for seed in range(count):
        options = {
            f.name: chance.choice(f.metadata["options"])
            for f in fields(Recipe)
            if "options" in f.metadata
        }
        sizes = {name: chance.randint(2, 9) for name in ("width", "mlp")} | {
            "heads": chance.randint(1, 3)
        }
        flags = {name: chance.random() < 0.5 for name in ("pad", "tied")}
        yield Recipe(
            **options | {"init": "standard"}, **sizes, **flags, layers=2, head_size=4, seed=seed
        )


def without(model, *names):
    return Model(breaking.without(model.network, names), model.tokenizer, model.device)


def chosen(**changes):
    choices = Choices()
    choices.update(changes)
    return variants.altered(variants.plain(MODELS, choices), choices)


def experiment(title):
    """The models before and after, and the text, exactly as the page's button sets them."""
    changes = EXPERIMENTS[title]["set"]
    loaded = chosen(**changes)
    return loaded.unbroken.model, loaded.model, changes["text"]


def assert_sized_right(network):
    parts = sizing.parameters_by_part(network.config)
    counts = {name: value.numel() for name, value in network.named_parameters()}
    assert sum(parts.values()) == sum(counts.values())
    assert parts["attention"] == sum(
        n for name, n in counts.items() if ".attn." in name or ".cross." in name
    )
    assert parts["feed-forward"] == sum(n for name, n in counts.items() if ".mlp." in name)
    assert parts["norms"] == sum(n for name, n in counts.items() if "_norm." in name)


@pytest.mark.parametrize("name", oracle.PRETRAINED)
def test_sizing_equals_hugging_faces_count_and_a_twin_has_the_same_shape(name):
    config = MODELS.config_of(MODELS.offers[name])
    assert sum(sizing.parameters_by_part(config).values()) == oracle.theirs(name).num_parameters()
    assert_sized_right(skeleton(config))
    assert Recipe.parse(str(Recipe.twin_of(name, config))).config(MODELS) == config


def test_random_designs_build_size_trace_and_explain():
    for recipe in random_recipes(24):
        assert Recipe.parse(str(recipe)) == recipe
        model = chosen(model="built", recipe=str(recipe), text="I like zebras").model
        assert_sized_right(model.network)
        target = "so do you" if model.config.has_cross_attention else None
        prompt, count = (noise(), 65) if model.config.reads_images else ("I like zebras", 3)
        with FlopCounterMode(display=False) as counter:
            trace = model.trace(prompt, target, edits={"logits": lambda logits: logits})
        spared = 2 * model.config.d_patch * model.config.d_model  # a class token is not projected
        flops = count * sizing.flops_per_token(model.config, count) - spared
        assert counter.get_total_flops() == flops
        patterns = sum(trace[name].nbytes for name in trace.names if name.endswith("pattern"))
        assert patterns == sizing.attention_bytes(model.config, count)
        if model.config.kind == "decoder":
            decoder = Decoder(model.network, trace.inputs)
            decoder.logits_after([])
            assert decoder.cache.nbytes == sizing.kv_cache_bytes(model.config, 3)
        walk(trace, trace.names, samples=1)


def test_padding_the_vocabulary_and_refusing_what_is_too_big():
    recipe = PRESETS["Billions of weights"]
    config = recipe.config(MODELS)
    assert (config.vocab_size, config.d_model) == (50_304, 4096)
    assert size_in_words(4 * sizing.parameters_by_part(config)["token table"]) == "824 MB"
    with pytest.raises(InputError, match=r"Too large to run.*GB"):
        chosen(model="built", recipe=str(recipe))


def test_the_2017_base_model():
    config = PRESETS["The 2017 base model"].buildable(MODELS)
    reference = torch.nn.Transformer(batch_first=True, device="meta")
    layers = [*reference.encoder.layers.parameters(), *reference.decoder.layers.parameters()]
    parts = sizing.parameters_by_part(config)
    assert sum(parts.values()) - parts["token table"] == sum(value.numel() for value in layers)


def test_any_word_gets_a_row_of_its_own_whatever_the_order():
    vocabulary = vocabulary_for("Zebras like 東京 and Zebras")
    assert vocabulary == vocabulary_for("東京 and like Zebras")
    assert {"Zebras", "like", "東京"} <= set(vocabulary) and len(set(vocabulary)) == len(
        OPEN_VOCABULARY
    )


@pytest.mark.parametrize("name", ["gpt2", "bert", "t5-gated", "llama"])
def test_every_switch_on_every_family(name, tiny_folder):
    model = transformer.load(tiny_folder(name), device="cpu")
    target = "Das Tier" if model.config.has_cross_attention else None
    before, usable = model.trace(ANIMAL, target), breaking.applicable(model.config, SWITCHES)
    assert set(SWITCHES) - set(usable) == {"bert": {"mask"}, "t5-gated": {"scaling"}}.get(
        name, set()
    )
    for names in [*((switch,) for switch in usable), usable]:
        broken = without(model, *names)
        assert broken.network.token_table.weight is model.network.token_table.weight
        fired = []
        edits = {
            step: lambda tensor, step=step, fired=fired: fired.append(step) or tensor
            for step in broken.trace("a").names
        }
        trace = broken.trace(ANIMAL, target, edits=edits)
        assert fired == trace.names
        assert not torch.allclose(trace["logits"], before["logits"], atol=1e-3), names
        walk(trace, trace.names, samples=1)
    assert torch.equal(model.trace(ANIMAL, target)["logits"], before["logits"])


def test_switches_equal_the_same_surgery_by_edits():
    model = oracle.ours("gpt2")
    surgeries = {
        "positions": {"decoder.embed.position": torch.zeros_like},
        "mlp": {f"decoder.{layer}.mlp.out": torch.zeros_like for layer in range(12)},
        "scaling": {
            f"decoder.{layer}.attn.scores": lambda scores: scores * 8 for layer in range(12)
        },
    }
    for name, edits in surgeries.items():
        assert_close(
            without(model, name).trace(ANIMAL)["logits"],
            model.trace(ANIMAL, edits=edits)["logits"],
            1e-3,
        )


def test_without_the_mask_tokens_see_ahead_and_the_cache_is_not_trusted():
    model = without(oracle.ours("random"), "mask")
    assert model.trace("abc")["decoder.0.attn.pattern"].triu(1).sum() > 0.5
    decoder = Decoder(model.network, read_inputs(model.config, model.tokenizer, "abc"))
    for written in ([], [5], [5, 6]):
        assert_close(decoder.logits_after(written), decoder.logits_without_cache(written), 1e-5)


def test_without_positions_order_is_lost():
    before, after, text = experiment("Order is lost")

    def gap(model):
        forward, backward = (
            model.trace(t)["encoder.final_norm.out"] for t in (text, "pizza like I")
        )
        return float((forward - backward.flip(0)).abs().max())

    assert after.trace(text).labels == ["I", "like", "pizza"]
    assert gap(after) < 1e-5 and gap(before) > 0.5


def test_bert_without_positions_loses_order_too():
    model = without(oracle.ours("bert"), "positions")
    forward, backward = model.trace("I like pizza"), model.trace("pizza like I")
    assert [forward.ids[at] for at in breaking.reversal(forward)] == backward.ids
    assert breaking.order_effect(forward, backward) < 1e-3


def test_without_scaling_softmax_saturates():
    before, after, text = experiment("Attention goes all or nothing")
    trace = after.trace(text)
    assert after.config.d_head == 64
    assert [float(trace[f"encoder.0.attn.{part}"].var()) for part in "qk"] == pytest.approx(
        [1, 1], abs=0.15
    )
    assert trace["encoder.0.attn.pattern"].amax(-1).mean() > 0.75
    assert before.trace(text)["encoder.0.attn.pattern"].amax(-1).mean() < 0.35


def test_without_norms_and_residuals_values_blow_up():
    before, after, text = experiment("Numbers blow up")
    trace = after.trace(text)
    lengths = torch.stack([trace[f"decoder.{layer}.resid_post"][-1].norm() for layer in range(6)])
    assert (lengths[1:] > 20 * lengths[:-1]).all()
    cell = breaking.first_overflow(trace)
    assert not trace[cell.name][cell.at].isfinite()
    assert breaking.first_overflow(before.trace(text)) is None


def test_without_residuals_the_gradient_shrinks():
    before, after, text = experiment("The gradient fades")
    kept, fading = (
        torch.tensor(breaking.gradient_sizes(model.trace(text))) for model in (before, after)
    )
    assert (fading[:-1] < fading[1:] / 2).all() and fading[0] < 1e-8 * fading[-1]
    assert kept[0] > kept[-1] / 2
    assert all(parameter.grad is None for parameter in after.network.parameters())


def test_the_gradient_equals_hugging_faces():
    model, ids = (
        oracle.theirs("distilgpt2"),
        torch.tensor([oracle.tokenizer("gpt2").encode(ANIMAL)]),
    )
    output = model(ids, labels=ids, output_hidden_states=True)
    expected = [float(g.norm()) for g in torch.autograd.grad(output.loss, output.hidden_states[:6])]
    assert breaking.gradient_sizes(oracle.ours("distilgpt2").trace(ANIMAL)) == pytest.approx(
        expected, rel=1e-3
    )


def test_a_design_that_cannot_work_says_why():
    with pytest.raises(InputError, match="must be even"):
        replace(Recipe(), positions="rotary", head_size=3).config(MODELS)
    with pytest.raises(InputError, match="not on this computer"):
        Recipe(tokenizer="/etc").config(MODELS)
