"""What the Positions page says about its pictures."""

import math

from transformer.scene.scene import Scene
from transformer.text import quoted
from transformer.views.common.phrases import figure
from transformer.views.components import Caption, Picture
from transformer.views.positions import pictures
from transformer.views.positions.choices import PositionChoices

WHY = (
    "Tokens read one another by attention, which compares their vectors (lists of numbers) and "
    "takes no notice of where they stand. Without help, “dog bites man” and “man bites dog” would "
    "look much alike, so the model has to be told each token’s position."
)
SINUSOIDS = (
    "The first Transformer, in 2017, added fixed waves called sinusoids. Like the hands of a "
    "clock, the fast ones tell neighbours apart, and the slow ones tell near from far. Slowness, "
    "which the formula calls the base, says how slow the last ones are."
)
SCORES = (
    "To read, a token matches its query (a vector that says what it looks for) with each token’s "
    "key (what that one can be found by). The better they match, the higher their score."
)
ROTARY = (
    "Rotary positions, or RoPE, take the numbers of a query or a key two at a time, as a point on "
    "a dial, and turn it further at each position. Each pair turns at its own speed."
)
OWN_GUIDES = {
    "learned": "This model keeps a table with a row for each position. It starts at random, and "
    "training fills it in, often with slow waves. Position 0 tends to be unlike the rest.",
    "sinusoidal": "This model adds the same kind of waves, with its own vector size.",
    "rotary": f"{SCORES} {ROTARY}",
    "relative": f"{SCORES} In this model, each head (one attention unit) adds a learned bonus to "
    "that score, which depends only on how far apart the two tokens are.",
}
SCHEMES = {
    "learned": "Learned: training finds a vector for each position, which is added to the "
    "token’s. GPT-2 and BERT do this.",
    "sinusoidal": "Sinusoidal: fixed waves are added to the token’s vector, as in the first "
    "Transformer. Nothing is learned.",
    "rotary": "Rotary: before two tokens are matched, their vectors are turned by their "
    "positions. Llama does this.",
    "relative": "Relative: when two tokens are matched, their score gets a bonus for how far "
    "apart they are. T5 does this.",
}
COLOURS = "Orange is positive, and teal is negative."


def _stands(scene: Scene) -> str:
    return f"{scene.token_name} stands at position {scene.token}"


def _what_it_gets(scene: Scene) -> str:
    """How this model tells the chosen token's position."""
    stands = _stands(scene)
    return {
        "learned": f"{stands}, so that position’s learned vector is added to the token’s own.",
        "sinusoidal": f"{stands}, so that position’s row of waves is added to its vector.",
        "rotary": f"{stands}, so its vectors are turned by that position’s angles.",
        "relative": f"{stands}, but all that counts is its distance from each token that it reads.",
        "none": f"{stands}, but this model is never told so.",
    }[scene.config.positions]


def _worked_sinusoid(scene: Scene) -> str:
    at = scene.token
    return (
        f"In the sinusoidal table, dimension 0 is the sine of the position, and dimension 1 is its "
        f"cosine. {_stands(scene)}, so its row begins with sin({at}) = {figure(math.sin(at), 2)} "
        f"and cos({at}) = {figure(math.cos(at), 2)}. Later dimensions divide the position by ever "
        "larger numbers first."
    )


def tables(scene: Scene) -> Caption:
    scheme = scene.config.positions
    left = {
        "learned": "The middle is this model’s table, with a row for each position. On the left, "
        "its liveliest columns are sorted to bring out any waves.",
        "sinusoidal": "Each row is the vector (list of numbers) for one position.",
        "rotary": "On the left, each row is a position, and each column is a pair of numbers "
        "that turns at its own speed. The colour is the cosine of its angle.",
        "relative": "On the left, each row is a distance (negative is earlier in the text), and "
        "each column is a head, one of the model’s attention units.",
    }[scheme]
    return Caption(
        finding=f"A model has to be told the order of its tokens. {_what_it_gets(scene)}",
        reading=f"{left} On the right, for comparison, are the fixed waves of the first "
        f"Transformer. {COLOURS}",
        to_try="Lower Slowness, and watch the waves on the right speed up.",
        guide=[WHY, OWN_GUIDES[scheme], SINUSOIDS],
        example=_worked_sinusoid(scene),
    )


def _beyond(scene: Scene, drawn: Picture) -> str:
    """What to say if the chosen token's position is not drawn, or else ""."""
    last = len(drawn.values) - 1
    if scene.token <= last:
        return ""
    return f"{_stands(scene)}, and the pictures end at {last}. Raise Length to see that far."


def _point_on_curve(scene: Scene, own: Picture, sinusoid: Picture, dimension: int) -> str:
    column = min(dimension, own.values.shape[1] - 1)
    curve = f"{own.columns.title} {column}"
    if own.rows.ticks:
        best = int(own.values[:, column].argmax())
        distance = own.rows.ticks[best]
        side = "after" if distance > 0 else "before"
        where = f"a token {abs(distance)} {side} it" if distance else "itself"
        return (
            f"When {scene.token_name} reads other tokens, {curve} gives its largest bonus, "
            f"{figure(own.values[best, column])}, to {where}."
        )
    if beyond := _beyond(scene, own):
        return beyond
    other = min(dimension, sinusoid.values.shape[1] - 1)
    return (
        f"Together, the heights of many curves identify a position. {_stands(scene)}, where "
        f"{curve} is {figure(own.values[scene.token, column], 2)} above, and "
        f"dimension {other} is {figure(sinusoid.values[scene.token, other], 2)} below."
    )


def waves(scene: Scene, own: Picture, sinusoid: Picture, dimension: int) -> Caption:
    scheme = scene.config.positions
    upper = {
        "learned": "follows one number of this model’s position vector along the text. Many are "
        "nearly flat, so the three that move most are drawn too",
        "sinusoidal": "follows one number of this model’s position vector along the text",
        "rotary": "follows one pair of numbers as this model turns it, position by position",
        "relative": "is the bonus that one head (attention unit) gives for each distance",
    }[scheme]
    return Caption(
        finding=_point_on_curve(scene, own, sinusoid, dimension),
        reading=f"Above, each curve {upper}. Below are the fixed waves of the first Transformer.",
        to_try="Raise Dimension, and watch the purple wave in the lower chart slow down.",
        guide=[WHY, OWN_GUIDES[scheme], SINUSOIDS],
        example=_worked_sinusoid(scene),
    )


def _near_and_far(scene: Scene, cosines: Picture) -> str:
    if beyond := _beyond(scene, cosines):
        return beyond
    at, last = scene.token, len(cosines.values) - 1
    near = at + 1 if at < last else max(at - 1, 0)
    far = last if at <= last / 2 else 0
    beside, away = (round(float(cosines.values[at, other]), 3) for other in (near, far))
    told = (
        f"{_stands(scene)}, whose vector has a similarity of {figure(beside)} with position {near}"
    )
    if far == near:
        return f"{told}."
    moral = (
        "the nearer one is more alike"
        if beside > away + 0.1
        else "the nearer one is hardly more alike, if at all"
    )
    return f"{told} and {figure(away)} with position {far}. So here {moral}."


def _favoured_token(scene: Scene, bias: Picture) -> str:
    row = bias.values[bias.rows.places.index(scene.token)]
    places = list(bias.columns.places)
    if scene.config.is_causal(scene.stack):  # it cannot read the later ones
        row = row[: places.index(scene.token) + 1]
    best = places[int(row.argmax())]
    whom = f"{quoted(scene.labels[best])}, {abs(best - scene.token)} away"
    return (
        f"When {scene.token_name} reads the text, head {scene.head} gives its largest bonus, "
        f"{figure(row.max())}, to {'the token itself' if best == scene.token else whom}. Only "
        "their distance decides that."
    )


def _same_score(scene: Scene, scores: Picture) -> str:
    who = "This model gives" if scene.config.positions == "rotary" else "Other models give"
    last = len(scores.values) - 1
    moved = f", and the same at {last} and {last - 1}" if last > 1 else ""
    return (
        f"{who} word order by turning vectors, so only distance counts: {scene.token_name} "
        f"scores {figure(scores.values[1, 0], 2)} with itself at positions 1 and 0{moved}."
    )


def similarity(scene: Scene, own: Picture) -> Caption:
    scheme = scene.config.positions
    compares = (
        "compares the vectors of two positions: 1 means that they point the same way, and 0 that "
        "they are unrelated"
    )
    if scheme == "rotary":
        finding = _same_score(scene, own)
        left = "On the left, a cell is how well a token’s query and key vectors match."
    elif scheme == "relative":
        finding = _favoured_token(scene, own)
        left = "On the left, a cell is the bonus when its row’s token reads its column’s."
    else:
        finding, left = _near_and_far(scene, own), ""
    cell = f"{left} On the right, each cell" if left else "Each cell"
    return Caption(
        finding=finding,
        reading=f"{cell} {compares}. Bands along the diagonal mean that only distance matters.",
        to_try="Lower Slowness, and watch the band on the right get narrower.",
        guide=[WHY, OWN_GUIDES[scheme], SINUSOIDS],
        example="Positions 10 and 12 are two apart, and so are 50 and 52. In the right-hand "
        "picture, both pairs have the same similarity, so they lie on one diagonal band. A model "
        "can then learn “two tokens back” once, and use it anywhere.",
    )


def schemes(scene: Scene) -> Caption:
    own = scene.config.positions
    uses = f"uses the {own} one" if own in SCHEMES else "uses none of them"
    return Caption(
        finding=f"Of four ways to give word order, this model {uses}. {_what_it_gets(scene)}",
        reading="Each picture is one way, with a row for each position, or in the last for each "
        "distance. The first two change a token’s vector (its list of numbers) once, at the start. "
        f"The others act in every layer. {COLOURS}",
        to_try="Lower Slowness, and watch the sinusoidal waves speed up.",
        guide=[WHY, SINUSOIDS, f"{SCORES} {ROTARY}"],
        example=_worked_sinusoid(scene),
    )


def rotation(scene: Scene, choices: PositionChoices, scores: Picture) -> Caption:
    last_pair = pictures.pair_of(scene, choices) == scene.config.d_rotary // 2 - 1
    return Caption(
        finding=_same_score(scene, scores),
        reading="A query is what a token looks for, and a key is what it is found by. On the "
        "left, two numbers of each turn like a clock’s hand as the position grows. On the right "
        "is their score (how well they match), equal along each diagonal.",
        to_try="Move Pair to the left, and watch the hands turn faster."
        if last_pair
        else "Raise Pair, and watch the hands turn more slowly.",
        guide=[WHY, SCORES, ROTARY],
        example="Suppose that a pair turns 10° at each position. A query at position 5 and a key "
        "at 3 are turned by 50° and 30°, which differ by 20°. At 15 and 13 they are turned by 150° "
        "and 130°, which again differ by 20°. So they match just as well.",
    )
