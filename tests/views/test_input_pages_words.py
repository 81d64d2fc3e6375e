"""What Architecture, Tokens, Embeddings and Positions say, checked against Hugging Face."""

import math
from itertools import combinations

import numpy
import pytest
import torch
from torch.nn.functional import cosine_similarity

from tests.support import oracle
from tests.support.findings import Captioned
from tests.support.reader import CachingModels
from transformer.scene.examples import ITALY
from transformer.views.common.phrases import figure, listing, percent


@pytest.fixture(scope="module")
def visit():
    models = CachingModels()
    return lambda path, model="gpt2", text=ITALY, **link: Captioned(
        path, model, models, text=text, **link
    )


def finding(page):
    return page.view("heading")["caption"]["finding"]


def table(name):
    return oracle.theirs("gpt2").transformer.get_parameter(f"{name}.weight").detach()


def test_architecture_tells_what_goes_in_and_what_comes_out(visit):
    chance = oracle.outputs("gpt2", ITALY).logits[0, -1].softmax(-1).max()
    told = finding(visit("architecture"))
    assert "only the right half" in told
    assert f"12 layers as 10 tokens, and the guess “Italian” ({percent(chance)})" in told


def test_tokens_names_the_pieces_of_a_word_and_who_needs_fewest(visit):
    text, tokenizer = "a flabbergasting", oracle.tokenizer("gpt2")
    pieces = tokenizer.tokenize(" flabbergasting")
    told = finding(visit("tokens", text=text))
    assert f"as {len(pieces) + 1} tokens" in told
    assert f"“flabbergasting” is cut into {len(pieces)} tokens" in told
    assert f"whose id is {tokenizer.encode(' speaks')[0]}." in finding(visit("tokens"))
    compared = finding(visit("tokens", view="compare"))
    assert "10 tokens for GPT-2" in compared and f"but {len(ITALY)} for Random" in compared
    for text, is_shown in ((ITALY, False), ("flabbergasting", True)):
        assert ("##" in visit("tokens", text=text, view="compare").caption["reading"]) == is_shown


def test_embeddings_opens_on_a_word_with_telling_neighbours(visit):
    page = visit("embeddings")
    assert page.scene.token_name == "“Italy”"
    assert finding(page).endswith("“Italian”, “Italians” and “Spain”.")
    assert "different tokens" in page.words("note")
    assert page.rows("Nearest to “·Italy”")[0][0] == "Italy"
    assert "No listed token is much like" in finding(visit("embeddings", "tiny", "I will not"))


def test_under_trained_neighbours_are_skipped_and_counted(visit):
    page, tokenizer = visit("embeddings", view="similar", token=9), oracle.tokenizer("gpt2")
    cosines = cosine_similarity(table("wte"), table("wte")[tokenizer.encode(" fluent")])
    listed = [int(row[1]) for row in page.rows("Nearest")]
    ranked = cosines.argsort(descending=True)[1:].tolist()
    skipped = [token for token in ranked[: ranked.index(listed[-1])] if token not in listed]
    assert tokenizer.encode(" externalTo")[0] in skipped
    assert tokenizer.encode(" languages")[0] in listed
    assert f"skips {len(skipped)} tokens" in page.words("note")


def test_the_most_alike_pair_and_the_maps_share(visit):
    vectors = table("wte")[oracle.tokenizer("gpt2").encode(ITALY)]
    best = max(float(cosine_similarity(*pair, dim=0)) for pair in combinations(vectors, 2))
    page = visit("embeddings", view="similar")
    assert f"“He” and “he” have the most alike vectors, with a similarity of {best:.2f}" in (
        finding(page)
    )
    left, sizes, _ = torch.linalg.svd(vectors - vectors.mean(dim=0), full_matrices=False)
    first, second = (sizes.square() / sizes.square().sum())[:2]
    dots = dict(zip(page.scene.labels, (left * sizes)[:, :2].tolist(), strict=True))
    pair = min(combinations(dots, 2), key=lambda pair: math.dist(*map(dots.get, pair)))
    told = finding(page.click("Map"))
    alike, closer = told.split("most alike.")
    assert "joins “He” and “he”" in alike
    assert all(f"“{label.strip()}”" in closer for label in pair)
    assert f"only {first + second:.0%} of" in closer
    (line,) = page.view("chart")["layout"]["shapes"]
    drawn = math.dist((line["x0"], line["y0"]), (line["x1"], line["y1"]))
    assert drawn == pytest.approx(math.dist(dots["He"], dots[" he"]), rel=1e-3)
    assert "They also lie closest" in finding(page.type(" Monday Tuesday banana"))
    assert "one dot" in finding(page.type(" cat cat"))
    assert "positions 0 and 1, with the same" in finding(page.click("Token + position"))
    assert page.picture("Position embedding")["rows"]["labels"] == ["0", "1"]
    assert "No two different tokens" in finding(page.click("Similarity").type(", fluent"))


def test_a_typed_word_is_no_answer_however_it_is_spelled(visit):
    page = visit("embeddings", view="words", arithmetic="Paris - France + Italy")
    paris, france, italy = table("wte")[oracle.tokenizer("gpt2").encode(" Paris France Italy")]
    nearest = cosine_similarity(table("wte"), paris - france + italy).topk(12).indices.tolist()
    words = [oracle.tokenizer("gpt2").decode(token).strip() for token in nearest]
    others = [word for word in words if word not in ("Paris", "France", "Italy")]
    assert ["Paris", "you typed it"] in [row[:2] for row in page.rows("Nearest to")]
    assert f"lands nearest to “{others[0]}”" in finding(page)
    verdict = f"close: Rome is no. {others.index('Rome') + 1}"
    assert page.rows("Examples")[2][1:] == [f"·{others[0]}", verdict]
    assert ["·King", "same word"] in [
        row[:2] for row in visit("embeddings", view="words").rows("Nearest to")
    ]
    assert page.set("A word, or a sum of words", "a + + b").control("A word, or a sum of words")


def test_positions_follows_the_marked_token(visit):
    page, rows = visit("positions", view="waves", dimension=2), table("wpe")
    liveliest = rows[1:100].std(dim=0).topk(3).indices.tolist()
    heights = listing([figure(rows[9, column], 2) for column in (*liveliest, 2)])
    assert finding(page).endswith(f"in the upper chart are at {heights}.")
    *moving, flat = page.chart("own-waves")
    assert [curve["name"] for curve in moving] == [f"dimension {at}" for at in liveliest]
    assert flat["name"] == "dimension 2 (nearly flat)"
    assert numpy.argmax(flat["marker"]["size"]) == 9 and not page.callouts("own-waves")
    assert page.choose(dimension=liveliest[1]).chart("own-waves")[0]["y"] == moving[1]["y"]
    assert "the outlined row" in finding(page.click("Encodings"))
    assert page.picture("as stored")["rows"]["chosen"] == 9
    near, far = (cosine_similarity(rows[9], rows[other], dim=0) for other in (10, 99))
    told = finding(page.click("Similarity"))
    assert f"{near:.3g} with position 10 and {far:.3g} with position 99" in told
    assert page.picture("Learned")["framed"] == [[9, 10], [9, 99]]
    assert "the pictures end at 4" in finding(page.set("Length", 5))
    assert not page.picture("Learned")["framed"]
    assert "outlined" not in finding(page.click("Encodings"))

    scores = visit("positions", "tiny", "I will.", view="rotary")
    moved = figure(scores.cell("The score", 23, 22), 2)
    assert "“will” match just as well at 22 and 23 as at 0 and 1" in finding(scores)
    assert f"both framed cells say {moved}." in finding(scores)
    assert scores.picture("The score")["framed"] == [[1, 0], [23, 22]]


def test_both_clocks_show_the_angle_that_leads_to_the_framed_score(visit):
    page = visit("positions", view="rotary", layer=9, head=8, dimension=3)
    q, k = (page.scene.trace[f"decoder.9.attn.{each}"][8, 9, [3, 35]].tolist() for each in "qk")
    speed = 10_000 ** (-3 / 32)
    for id, at in (("first", 0), ("later", 22)):
        wedge, *hands = page.chart(id)
        query, key = (complex(hand["x"][1], hand["y"][1]) for hand in hands)
        assert query == pytest.approx(complex(*q) * numpy.exp(1j * speed * (at + 1)), abs=1e-4)
        assert key == pytest.approx(complex(*k) * numpy.exp(1j * speed * at), abs=1e-4)
        assert f"{abs(numpy.angle(query / key, deg=True)):.0f}°" in wedge["name"]
        own = query.real * key.real + query.imag * key.imag
        rest = page.cell("The score", at + 1, at) - own
        assert f"= {figure(own)}. The other numbers add {figure(rest)}," in page.words("note")


def test_every_scheme_with_positions_outlines_the_marked_token(visit):
    page = visit("positions", view="schemes", token=5)
    for title in ("columns sorted", "Sinusoidal", "Rotary"):
        rows = page.picture(title)["rows"]
        assert rows["chosen"] == 5 and 5 in rows["places"]
