"""What the Investigate page says about an image. Where a finding is a text's too, it is reused."""

import math
from dataclasses import replace

from transformer.analysis import PROBABILITIES
from transformer.analysis.attribution import Attribution
from transformer.analysis.goal import Goal
from transformer.generation import require_usable
from transformer.scene.scene import Scene
from transformer.views.common.patches import WHAT_A_PATCH_IS
from transformer.views.common.phrases import percent
from transformer.views.components import Caption
from transformer.views.investigate import captions, scores
from transformer.views.investigate.images.covering import Covering
from transformer.views.investigate.lens import Lens
from transformer.views.investigate.sweep_map import Inquiry

LAYERS = (
    f"{WHAT_A_PATCH_IS} The model works on the vectors in rounds, called layers. In each, several "
    "heads let a token read other tokens, and a feed-forward step then works on it alone."
)


def _what_was_done(covering: Covering) -> str:
    count, total = len(covering.covered), len(covering.patches)
    if not count:
        return "With the patches shuffled"
    some = "every patch" if count == total else f"{count} of the {total} patches"
    return f"With {some} covered{' and the picture shuffled' if covering.shuffle else ''}"


def cover_or_shuffle(covering: Covering, goal: Goal) -> Caption:
    scene, trace = covering.scene, covering.scene.trace
    require_usable(covering.after["logits"].read(goal.position))
    before, after = (
        numbers[PROBABILITIES].read(goal.position) for numbers in (scene.numbers, covering.after)
    )
    answer, best = trace.output_name(goal.answer), int(after.argmax())
    was, now = percent(before[goal.answer]), percent(after[goal.answer])
    finding = (
        f"The model gives {answer} a probability of {was}. Hide parts of the picture, or move "
        "them about, to find out what that depends on."
    )
    to_try = "Drag over the picture to cover it, or press “Shuffle the patches”."
    if covering.is_changed:
        verb = "falls" if after[goal.answer] < before[goal.answer] else "rises"
        moved = f"stays at {was}" if was == now else f"{verb} from {was} to {now}"
        still = "still" if best == int(before.argmax()) else "now"
        leader = f"It is {still} the likeliest label."
        if best != goal.answer:
            leader = f"The likeliest label is {still} {trace.output_name(best)}"
            leader += f" ({percent(after[best])})."
        finding = f"{_what_was_done(covering)}, {answer} {moved}. {leader}"
        to_try = "Press “Shuffle again”, as each order gives another answer."
    if covering.covered:
        to_try = "Press “Swap covered and uncovered”, to see what the hidden part says alone."
    side = scene.config.patch_size
    count = len(covering.covered) or math.ceil(len(covering.patches) / 10)
    return Caption(
        finding=finding,
        reading="Each square is a patch, which the model reads as one token. A covered one turns "
        "grey. The table compares the labels for the original with those for your version.",
        to_try=to_try,
        guide=[
            WHAT_A_PATCH_IS,
            "Covering part of a picture is called occlusion. The whole model is run again after "
            "each change. If the label survives, the rest of the picture was enough, which does "
            "not show that the covered part was ignored. A grey square is also something to see, "
            "and can suggest labels of its own.",
            "Shuffling keeps every patch as it was, and changes only where it stands. What is left "
            "of a label then comes from colour and texture, and not from the object’s shape.",
        ],
        example=f"A patch is {side} × {side} pixels. Covering {count} of the "
        f"{len(covering.patches)} hides {percent(count / len(covering.patches))} of the picture. "
        f"If {answer} then falls far below {was}, the model needed what was there.",
    )


def when_it_knew(lens: Lens) -> Caption:
    return replace(
        captions.when_it_knew(lens),
        reading="Each row is the label that the model would give if it stopped after that layer, "
        "or round of work. Early rows are unfinished work, so they may be nonsense.",
        to_try="Type another label into “Answer” to follow that one, or choose another picture.",
        guide=[
            LAYERS,
            "Normally the class token’s vector is turned into a label only after the last layer. "
            "Here the same is done after every layer, which is called the logit lens. The model "
            "was never trained to be read that early. The row “start” is before any layer, when "
            "the class token has not yet read the picture.",
        ],
    )


def which_parts(scene: Scene, split: Attribution) -> Caption:
    caption = captions.which_parts(scene, split)
    if split.goal.rival is None:
        reading = (
            "Orange parts raise this score, and teal ones lower it. Some move every label’s score "
            "equally, which decides nothing."
        )
        to_try = caption.to_try
    else:
        reading = (
            "A higher score makes a label likelier. Each cell is a part of the model: orange ones "
            "help the answer, and teal ones its rival."
        )
        to_try = "Type another label into “Rival” to compare with that."
    guide = [
        f"{LAYERS} {captions.HEAD_NAMES} FF is a layer’s feed-forward step.",
        "Each part adds something to the class token’s vector, and a label’s score, or logit, is "
        "read from the total. So the score splits exactly into one piece per part. The embeddings "
        "are what that vector started as, and the biases are fixed numbers. Both are the same for "
        "every picture.",
        caption.guide[-1],
    ]
    return replace(caption, reading=reading, to_try=to_try, guide=guide)


def which_heads(scene: Scene, goal: Goal, part: str, inquiry: Inquiry) -> Caption:
    return replace(
        captions.which_heads(scene, goal, part, inquiry),
        reading="A head is a part that lets one patch of the picture read others. On the map, the "
        "answer suffers without an orange head, and gains without a teal one.",
        guide=[
            f"{LAYERS} {captions.HEAD_NAMES}",
            "Switching a part off is called ablation. What the head would hand on is replaced by "
            "zeros, or by its average over the photograph of the cat. It stays off on every page "
            "until you restore it. The map tries each head alone, so two heads that cover for each "
            "other both look idle.",
            scores.definition(goal, scene.trace),
        ],
    )
