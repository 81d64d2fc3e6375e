"""Which model a tab runs. Each names the one that suits it, and nothing is downloaded unasked."""

from collections.abc import Sequence
from dataclasses import replace

from transformer.analysis import Numbers
from transformer.scene.addresses import other_pass
from transformer.scene.choices import Choices
from transformer.scene.models import BUILT, BUNDLED, DEFAULT_MODEL, TRAINED, LoadedModel, Models
from transformer.scene.opening import scene_of
from transformer.scene.scene import Addresses, Scene
from transformer.trace import Inputs
from transformer.views.common.refusals import model_offer
from transformer.views.components import Description, controls
from transformer.views.host import Host
from transformer.views.prompting.tab import TabChoices

TRAINED_WRITERS = ("decoder", "chat")  # the kinds of model that continue a text
WRITERS = (*TRAINED_WRITERS, "untrained decoder")


def _continues_texts(loaded: LoadedModel) -> bool:
    config = loaded.model.config
    return config.kind == "decoder" and config.predicts_tokens


def _writers_at_hand(models: Models) -> list[str]:
    return [name for name in models.on_disk() if models.described(name).kind in TRAINED_WRITERS]


def may_write(models: Models, shared: Choices, name: str) -> bool:
    if name in (BUILT, TRAINED):  # only its config can tell
        return name == shared.model
    return models.is_ready(name) and models.described(name).kind in WRITERS


def _candidates(models: Models, shared: Choices, own: TabChoices, suited: str) -> list[str]:
    """The models to try, best first.

    The one that is picked on the page comes first. The visitor's own comes before the one that
    suits the tab, unless it is only the model that everybody starts with.
    """
    is_usual = shared.model == DEFAULT_MODEL and not shared.alters_the_model
    order = [suited, shared.model] if is_usual else [shared.model, suited]

    return [n for n in (own.prompted_model, *order, DEFAULT_MODEL) if may_write(models, shared, n)]


def open_model(host: Host, own: TabChoices, suited: str, texts: str = "") -> LoadedModel:
    """`texts` is all that it will read. A whole-word tokenizer needs to know those words."""
    for name in _candidates(host.models, host.choices, own, suited):
        chosen = host.choices if name == host.choices.model else Choices(model=name)
        if _continues_texts(loaded := host.open_model(replace(chosen, text=texts))):
            return loaded
    return host.open_model(Choices(model=BUNDLED))


def model_behind(scene: Scene, own: TabChoices, suited: str) -> LoadedModel:
    """The tab's model, for an address. A lesson's scene always has the chosen model."""
    models, opened = scene.loaded.models, scene.loaded
    for name in _candidates(models, scene.choices, own, suited):
        if name != opened.source.name and name in (BUILT, TRAINED):
            continue
        loaded = opened if name == opened.source.name else models.load(name)
        if _continues_texts(loaded):
            return loaded
    return models.load(BUNDLED)


def picker(host: Host, loaded: LoadedModel | None, suited: str, label: str) -> Description:
    """A list of the models at hand. `loaded` is the one in use, if any is."""
    models, chosen = host.models, host.source_of(host.choices)
    name, title = (loaded.source.name, loaded.source.title) if loaded else ("", "None yet")
    titles = {each: models.offers[each].title for each in _writers_at_hand(models)}
    if chosen.kind in WRITERS or host.choices.model == BUILT:
        titles[host.choices.model] = chosen.title
    titles[name] = title
    if suited in titles:
        titles[suited] += " (suits this tab)"
    if host.is_recording:  # a saved file must not depend on which other models a computer has
        titles = {name: title}
    return controls.select(label, "prompted_model", name, titles)


def model_controls(
    host: Host, loaded: LoadedModel, suited: str, label: str = "Model"
) -> list[Description]:
    """The picker, and an offer of the model that suits the tab if it is missing."""
    if host.models.is_ready(suited) or host.is_recording:
        return [picker(host, loaded, suited, label)]
    offer = model_offer(host.models, suited) | {"primary": False}
    return [picker(host, loaded, suited, label), offer]


def show_scene(host: Host, loaded: LoadedModel, ids: Sequence[int], addresses: Addresses) -> Scene:
    """Run the model on these tokens, and make that the pass from which explanations start."""
    trace = loaded.trace(Inputs(tuple(ids)))
    host.show_scene(scene := scene_of(loaded, host.choices, trace, "decoder", addresses=addresses))
    return scene


def pass_over(scene: Scene, loaded: LoadedModel, ids: Sequence[int], where: str) -> Numbers:
    """Another pass, for an address. `where` begins the sentence that explains one of its cells."""
    return other_pass(scene, loaded, Inputs(tuple(ids)), where, loaded.key != scene.loaded.key)
