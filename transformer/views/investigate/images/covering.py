"""Cover some patches, or shuffle them all, and compare the labels."""

from contextlib import suppress
from dataclasses import replace

from transformer.analysis import PROBABILITIES, Numbers
from transformer.analysis.goal import Goal
from transformer.analysis.tampering import GREY, shuffled_order, tampered
from transformer.errors import InputError
from transformer.scene.addresses import other_pass
from transformer.scene.scene import Scene
from transformer.trace import Inputs
from transformer.views.common.patches import photo_of
from transformer.views.common.probabilities import probability_table
from transformer.views.components import (
    Description,
    Views,
    button,
    choose,
    controls,
    overlay,
    tables,
)
from transformer.views.investigate import target
from transformer.views.investigate.choices import MAX_SHUFFLE, InvestigateChoices

FACTS_HEIGHT = 78


class Covering:
    def __init__(self, scene: Scene, choices: InvestigateChoices) -> None:
        self.scene, self.shuffle = scene, choices.shuffle
        self.patches = range(1, len(scene.labels))
        self.order = shuffled_order(scene.config, self.shuffle)
        self.covered = overlay.parse_patches(choices.covered, self.patches)

    @property
    def is_changed(self) -> bool:
        return bool(self.covered or self.shuffle)

    @property
    def inputs(self) -> Inputs:
        return tampered(self.scene.config, self.scene.trace.inputs, self.order, self.covered)

    @property
    def after(self) -> Numbers:
        return self.scene.numbers.other("tampered") if self.is_changed else self.scene.numbers

    def canvas(self, height: int) -> Description:
        scene = self.scene
        pixels = tampered(scene.config, scene.trace.inputs, self.order).pixels
        brush = overlay.Painting("covered", self.covered, (GREY, GREY, GREY))
        title, note = "What the model is given", "Drag here to cover patches."
        photo = replace(photo_of(scene), pixels=pixels)
        return overlay.photograph(
            photo, "covering", title, height=height, painting=brush, note=note
        )

    def effect(self, goal: Goal, height: int) -> Views:
        scene, name = self.scene, self.scene.trace.output_name(goal.answer)
        passes = {"in the original": scene.numbers, "as given now": self.after}
        yield tables.facts(
            *(
                (tables.traced(numbers, PROBABILITIES, *goal[:2]), f"for {name} {when}")
                for when, numbers in passes.items()
            )
        )
        sides = {when: (numbers, goal.position) for when, numbers in passes.items()}
        title, room = "The probability of each label", height - FACTS_HEIGHT
        yield probability_table("probabilities", scene, title, sides, goal.tokens, room)


def _reordering(scene: Scene, choices: InvestigateChoices, shuffle: int) -> Description:
    """The event that changes the order. A cover moves with the patch that it hides."""
    try:
        now = Covering(scene, choices)
    except InputError:
        return choose(shuffle=shuffle)
    hidden = {now.order[position - 1] for position in now.covered}
    order = shuffled_order(scene.config, shuffle)
    covered = [position for position, patch in enumerate(order, start=1) if patch in hidden]
    return choose(shuffle=shuffle, covered=overlay.spell_patches(covered))


def control_row(scene: Scene, choices: InvestigateChoices) -> Description:
    """It is drawn even if a link's patches cannot be read, so that they can be cleared."""
    patches, others = range(1, len(scene.labels)), ""
    with suppress(InputError):
        if covered := overlay.parse_patches(choices.covered, patches):
            others = overlay.spell_patches({*patches} - {*covered})
    shuffle = "Shuffle again" if choices.shuffle else "Shuffle the patches"
    shuffling = _reordering(scene, choices, choices.shuffle % MAX_SHUFFLE + 1)
    return controls.row(
        target.answer_field(scene, choices),
        button(shuffle, shuffling, primary=True),
        button("Put back in order", _reordering(scene, choices, 0)),
        button("Swap covered and uncovered", choose(covered=others)),
        button("Uncover all", choose(covered="")),
        key="goal",
        look="goal",
    )


def tampered_pass(scene: Scene, choices: InvestigateChoices) -> Numbers:
    if not scene.config.reads_images:
        raise ValueError("only an image has patches")
    inputs = Covering(scene, choices).inputs
    return other_pass(scene, scene.loaded, inputs, "In the picture as you changed it")
