"""Every page ranks the next token as Generate does, and a penalty is explained like any step."""

import pytest

from tests.support import letters
from tests.support.letters import LETTERS
from tests.support.visitor import OneModel, Visit
from transformer import InputError
from transformer.analysis import Cell
from transformer.analysis.explain import explain
from transformer.cli import main
from transformer.views.architecture import figure as architecture
from transformer.views.common.sampling import penalty_controls
from transformer.views.generate import beam_tree
from transformer.views.next_token import pictures as next_token
from transformer.views.overview import candidates
from transformer.views.translate import pictures as translate
from transformer.views.translate.choices import TranslateChoices

TEXT = "cdcefc"
OWN = {
    "repetition_penalty": 1.7,
    "no_repeat_ngram_size": 2,
    "suppress_tokens": [7],
    "min_new_tokens": 3,
}


def visit_to(path, folder, **link):
    return Visit(path, "own", OneModel(folder), text=TEXT, language="none", **link)


def assert_explained(scene, figure):
    explanation = explain(scene.numbers, Cell.parse(figure["cell"]))
    assert explanation.working.result == pytest.approx(figure["value"], rel=1e-4, abs=1e-6)
    return explanation.working.note


@pytest.mark.parametrize("chosen", [{}, {"repetition_penalty": 1.0, "no_repeat_ngram_size": 1}])
@pytest.mark.parametrize("family", ["gpt2", "t5"])
def test_the_pages_show_the_probabilities_that_hugging_face_writes_from(family, chosen, tmp_path):
    letters.save(family, tmp_path, **OWN)
    step = 2 if family == "t5" else 0
    output = letters.their_output(letters.open_theirs(family, tmp_path), TEXT, 3, **chosen)
    expected = dict(zip(LETTERS, output.scores[step][0].softmax(-1).tolist(), strict=True))
    best = max(expected, key=expected.get)
    scene = visit_to("next-token", tmp_path, decoder_token=step or -1, **chosen).scene

    table = next_token.candidates(scene, next_token.likeliest_of(scene))
    rows = [row["cells"] for row in table["rows"]]
    assert rows[0][0]["text"] == best
    for token, _, penalized, probability, _ in rows:
        assert probability["value"] == pytest.approx(expected[token["text"]], abs=1e-5)
        assert_explained(scene, penalized), assert_explained(scene, probability)
    first = candidates.prediction(scene)["candidates"][0]
    assert (first["label"], first["probability"]["cell"]) == (best, rows[0][3]["cell"])
    assert f"{best} {expected[best]:.0%}" in architecture.diagram(scene).values()
    if family == "t5":
        chip = translate.Translation(scene, TranslateChoices()).progress()["rows"][0][-1]
        assert (chip["label"], chip["lines"][0]["cell"]) == (best, rows[0][3]["cell"])


def test_the_command_line_shows_them_too(tmp_path, capsys):
    theirs = letters.open_theirs("gpt2", letters.save("gpt2", tmp_path, **OWN))
    best = letters.their_output(theirs, TEXT, 3).scores[0][0].softmax(-1).max(-1)
    assert main(["trace", TEXT, "--model", str(tmp_path), "--device", "cpu"]) == 0
    _, title, first, *_ = capsys.readouterr().out.splitlines()
    assert "with a repetition penalty of 1.7" in title
    assert first.split() == [f"{best.values:.4f}", LETTERS[best.indices]]


def test_each_penalized_logit_says_which_rule_made_it(tmp_path):
    numbers = visit_to("next-token", letters.save("gpt2", tmp_path, **OWN)).scene.numbers

    def note(letter, name="penalized(1.7,2)"):
        explanation = explain(numbers, Cell(name, (5, LETTERS.index(letter))))
        assert explanation.working.result == pytest.approx(explanation.value)
        return explanation.working.note

    assert "already has “cd”" in note("d") and "suppress_tokens" in note("h")
    assert "after 0 new tokens" in note("b") and "left as it is" in note("g")
    assert "after 2 new tokens" in note("b", "penalized(1.7,2,4)")
    assert "left as it is" in note("b", "penalized(1.7,2,3)")
    for letter in "cdef":
        is_negative = numbers["logits"].read(5, LETTERS.index(letter)) < 0
        assert ("multiplied" if is_negative else "divided") in note(letter, "penalized(1.7,0)")
    for name in ("penalized(0,0)", "penalized(nan,0)", "penalized(2)", "penalized(2,-1)"):
        with pytest.raises(InputError):
            note("c", name)


def test_the_beam_tree_is_hugging_faces_and_its_numbers_are_explained(tmp_path):
    theirs = letters.open_theirs("gpt2", letters.save("gpt2", tmp_path, **OWN))
    visit = visit_to("generate", tmp_path, view="beams", beams=3, beam_steps=5)
    tree = beam_tree.Tree(visit.scene, visit.own)
    written = [row["cells"][1]["texts"][0] for row in tree.results(100)["rows"]]
    assert written == [letters.their_text(theirs, TEXT, 5, beams) for beams in (3, 1)]
    nodes = [node for step in tree.drawing(100)["steps"] for node in step]
    notes = [assert_explained(visit.scene, node["probability"]) for node in nodes]
    assert any("already in the text" in note for note in notes)


def test_the_sliders_start_at_the_checkpoints_values_and_links_keep_the_visitors(tmp_path):
    visit = visit_to("generate", letters.save("gpt2", tmp_path, **OWN))

    def shown_by_link():
        return [each["value"] for each in penalty_controls(visit.reload().scene)]

    assert shown_by_link() == [1.7, 2]
    visit.choose(repetition_penalty=1, no_repeat_ngram_size=0)
    assert shown_by_link() == [1, 0]
    visit.choose(model="tiny").choose(model="own")
    assert shown_by_link() == [1.7, 2]


def test_an_open_explanation_follows_the_sliders():
    visit = Visit("next-token", "tiny", explain="probabilities(1,0,1)[1,5]")
    for change, name in [
        ({"repetition_penalty": 1.5}, "probabilities(1,0,1,penalized(1.5,0))"),
        ({"no_repeat_ngram_size": 3}, "probabilities(1,0,1,penalized(1.5,3))"),
        ({"temperature": 2}, "probabilities(2,0,1,penalized(1.5,3))"),
    ]:
        assert visit.choose(**change).choices.explain == f"{name}[1,5]"
    visit.choose(explain="penalized(1.5,3)[1,5]").choose(repetition_penalty=2)
    assert visit.choices.explain == "penalized(2,3)[1,5]"


def test_a_page_of_unpenalized_numbers_says_so_and_an_encoder_has_no_penalty(tmp_path, tiny_folder):
    visit = visit_to("backprop", letters.save("gpt2", tmp_path, **OWN))
    assert "a repetition penalty of 1.7" in visit.notices
    visit = visit_to("backprop", tiny_folder("bert"), repetition_penalty=2)
    assert not visit.notices and not penalty_controls(visit.scene)
    table = next_token.candidates(visit.scene, next_token.likeliest_of(visit.scene))
    assert "penalized" not in table["headers"]


def test_an_encoder_decoder_that_cannot_write_is_still_drawn(tmp_path):
    visit = visit_to("attention", letters.save("t5", tmp_path, forced_bos_token_id=3))
    assert visit.scene.trace.target_ids and "not supported" in visit.notices
