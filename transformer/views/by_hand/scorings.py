"""Four ways to score the same queries and keys, on a smaller input and on the tutorial's own."""

from transformer.analysis import Numbers, call
from transformer.scene.scene import Scene
from transformer.trace import record_again
from transformer.trace.intervention import Intervention
from transformer.views.by_hand.equations import Equation, Equations, Items, mark_result, with_prefix
from transformer.views.by_hand.forward import read_only
from transformer.views.common.phrases import figure, listing
from transformer.views.components import Description

# What is done to a query and a key, in a few words for the arrow and in full for the card.
SCORINGS = {
    "dot": (
        "multiply, add",
        "Multiply a query (what a word looks for) by a key (what one offers), and add up.",
    ),
    "scaled": (
        "then divide",
        "The same, divided by the square root of how many numbers a key has. Transformers use this "
        "one, so that long keys do not give huge scores.",
    ),
    "cosine": (
        "compare angles",
        "The dot product, divided by the lengths of the query and the key. Only their directions "
        "count, so every score lies between −1 and 1.",
    ),
    "additive": (
        "small network",
        "An older way. The query and the key each go through extra weights (random here), and are "
        "added and boiled down to one score. Click a score to see how.",
    ),
}


def shrunk(scene: Scene, size: str) -> Numbers:
    """The pass in which the encoder's input, and so its first queries and keys, are scaled.

    The tutorial's own are so large that softmax gives one word everything, divided by √d_k or not.
    """
    factor, why = float(size), f"The input is multiplied by {size}, as Input size says."
    scaled = Intervention("encoder.0.resid_pre", None, lambda vectors: vectors * factor, why)
    trace = scene.loaded.compute(
        ("shrunk", scene.trace.inputs, size), lambda on: record_again(scene.trace.using(on), scaled)
    )
    return Numbers(trace, f"With the input multiplied by {size}")


def scores_name(how: str) -> str:
    return call("scored", how, "encoder.0.attn.scores")


def _softmax_rule(numbers: Numbers, head: int) -> str:
    """How the first row of dot products becomes shares."""
    powers = numbers[scores_name("dot")].read(head, 0).double().exp()
    row = (
        f" (the top row’s become {listing([*map(figure, powers)])})"
        if powers.isfinite().all()
        else ""
    )
    return f"Softmax raises e (2.718) to each score{row}, then divides by the total."


def four_ways(numbers: Numbers, head: int, id_prefix: str = "") -> Description:
    """One head of the first encoder layer, scored in each way."""
    writer = Equations(numbers)
    q = writer.matrix("encoder.0.attn.q", "none", head, title="Q (queries)")
    k = writer.matrix("encoder.0.attn.k", "none", head, title="K (keys)")
    written = []
    for how, (action, text) in SCORINGS.items():
        name = scores_name(how)
        scores = writer.matrix(name, "result", head, title="Scores")
        weights = writer.matrix(call("softmax", name), "none", head, title="Attention")
        title = numbers[name].entry.title
        items: Items = [q, k, f"{action} →", scores, "softmax →", weights]
        rule = f" {_softmax_rule(numbers, head)}" if how == "dot" else ""
        written.append(Equation(f"{how}-scores", title, text + rule, items))
    # The caption compares the first word's largest share under the two kinds of dot product.
    key = int(numbers[call("softmax", scores_name("dot"))].read(head, 0).argmax())
    for equation in written[:2]:
        mark_result(equation, (0, key))
    return read_only(f"{id_prefix}scorings", with_prefix(id_prefix, written))
