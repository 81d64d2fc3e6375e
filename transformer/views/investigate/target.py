"""Which token is being asked about, and how likely it is in one pass and in another."""

from collections.abc import Mapping

from transformer.analysis.derived_output import PROBABILITIES
from transformer.analysis.goal import Goal, spelling_of, tokens_of
from transformer.analysis.numbers import Numbers
from transformer.errors import InputError
from transformer.generation.sampling import require_usable
from transformer.text.labels import quoted, visible
from transformer.ui import controls, tables
from transformer.ui.bridge import Description, draw
from transformer.ui.model_choice import MissingPart, does_not_apply
from transformer.ui.screen import Screen
from transformer.ui.views.investigate.questions import example_button

CANDIDATES = 10


def look_at_the_output(screen: Screen) -> None:
    """Make `screen.token` a position that predicts something."""
    if not screen.config.predicts:
        why = (
            "This checkpoint ends at its vectors, so it has no answer to ask about. Two sentences' "
            "attention and vectors can still be compared."
        )
        does_not_apply("This model predicts no tokens", why, "gpt2")
        raise MissingPart
    screen.part = screen.config.last_stack
    if screen.config.has_cross_attention:
        screen.focus = 0  # the last position only says that the sentence is over


def where(screen: Screen) -> str:
    return f"{'after' if screen.config.decoder_layers else 'in the place of'} {screen.token_name}"


def likeliest(numbers: Numbers, position: int) -> int:
    logits = numbers["logits"].read(position)
    require_usable(logits)
    return int(logits.argmax())


def _offer_a_rival(screen: Screen, answer: int | None) -> list[Description]:
    logits, size = screen.numbers["logits"].read(screen.token), screen.config.vocab_size
    others = [token for token in logits.topk(min(2, size)).indices.tolist() if token != answer]
    return [
        controls.button(
            f"Try {quoted(screen.tokenizer.label(token))}",
            controls.choose(rival=spelling_of(token, screen.tokenizer, size))
            | controls.act("sweep"),
        )
        for token in others[:1]
    ]


def ask_for_goal(
    screen: Screen, tool: str, answer: int, rival: int | None = None, *more: Description
) -> Goal:
    """Draw the two fields and read them. The given tokens stand in for fields that are empty."""
    tokenizer, fields, remarks, problem = screen.tokenizer, [], [], None
    tokens = {"answer": answer, "rival": rival}
    for name, label in (("answer", "Follow"), ("rival", "against")):
        typed, usual = getattr(screen.choices, name), tokens[name]
        if name == "rival" and usual == tokens["answer"]:
            usual = tokens[name] = None
        hint = "nothing" if usual is None else visible(tokenizer.label(usual))
        fields.append(controls.lines(label, name, typed) | {"placeholder": hint})
        try:
            ids = tokens_of(typed, tokenizer, screen.config.vocab_size) if typed else []
        except InputError as error:
            ids, problem = [], error
        if ids:
            tokens[name] = ids[0]
        if len(ids) > 1:
            first = quoted(tokenizer.label(ids[0]))
            remarks.append(f"{quoted(typed[:20])} is {len(ids)} tokens, so this follows {first}.")
    if tokens["rival"] is None and not problem:
        fields += _offer_a_rival(screen, tokens["answer"])
    remark = controls.remark(" ".join(remarks) or where(screen))
    row = [*fields, remark, *more, example_button(screen, tool, "Example")]
    draw("controls", key="goal", controls=row, look="goal")
    if problem:
        raise problem
    if tokens["answer"] == tokens["rival"]:
        raise InputError("Both words give the same token, so nothing sets them apart. Change one.")
    return Goal(screen.token, tokens["answer"] or 0, tokens["rival"])


def show_side_by_side(
    screen: Screen, title: str, sides: Mapping[str, tuple[str, int]], always: list[int], height: int
) -> None:
    """Each side is a name for some probabilities, and a position in them."""
    rows = [screen.numbers[name].read(position).nan_to_num() for name, position in sides.values()]
    best = rows[0].maximum(rows[-1]).topk(min(CANDIDATES, len(rows[0])))
    full = float(best.values[0]) or 1.0
    lines = [
        tables.row(
            tables.token(screen.tokenizer.label(token)),
            *(tables.traced(screen.numbers, *side, token, full=full) for side in sides.values()),
            chosen=token in always,
        )
        for token in dict.fromkeys([*always, *best.indices.tolist()])
    ]
    tables.table(title, ["token", *sides], lines[:CANDIDATES], height)


def probabilities_in(run: str) -> str:
    return f"{run}({PROBABILITIES})"
