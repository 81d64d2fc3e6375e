"""The passes and quantities of this page, by the functions that name them in an address."""

from transformer.analysis import parse
from transformer.analysis.attribution import Attribution
from transformer.analysis.pairs import Pair
from transformer.analysis.quantity import Quantity
from transformer.scene.scene import Addresses, Scene
from transformer.views.investigate import ablation, compare, models, patching, target, words
from transformer.views.investigate.choices import InvestigateChoices
from transformer.views.investigate.images.covering import tampered_pass
from transformer.views.investigate.sweep_map import estimate


def addresses(choices: InvestigateChoices) -> Addresses:
    def attributed(scene: Scene, name: str, *_: str) -> Quantity:
        Attribution(scene.numbers, target.goal_of(scene, choices, "attribution"))
        return scene.numbers.added(name)

    def patches(scene: Scene, name: str, across: str) -> Quantity:
        return patching.maps(scene, choices)[across].quantity(scene.numbers)

    def estimated(scene: Scene, name: str, swept: str) -> Quantity:
        function, arguments = parse(swept)
        if function == "effects":
            return estimate(scene.numbers, ablation.effects(scene, choices), name)
        (across,) = arguments or ()
        return estimate(scene.numbers, patching.maps(scene, choices)[across], name)

    return Addresses(
        passes={
            "second": lambda scene: compare.in_second_sentence(scene, choices),
            "second_model": lambda scene: models.in_second_model(scene, choices),
            "tampered": lambda scene: tampered_pass(scene, choices),
            "without": ablation.without,
            "patched": patching.patched,
            "reworded": lambda scene, column: words.reworded(scene, choices, column),
        },
        quantities={
            "difference": lambda scene, _, name: Pair(scene.numbers).difference(name),
            "likeness": lambda scene, _, name: Pair(scene.numbers).likeness(name),
            "change": lambda scene, name: ablation.change(scene, choices, name),
            "effects": lambda scene, _: ablation.effects(scene, choices).quantity(scene.numbers),
            "mattered": lambda scene, _: words.effects(scene, choices).quantity(scene.numbers),
            "saliency": lambda scene, name: words.saliency(scene, choices, name),
            "patches": patches,
            "estimated": estimated,
            **dict.fromkeys(("aim", "readout", "written", "credit", "credits"), attributed),
        },
    )
