"""Activation patching: one value at a time, copied from the second sentence into the first."""

import math

from transformer.analysis import Cell, Numbers, ablation, call
from transformer.analysis.goal import Goal
from transformer.analysis.sweep import Sweep, patch_from
from transformer.errors import InputError
from transformer.scene import loss
from transformer.scene.scene import Scene
from transformer.scene.selection import stack_of
from transformer.trace import HEAD, Axis, Entry, literal, record_again
from transformer.views.common.probabilities import where
from transformer.views.components import CannotShow, Description, controls, tables
from transformer.views.investigate import scores, target
from transformer.views.investigate.ablation import edited_part, part_control
from transformer.views.investigate.choices import InvestigateChoices
from transformer.views.investigate.sweep_map import Map, Survey

SITES = {
    "resid_pre": "its vector, as it enters a layer",
    "attn.out": "what attention adds to it",
    "mlp.out": "what feed-forward adds to it",
}
SHARE = r"\frac{s_{\text{patched}} - s_{\text{first}}}{s_{\text{second}} - s_{\text{first}}}"
SMALLEST_GAP = 1e-3  # below it, a share of the gap would be mostly rounding


def require_equal_lengths(scene: Scene) -> None:
    first, second = len(scene.trace.ids), len(scene.numbers.other("second").trace.ids)
    if first != second:
        raise CannotShow(
            "The sentences differ in length",
            "Patching copies from each position to the same one in the other sentence, so both "
            f"need the same number of tokens. As shown above, the first has {first:,} and the "
            f"second {second:,}. Reword one of them.",
        )
    other = scene.numbers.other("second").trace
    if scene.config.labelled == "last" and other.answer_position != scene.trace.answer_position:
        raise CannotShow(
            "The sentences end in different places",
            "This model reads a text's label at its last token that is not padding, and patching "
            "needs that to be the same position in both. Remove the padding from their ends.",
        )


def _sites(scene: Scene) -> dict[str, str]:
    return {site: words for site, words in SITES.items() if scene.config.mlp or site != "mlp.out"}


def _site(scene: Scene, choices: InvestigateChoices) -> str:
    return choices.patch if choices.patch in _sites(scene) else "resid_pre"


def patched(scene: Scene, place: str) -> Numbers:
    """The pass with one value copied from the second sentence.

    `place` is a tensor's name, a dot, and a head or a position in that tensor.
    """
    name, _, index = place.rpartition(".")
    entry, second = scene.trace.entry(name), scene.numbers.other("second").trace
    if entry.step not in ("z", "out", "resid_pre") or len(second.ids) != len(scene.trace.ids):
        raise ValueError("not a tensor that is patched")
    patch = patch_from(second)(name, int(index))
    trace = scene.loaded.compute(
        (scene.trace.inputs, second.inputs, place),
        lambda on: record_again(scene.trace.using(on), patch),
    )
    return Numbers(trace, f"With {name} patched at {entry.axes[0].title} {index}")


def goal_row(scene: Scene, choices: InvestigateChoices) -> Description:
    site = controls.select("Of a token, copy", "patch", _site(scene, choices), _sites(scene))
    return target.goal_row(scene, choices, "patching", *part_control(scene, choices), site)


def maps(scene: Scene, choices: InvestigateChoices) -> dict[str, Map]:
    goal, other = target.goal_of(scene, choices, "patching"), scene.numbers.other("second")
    (score, at), part = goal.score, edited_part(scene, choices)
    first, second = scene.numbers.value(goal.score), other.value(goal.score)
    words = literal(goal.score_in_words(scene.trace))

    def map_of(by: str, title: str, across: Axis, what: str, names: list[str]) -> Map:
        meaning = f"How far patching {what} moves the {words} towards the second sentence's."
        axes = (Axis("layer"), across)
        return Map(
            f"patching-{by.replace('_', '-')}",
            Sweep(scene.trace, goal, names, patch_from(other.trace)),
            Entry(call("patches", by), title, axes, "share", (), SHARE, meaning, role="output"),
            lambda found: (found - first) / (second - first) + 0.0,  # + 0.0 turns -0 into 0
            lambda layer, index: {
                "patched": Cell(call("patched", f"{names[layer]}.{index}", score), at),
                "first": goal.score,
                "second": other.cell(score, *at),
            },
        )

    stack, attention = stack_of(part), "cross" if part == "cross" else "attn"
    steps = {"attn.out": (attention, "out"), "mlp.out": ("mlp", "out")}
    sublayer, step = steps.get(_site(scene, choices), ("", "resid_pre"))
    sites = [entry.name for entry in scene.trace.select(stack=stack, sublayer=sublayer, step=step)]
    tokens, heads = Axis("token", "tokens", stack), ablation.z_names(scene.config, part)
    return {
        "by_token": map_of(
            "by_token", "Copying one token, in one layer", tokens, "{1} in layer {0}", sites
        ),
        "by_head": map_of("by_head", "Copying one head’s output", HEAD, "head {0}.{1}", heads),
    }


def survey(scene: Scene, choices: InvestigateChoices, goal: Goal) -> Survey:
    (score, at), other = goal.score, scene.numbers.other("second")
    first, second = (tables.traced(numbers, score, *at) for numbers in (scene.numbers, other))
    if not SMALLEST_GAP <= abs(float(first["value"]) - float(second["value"])) < math.inf:
        raise InputError(
            f"The two sentences give the same score {where(scene)}, so there is no "
            "difference to trace. Change a word, or click a token that comes after the change."
        )

    passes = (scene.loaded.key, scene.trace.inputs, other.trace.inputs)
    words = f"The {scores.name_of(goal, scene.trace)} is "
    return Survey(
        (*passes, goal, edited_part(scene, choices), _site(scene, choices)),
        [*maps(scene, choices).values()],
        "No copy has been tried yet.",
        "Every copy was tried.",
        lead=[words, first, " in the first sentence and ", second, " in the second."],
        has_estimates=not loss.obstacle(scene),
    )
