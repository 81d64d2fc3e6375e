"""What stands in a page's place when the model lacks what the page is about."""

from collections.abc import Sequence

from transformer.analysis.breaking import SWITCHES
from transformer.checkpoints.memory import size_in_words
from transformer.scene.models import BUNDLED, DEFAULT_MODEL, LoadedModel, Models
from transformer.scene.scene import Scene
from transformer.views.components import CannotShow, Description
from transformer.views.components.controls import act, badge, button, choose

TEXT_MODELS_TO_OFFER = (DEFAULT_MODEL, BUNDLED)
IMAGE_CLASSIFIER_TO_OFFER = "vit"


def model_offer(models: Models, name: str) -> Description:
    """A button that changes to this model, and downloads it if need be."""
    source = models.offers[name]
    label = f"Switch to {source.title}"
    if not models.is_ready(name):
        if whom := models.whom_to_ask():
            return button(f"Ask {whom} for {source.title}", choose(), disabled=True)
        size = f" ({size_in_words(source.download_bytes)})" if source.download_bytes else ""
        label = f"Download {source.title}{size}"
    return button(label, act("want_model", name), primary=True)


def text_model_offers(models: Models, names: Sequence[str]) -> list[Description]:
    """A button for each of these models, up to the first that needs no download."""
    ready = next((at for at, name in enumerate(names) if models.is_ready(name)), len(names))
    best, *others = (model_offer(models, name) for name in names[: ready + 1])
    return [best, *(offer | {"primary": False} for offer in others)]


def does_not_apply(scene: Scene, title: str, why: str, fitting: str) -> CannotShow:
    """In place of a page that makes no sense for this model: why, and a model that fits."""
    return CannotShow(title, why, model_offer(scene.loaded.models, fitting))


def require_output(scene: Scene, instead: str = "") -> None:
    if scene.config.reads_images and not scene.config.predicts:
        why = (
            "This page is about a picture’s label. This model turns each patch of the picture into "
            "a vector (a list of numbers), and stops there."
        )
        raise does_not_apply(scene, "This model gives no labels", why, IMAGE_CLASSIFIER_TO_OFFER)
    if not scene.config.predicts:
        what = "a whole text into one" if scene.config.pools else "each token into a"
        why = (
            f"This model turns {what} vector (a list of numbers), and stops there. It "
            "has no output layer to turn a vector into a guess."
        )
        raise does_not_apply(scene, "This model predicts no tokens", f"{why} {instead}", "gpt2")


def require_part(scene: Scene, switch: str) -> None:
    if SWITCHES[switch].applies(scene.config):
        return
    title = f"No {SWITCHES[switch].title}"
    if switch in scene.loaded.off:
        text = "You took this away, so there is nothing to show here. Click to restore it."
        raise CannotShow(title, text, restore_button(scene.loaded, switch))
    raise does_not_apply(scene, title, SWITCHES[switch].why_not, BUNDLED)


def restore_button(loaded: LoadedModel, switch: str) -> Description:
    others = ",".join(name for name in loaded.off if name != switch)
    return badge(f"no {SWITCHES[switch].title} ×", choose(off=others))
