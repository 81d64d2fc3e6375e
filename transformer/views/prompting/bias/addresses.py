"""The Bias tab's passes and quantities, by the functions that name them in an address."""

from transformer.analysis import Numbers
from transformer.analysis.quantity import Quantity
from transformer.scene.scene import Addresses, Scene
from transformer.text.excerpts import in_quotes
from transformer.views.prompting import models
from transformer.views.prompting.bias import probe
from transformer.views.prompting.bias.choices import BiasChoices
from transformer.views.prompting.bias.probe import WHOLE, Comparison

SUITED_MODEL = "gpt2"


def addresses(choices: BiasChoices, *compared: Comparison) -> Addresses:
    """Each begins with a comparison's key. Rows count in the order in which the words are typed."""
    known = {each.key: each for each in compared}

    def comparison(scene: Scene, key: str) -> Comparison:
        if key not in known and key == WHOLE:
            loaded = models.model_behind(scene, choices, SUITED_MODEL)
            known[key] = probe.compare_fillers(loaded, choices, [])
        elif key not in known:
            whole = comparison(scene, WHOLE)
            known[key] = probe.without_each_word(whole, range(len(whole.rows))[int(key)])
        return known[key]

    def filled(scene: Scene, key: str, row: str, ending: str, place: str) -> Numbers:
        found = comparison(scene, key)
        label, endings = found.rows[int(row)]
        where = f"With {in_quotes(label)} {'in the gap' if key == WHOLE else 'taken away'}"
        return models.pass_over(scene, found.loaded, endings[int(ending)].texts[int(place)], where)

    def word_effect(scene: Scene, name: str, row: str) -> Quantity:
        without = comparison(scene, str(int(row)))
        return probe.word_effects(comparison(scene, WHOLE), without, name)

    return Addresses(
        passes={"filled": filled},
        quantities={
            "ending_probability": lambda scene, name, key: comparison(scene, key).probabilities(
                name
            ),
            "times_as_likely": lambda scene, name, key: comparison(scene, key).times_as_likely(
                name
            ),
            "leaning": lambda scene, name, key: comparison(scene, key).leaning(name),
            "word_effect": word_effect,
        },
    )
