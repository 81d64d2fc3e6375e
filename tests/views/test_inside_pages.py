"""What each of the Inside pages shows of GPT-2, against Hugging Face."""

import math

import pytest
import torch
from torch.nn.functional import cosine_similarity

from tests.support import oracle
from tests.support.browser.app import near
from tests.support.oracle import ANIMAL
from tests.support.reader import Reader, labels_of, printed, words_in
from transformer.lru import LRUCache
from transformer.views.feed_forward import scans

TEXT = "The cat sat on the"
JORDAN = "Michael Jordan plays the sport of"

pytestmark = pytest.mark.usefixtures("both_gpt2s")


@pytest.fixture(scope="module")
def inside():
    """The input and output of every module of Hugging Face's GPT-2 on TEXT, by module name."""
    seen, hooks = {}, []
    for name, module in oracle.theirs("gpt2").transformer.named_modules():

        def keep(_, inputs, output, name=name):
            if inputs and isinstance(output, torch.Tensor):
                seen[f"{name}:in"], seen[name] = inputs[0][0], output[0]

        hooks.append(module.register_forward_hook(keep))
    oracle.run(oracle.theirs("gpt2"), oracle.tokenizer("gpt2"), TEXT)
    for hook in hooks:
        hook.remove()
    return seen


def weight(name):
    return oracle.theirs("gpt2").transformer.get_parameter(name).detach()


def probabilities(position=-1, temperature=1):
    return (oracle.outputs("gpt2", TEXT).logits[0, position] / temperature).softmax(-1)


def test_tokens():
    page = Reader("tokens", text="hello, world")
    assert "31373" in words_in(page.view("chips")["rows"][0][0]["lines"])
    page.click("hello", within=page.view("chips"))
    steps = [*map(labels_of, page.all("chips")[-1]["rows"])]
    assert steps[0] == list("hello") and steps[-1] == ["hello"]
    assert [len(step) for step in steps] == [5, 4, 3, 2, 1]

    page.click("Compare tokenizers").type("Seán paid $3.50")
    lines = [line for chips in page.all("chips") for line in chips["rows"]]
    for chips, name in zip(lines[:4], ["gpt2", "smollm2", "bert", "t5"], strict=True):
        ids = [int(line) for chip in chips for line in chip["lines"]]
        assert ids == oracle.tokenizer(name)("Seán paid $3.50").input_ids


def test_embeddings(inside):
    tokens, positions = inside["wte"], inside["wpe"]
    page = Reader("embeddings", text=TEXT)
    assert page.picture("its embedding")["shape"] == "[5, 768]"
    assert page.cell("its embedding", 1, 7) == near(tokens[1, 7])
    page.click("Token + position")
    assert page.cell("Position embedding", 2, 3) == near(positions[2, 3])
    assert page.cell("Input", 2, 3) == near(tokens[2, 3] + positions[2, 3])

    page.click("Similarity").pick_token("·cat")
    assert page.cell("Cosine", 0, 4) == near(cosine_similarity(tokens[0], tokens[4], dim=0))
    nearest = cosine_similarity(weight("wte.weight"), tokens[1]).topk(15)
    shown = page.rows("Nearest")
    assert [int(row[1]) for row in shown] == nearest.indices[1:].tolist()
    assert shown[0][2] == near(nearest.values[1])

    centred = (tokens - tokens.mean(0)).double()
    spread, directions = torch.linalg.eigh(centred @ centred.T)
    expected = (directions[:, -1] * spread[-1].sqrt()).abs()
    assert abs(page.click("Map").chart("map")[1]["x"][0]) == near(expected[1], 1e-3)


def test_word_arithmetic_shows_successes_and_failures():
    page = Reader("embeddings", view="words")
    assert page.rows("Nearest to")[:2] == [
        ["·king", "you typed it", printed("0.7758")],
        ["·queen", "", printed("0.7085")],
    ]
    assert {"✓", "close:"} == {row[2].split()[0] for row in page.rows("expected word")}
    assert page.set("A word, or a sum of words", "Dublin").rows("Nearest to")[1][0] != "·Dublin"


def test_positions():
    table = weight("wpe.weight")
    page = (
        Reader("positions", text=TEXT).set("Length", 20).set("Wave count", 16).set("Slowness", 100)
    )
    assert page.link["base"] == "100" and page.picture("Sinusoidal")["shape"] == "[20, 16]"
    assert page.cell("as stored", 3, 5) == near(table[3, 5])
    assert page.cell("Sinusoidal", 7, 5) == near(math.cos(7 / 100 ** (4 / 16)))
    page.click("Waves").set("Dimension", 2)
    assert page.chart("own-waves")[0]["y"] == [near(value) for value in table[:20, 2]]
    assert page.chart("sinusoid-waves")[0]["y"][9] == near(math.sin(9 / 100 ** (2 / 16)))
    page.click("Similarity")
    assert page.cell("Learned", 2, 9) == near(cosine_similarity(table[2], table[9], dim=0))


def test_attention_step_by_step(inside):
    q, k, v = (part[:, 128:192] for part in inside["h.7.attn.c_attn"].chunk(3, dim=-1))
    page = Reader("attention", text=TEXT, layer=7, head=2, attention_step="all")
    page.click("Step by step")
    expected = {
        "Query (Q)": q,
        "Key (K)": k,
        "Value (V)": v,
        "Q · K": q @ k.T,
        "÷ √64": q @ k.T / 8,
        "Mask": q @ k.T / 8,
        "Softmax": oracle.outputs("gpt2", TEXT).attentions[7][0, 2],
        "Weighted values": inside["h.7.attn.c_proj:in"][:, 128:192],
        "Heads concatenated": inside["h.7.attn.c_proj:in"],
        "Output matrix": weight("h.7.attn.c_proj.weight"),
        "Attention output": inside["h.7.attn.c_proj"],
    }
    for title, values in expected.items():
        assert page.cell(title, 3, 2) == near(values[3, 2]), title
        assert page.explain(title, 3, 2).verdict() in ([], [near(values[3, 2])] * 2), title
        assert page.view("explanation")["value"] == pytest.approx(values[3, 2].item(), rel=1e-3)


def test_heads_are_pooled_pieces_are_merged_and_the_first_token_is_set_aside():
    patterns = oracle.outputs("gpt2", ANIMAL).attentions
    page = Reader("attention", text=ANIMAL, layer=4, head=3)
    page.select("Show", "All heads of this layer")
    assert page.cell("Mean of layer 4", 8, 1) == near(patterns[4][0, :, 8, 1].mean())
    page.select("Show", "This head in all layers").click("Max")
    assert page.cell("Max of head 3", 8, 6) == near(max(p[0, 3, 8, 6] for p in patterns))
    page.select("Show", "One head").check("Merge pieces into words")
    assert "·didn't" in page.picture("Head 4.3")["rows"]["labels"]
    assert page.cell("Head 4.3", 7, 2) == near(patterns[4][0, 3, 8, 2:4].sum())
    page.check("Merge pieces into words").check("Set the first token aside")
    row = patterns[4][0, 3, 8]
    assert page.cell("Head 4.3", 8, 1) == near(row[1] / (1 - row[0]))
    assert "Attention must add up to 100%" in page.words("note")


def test_layer_norm(inside):
    before, after = inside["h.2.ln_2:in"][1], inside["h.2.ln_2"][1]
    page = Reader("layernorm", text=TEXT).set("Layer", 2).select("Norm", "Before feed-forward")
    page.pick_token("·cat")
    assert page.fact("mean") == near(before.mean())
    assert page.fact("deviation") == near(before.std(correction=0), 1e-3)
    assert page.cell("Before", 0, 9) == near(before[9])
    assert page.cell("gain", 0, 9) == near(weight("h.2.ln_2.weight")[9])
    assert page.cell("bias", 0, 9) == near(weight("h.2.ln_2.bias")[9])
    assert page.cell("After", 0, 9) == near(after[9])
    page.click("Through the layers")
    lengths = [near(state[0, 1].norm()) for state in oracle.outputs("gpt2", TEXT).hidden_states]
    assert page.chart("residual-norm")[-1]["y"][:11] == lengths[1:12]
    assert page.chart("mean")[-1]["y"][2] == near(before.mean())


def test_feed_forward(inside):
    pre, post = inside["h.4.mlp.c_fc"], inside["h.4.mlp.c_proj:in"]
    page = Reader("feed-forward", text=TEXT)
    assert page.cell("Widen", 0, 12) == near(pre[4, 12])
    assert page.cell("the GELU curve", 0, 12) == near(post[4, 12])
    assert page.cell("this step’s result", 0, 12) == near(inside["h.4.mlp.c_proj"][4, 12])
    assert page.fact("above 0") == f"{int((pre[4] > 0).sum())} of 3,072"
    assert max(page.chart("activation-curve")[1]["y"]) == near(post[4].max())
    neurons = page.click("Most active neurons").picture("most active")["columns"]["places"]
    assert set(neurons) == set(post[1:].amax(0).topk(28).indices.tolist())
    assert page.cell("most active", 2, 5) == near(post[2, neurons[5]])


def test_a_neuron_is_opened_scanned_and_turned_up():
    page = Reader("feed-forward", text=JORDAN, layer=8, explain="decoder.8.mlp.post[5,1704]")
    page.click("What does this neuron do?")
    assert "·championships" in words_in(page.view("chips"))
    page.set("Scan my text", "I ate a sandwich.\nShe won the tennis championship of\nIt rains.")
    page.settle()
    assert "tennis" in page.rows("in 3 passages")[0][1]
    dial = page.control("Dial")
    page.set("Dial", max(dial["stops"] or [dial["most"]]))
    rows = {row[0]: row[1:] for row in page.rows("The prediction")}
    assert rows["·basketball"][0] == printed("0.1353") != rows["·basketball"][1]


def test_the_bundled_passages_are_scanned_to_the_end(monkeypatch):
    # A scan is shared by every visitor, so an earlier test may have finished this one.
    monkeypatch.setattr(scans, "_scans", LRUCache(1e8, 1, lambda each: each.scan.nbytes))
    page = Reader("feed-forward", "tiny", view="neuron")
    assert "passages read" in page.table("What excites it most")["title"]
    assert "passages read" not in page.settle().table("What excites it most")["title"]
    assert page.rows("What excites it most")


def test_next_token():
    best, logits = probabilities().topk(10), oracle.outputs("gpt2", TEXT).logits[0]
    page = Reader("next-token", text=TEXT)
    shown = page.rows("Likeliest")
    assert shown[0][:2] == ["·floor", near(logits[-1].max(), 0.01)]
    assert [row[2] for row in shown] == [near(p) for p in best.values]
    assert page.fact("entropy") == near(-(probabilities() * probabilities().log2()).sum(), 1e-3)
    surprise = page.find("surprise", lambda part: part.get("cell") == "surprise()[2]")
    (sat,) = oracle.tokenizer("gpt2").encode(" sat")
    assert surprise["value"] == near(-probabilities(1)[sat].log2(), 0.01)

    page.set("Top-p", 0.9)  # far more tokens than the table shows
    kept = int((probabilities().sort(descending=True).values.cumsum(0) < 0.9).sum()) + 1
    assert page.fact("can be picked") == f"{kept:,}" and kept > 100
    after_cutting = [row[3] for row in page.set("Top-k", 5).set("Top-p", 0.5).rows("Likeliest")]
    assert after_cutting[3:6] == ["cut by top-p", "cut by top-p", "cut by top-k"]
    assert after_cutting[0] == near(best.values[0] / best.values[:3].sum())
    page.set("Top-k", 0).set("Top-p", 1).set("Temperature", 0.5)
    assert page.rows("Likeliest")[0][2] == near(probabilities(temperature=0.5).max())

    page.set("Temperature", 1).pick_token("·cat")
    assert page.rows("Likeliest")[0][2] == near(probabilities(1).max())
    page.pick_token("·the").click("Append “bed”")
    assert page.choices.text == TEXT + " bed" and len(page.tokens) == 6
