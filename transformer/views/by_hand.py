"""The by-hand model, written out in full, and its worksheet."""

import math
from functools import lru_cache

import streamlit as st

from transformer.analysis.breaking import first_overflow
from transformer.analysis.derived_output import PROBABILITIES
from transformer.analysis.numbers import Numbers
from transformer.checkpoints.worksheet import LARGEST_SCORE, worksheet
from transformer.errors import InputError
from transformer.trace.inputs import Inputs
from transformer.trace.trace import Trace
from transformer.ui import controls, tables
from transformer.ui.bridge import Description, draw
from transformer.ui.controls import choose
from transformer.ui.hand_edits import cells_of, parse_edit, parse_edits, spell
from transformer.ui.library import LIBRARY
from transformer.ui.prompt import LONGEST_UNTRAINED
from transformer.ui.screen import Screen
from transformer.ui.session import Session
from transformer.ui.views.equations import Equations

PRESETS = {"tutorial": "As in the tutorial", "paper": "As in the paper"}
DEPARTURES = {
    "tutorial": (
        "The encoder starts as in the tutorial “The Random Transformer”, which departs from the "
        "2017 paper twice: it divides scores by 30, not √3, and its position 1 is 0.84 0.99 0 1."
    ),
    "paper": (
        "Two things are corrected here. Scores are divided by √3, the root of the head size, not "
        "by 30. And position 1 is 0.8415 0.5403 0.0100 0.99995, because the exponent counts "
        "pairs of dimensions."
    ),
}


def apply_edits(session: Session) -> None:
    """Before the model is made. A refused edit changes nothing, and says so beside its cell."""
    for _, (cell, typed) in session.take("edit"):
        try:
            session.choices.edits = spell(
                parse_edits(session.choices.edits) | parse_edit(cell, typed)
            )
            if session.kept.get("refused", {}).get("cell") == cell:
                del session.kept["refused"]
        except InputError as error:
            session.kept["refused"] = {"cell": cell, "message": str(error)}


def options(screen: Screen) -> list[Description]:
    choices, count = screen.choices, len(parse_edits(screen.choices.edits))
    undo = controls.button(f"Undo {count} edit{'s' * (count > 1)}", choose(edits=""))
    return [
        *([undo] if count else []),
        controls.segments("Preset", "preset", choices.preset, PRESETS),
        controls.number("Seed", "hand_seed", choices.hand_seed),
    ]


def show_departures(screen: Screen) -> None:
    if not screen.loaded.off:  # with parts taken away, it is neither the tutorial nor the paper
        tables.note(f"{DEPARTURES[screen.choices.preset]} All other weights come from the seed.")


def show_equations(screen: Screen, numbers: Numbers, names: list[str]) -> None:
    edited = cells_of(parse_edits(screen.choices.edits))
    refused = screen.session.kept.get("refused")
    draw(
        "equations",
        key=f"equations-{names[0]}",
        equations=Equations(numbers).write(names),
        edited=edited,
        refused=refused,
    )


def show_stack(screen: Screen, numbers: Numbers, stack: str) -> None:
    for layer in range(screen.config.stacks[stack]):
        names = [name for name in numbers.trace.names if name.startswith(f"{stack}.{layer}.")]
        if layer == 0:
            show_equations(screen, numbers, names)
            tables.note(
                f"That was layer 0. The rest of the {stack} repeats it, each layer with its own "
                "weights."
            )
            continue
        fold = st.expander(
            f"{stack.capitalize()} layer {layer}", key=f"{stack}-{layer}", on_change="rerun"
        )
        if fold.open:
            with fold:
                show_equations(screen, numbers, names)


def round_of_loop(screen: Screen) -> Numbers:
    """The decoder as it is in the chosen round: it has read only the words written so far."""
    trace = screen.trace
    inputs = Inputs(trace.inputs.ids, trace.inputs.target_ids[: screen.token + 1])
    numbers = Numbers(LIBRARY.run(screen.loaded, inputs).trace)
    screen.traces = [lambda: numbers]
    return numbers


def round_control(screen: Screen) -> Description:
    return controls.slider("Round", "token", screen.token, len(screen.labels) - 1, least=0)


def show_loop(screen: Screen, numbers: Numbers) -> None:
    labels, written = screen.trace.target_labels, screen.expected
    rows = [
        tables.row(
            tables.action(str(at), choose(token=at), f"Write out round {at}"),
            " ".join(labels[: at + 1]),
            tables.token(screen.tokenizer.label(token)),
            tables.traced(screen.numbers, PROBABILITIES, at, token, full=1, trace=1),
            chosen=at == screen.token,
        )
        for at, token in enumerate(written)
    ]
    screen.traces = [lambda: numbers, lambda: screen.numbers]
    has_ended = bool(written) and written[-1] in screen.tokenizer.end_ids
    ending = (
        "It stopped at EOS."
        if has_ended
        else f"No EOS came, so the cap of {LONGEST_UNTRAINED} rounds stopped it."
    )
    if first_overflow(screen.trace):
        raise InputError("The numbers have overflowed into NaN, so no word can be chosen.")
    title = f"From SOS on, the model writes “{screen.tokenizer.decode(written)}”. {ending}"
    tables.table(title, ["round", "the decoder reads", "and chooses", "probability"], rows)


@lru_cache(maxsize=16)
def _worksheet(seed: int) -> Trace:
    return worksheet(seed)


def show_worksheet(screen: Screen) -> None:
    trace = _worksheet(screen.choices.sheet)
    halves = (step / 2 for step in range(-2 * LARGEST_SCORE, 2 * LARGEST_SCORE + 1))
    draw(
        "worksheet",
        seed=screen.choices.sheet,
        equations=Equations(Numbers(trace)).write(trace.names),
        powers=[(x, math.exp(x)) for x in halves],
    )
