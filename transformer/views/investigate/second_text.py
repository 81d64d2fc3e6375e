"""The second sentence of a comparison: the visitor's, or else a slight change to the first."""

import re
from itertools import pairwise

from transformer.scene.scene import Scene
from transformer.text.excerpts import shortened
from transformer.views.components import Description, button, choose, notice, notices
from transformer.views.investigate.choices import InvestigateChoices

# Each pair is two words of one kind. The texts that the app opens on all have one of these.
COUNTERPARTS = {"Italy": "France", "France": "Italy", "car": "house", "cat": "dog", "not": "now"}
MAX_QUOTED = 60


def suggested(scene: Scene) -> str:
    """The prompt with one word replaced, or two swapped. It is empty if neither can be done."""
    source = scene.loaded.source
    pieces = re.split(r"(\s+|[.,;:!?])", scene.choices.text)
    places = [at for at, piece in enumerate(pieces) if piece.isalnum()]
    known = [at for at in places if pieces[at] in COUNTERPARTS]
    if known and not (source.is_seeded or source.examples):  # those may lack the other word
        pieces[known[-1]] = COUNTERPARTS[pieces[known[-1]]]
        return "".join(pieces)
    # The first word moves last, since a space before it would make it another token.
    for left, right in (*pairwise(places[1:]), *pairwise(places[:2])):
        if pieces[left] != pieces[right]:
            pieces[left], pieces[right] = pieces[right], pieces[left]
            return "".join(pieces)
    return ""


def in_use(scene: Scene, choices: InvestigateChoices) -> str:
    return choices.second if choices.second.strip() else suggested(scene)


def way_back(scene: Scene, choices: InvestigateChoices) -> Description | None:
    """Offer the sentence that the visitor typed, while an example's stands in its place."""
    own = choices.own_second
    if not own.strip() or own in (choices.second, scene.choices.text) or scene.choices.lesson:
        return None
    shown = shortened(own, MAX_QUOTED)
    back, dismiss = choose(second=own), choose(own_second="")
    text = f"Your own second sentence, “{shown}”, is set aside."
    return notices(notice(text, button("Bring it back", back), button("Dismiss", dismiss)))
