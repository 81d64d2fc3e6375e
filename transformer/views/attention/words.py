"""What All heads says about a pattern. The other two tabs borrow some of its sentences."""

from transformer.analysis import heads
from transformer.text import counted, quoted
from transformer.views.attention.patterns import AttentionView
from transformer.views.attention.row import WORTH_NAMING, Row
from transformer.views.common.phrases import OVERFLOWED, figure, percent
from transformer.views.components import Caption

NEARLY_EVEN = 1.3  # nothing stands out while the largest share is under this many even shares
WHY_HEADS_REST = "Attention must add up to 100%, so any that is spare goes to"
SET_ASIDE_NOTE = (
    f"{WHY_HEADS_REST} the first token, which is always there to be read. That share is left out "
    "here, and the rest of each row is scaled up so that it adds up to 100% again."
)
WHAT_ATTENTION_IS = (
    "The text is cut into tokens: words and pieces of words. Attention lets each token take in "
    "information from others. The token shares out 100% of its attention, and takes most from "
    "those that get most. The token that reads is called the query, and one that is read is a key."
)
WHAT_A_HEAD_IS = (
    "A head is one such way of reading. Each layer of the model has several, and each can learn "
    "its own habit, such as looking one token back. Head 2.1 is head 1 of layer 2, counting from "
    "0. Attention shows where a head looks, which is not always why the model answers as it does."
)


def head_name(view: AttentionView) -> str:
    """The head's name as the pictures write it, glossed so that it is not read as a decimal."""
    layer, head = view.scene.layer, view.scene.head
    return f"head {layer}.{head} (layer {layer}, head {head})"


def resting_place(row: Row) -> int | None:
    """The key on which this head rests. That is a learned habit, so random weights have none."""
    key, is_far_over_its_share = row.dark_column or (None, False)
    return key if is_far_over_its_share and not row.view.scene.loaded.source.is_seeded else None


def why_a_column_is_dark(row: Row) -> str:
    """The reason for a dark column that a newcomer would take for a bug, or else ""."""
    view = row.view
    if view.aside:
        return "The first token, which often gets a head’s spare attention, is left out."
    if (key := resting_place(row)) is not None:
        label = row.key_labels[key]
        # Any other resting place is punctuation.
        name = f"the marker {quoted(label)}" if any(map(str.isalnum, label)) else quoted(label)
        return f"{WHY_HEADS_REST} {name if key else 'the first token'}."
    if row.dark_column == (0, False) and view.scene.config.is_causal(view.key_stack):
        return "The first column stands out because early tokens have few others to read."
    return ""


def whom_it_reads(row: Row, pool: str = "one") -> str:
    view, name = row.view, row.name
    opening = f"In {head_name(view)}" if pool == "one" else "On average"
    if not row.is_finite:
        return f"{opening}, {name} has no attention to show. {OVERFLOWED}"
    if not row.weights.any():
        return f"{opening}, the row of {name} is empty, because it reads only the first token."
    keys = row.best_keys(row.weights)
    names, shares = row.key_names(*keys), row.weights[keys].tolist()
    attention = "its remaining attention" if view.aside else "its attention"
    if len(keys) == 1:
        return f"{name} can read only {names[0]}, so all of {attention} goes there."
    if pool != "one" and view.choices.by == "max":
        most = f"{percent(shares[0])} of {attention} to {names[0]}"
        return f"In one of these heads, {name} gives {most}."
    if shares[0] * len(row.readable) < NEARLY_EVEN:
        count = counted(len(row.readable), "word" if view.words else "token")
        return (
            f"{opening}, nothing stands out: {name} reads {count}, and none gets over "
            f"{percent(shares[0])} of {attention}."
        )
    if shares[1] >= WORTH_NAMING and keys[0] == resting_place(row):
        # What the head found matters more than where the rest of its attention went.
        names, shares = row.key_names(*reversed(keys)), shares[::-1]
    second = f" and {percent(shares[1])} to {names[1]}" if shares[1] >= WORTH_NAMING else ""
    return f"{opening}, {name} gives {percent(shares[0])} of {attention} to {names[0]}{second}."


def pattern_finding(row: Row, pool: str = "one") -> str:
    reason = why_a_column_is_dark(row) if row.is_finite else ""
    return f"{whom_it_reads(row, pool)} {reason}".strip()


def resting_heads(view: AttentionView) -> str:
    """The reason for the stripes that run down the thumbnails, or "" if none are expected."""
    scene, trace = view.scene, view.scene.trace
    if view.choices.pool != "one" or view.aside or scene.loaded.source.is_seeded:
        return ""
    stripe = "A stripe down a square is often an idle head"
    if view.key_stack == "encoder" and trace.ids[-1] in scene.vocabulary.special_ids:
        marker = quoted(trace.labels_of("encoder")[-1])
        return f"{stripe}, resting on a marker such as {marker}."
    scores = view.head_types()["sink"]
    count = int((scores >= heads.HEAD_TYPES["sink"].threshold).sum())
    told = f"{stripe}, resting on the first token ({count} of {scores.numel()} here)."
    return told if count else ""


def who_can_be_read(view: AttentionView) -> str:
    if view.kind == "cross":
        return (
            "This is cross-attention. The rows are the tokens that the decoder has written, and "
            "the columns are the tokens of the input, all of which it may read."
        )
    if view.scene.config.is_causal(view.key_stack):
        return (
            "The striped cells are masked, which means hidden. This model writes from left to "
            "right, so a token may read only itself and the tokens before it."
        )
    return "Nothing is hidden here: a token may read the tokens after it as well as those before."


def row_example(row: Row, is_max: bool = False) -> str:
    if not (row.is_finite and row.weights.any()):
        return "A row of 0.7, 0.2 and 0.1 would give 70% of a token’s attention to the first token."
    (key,) = row.best_keys(row.weights, 1)
    share = row.weights[key]
    cell = (
        f"Find the row of {row.name}, and follow it to the column of "
        f"{quoted(row.key_labels[key])}. That cell holds {figure(share, 2)}, or {percent(share)}."
    )
    if is_max:
        return f"{cell} It is the largest that any of these heads has there."
    if len(row.readable) == 1:
        return f"{cell} No other token can be read from there."
    rest = percent(row.weights.sum() - share)
    return f"{cell} The rest of the row holds {rest}, because every row adds up to 100%."


def all_heads(row: Row) -> Caption:
    view, pool = row.view, row.view.choices.pool
    to_try = "Click another small square, or another token above."
    if view.scene.config.has_cross_attention and view.kind != "cross":
        to_try = "Choose Cross, where the output reads the input."
    return Caption(
        finding=pattern_finding(row, pool),
        reading="Each small square is a head: one way for tokens to read each other. Each row "
        "reads the columns, and more colour is more attention.",
        to_try=to_try,
        guide=[
            WHAT_ATTENTION_IS,
            WHAT_A_HEAD_IS,
            "The middle picture enlarges what is framed on the left, and the right one draws the "
            f"same numbers as lines. {who_can_be_read(view)}",
        ],
        example=row_example(row, is_max=pool != "one" and view.choices.by == "max"),
    )
