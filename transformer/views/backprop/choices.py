"""What a visitor can choose on the Backprop page."""

from dataclasses import dataclass

from transformer.scene.choices import PageChoices


@dataclass
class BackpropChoices(PageChoices):
    """The loss and the steps taken are shared: see `Choices`."""

    stage: str = ""  # the step of the backward pass that is open
    matrix: str = ""  # the name of the weights on show, with * in place of their layer
    other_text: str = ""  # a second sentence, to see what else a step changes
    other_image: str = ""  # or, for an image model, a second photograph
