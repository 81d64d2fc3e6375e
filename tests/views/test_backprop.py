"""The Backprop page's views, the written-out backward pass, and gradients in Investigate."""

import re

import pytest
import torch

from tests.support import oracle
from tests.support.explanations import check
from tests.support.visitor import Visit
from transformer import InputError
from transformer.analysis.address import Cell
from transformer.scene import loss, teaching
from transformer.scene.models import Models
from transformer.views.backprop.update import Update
from transformer.views.by_hand import backward as by_hand_backward
from transformer.views.by_hand.backward_equations import Matrix
from transformer.views.frame import explanation
from transformer.views.investigate import ablation, patching

DRINK = "When Mary and John went to the store, {} gave a drink to"


def update(visit):
    return Update(visit.scene, visit.own)


def step(visit):
    button = next(each for each in update(visit).controls() if each.get("primary"))
    return visit.send(button["event"])


def probability(visit):
    (position,), (answer,), _ = loss.objective_of(scene := visit.scene)
    return scene.numbers.value(Cell("probabilities(1,0,1)", (position, answer)))


@pytest.mark.parametrize("link", [{}, {"optimizer": "adamw"}, {"scope": "layer"}])
def test_steps_teach_survive_a_reload_and_are_undone(link):
    visit = Visit("backprop", "tiny", text="I will not speak, my", right_word="son", **link)
    before, plain = probability(visit), oracle.ours("tiny").trace("my")["logits"]
    promised, _ = update(visit).forecast()["facts"][1]
    once = probability(step(visit))
    assert before < once == pytest.approx(promised["value"], rel=1e-3)
    assert probability(step(visit)) == probability(visit.reload()) > once
    undo = update(visit).controls()[-1]["event"]
    assert probability(visit.send(undo)) == once
    assert torch.equal(oracle.ours("tiny").trace("my")["logits"], plain)
    assert not visit.choose(model="random").choices.taught


def test_a_classroom_moves_one_layer_for_a_few_steps(monkeypatch):
    monkeypatch.setattr(Models, "teaching_limits", lambda _: (2, 1e6))
    visit = step(Visit("backprop", "tiny", text="my good", layer=1))
    own, shared = (each.model.network for each in (visit.scene.loaded, visit.scene.loaded.untaught))
    pairs = zip(own.named_parameters(), shared.parameters(), strict=True)
    moved = {name.split(".")[2] for (name, a), b in pairs if a.data_ptr() != b.data_ptr()}
    assert moved == {"1"} and "one layer" in update(visit.choose(layer=2)).refusal
    assert "last of 2" in update(step(visit.choose(layer=1))).refusal


@pytest.mark.parametrize(
    "spelled",
    [
        "x",
        "sgd:nan::0:5:1.2:",
        "sgd:1::9:5:1.2:",
        "sgd:1::0:99999:1.2:",
        "sgd:1:token_table:0:5:1:",
        "sgd:1::0:5::",
        "sgd:1::0:5:1:2",
    ],
)
def test_a_step_that_makes_no_sense_is_not_taken(spelled):
    loaded = Visit("backprop", "tiny", text="a").scene.loaded
    assert len(teaching.parse_steps(f"sgd:0.1::0:5:1.2:;{spelled}", loaded)) == 1


def test_a_forward_number_offers_its_gradient_unless_the_text_is_too_long():
    def offers(address, text):
        panel = explanation.panel(Visit("tokens", "tiny", text=text).scene, address, [], None)
        return {each["label"]: each["event"]["value"] for each in panel["offers"]}

    gradient = offers("decoder.1.attn.q[0,1,2]", "my good lord")["Its gradient"]
    assert offers(gradient, "my good lord")["The number itself"] == "decoder.1.attn.q[0,1,2]"
    assert not offers("decoder.1.attn.q[0,1,2]", "my " * 70)
    with pytest.raises(InputError, match="up to 64 tokens"):
        offers(gradient, "my " * 70)


def worked_out(items):
    """What a reader gets from the left of the equals sign, for the forms that are plain sums."""
    *left, _ = items
    signs = " ".join("M" if isinstance(item, Matrix) else item for item in left)
    matrices = [item for item in left if isinstance(item, Matrix)]
    values = [matrix.picture.values for matrix in matrices]
    if (found := re.fullmatch(r"M × M (?:÷ (\S+) )?=", signs)) and matrices[0].feeds == "row":
        return values[0] @ values[1] / float(found[1] or 1)
    forms = {
        r"M( \+ M)* =": lambda *parts: sum(parts),
        r"M where M > 0 =": lambda g, x: g * (x > 0),
        r"M ⊙ \( M − its mean \) =": lambda a, g: a * (g - (a * g).sum(-1, True)),
        r"M × M ÷ M =": lambda g, gain, std: g * gain / std,
        r"− Σ M =": lambda g: -g.sum(-1, True),
        r"− Σ M × \( M − M \) ÷ M =": lambda g, x, m, s: -(g * (x - m) / s).sum(-1, True),
        r"Σ M × \( M − M \) ÷ M =": lambda g, x, m, s: (g * (x - m) / s).sum(0, True),
        r"M × \( M − M \) ÷ 4 ÷ M =": lambda g, x, m, s: g * (x - m) / 4 / s,
        r"M ÷ 4 =": lambda g: (g / 4).expand(-1, 4),
        r"M − 1 × M =": lambda w, g: w - g,
    }
    (form,) = (how for pattern, how in forms.items() if re.fullmatch(pattern, signs))
    return form(*values)


def assert_true(equations, within):
    equalities = [each for each in equations if each.items[-2].endswith("=")]
    assert len(equalities) > 20
    for each in equalities:
        oracle.assert_close(
            worked_out(each.items), each.items[-1].picture.values, within, each.step
        )


@pytest.mark.parametrize(("stack", "layer"), [("decoder", 5), ("decoder", 0), ("encoder", 5)])
def test_every_written_out_step_of_the_backward_pass_is_true(stack, layer):
    numbers = Visit("by-hand", "by-hand").scene.numbers.other("round", 2)
    assert_true(by_hand_backward.through_layer(numbers, stack, layer, "")["equations"], 1e-4)
    _, before, after = (fact["value"] for fact, _ in by_hand_backward.outcome(numbers)["facts"])
    assert after < before


@pytest.mark.parametrize("seed", range(3))
def test_the_worksheets_key_is_exact_and_in_quarters(seed):
    equations = by_hand_backward.printable(Visit("by-hand", "by-hand").scene, seed)["equations"]
    assert_true(equations, 0)
    assert len({each.step for each in equations}) == len(equations)
    for matrix in (item for each in equations for item in each.items if isinstance(item, Matrix)):
        assert not (4 * matrix.picture.values).frac().any()


def test_the_published_saliency():
    scene = Visit("investigate", "gpt2", text="Michael Jordan plays the sport of").scene
    norms = [check(scene.numbers, Cell("saliency()", (at,))).value for at in range(6)]
    assert norms == pytest.approx([4.58, 7.55, 1.63, 0.94, 2.16, 0.47], abs=0.01)


def test_attribution_patching_estimates_the_head_sweeps():
    link = {"text": DRINK.format("John"), "second": DRINK.format("Mary"), "rival": "John"}
    visit = Visit("investigate", "gpt2", **link)
    scene = visit.scene
    patches, effects = patching.maps(scene, visit.own), ablation.effects(scene, visit.own)
    for swept, min_correlation in ((patches["by_head"], 0.99), (effects, 0.6)):
        list(swept.sweep.run(findings := swept.sweep.blank()))
        name = f"estimated({swept.entry.name})"
        both = torch.stack([swept.shown(findings.scores), scene.numbers[name].values])
        assert both.flatten(1).corrcoef()[0, 1] >= min_correlation
        check(scene.numbers, Cell(name, (8, 10)))
    check(scene.numbers, Cell("estimated(patches(by_token))", (8, 9)))
