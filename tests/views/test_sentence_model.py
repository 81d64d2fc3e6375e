"""A sentence model on the pages that are about any model."""

import pytest

from tests.support import oracle
from tests.support.sentence_models import token_vectors
from tests.support.small_models import SmallModels
from tests.support.visitor import Visit
from transformer.views.common.phrases import figure
from transformer.views.page import ScenePage
from transformer.views.pages import PAGES

TEXT = "The weather is lovely today."


def test_next_token_draws_the_pooling_with_hugging_faces_numbers():
    visit = Visit("next-token", "minilm", text=TEXT)
    (tokens,) = token_vectors(oracle.folder("minilm"), [TEXT])
    mean = tokens.mean(dim=0)
    rows = (view["items"] for view in visit.views if view["view"] == "pictures")
    drawn = {picture.id: picture.values for row in rows for picture in row}
    oracle.assert_close(drawn["pooled-tokens"], tokens, 1e-4)
    oracle.assert_close(drawn["pooled-vector"][0], mean, 1e-5)
    oracle.assert_close(drawn["unit-vector"][0], mean / mean.norm(), 1e-5)
    caption = visit.view("heading")["caption"]
    assert "8 tokens" in caption["finding"] and figure(mean.norm()) in caption["finding"]
    assert f"their mean is {figure(mean[mean.abs().argmax()])}." in caption["example"]


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if isinstance(page, ScenePage) and not page.own_model],
    ids=lambda page: page.menu_item.name,
)
def test_every_tab_draws_or_says_why_not_and_none_makes_up_a_prediction(page):
    for tab in page.tabs or [""]:
        visit = Visit(page.path, "minilm", SmallModels(), view=tab, text="hello world").settle()
        assert (visit.view("message") or {}).get("title") != "This cannot be shown", tab
        sent = str(visit.as_sent())
        assert "logits[" not in sent and "probabilities(" not in sent, tab
