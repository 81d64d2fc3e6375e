import itertools
import math
from dataclasses import replace

import pytest
import torch

import transformer
from tests.support import oracle
from tests.support.explanations import check, operands, walk
from tests.support.oracle import ANIMAL, assert_close
from tests.support.other_passes import numbers_of
from transformer import InputError
from transformer.analysis import route
from transformer.analysis.address import Cell
from transformer.analysis.attribution import (
    AIM,
    BY_LAYER,
    READOUT,
    TOTAL,
    Attribution,
    why_no_split,
)
from transformer.analysis.derived_attention import SCORINGS
from transformer.analysis.explain import (
    RULES,
    descent_rules,
    explain,
    image_rules,
    pooling_rules,
    rounding_rules,
)
from transformer.analysis.goal import Goal
from transformer.analysis.numbers import Numbers
from transformer.analysis.prediction import can_write
from transformer.analysis.sweep import patch_from
from transformer.trace import label_tokens
from transformer.trace.recording import record, record_again


def traced(model, **options):
    target = "Das Tier war zu müde." if model.config.has_cross_attention else None
    return model.trace(ANIMAL + " [SEP] {0} 東京", target, **options)


def route_names(trace, output):
    addition = route.sum_after(trace, trace.entry(output))
    names = [f"route({output})", f"offered({output})", f"head_proximity({output},4)"]
    names += [f"proximity({addition.name},{part})" for part in route.whole_parts(trace, addition)]
    return [*names, f"total_proximity({addition.name})"]


def derived_names(trace):
    stack = trace.config.last_stack
    attention, tokens = f"{stack}.1.attn", f"{stack}.embed.token"
    every_layer = f"{stack}.*.attn.pattern"
    names = [f"weight({name})" for name, _ in trace.network.named_parameters()]
    names += [
        "sinusoid(40,6,100)",
        "turns(40,6,100)",
        "turns(40,own)",
        "rescaled(sinusoid(40,6,100))",
        "cosine(40,sinusoid(40,6,100))",
    ]
    names += [f"{recipe}({tokens})" for recipe in ("neighbours", "length", "projection")]
    names += [
        f"cosine(8,{tokens})",
        f"standardized({attention}_norm.out)",
        f"dots({attention}.scores)",
    ]
    names += [
        f"words(aside({attention}.pattern))",
        f"aside({attention}.pattern)",
        f"mask({attention}.pattern)",
    ]
    names += [f"between(3,5,1,2,{attention}.pattern)", f"slid(20,1,3,2,{attention})"]
    names += [f"pooled(mean,all,all,words({every_layer}))", f"pooled(max,1,all,{every_layer})"]
    names += [f"read_from(0,2,4,6,pooled(mean,all,all,{every_layer}))"]
    names += [f"products(1,3,2,{attention}.scores)"]
    names += [f"scored({how},{attention}.scores)" for how in SCORINGS]
    names += [f"softmax(scored(cosine,{attention}.scores))", "word_sum(+5,-6.7,+8)"]
    names += [f"load({stack}.1.mlp.routing)"] * bool(trace.config.experts)
    names += route_names(trace, f"{attention}.out")
    if trace.config.has_cross_attention:
        names += route_names(trace, "decoder.0.cross.out")
    names += [f"route({entry.name})" for entry in trace.select(layer=0, sublayer="mlp", step="out")]
    if trace.config.predicts:
        written = f"neuron_output({stack}.1.mlp.out,3)"
        names += [written, f"promotes({written})", f"push({stack}.1.mlp.out,3,17)"]
        names += ["probabilities(1,0,1)", "probabilities(0,0,1)", "probabilities(0.7,200,0.99)"]
        names += ["entropy(probabilities(0.7,5,1))", "surprise()", "loss(17)"]
        names += ["lead(17,40)", "log_probability(17)", "rank(17)"]
    if can_write(trace.config):
        names += ["penalized(1.5,2)", "discounted(1.5)", "mean_surprise(17)", "perplexity()"]
    return names


def investigated_names(numbers):
    """What the Investigate page adds to a trace's numbers."""
    trace, stack = numbers.trace, numbers.trace.config.last_stack
    names = [f"difference({stack}.1.attn.pattern)", f"likeness({stack}.1.resid_post)"]
    names += [f"second({stack}.1.attn.z)", f"second({stack}.embed.token)"]
    if trace.config.predicts:
        steps = ("logits", "probabilities(1,0,1)", "rank(17)", trace.names[-3])
        names += [f"lens({depth},{step})" for depth in ("embed", 0) for step in steps]
    if trace.config.predicts and not why_no_split(trace.config):
        split = Attribution(numbers, Goal(3, 17, 40))
        names += [*{part.cell.name for part in split.parts}, f"written({stack}.1.attn)"]
        names += [AIM, READOUT, TOTAL, BY_LAYER]
    return sorted(names)


def test_every_tensor_of_every_architecture(tiny_folder):
    models = [
        oracle.ours("random"),
        *(transformer.load(tiny_folder(n), "cpu") for n in oracle.TINY),
    ]
    operations = set()
    for trace in map(traced, models):
        operations |= walk(trace, [*trace.names, *derived_names(trace)], samples=3)
        backwards = replace(trace.inputs, ids=trace.inputs.ids[::-1])
        numbers = numbers_of(
            trace, record(trace.network, label_tokens(backwards, trace.vocabulary))
        )
        operations |= walk(trace, investigated_names(numbers), 2, numbers)
    # A cell that is the "same" as another has that one's rule. The rest have tests of their own.
    assert operations - {"same"} == set(RULES) - {
        "share",
        "estimate",
        "low_rank",
        *("average", "joint", "log_ratio", "tally", "cache_size"),
        *("times_beta", "sigmoid", "minus_log"),
        *("sample_deviation", "advantage", "percent_change"),
        *("reach", "mean_reach", "rollout"),
        *descent_rules.RULES,
        *image_rules.RULES,
        *pooling_rules.RULES,
        *rounding_rules.RULES,
        "word_match",
    }


@pytest.mark.parametrize("name", ["gpt2", "bert", "t5", "smollm2"])
def test_every_tensor_of_the_pretrained_models(name):
    trace = traced(oracle.ours(name))
    assert "softmax" in walk(trace, trace.names, samples=1)


@pytest.mark.parametrize("name", ["gpt2", "bert", "t5", "smollm2"])
def test_a_probability_leads_down_to_a_matrix_and_to_the_token_table(name):
    numbers = Numbers(traced(oracle.ours(name)))
    start = Cell("probabilities(1,0,1)", (3, 262))
    waiting, seen = [start], {start.name}
    while waiting:
        for operand in operands(explain(numbers, waiting.pop()).working):
            if operand.cell and operand.cell.name not in seen:
                seen.add(operand.cell.name)
                waiting.append(operand.cell)
    stack = numbers.trace.config.last_stack
    assert {f"{stack}.embed.token", "weight(token_table.weight)"} <= seen
    assert any(name.endswith("attn.query.weight)") for name in seen)


def test_the_sentence_names_the_tokens():
    numbers = Numbers(oracle.ours("gpt2").trace(ANIMAL))
    explanation = check(numbers, Cell.parse("decoder.4.attn.pattern[3,8,1]"))
    assert (
        explanation.sentence
        == "The share of its attention that “it” gives to “animal” in head 4.3."
    )
    assert explanation.working.result == pytest.approx(0.846, abs=5e-4)
    assert "Masked" in explain(numbers, Cell("decoder.4.attn.pattern", (3, 1, 8))).working.note


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("probabilities(0,0,1)", "1 if"),
        ("probabilities(1,2,1)", "−∞"),
        ("probabilities(1,2,1)", "left out"),
        ("rank(17)", "1 if"),
        ("decoder.1.attn.pattern", "−∞"),
        ("aside(decoder.1.attn.pattern)", "set aside"),
    ],
)
def test_lines_with_words_in_them_give_their_results_too(name, words):
    numbers, lines = Numbers(oracle.ours("random").trace("abc")), []
    for at in itertools.product(*map(range, numbers[name].shape)):
        working = check(numbers, Cell(name, at)).working
        lines += [working.line, *(t.line for t in (working.terms.shown if working.terms else []))]
    assert any(words in part for line in lines for part in line if isinstance(part, str))


def test_an_edited_value_says_so_and_what_follows_uses_it():
    edits = {"decoder.1.resid_mid": torch.zeros_like, "decoder.2.attn.scores": torch.zeros_like}
    trace = traced(oracle.ours("random"), edits=edits)
    explanation = explain(Numbers(trace), Cell("decoder.1.resid_mid", (2, 5)))
    assert explanation.edited and explanation.value == 0 != explanation.working.result
    assert not explain(Numbers(trace), Cell("decoder.1.resid_post", (2, 5))).edited
    walk(trace, [name for name in trace.names if name not in edits], samples=2)


def test_a_patched_position_says_so_and_later_sums_start_from_it():
    model, name = oracle.ours("random"), "decoder.1.resid_pre"
    numbers = Numbers(record_again(model.trace("abc"), patch_from(model.trace("xyz"))(name, 1)))
    assert explain(numbers, Cell(name, (1, 5))).edited
    assert not check(numbers, Cell(name, (2, 5))).edited
    later = check(numbers, Cell("decoder.1.resid_post", (1, 5)))
    assert operands(later.working)[0].cell == Cell(name, (1, 5))


def test_values_that_are_not_finite_are_explained_too():
    trace = traced(oracle.ours("random"), edits={"decoder.0.attn_norm.std": torch.zeros_like})
    numbers = Numbers(trace)
    for name in trace.names:
        assert explain(numbers, Cell(name, (0,) * trace[name].ndim)).sentence
    assert math.isnan(explain(numbers, Cell("logits", (0, 0))).value)


@pytest.mark.parametrize(
    "text",
    [
        "logits",
        "logits[0]",
        "logits[99,0]",
        "nothing[0]",
        "weight(nothing)[0]",
        "cosine(3,logits)[0,0]",
        "length(logits)[0]",
        "sinusoid(999999999,4,10)[0,0]",
        "aside(decoder.0.attn.q)[0,0,0]",
        "pooled(mean,9,0,decoder.*.attn.pattern)[0,0]",
        "between(0,50,0,0,decoder.0.attn.pattern)[0]",
        "probabilities(-1,0,1)[0,0]",
    ],
)
def test_cells_that_do_not_exist_are_refused(text):
    with pytest.raises(InputError):
        explain(Numbers(oracle.ours("random").trace("abc")), Cell.parse(text))


def test_attention_by_word_keeps_rows_summing_to_one():
    numbers = Numbers(oracle.ours("gpt2").trace("Seán didn't see the unbelievability, 東京"))
    by_word = numbers["words(decoder.4.attn.pattern)"]
    labels = numbers.labels(by_word.entry.axes[1])
    assert labels == ["Seán", " didn't", " see", " the", " unbelievability", ",", " 東京"]
    assert_close(by_word.read().sum(-1), torch.ones(12, 7), 1e-5)
