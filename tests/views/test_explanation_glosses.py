"""The explanation panel defines the terms that its sentence uses."""

from tests.support.visitor import Visit
from transformer.views.glossary.terms import terms, terms_in


def test_the_panel_defines_the_terms_of_its_own_sentence():
    visit = Visit("attention", "tiny", text="the king", explain="decoder.1.attn.scores[0,1,0]")
    glosses = dict(visit.view("explanation")["glosses"])
    assert glosses == {term: terms()[term] for term in ("query", "key", "head")}


def test_the_longest_term_wins_and_a_quoted_token_is_not_one():
    found = terms_in("Attention weights. The share that “key” gives to “head” in layer 2.")
    assert [term for term, _ in found] == ["attention weight", "layer"]
