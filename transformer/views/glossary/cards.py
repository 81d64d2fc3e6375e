"""A card for each term and question, which opens the view that shows it."""

from urllib.parse import parse_qsl, urlsplit

from transformer.scene.models import BUILT, BUNDLED
from transformer.views.components import Description, describe
from transformer.views.glossary.terms import Article, articles
from transformer.views.host import Host
from transformer.views.menu import link_to

ANY_MODEL, DECODER = "any", "decoder"


def card(article: Article) -> Description:
    """It is the same for every visitor. assets/js/cards.js draws it, and adds a stand-in model."""
    words = {"kind": article.kind, "title": article.title, "answer": article.answer}
    if not article.see:
        return words
    address = urlsplit(article.see)
    # Undo whatever an earlier card broke, so that it does not spoil this example.
    restored = {"off": "", "ablated": "", "rounded": ""}
    settings = restored | dict(parse_qsl(address.query, keep_blank_values=True))
    link = link_to(address.path.strip("/"), **settings)
    return words | {
        "place": link["title"],
        "address": f".{article.see}",
        "event": link["event"],
        "needs": article.needs or ANY_MODEL,
        "shows": article.shows,
    }


def stand_ins(host: Host) -> dict[str, str]:
    """For each need that the visitor's model does not meet, the model that a card opens on."""
    models, name = host.models, host.choices.model
    source = models.offers.get(name)
    if name == BUILT:  # an earlier card may have built it
        unmet = [ANY_MODEL, DECODER]
    elif source and source.kind in ("decoder", "chat") and not source.is_seeded:
        return {}
    else:
        unmet = [DECODER]
    return dict.fromkeys(unmet, models.preferred if models.is_ready(models.preferred) else BUNDLED)


def listed_articles() -> list[Article]:
    """The questions in their files' order, then the terms in the alphabet's."""
    listed = (each for each in articles() if each.see or each.kind == "question")
    return sorted(listed, key=lambda each: each.title.lower() if each.kind == "term" else "")


def cards(host: Host) -> Description:
    return describe("glossary", cards=[*map(card, listed_articles())], stand_ins=stand_ins(host))
