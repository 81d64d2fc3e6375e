"""Buttons for the labels that a typed name may stand for."""

from transformer.analysis.goal import UnknownLabelError, spelling_of_output
from transformer.errors import InputError
from transformer.scene.scene import Scene
from transformer.views.components import CannotShow, Description, button, choose

MAX_OFFERS = 5


def label_offers(scene: Scene, error: UnknownLabelError, choice: str) -> list[Description]:
    """Each puts a label into `choice`. Those that the model finds likeliest come first."""
    scores = scene.numbers["logits"].read(scene.predicted_at).nan_to_num().tolist()
    best = sorted(error.similar, key=scores.__getitem__, reverse=True)[:MAX_OFFERS]
    return [
        button(
            scene.trace.output_label(label).split(",")[0],  # the rest are its synonyms
            choose(**{choice: spelling_of_output(label, scene.trace)}),
        )
        for label in best
    ]


class ChooseALabelError(CannotShow, InputError):
    """The same error, which a page shows with those buttons."""

    def __init__(self, scene: Scene, error: UnknownLabelError, choice: str) -> None:
        offers = label_offers(scene, error, choice)
        advice = "Do you mean one of these?" if offers else "Try another name."
        super().__init__("There is no such label", f"{error.problem} {advice}", *offers)
        self.args = error.args
