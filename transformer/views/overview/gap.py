"""A model such as BERT fills gaps, and its answer means little until the text has a good one."""

from transformer.scene.scene import Scene
from transformer.views.components import Description, button, choose

ENDINGS = ".!?…"


def mask_of(scene: Scene) -> str:
    """How a gap is typed, or "" if this model has not learned to fill one."""
    config, mask = scene.config, scene.vocabulary.mask_id
    fills_gaps = config.kind == "encoder" and config.predicts_tokens and scene.trace.is_text
    if not fills_gaps or mask is None or scene.loaded.source.is_seeded:
        return ""
    return scene.vocabulary.label(mask).strip()


def lacks_a_gap(scene: Scene) -> bool:
    return bool(mask_of(scene)) and scene.vocabulary.mask_id not in scene.trace.ids


def ends_in_its_gap(scene: Scene) -> bool:
    """Such a model has read whole sentences, so it fills a gap at the very end with a full stop."""
    mask = mask_of(scene)
    return bool(mask) and scene.choices.text.rstrip().endswith(mask)


def offer(scene: Scene) -> list[Description]:
    """A button that adds what the text lacks, and leaves every typed word where it is."""
    text = scene.choices.text.rstrip()
    if ends_in_its_gap(scene):
        return [button("Add a full stop", choose(text=f"{text}."), primary=True)]
    # A gap at the end of a text that fills the context would be cut off.
    if not lacks_a_gap(scene) or len(scene.trace.ids) + 2 > scene.loaded.token_limit:
        return []
    words = text.rstrip(ENDINGS)
    with_gap = f"{words} {mask_of(scene)}{text.removeprefix(words) or '.'}"
    return [button("Add a gap to fill", choose(text=with_gap), primary=True)]
