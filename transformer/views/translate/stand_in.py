"""The translator that the page uses while the chosen model is none."""

from transformer.checkpoints.registry import TOY_TRANSLATOR
from transformer.scene.models import BUILT, TRAINED, LoadedModel
from transformer.scene.recipe import Recipe
from transformer.views.common.refusals import model_offer
from transformer.views.components import Description, button, choose, notice, notices
from transformer.views.host import Host
from transformer.views.page import StandIn

TRANSLATOR = "t5"


def stand_in(host: Host) -> StandIn | None:
    """T5 if it is on this computer, and otherwise the one that needs no download.

    That one knows too few words to read the visitor's text, so it has a sentence of its own.
    """
    choices = host.choices
    is_built = choices.model == BUILT
    kind = Recipe.parse(choices.recipe).stacks if is_built else host.source_of(choices).kind
    if kind.endswith("encoder-decoder"):
        return None
    at_hand = (StandIn(TRANSLATOR), StandIn(TOY_TRANSLATOR, "toy_text"))
    return next((each for each in at_hand if host.models.is_ready(each.model)), None)


def offers(host: Host) -> list[Description]:
    """A button for T5, and one for each translator that the visitor has trained."""
    names = [] if host.is_recording else host.workspace.trained_on("translation")
    own = (
        button(f"Use your {name}", choose(model=TRAINED, run=name, snapshot=-1)) for name in names
    )
    return [model_offer(host.models, TRANSLATOR) | {"primary": False}, *own]


def stand_in_notice(loaded: LoadedModel, host: Host) -> Description | None:
    if loaded.source.name == host.choices.model or host.is_recording:
        return None
    chosen = host.source_of(host.choices).title
    text = f"{chosen} is not a translator, so this page uses {loaded.source.title}"
    if loaded.source.name == TOY_TRANSLATOR:
        text += ", which knows only a few words. T5 can read any sentence."
    else:
        text += f". The other pages still use {chosen}."
    return notices(notice(text, *offers(host)))
