"""Two sentences side by side: their attention, their predictions and their vectors."""

import contextlib

import torch

from transformer.analysis import PROBABILITIES, Cell, Numbers, call, default_position
from transformer.analysis.lens import streams
from transformer.analysis.pairs import Pair
from transformer.errors import InputError
from transformer.generation import Sampling
from transformer.scene import prompt
from transformer.scene.addresses import other_pass
from transformer.scene.scene import Scene, window
from transformer.scene.selection import Suggestion, token_choice
from transformer.text import visible
from transformer.trace import Inputs
from transformer.views.common.probabilities import probability_table, where
from transformer.views.common.selected import batched_figure
from transformer.views.common.suggestions import hardest_step
from transformer.views.components import (
    CannotShow,
    Description,
    Views,
    act,
    button,
    charts,
    choose,
    controls,
    describe,
    picture,
    tables,
)
from transformer.views.components.shared_scales import share_scale
from transformer.views.investigate import depths, second_text
from transformer.views.investigate.choices import InvestigateChoices
from transformer.views.investigate.questions import asks_about_output, example_button

TOOLS = {
    "attention": "Attention",
    "predictions": "Predictions",
    "vector": "One word",
    "patching": "Patching",
}
MAX_CELLS, MAX_GUESSES = 32, 16


def in_second_sentence(scene: Scene, choices: InvestigateChoices) -> Numbers:
    text = second_text.in_use(scene, choices)
    ids = prompt.source_inputs(scene.loaded, text, scene.choices.language, []).ids
    # An encoder-decoder's decoder is given the same tokens for both, so that they can be compared.
    inputs = Inputs(ids, scene.trace.inputs.target_ids)
    return other_pass(scene, scene.loaded, inputs, "In the second sentence")


def second_sentence(scene: Scene, choices: InvestigateChoices, *more: Description) -> Description:
    field = controls.text("Second sentence", "second", choices.second)
    field |= {"placeholder": second_text.suggested(scene)}
    text, marked = second_text.in_use(scene, choices), token_choice(scene.stack, scene.token)
    swap = choose(text=text, second=scene.choices.text, **marked) | act("sweep")
    swapper = button("Swap the two", swap, disabled=not text) | {"preset": True}
    return controls.row(field, swapper, *more, key="second")


def pair_of(scene: Scene, choices: InvestigateChoices) -> Pair:
    """This ends the tab early if there is no second sentence."""
    if not second_text.in_use(scene, choices):
        tool = "patching" if choices.compare == "patching" else "vector"
        raise CannotShow(
            "A comparison takes a second sentence",
            "Type one above. It tells most when it differs from the first in a single word.",
            button("Start from a copy of the first", choose(second=scene.choices.text)),
            example_button(scene, tool, "Show an example", primary=True),
        )
    return Pair(scene.numbers)


def cut_notes(scene: Scene, choices: InvestigateChoices) -> Views:
    """Say if the second sentence was cut to fit."""
    notes = list[str]()
    if text := second_text.in_use(scene, choices):
        prompt.source_inputs(scene.loaded, text, scene.choices.language, notes)
    yield from (tables.note(f"Second sentence: {note}") for note in notes)


def lined_up(scene: Scene, choices: InvestigateChoices, pair: Pair) -> Description:
    first, second, stack = scene.trace, pair.second.trace, scene.config.first_stack
    can_move = choices.compare in ("attention", "vector")
    part = {} if stack == scene.stack else {"part": stack}

    def column(a: int | None, b: int | None) -> Description:
        is_choice = a is not None and (can_move or stack == scene.stack)
        event = choose(**{f"{stack}_token": a}, **part)
        return {
            "first": None if a is None else visible(first.labels[a]),
            "second": None if b is None else visible(second.labels[b]),
            "differs": a is None or b is None or first.ids[a] != second.ids[b],
            "chosen": stack == scene.stack and a == scene.token,
            "event": event if is_choice else None,
        }

    columns = [column(*places) for places in pair.columns[stack]]
    return describe("aligned", columns=columns, counts=[len(first.ids), len(second.ids)])


def attention(scene: Scene, pair: Pair, height: int) -> Description:
    name, keys = scene.name(scene.selection.sublayer, "pattern"), scene.selection.key_stack

    def drawn(id: str, numbers: Numbers, quantity: str, title: str, around: int) -> picture.Picture:
        _, queries, count = numbers[quantity].shape
        rows, columns = (window(size, around, MAX_CELLS) for size in (queries, count))
        made = picture.matrix(
            numbers, quantity, scene.head, rows=rows, columns=columns, title=title, id=id
        )
        made.rows.chosen = around
        made.rows.title, made.columns.title = "token that reads", "token that is read"
        return picture.with_mask(made, numbers.trace.visible(scene.stack, keys))

    first = drawn("first", pair.first, name, "First sentence", scene.token)
    partner = pair.partners(scene.stack)[scene.token]
    second = drawn(
        "second", pair.second, name, "Second sentence", partner if partner >= 0 else scene.token
    )
    # Its tokens are not the prompt's, so they must not light up the row of tokens above.
    second.rows.stack = second.columns.stack = "second"
    share_scale(first, second)
    difference = drawn(
        "difference", pair.first, call("difference", name), "Difference", scene.token
    )
    difference.scale.unclip()
    lone_queries, lone_keys = (torch.tensor(pair.partners(s)) < 0 for s in (scene.stack, keys))
    if lone_queries.any() or lone_keys.any():
        paired = scene.trace.visible(scene.stack, keys) & ~lone_keys & ~lone_queries[:, None]
        picture.with_mask(difference, paired).hidden_as = "hidden, or in one sentence only"
        if difference.hidden is not None:
            difference.values = difference.values.masked_fill(difference.hidden, 0)
    return picture.row(first, "−", second, "=", difference, height=height)


def most_different_head(scene: Scene, choices: InvestigateChoices) -> dict[str, int]:
    pair, sublayer = Pair(scene.numbers), scene.selection.sublayer
    patterns = scene.trace.select(stack=scene.stack, sublayer=sublayer, step="pattern")
    gaps = [pair.minus(entry.name).nan_to_num().square().sum(dim=(1, 2)) for entry in patterns]
    layer, head = divmod(int(torch.stack(gaps).argmax()), scene.config.n_heads)
    return {"layer": layer, "head": head, "most_different": True}


ACTIONS = {"most_different": most_different_head}


def best_guesses(scene: Scene, pair: Pair, height: int) -> Description:
    columns = [(a, b) for a, b in pair.columns[scene.stack] if a is not None and b is not None]
    near = min(range(len(columns)), key=lambda at: abs(columns[at][0] - scene.token))
    columns = [columns[at] for at in window(len(columns), near, MAX_GUESSES)]

    def guesses(numbers: Numbers, places: list[int]) -> list[list[Description]]:
        trace, span = numbers.trace, slice(places[0], places[-1] + 1)
        chances, tokens = scene.loaded.compute(
            ("best", trace.inputs, span.start, span.stop),
            lambda on: [*Sampling().probabilities(trace.using(on).logits_at(span)).max(dim=-1)],
        )

        def guess(at: int, token: int, chance: float) -> list[Description]:
            cell = numbers.cell(PROBABILITIES, at, token)
            return [
                tables.token(trace.labels_of(scene.stack)[at]),
                tables.token(scene.trace.output_label(token)),
                batched_figure(scene, chance, cell),
            ]

        offsets = [at - span.start for at in places]
        return [*map(guess, places, tokens[offsets].tolist(), chances[offsets].tolist())]

    firsts = guesses(pair.first, [a for a, _ in columns])
    seconds = guesses(pair.second, [b for _, b in columns])
    rows = [
        tables.row(*first, *second, faded=first[1] == second[1], chosen=a == scene.token)
        for (a, _), first, second in zip(columns, firsts, seconds, strict=True)
    ]
    headers = ["first", "guess", "probability", "second", "guess", "probability"]
    return tables.table(
        "best-guesses",
        "The best guess at each token (faded where they agree)",
        headers,
        rows,
        height,
        saved_as=[
            f"{sentence} {column}"
            for sentence in ("first", "second")
            for column in ("token", "guess", "probability")
        ],
    )


def places_predicted(scene: Scene, pair: Pair) -> tuple[int, int]:
    """The position in each sentence whose guesses are compared."""
    if scene.config.labelled == "each":
        return scene.token, pair.partner(scene.stack, scene.token)
    # A whole text's label is read at one place, whichever token is chosen.
    return pair.first.trace.answer_position, pair.second.trace.answer_position


def predictions(scene: Scene, pair: Pair, height: int) -> Description:
    first, second = places_predicted(scene, pair)
    sides = {"first": (pair.first, first), "second": (pair.second, second)}
    return probability_table(
        "probabilities", scene, f"Probabilities {where(scene)}", sides, [], height
    )


def likeness_cells(scene: Scene) -> dict[str, Cell]:
    """By depth, the cosine between the chosen token's two vectors."""
    names = streams(scene.config, scene.stack)
    return {depth: Cell(call("likeness", name), (scene.token,)) for depth, name in names.items()}


def likeness(scene: Scene, pair: Pair, height: int) -> Description:
    there, cells = pair.partner(scene.stack, scene.token), likeness_cells(scene)
    curve = depths.curve(scene.numbers, "cosine", cells, charts.ACCENT)
    x = depths.axis("after layer", [*cells])
    words = (scene.labels[scene.token], pair.second.trace.labels_of(scene.stack)[there])
    title = "How alike {} and {} are, layer by layer".format(*map(charts.plain, words))
    return charts.chart("likeness", title, [curve], x, "similarity (cosine)", height)


def vectors(scene: Scene, pair: Pair, height: int) -> Description:
    name, there = scene.name("", "resid_post"), pair.partner(scene.stack, scene.token)
    numbers, when = scene.numbers, f"after layer {scene.layer}"
    vectors = [
        picture.vector(
            numbers,
            name,
            scene.token,
            title=f"Its vector in the first sentence, {when}",
            id="first",
        ),
        picture.vector(pair.second, name, there, title="Its vector in the second", id="second"),
        picture.vector(
            numbers,
            call("difference", name),
            scene.token,
            title="First minus second",
            id="difference",
        ),
    ]
    share_scale(*vectors)
    return picture.stack(*vectors, height=(height - 12) // 3)


def _telling_step(scene: Scene, choices: InvestigateChoices) -> int:
    """The step of a translation to ask about. The last only says that the sentence is over.

    It is the first at which a second sentence changes the guess, or else the hardest.
    """
    if scene.choices.view == "compare" and not choices.second_model:
        with contextlib.suppress(InputError):  # the page says what is wrong with the second
            passes = (scene.trace, scene.numbers.other("second").trace)
            first, second = (each.logits_at(slice(0, MAX_GUESSES)).argmax(-1) for each in passes)
            if (first != second).any():
                return int((first != second).nonzero()[0])
    return hardest_step(scene, choices).tokens["decoder"]


def suggest(scene: Scene, choices: InvestigateChoices) -> Suggestion:
    """Suggest a token that has a useful prediction, and a partner in the second sentence."""
    shared, token = scene.choices, default_position(scene.trace, scene.stack)
    is_about_a_step = asks_about_output(shared, choices) or choices.compare == "vector"
    is_translation = is_about_a_step and scene.config.has_cross_attention
    needs_partner = shared.view == "compare" and choices.compare in ("predictions", "vector")
    if needs_partner and second_text.in_use(scene, choices):
        with contextlib.suppress(InputError):  # the page says what is wrong with the second
            partners = Pair(scene.numbers).partners(scene.stack)
            if partners[token] < 0:
                token = max(at for at, partner in enumerate(partners) if partner >= 0)
    purpose = (is_translation, shared.view == "compare", needs_partner, choices.second)
    step = {"decoder": _telling_step(scene, choices)} if is_translation else {}
    return Suggestion({scene.stack: token} | step, purpose=purpose)
