"""Let a cell's address refer to another forward pass, such as `unbroken(logits)`.

The passes here serve every page. A page adds those that follow from its own choices: see
`ScenePage.addresses`.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from transformer.analysis import lens
from transformer.analysis.explain.chain_rule import via
from transformer.analysis.numbers import RECIPES, Numbers
from transformer.analysis.quantity import Quantity
from transformer.errors import InputError
from transformer.scene import loss, rounded_weights, teaching
from transformer.scene.models import LoadedModel
from transformer.scene.scene import Scene
from transformer.trace import Inputs, Objective


def other_pass(
    scene: Scene, loaded: LoadedModel, inputs: Inputs, where: str, own_weights: bool = False
) -> Numbers:
    """Run a model on these inputs. `where` names the pass in explanations."""
    numbers = Numbers(loaded.trace(inputs), where)
    numbers.has_own_weights = own_weights
    return with_addresses(replace(scene, loaded=loaded, numbers=numbers)).numbers


def unbroken(scene: Scene) -> Numbers:
    return other_pass(scene, scene.loaded.unbroken, scene.trace.inputs, "With every part in place")


def before(scene: Scene) -> Numbers:
    return other_pass(scene, scene.loaded.unablated, scene.trace.inputs, "With every head on")


def in_round(scene: Scene, number: str) -> Numbers:
    """The pass in which the decoder has read only what was written before this round."""
    inputs = scene.trace.inputs
    read = inputs.target_ids[: range(len(inputs.target_ids))[int(number)] + 1]
    return other_pass(scene, scene.loaded, Inputs(inputs.ids, read), f"In round {number}")


def stopped_after(scene: Scene, depth: str) -> Numbers:
    return lens.stopped_after(scene.trace, scene.lens_logits, depth)


def base(scene: Scene) -> Numbers:
    """The same tokens, read by the model that this one was tuned from."""
    name, library = scene.loaded.source.base, scene.loaded.models
    if name not in library.on_disk():
        raise InputError("This model has no base model on this computer.")
    loaded = library.load(name)
    return other_pass(scene, loaded, scene.trace.inputs, "In the base model", own_weights=True)


def untaught(scene: Scene) -> Numbers:
    loaded = loss.with_tokenizer_of(scene, scene.loaded.untaught)
    return other_pass(scene, loaded, scene.trace.inputs, "Before any step", own_weights=True)


def stepped(scene: Scene, rate: str) -> Numbers:
    """The pass after one more step of gradient descent, at this learning rate."""
    taught = teaching.taught(scene.loaded.untaught, loss.next_steps(scene, float(rate)))
    loaded, where = loss.with_tokenizer_of(scene, taught), f"After a step at a rate of {rate}"
    return other_pass(scene, loaded, scene.trace.inputs, where, own_weights=True)


def toward(scene: Scene, *goal: str) -> Numbers:
    """The same pass, with the gradients of an investigation's score in place of the loss's.

    `goal` is a position, the answer's token id and, optionally, a rival's.
    """
    sizes = (scene.numbers["logits"].shape[0], *[scene.config.n_outputs] * 2)
    position, answer, *rival = (range(n)[int(at)] for n, at in zip(sizes, goal, strict=False))
    numbers = Numbers(scene.trace, "Going back from the score", shared=scene.trace)
    objective = Objective((position,), (answer,), *rival)
    return with_addresses(replace(scene, numbers=numbers, objective=objective)).numbers


PASSES: dict[str, Callable[..., Numbers]] = {
    "unbroken": unbroken,
    "before": before,
    "round": in_round,
    "lens": stopped_after,
    "base": base,
    "untaught": untaught,
    "stepped": stepped,
    "toward": toward,
}


def with_addresses(scene: Scene) -> Scene:
    """Tell the scene's numbers, in place, how to compute the other passes and quantities."""

    def recipe(make: Callable[..., Quantity], _: Numbers, *arguments: str) -> Quantity:
        return make(scene, *arguments)

    numbers, passes = scene.numbers, {**PASSES, **scene.addresses.passes}
    numbers.model_title = scene.loaded.full_title
    numbers.backpropagate = partial(loss.backward_of, scene)
    numbers.passes = {function: partial(make, scene) for function, make in passes.items()}
    quantities = {**rounded_weights.QUANTITIES, **scene.addresses.quantities}
    if scene.loaded.rounding:
        quantities["weight"] = rounded_weights.weight
    numbers.recipes = {**RECIPES, "via": via} | {
        function: partial(recipe, make) for function, make in quantities.items()
    }
    return scene
