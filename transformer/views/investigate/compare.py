"""Where is the difference? Two sentences side by side."""

import torch

from transformer.analysis.derived_output import PROBABILITIES
from transformer.analysis.lens import streams
from transformer.analysis.numbers import Numbers
from transformer.analysis.pairs import Pair
from transformer.analysis.quantity import Cell
from transformer.text.labels import visible
from transformer.trace.inputs import Inputs
from transformer.trace.trace import Trace
from transformer.ui import charts, controls, picture, prompt, tables
from transformer.ui.bridge import Description, draw
from transformer.ui.controls import act, button, choose
from transformer.ui.library import LIBRARY
from transformer.ui.model_choice import MissingPart
from transformer.ui.screen import Screen, window
from transformer.ui.views.investigate import depths, target
from transformer.ui.views.investigate.questions import example_button

TOOLS = {
    "attention": "Attention",
    "predictions": "Predictions",
    "vector": "One word",
    "patching": "Patching",
}
MOST_CELLS, MOST_GUESSES = 32, 16


def show_second_sentence(screen: Screen, *more: Description) -> None:
    choices = screen.choices
    field = controls.lines("Second sentence", "second", choices.second)
    swap = choose(text=choices.second, second=choices.text, token=choices.token) | act("sweep")
    row = [field, button("Swap the two", swap, disabled=not choices.second), *more]
    draw("controls", key="second", controls=row)


def read_pair(screen: Screen) -> Pair:
    choices, notes = screen.choices, list[str]()
    if not choices.second.strip():
        tool = "patching" if choices.compare == "patching" else "vector"
        buttons = [
            button("Start from a copy of the first", choose(second=choices.text)),
            example_button(screen, tool, "Show an example", primary=True),
        ]
        text = "Type one above. It tells most when it differs from the first in a single word."
        draw("message", title="A comparison takes a second sentence", text=text, buttons=buttons)
        raise MissingPart
    ids = prompt.source_inputs(screen.loaded, choices.second, choices.language, notes).ids
    for note in notes:
        tables.note(f"Second sentence: {note}")
    # An encoder-decoder's decoder is given the same tokens for both, so that they can be compared.
    inputs = Inputs(ids, screen.trace.inputs.target_ids)
    return Pair(screen.numbers, LIBRARY.run(screen.loaded, inputs).trace)


def show_tokens(screen: Screen, pair: Pair) -> None:
    first, second, stack = screen.trace, pair.second.trace, next(iter(screen.config.stacks))
    can_move = screen.choices.compare in ("attention", "vector")

    def column(a: int | None, b: int | None) -> Description:
        is_choice = a is not None and (can_move or stack == screen.stack)
        return {
            "first": None if a is None else visible(first.labels[a]),
            "second": None if b is None else visible(second.labels[b]),
            "differs": a is None or b is None or first.ids[a] != second.ids[b],
            "chosen": stack == screen.stack and a == screen.token,
            "event": choose(token=a, **({} if stack == screen.stack else {"part": stack}))
            if is_choice
            else None,
        }

    columns = [column(*places) for places in pair.columns[stack]]
    draw("aligned", columns=columns, counts=[len(first.ids), len(second.ids)])


def show_attention(screen: Screen, pair: Pair, height: int) -> None:
    kind, keys = ("cross", "encoder") if screen.part == "cross" else ("attn", screen.stack)
    name = screen.name(f"{kind}.pattern")

    def drawn(numbers: Numbers, quantity: str, title: str, around: int) -> picture.Picture:
        _, queries, count = numbers[quantity].shape
        rows, columns = (window(size, around, MOST_CELLS) for size in (queries, count))
        made = picture.matrix(
            numbers, quantity, screen.head, rows=rows, columns=columns, title=title
        )
        made.rows.chosen = around
        return picture.with_mask(made, numbers.trace.visible(screen.stack, keys))

    first = drawn(pair.first, name, f"First, head {screen.layer}.{screen.head}", screen.token)
    partner = pair.partners(screen.stack)[screen.token]
    second = drawn(pair.second, name, "Second", partner if partner >= 0 else screen.token)
    second.name = f"second({name})"
    second.rows.stack = second.columns.stack = "second"  # its tokens are not those of the strip
    difference = drawn(pair.first, pair.difference(name), "Difference", screen.token)
    difference.scale.unclip()
    lone_queries, lone_keys = (torch.tensor(pair.partners(s)) < 0 for s in (screen.stack, keys))
    if lone_queries.any() or lone_keys.any():
        paired = screen.trace.visible(screen.stack, keys) & ~lone_keys & ~lone_queries[:, None]
        picture.with_mask(difference, paired).hidden_as = "no partner, or masked"
        if difference.hidden is not None:
            difference.values = difference.values.masked_fill(difference.hidden, 0)
    picture.show(first, "−", second, "=", difference, height=height)


def go_to_most_different_head(screen: Screen, pair: Pair) -> None:
    kind = "cross" if screen.part == "cross" else "attn"
    names = (f"{screen.stack}.{layer}.{kind}.pattern" for layer in range(screen.depth))
    gaps = [pair.minus(name).nan_to_num().square().sum(dim=(1, 2)) for name in names]
    best = int(torch.stack(gaps).argmax())
    screen.choices.layer, screen.choices.head = divmod(best, screen.config.n_heads)


def show_guesses(screen: Screen, pair: Pair, height: int) -> None:
    columns = [(a, b) for a, b in pair.columns[screen.stack] if a is not None and b is not None]
    near = min(range(len(columns)), key=lambda at: abs(columns[at][0] - screen.token))
    columns = [columns[at] for at in window(len(columns), near, MOST_GUESSES)]

    def guesses(trace: Trace, name: str, places: list[int]) -> list[list[Description]]:
        start, stop = places[0], places[-1] + 1
        chances, tokens = LIBRARY.remembered(
            screen.loaded,
            ("best", trace.inputs, start, stop),
            lambda on: [*trace.using(on).logits_at(slice(start, stop)).softmax(-1).max(-1)],
        )
        return [
            [
                tables.token(trace.labels_of(screen.stack)[at]),
                tables.token(screen.tokenizer.label(token := int(tokens[at - start]))),
                tables.figure(float(chances[at - start]), Cell(name, (at, token))),
            ]
            for at in places
        ]

    firsts = guesses(screen.trace, PROBABILITIES, [a for a, _ in columns])
    seconds = guesses(pair.second.trace, target.probabilities_in("second"), [b for _, b in columns])
    rows = [
        tables.row(*first, *second, faded=first[1] == second[1], chosen=a == screen.token)
        for (a, _), first, second in zip(columns, firsts, seconds, strict=True)
    ]
    headers = ["first", "guess", "probability", "second", "guess", "probability"]
    tables.table("The best guess at each token (faded where they agree)", headers, rows, height)


def show_predictions(screen: Screen, pair: Pair, height: int) -> None:
    sides = {
        "first": (PROBABILITIES, screen.token),
        "second": (target.probabilities_in("second"), pair.partner(screen.stack, screen.token)),
    }
    target.show_side_by_side(screen, f"Probabilities {target.where(screen)}", sides, [], height)


def show_likeness(screen: Screen, pair: Pair, height: int) -> None:
    there, names = pair.partner(screen.stack, screen.token), streams(screen.config, screen.stack)
    cells = {depth: Cell(pair.likeness(name), (screen.token,)) for depth, name in names.items()}
    curve = depths.curve(screen.numbers, "cosine", cells, charts.ACCENT)
    x = depths.axis("after layer", [*names])
    words = (screen.labels[screen.token], pair.second.trace.labels_of(screen.stack)[there])
    title = "How alike {} and {} are, layer by layer".format(*map(charts.plain, words))
    charts.chart("likeness", title, [curve], x, "cosine similarity (1: no difference)", height)


def show_vectors(screen: Screen, pair: Pair, height: int) -> None:
    name, there = screen.name("resid_post"), pair.partner(screen.stack, screen.token)
    numbers, when = screen.numbers, f"after layer {screen.layer}"
    vectors = [
        picture.vector(numbers, name, screen.token, title=f"In the first sentence, {when}"),
        picture.vector(numbers, f"second({name})", there, title="In the second"),
        picture.vector(numbers, pair.difference(name), screen.token, title="First minus second"),
    ]
    picture.share_scale(*vectors)
    picture.show_stacked(*vectors, height=(height - 12) // 3)


def prefer_a_shared_token(screen: Screen, pair: Pair) -> None:
    """Unless the visitor chose a token, settle on one that both sentences have."""
    partners = pair.partners(screen.stack)
    if partners[screen.token] < 0 and screen.choices.token < 0:
        screen.focus = max(at for at, partner in enumerate(partners) if partner >= 0)
