"""A card for each term and question, which opens the view that shows it."""

from urllib.parse import parse_qsl, urlsplit

from transformer.checkpoints.registry import IMAGE_CLASSIFIER, Source
from transformer.scene.models import BUILT, BUNDLED, DEFAULT_MODEL, Models
from transformer.scene.variants import built_source
from transformer.views.common.refusals import IMAGE_CLASSIFIER_TO_OFFER
from transformer.views.components import Description, describe
from transformer.views.glossary.terms import Article, articles
from transformer.views.host import Host
from transformer.views.menu import link_to

# What a card may need of the visitor's model.
TEXT = "text"  # it reads text
ANY_MODEL = "any"  # it reads text, and is not one that an earlier card may have built
DECODER = "decoder"  # it is trained to continue a text
IMAGES = "images"  # it reads pictures
LABELS = "labels"  # it gives a picture a label
NEEDS = (TEXT, ANY_MODEL, DECODER, IMAGES, LABELS)
IMAGE_MODELS = (IMAGE_CLASSIFIER_TO_OFFER, "dinov2")


def address_of(link: str, needs: str) -> str:
    """A new tab opens on a text model, so a link to a view of pictures must name another."""
    if needs not in (IMAGES, LABELS) or "model" in dict(parse_qsl(urlsplit(link).query)):
        return f".{link}"
    return f".{link}{'&' if '?' in link else '?'}model={IMAGE_CLASSIFIER_TO_OFFER}"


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
        "address": address_of(article.see, article.needs),
        "event": link["event"],
        "needs": article.needs or ANY_MODEL,
        "shows": article.shows,
    }


def _needs_met_by(source: Source) -> set[str]:
    if source.reads_images:
        return {IMAGES, LABELS} if source.kind == IMAGE_CLASSIFIER else {IMAGES}
    writes = source.kind in ("decoder", "chat") and not source.is_seeded
    return {TEXT, ANY_MODEL, DECODER} if writes else {TEXT, ANY_MODEL}


def _needs_met(host: Host) -> set[str]:
    name = host.choices.model
    if name == BUILT:
        return set() if built_source(host.models, host.choices).reads_images else {TEXT}
    is_offered = name in host.models.offers
    return _needs_met_by(host.models.described(name)) if is_offered else {TEXT, ANY_MODEL}


def _model_for(need: str, models: Models) -> str:
    """The best one that is here. For pictures that may be none, and the page offers a download."""
    is_for_images = need in (IMAGES, LABELS)
    usual = IMAGE_MODELS if is_for_images else (DEFAULT_MODEL,)
    for name in (models.preferred, *usual):
        if models.is_ready(name) and need in _needs_met_by(models.described(name)):
            return name
    return IMAGE_CLASSIFIER_TO_OFFER if is_for_images else BUNDLED


def stand_ins(host: Host) -> dict[str, str]:
    """For each need that the visitor's model does not meet, the model that a card opens on."""
    met = _needs_met(host)
    return {need: _model_for(need, host.models) for need in NEEDS if need not in met}


def listed_articles() -> list[Article]:
    """The questions in their files' order, then the terms in the alphabet's."""
    listed = (each for each in articles() if each.see or each.kind == "question")
    return sorted(listed, key=lambda each: each.title.lower() if each.kind == "term" else "")


def cards(host: Host) -> Description:
    return describe("glossary", cards=[*map(card, listed_articles())], stand_ins=stand_ins(host))
