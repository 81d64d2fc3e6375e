"""The by-hand model's backward pass and one update, and the worksheet for those."""

from transformer.analysis import PROBABILITIES, call
from transformer.analysis.derived_gradients import Backward
from transformer.analysis.descent import Descent
from transformer.analysis.explain.chain_rule import via
from transformer.analysis.numbers import RECIPES, Numbers
from transformer.by_hand.backward_worksheet import RATE, backward_worksheet
from transformer.by_hand.tutorial import VOCABULARY
from transformer.errors import InputError
from transformer.scene.scene import Scene
from transformer.text import quoted
from transformer.views.by_hand.backward_equations import BackwardEquations
from transformer.views.by_hand.equations import Matrix, with_prefix
from transformer.views.by_hand.forward import read_only
from transformer.views.components import Description, controls, describe, tables


def place(scene: Scene) -> Description:
    """The round whose guess is corrected, by the last word that the decoder has read in it."""
    return controls.select(
        "Correct the guess after", "token", scene.token, dict(enumerate(scene.labels))
    )


def right_word(numbers: Numbers) -> Description:
    _, answer = numbers.backward.target
    return controls.select("The right word", "hand_right", VOCABULARY[answer], VOCABULARY)


def after_the_update(numbers: Numbers) -> Numbers | None:
    """The pass after one step of gradient descent, which a model with parts off cannot take."""
    try:
        return numbers.other("stepped", numbers.backward.rate())
    except InputError:
        return None


def outcome(numbers: Numbers) -> Description:
    position, answer = numbers.backward.target
    loss, stepped = call("loss", answer), after_the_update(numbers)
    after = tables.traced(stepped, loss, position, 0) if stepped else "not with parts off"
    chance = tables.traced(numbers, PROBABILITIES, position, answer)
    return tables.facts(
        (chance, f"the probability that the model gave to {quoted(VOCABULARY[answer])}"),
        (tables.traced(numbers, loss, position, 0), "the loss: 0 only if that probability is 1"),
        (after, "the real new loss, once the cards below have corrected the weights"),
    )


def forecast(numbers: Numbers) -> Description:
    promised = tables.traced(numbers, call("promised", numbers.backward.rate()), 0)
    return tables.facts(
        (tables.traced(numbers, "grad_norm()", 0), "the size of all the gradients together"),
        (promised, "the gradients’ rough forecast of the loss after this update"),
    )


def from_the_loss(numbers: Numbers) -> Description:
    writer, rate = BackwardEquations(numbers), numbers.backward.rate()
    written = [*writer.write(["logits"]), writer.update(rate)]
    probabilities = written[0].items[0]
    assert isinstance(probabilities, Matrix)
    probabilities.marked = [(0, numbers.backward.target[1])]
    written[0].text += " SOS and EOS mark a sentence’s start and end."
    return read_only("back-logits", written)


def through_layer(numbers: Numbers, stack: str, layer: int, id_prefix: str) -> Description:
    names = [entry.name for entry in numbers.trace.select(stack=stack, layer=layer)]
    written = with_prefix(id_prefix, BackwardEquations(numbers).write(names))
    return read_only(f"back-through-{stack}-{layer}", written)


def printable(scene: Scene, seed: int) -> Description:
    gradients = scene.trace.remember(("backward sheet", seed), lambda: backward_worksheet(seed))
    numbers, network = Numbers(gradients.trace), gradients.trace.network
    numbers.backward = Backward(Descent(gradients), lambda: RATE, lambda _, work: work(network))
    numbers.recipes = RECIPES | {"via": via}
    writer = BackwardEquations(numbers)
    return describe(
        "worksheet",
        id="worksheet",
        title="One backward pass by hand",
        instructions=(
            "A layer with no norms has read “hello world”, and should have said “hola”. ∂ before a "
            "name is its gradient: how fast the loss would rise if that number rose. Fill in the "
            "boxes in order; every answer is a multiple of 0.25. The skip is a residual addition, "
            "which hands its gradient back unchanged. A masked score has no gradient."
        ),
        seed=seed,
        equations=[*writer.write(gradients.names[:-1]), writer.update(RATE)],
        powers=[],
    )
