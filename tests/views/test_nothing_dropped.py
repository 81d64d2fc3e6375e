"""What a visitor gives is used whole, or the page says what became of it."""

import pytest
import torch

from tests.support import oracle
from tests.support.reader import Reader
from transformer.analysis.neurons import split_passages
from transformer.views.feed_forward import passages
from transformer.views.investigate import words

SPEECH = "I will not speak, my"


def test_a_value_that_the_model_lacks_is_named_with_the_one_in_use():
    page = Reader("attention", "tiny", text=SPEECH, layer=40, ablated="0.1,9.9", top_k=500)
    assert page.scene.layer == 3
    assert "“layer=40” is not possible here, so the page opened with “layer=3”" in page.notices
    assert "opened with “ablated=0.1”" in page.notices
    assert "“top_k=500” is read as 100, because top_k must be a whole number from 0" in page.notices
    assert "layer=40" in page.type("My lord").notices  # it holds still while the visitor types
    assert "layer=40" not in page.choose(layer=1).notices and "top_k" in page.notices
    left = "One head is switched off, with its output replaced by zeros."
    assert page.click("Dismiss").notices == left


def test_a_misspelt_parameter_is_named_and_a_trackers_is_not():
    page = Reader("tokens", "tiny", layr=1, utm_source="mail", fbclid="x")
    assert page.notices == "No setting is called “layr”. Did you mean 'layer'?"
    assert not page.go("Attention").notices


@pytest.mark.parametrize(
    ("path", "link", "in_use"),
    [
        ("", {"recipe": "layers:2,colour:red"}, "“recipe=layers:2”"),
        ("build", {"draft": "layers:999"}, "“draft=layers:128”"),
        ("generate", {"written": "5.99999.6"}, "“written=5.6”"),
        ("train", {"train_head_size": 7}, "“train_head_size=6”"),
        ("tokens", {"text": "abc", "ids": "1.2.3"}, "“ids=1.2.3” is not possible here"),
        ("attention", {"explain": "decoder.9.attn.q[0,0,0]"}, "so it is ignored"),
    ],
)
def test_a_link_that_is_partly_wrong_says_which_part_is_in_use(path, link, in_use):
    assert in_use in Reader(path, "tiny", **link).notices


def test_a_typed_target_that_a_new_sentence_ends_can_be_used_again():
    page = Reader("attention", "by-hand", text="hello world", target="hola mundo").type("how ?")
    assert not page.choices.target and "Your target, “hola mundo”, is not used" in page.notices
    assert page.click("Use it again").choices.target == "hola mundo" and not page.notices


@pytest.mark.parametrize(
    ("model", "change"),
    [
        ({"model": "tiny"}, {"model": "random"}),
        ({"model": "built", "recipe": "layers:2"}, {"recipe": "layers:3"}),
    ],
)
@pytest.mark.parametrize(
    ("work", "words"),
    [
        ({"ablated": "1.1"}, "switched-off heads"),
        ({"taught": "sgd:0.01::0:5:1.2:"}, "taught steps"),
        ({"rounded": True}, "rounded weights"),
    ],
)
def test_what_was_done_to_a_model_can_be_had_back_after_choosing_another(
    model, change, work, words
):
    page = Reader("next-token", **model, **work)
    logits = page.scene.trace["logits"]
    assert f"another model ended your {words}" in page.choose(**change).notices
    assert "ended your" not in page.click("Go back to it").notices
    assert page.scene.trace["logits"].allclose(logits, atol=1e-5)
    assert (
        "ended your"
        not in page.choose(ablated="", taught="", rounded=False).choose(**change).notices
    )


@pytest.mark.parametrize("change", [{"text": "My lord"}, {"model": "random"}])
@pytest.mark.parametrize("where", ["Generate", "Tokens"])
def test_written_tokens_are_set_aside_and_come_back_after_a_reload(change, where):
    page = Reader("generate", "tiny", text=SPEECH).click("Step").click("Step")
    written = page.own.written
    page.go(where).choose(**change).go("Generate")
    assert not page.own.written and "what was written (2 tokens) is set aside" in page.notices
    assert "written_before" not in page.link
    memory = page.host.memory
    page.reload().act("recall", memory).click("Bring it back")
    assert (page.choices.model, page.choices.text, page.own.written) == ("tiny", SPEECH, written)
    assert not page.notices


def test_written_tokens_that_became_the_prompt_are_not_missed():
    page = Reader("generate", "tiny", text=SPEECH).click("Step").click("Step")
    ids = [*page.scene.trace.ids, *map(int, page.own.written.split("."))]
    assert not page.type(page.scene.tokenizer.decode(ids)).notices


def test_sentences_are_split_whatever_their_case():
    text = 'the cat sat. it was 3.5 m. 4 ran, e.g. this one! "who?" she asked. 東京。大阪。'
    assert list(split_passages(text)) == [
        "the cat sat.",
        "it was 3.5 m.",
        "4 ran, e.g. this one!",
        '"who?" she asked.',
        "東京。",
        "大阪。",
    ]


def test_a_scan_finds_the_strongest_token_at_the_end_of_a_long_sentence():
    text = "we walked along the road and " * 12 + "met Michael Jordan"
    theirs, seen = oracle.theirs("gpt2"), []
    down = theirs.transformer.h[8].mlp.c_proj
    with down.register_forward_pre_hook(lambda _, given: seen.append(given[0][0, 1:, 1704])):
        theirs(torch.tensor([oracle.tokenizer("gpt2").encode(text)]))
    assert seen[0].argmax() > 48
    page = Reader("feed-forward", view="neuron", layer=8, neuron=1704, passages=text).settle()
    activation, _ = page.table("What excites it most")["rows"][0]["cells"]
    assert activation["value"] == pytest.approx(seen[0].max().item(), abs=1e-3)
    assert activation["cell"].endswith(f"[{int(seen[0].argmax()) + 1},1704]")


@pytest.mark.parametrize("model", ["tiny", "bert", "t5"])
def test_every_token_of_a_sentence_that_is_too_long_is_scanned_once(model):
    text = " ".join(["the cat saw a dog and"] * 50)
    page = Reader("tokens", model, text="a", passages=text)
    own = page.host.own_choices["feed-forward"]
    (found, notes), tokenizer = passages.passages_of(page.scene, own), page.scene.tokenizer
    framing = tokenizer.encode("")
    scanned = [token for each in found for token in each.ids[1:] if token not in framing]
    assert scanned == [token for token in tokenizer.encode(text)[1:] if token not in framing]
    assert all(each.ids[-1] in framing for each in found if framing)
    assert len(found) > 2 and "read in parts" in notes[0]


def test_a_scan_says_what_it_leaves_out(monkeypatch):
    monkeypatch.setattr(passages, "MAX_PASSAGES", 2)
    text = "hello world\nzebra\nhow\nworld hello\nhow"
    notes = Reader("feed-forward", "by-hand", text="hello", view="neuron", passages=text).words(
        "note"
    )
    assert "first 2 of your 3 passages" in notes and "from “world hello…” on" in notes
    assert "cannot read 1 sentence" in notes and "zebra" in notes
    assert "Repeats of 1 sentence are left out" in notes


def sum_of(typed):
    return Reader("embeddings", view="words", arithmetic=typed)


def test_a_word_of_many_tokens_is_the_mean_of_them_all():
    word = "pneumonoultramicroscopicsilicovolcanoconiosis"
    ids = oracle.tokenizer("gpt2").encode(f" {word}")
    table = oracle.theirs("gpt2").transformer.wte.weight.detach()
    nearest = torch.cosine_similarity(table[ids].mean(dim=0), table).max().item()
    page = sum_of(word)
    assert len(ids) > 4 and f"is {len(ids)} tokens" in page.words("note")
    assert page.rows(f"Nearest to {word}")[0][2] == pytest.approx(nearest, abs=1e-5)


@pytest.mark.parametrize(
    ("typed", "read_as", "note"),
    [
        ("king-man+woman", "king − man + woman", "A hyphen is read as a minus"),
        ("mother-in-law - woman", "mother-in-law − woman", "“mother-in-law” is 5 tokens"),
        ('"well-known"', "well-known", "is 3 tokens"),
        ("king -", "king", "No word follows the last sign"),
    ],
)
def test_a_sum_is_read_as_it_was_meant(typed, read_as, note):
    page = sum_of(typed)
    assert page.table("Nearest to")["title"] == f"Nearest to {read_as}"
    assert note in page.words("note")


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        ("king - king", "cancel out"),
        ("king + man - man - king", "cancel out"),
        ("king - - man", "Two signs"),
        ("a" * 61, "has 61 characters"),
    ],
)
def test_a_sum_with_no_answer_gets_none(typed, why):
    page = sum_of(typed)
    assert why in page.words("message") and not page.all("table")


def test_a_replacement_word_is_used_whole():
    page = Reader("investigate", "tiny", text=SPEECH, view="words", stand_in="Montague")
    stand_in = words.occlusion(page.scene, page.own).stand_in
    assert page.scene.tokenizer.decode(stand_in).strip() == "Montague"


def test_backprops_second_sentence_says_where_it_is_cut():
    page = Reader("backprop", "tiny", text=SPEECH, view="update", other_text="My lord. " * 40)
    assert "are cut, from" in page.words("note")


def test_a_second_model_that_reads_less_says_so():
    link = {"view": "compare", "second_model": "tiny", "compare": "predictions"}
    page = Reader("investigate", "random", text="the cat saw the dog " * 30, **link)
    assert "Tiny: The text has" in page.words("note")


def test_a_design_with_too_few_experts_says_so():
    assert (
        "cannot go to 8 of 4 experts" in Reader("build", "tiny", draft="experts:4,chosen:8").notices
    )


def test_beam_search_says_when_the_context_ends_it():
    context = oracle.ours("tiny").config.context
    page = Reader("generate", "tiny", text="z" * (context - 3), view="beams")
    assert "room for 3 of the 8 steps" in page.words("note")
