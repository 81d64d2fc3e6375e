"""The Examples tab's passes and quantities, by the functions that name them in an address."""

from transformer.analysis import Numbers
from transformer.analysis.address import by_name
from transformer.analysis.quantity import Quantity
from transformer.scene.scene import Addresses, Scene
from transformer.text import counted
from transformer.text.excerpts import in_quotes
from transformer.views.prompting import models
from transformer.views.prompting.examples.choices import TREATMENTS, ExampleChoices
from transformer.views.prompting.examples.curve import Curve, measure
from transformer.views.prompting.examples.reading import Reading

SUITED_MODEL = "smollm2"


def addresses(choices: ExampleChoices, *measured: Curve) -> Addresses:
    """Each begins with the treatment. Those about one prompt go on with its examples and query."""
    curves = {each.treatment: each for each in measured}

    def curve(scene: Scene, treatment: str) -> Curve:
        if treatment not in TREATMENTS:
            raise ValueError("no such treatment")
        if treatment not in curves:
            loaded = models.model_behind(scene, choices, SUITED_MODEL)
            curves[treatment] = measure(loaded, choices, treatment)
        return curves[treatment]

    def places(found: Curve, shots: str, query: str) -> tuple[int, int]:
        return range(len(found.asked))[int(shots)], range(len(found.queries))[int(query)]

    def reading(scene: Scene, treatment: str, shots: str, query: str) -> Reading:
        found = curve(scene, treatment)
        return Reading(found, *places(found, shots, query))

    def few_shot(scene: Scene, treatment: str, shots: str, query: str, place: str) -> Numbers:
        found = curve(scene, treatment)
        count, at = places(found, shots, query)
        where = f"With {counted(count, 'example')} before {in_quotes(found.queries[at].given)}"
        return models.pass_over(
            scene, found.loaded, found.asked[count][at].texts[int(place)], where
        )

    def right_answer(scene: Scene, name: str, treatment: str) -> Quantity:
        return curve(scene, treatment).probabilities(name)

    def mean_right_answer(scene: Scene, name: str, treatment: str) -> Quantity:
        return curve(scene, treatment).means(name)

    def part_read(scene: Scene, name: str, *prompt: str) -> Quantity:
        return reading(scene, *prompt).by_head(name)

    def mean_part_read(scene: Scene, name: str, *arguments: str) -> Quantity:
        *prompt, readers = arguments
        return reading(scene, *prompt).by_group(name, readers)

    def examples_read(scene: Scene, name: str, *arguments: str) -> Quantity:
        *prompt, readers = arguments
        return reading(scene, *prompt).all_examples(name, readers)

    return Addresses(
        by_name(few_shot),
        by_name(right_answer, mean_right_answer, part_read, mean_part_read, examples_read),
    )
