"""The whole forward pass as one picture. Its columns are read off the catalogue."""

import re
from collections.abc import Sequence

import torch

from transformer.analysis.derived_output import PROBABILITIES
from transformer.analysis.prediction import default_position
from transformer.text.labels import quoted, visible
from transformer.trace.entry import HEAD, NEURON, Entry
from transformer.ui import tables
from transformer.ui.bridge import Description, draw
from transformer.ui.controls import go_to
from transformer.ui.navigation import BY_PATH
from transformer.ui.picture import BULK, Picture, Side, matrix, scale_for, shape_of, with_mask
from transformer.ui.screen import Screen, window
from transformer.ui.views import continuing
from transformer.ui.views.feed_forward import most_active

CANDIDATES = 8
MOST_LANES = 128
VIVID = 0.85  # strips are small, so their scales clip sooner than a full picture's
# How many numbers of each vector a closed stage shows, by the vector's last axis.
PREVIEW = {"dimension": 8, "head dimension": 6, "neuron": 14}

# The steps that get a column, by the end of their names: (title, page, what happens).
STAGES = {
    "embed.token": ("token", "embeddings", "Each token's id picks a row of the embedding table."),
    "embed.position": ("+ position", "positions", "A vector for its position is added."),
    "embed.segment": ("+ part", "embeddings", "A vector for its sentence is added."),
    "resid_pre": ("in", "layernorm", "The residual stream, a running total, enters the layer."),
    "norm.out": ("norm", "layernorm", "Each vector is brought to a standard size."),
    ".q": ("Q", "attention", "The query says what each token is looking for."),
    ".k": ("K", "attention", "The key says what each token can be found by."),
    ".v": ("V", "attention", "The value is what a token hands over when it is read."),
    ".pattern": ("attention", "attention", "Where a query matches a key, that value flows across."),
    ".z": ("Z", "attention", "Each token now holds a blend of the values that it read."),
    "attn.out": ("heads", "attention", "All the heads are joined and mixed by the output matrix."),
    "cross.out": ("heads", "attention", "All the heads are joined and mixed by the output matrix."),
    "mlp.post": (
        "widen",
        "feed-forward",
        "Each token, alone, is widened and put through the activation.",
    ),
    "mlp.out": ("narrow", "feed-forward", "The neurons are narrowed back to the stream's width."),
}
ADD = ("add", "layernorm", "The result is added to the residual stream, which went round the side.")
GROUPS = {"attn": "attention", "cross": "cross-attention", "mlp": "feed-forward"}
GROUP_OF_RESULT = {
    "resid_pre": "attn",
    "resid_mid": "attn",
    "resid_cross": "cross",
    "resid_post": "mlp",
}


class Band:
    """One stack: a lane per token, and a column per step."""

    def __init__(self, screen: Screen, stack: str) -> None:
        self.screen, self.numbers, self.stack = screen, screen.numbers, stack
        self.depth = screen.config.stacks[stack]
        self.layer = min(screen.choices.layer, self.depth - 1)
        self.token = (
            screen.token if stack == screen.stack else default_position(screen.trace, stack)
        )
        self.lanes = window(len(screen.trace.ids_of(stack)), self.token, MOST_LANES)

    def describe(self, source_lanes: range) -> Description:
        trace = self.screen.trace
        entries = [trace.entry(name) for name in trace.names if name.startswith(f"{self.stack}.")]

        def columns(pattern: str) -> list[Description]:
            chosen = (entry for entry in entries if re.match(rf"\w+\.{pattern}", entry.name))
            return [column for entry in chosen if (column := self.column(entry, source_lanes))]

        return {
            "stack": self.stack,
            "tokens": self.token_side(),
            "chosen": self.token - self.lanes.start,
            "columns": [
                *columns("embed"),
                *self.other_blocks(range(self.layer), "earlier"),
                *columns(rf"{self.layer}\."),
                *self.other_blocks(range(self.layer + 1, self.depth), "later"),
                *columns("(final|output)_norm"),
            ],
        }

    def token_side(self) -> Side:
        labels = self.screen.trace.labels_of(self.stack)
        return Side(
            "token", len(labels), self.lanes, [visible(labels[at]) for at in self.lanes], self.stack
        )

    def column(self, entry: Entry, source_lanes: range) -> Description | None:
        is_add = (
            entry.operation == "sum"
            and len(entry.inputs) > 1
            and not entry.name.endswith("resid_pre")
        )
        stage = next((stage for end, stage in STAGES.items() if entry.name.endswith(end)), None)
        if is_add and ".embed" not in entry.name:
            stage = ADD
        if stage is None:
            return None
        title, page, caption = stage
        step = entry.name.replace(f".{self.layer}.", ".")  # the same stage in any layer
        is_open = self.screen.choices.stage == step
        *heads, down, across = entry.axes
        head = [self.screen.head if axis == HEAD else self.screen.kv_head for axis in heads]
        rows = self.lanes if down.stack == self.stack else source_lanes
        is_pattern = entry.operation == "softmax"
        if is_pattern:
            keys = self.lanes if across.stack == self.stack else source_lanes
            picture = matrix(self.numbers, entry.name, *head, rows=rows, columns=keys)
            with_mask(picture, self.screen.trace.visible(self.stack, across.stack))
            title = f"head {self.layer}.{self.screen.head}"
        else:
            width = self.numbers[entry.name].shape[-1]
            shown: Sequence[int] | None = (
                None if is_open else range(min(width, PREVIEW[across.title]))
            )
            if shown and across == NEURON:  # most neurons are silent, and would make a blank strip
                shown = sorted(most_active(self.numbers[entry.name].read(), rows, len(shown)))
                caption += " The strip shows the most active neurons."
            picture = matrix(self.numbers, entry.name, *head, rows=rows, columns=shown)
            picture.scale = scale_for(
                picture.values, "signed", rows.start == 0, BULK if is_open else VIVID
            )
        kind = entry.name.split(".")[2].removesuffix("_norm") if entry.name.count(".") > 1 else ""
        part = "cross" if kind == "cross" else self.stack
        if down.stack != self.stack:
            caption += " These rows are the encoder's tokens."
        return {
            "stage": step,
            "kind": "attention" if is_pattern else "strip",
            "open": is_open,
            "title": title,
            "size": f"of {self.screen.config.n_heads}"
            if is_pattern
            else f"{picture.columns.size:,}",
            "group": self.group(entry, GROUP_OF_RESULT.get(kind, kind)),
            "caption": caption,
            "shape": f"{entry.name} {shape_of(self.numbers, entry.name)}",
            "link": self.link(page, part),
            "adds": stage is ADD,
            "picture": picture,
        }

    def group(self, entry: Entry, kind: str) -> str:
        if ".embed" in entry.name:
            return "Embed"
        return f"Layer {self.layer} · {GROUPS[kind]}" if kind in GROUPS else "Finish"

    def link(self, page: str, part: str) -> Description:
        changes = {"part": part} if self.screen.config.has_cross_attention else {}
        return BY_PATH[page].link | {"event": go_to(page, **changes)}

    def other_blocks(self, layers: range, which: str) -> list[Description]:
        """A block that is not shown in full gets one cell per token: the length of its output."""
        if not layers:
            return []
        every_block = torch.stack(
            [
                self.numbers[f"length({self.stack}.{n}.resid_post)"].read()
                for n in range(self.depth)
            ],
            dim=1,
        )[list(self.lanes)]
        lengths = every_block[:, list(layers)]
        picture = Picture(
            "Vector length",
            "",
            "residual",
            lengths,
            self.token_side(),
            Side("after layer", self.depth, layers),
            scale_for(every_block, "positive", self.lanes.start == 0, 0.92),
            f"length({self.stack}.{{column}}.resid_post)",
            ["row"],
        )
        span = f"{layers[0]}–{layers[-1]}" if len(layers) > 1 else str(layers[0])
        stage = f"{self.stack}.{which}"
        return [
            {
                "stage": stage,
                "kind": "blocks",
                "open": self.screen.choices.stage == stage,
                "title": span,
                "size": "length",
                "group": "Layers" if len(layers) > 1 else "Layer",
                "caption": (
                    "These layers do the same with their own weights. Each cell is the length of "
                    "a token's vector after one."
                ),
                "shape": f"layers {span} of {self.depth}",
                "link": self.link("layernorm", self.stack),
                "adds": False,
                "picture": picture,
            }
        ]


def _ending(screen: Screen, position: int, best: list[int]) -> tuple[int | None, str]:
    """The token that joins the text when Play ends, and what is said about it."""
    if screen.config.decoder_layers and position < len(screen.trace.ids_of("decoder")) - 1:
        return None, "The text already goes on from here. Choose the last token to add to it."
    usable = [token for token in best if not continuing.obstacle(screen, position, token)]
    if not usable or (screen.config.has_cross_attention and best[0] in screen.tokenizer.end_ids):
        return None, continuing.obstacle(screen, position, best[0])
    return usable[0], "The chosen token joins the text, and it all runs again."


def prediction(screen: Screen, position: int) -> Description | None:
    probabilities = screen.numbers[PROBABILITIES].read(position)
    if not probabilities.isfinite().all():  # there is nothing to rank
        return None
    best = probabilities.topk(min(CANDIDATES, len(probabilities))).indices.tolist()
    chosen, ending = _ending(screen, position, best)
    label = screen.trace.labels_of(screen.config.last_stack)[position]
    return {
        "title": "Next token" if screen.config.decoder_layers else "Likeliest token",
        "about": f"{'after' if screen.config.decoder_layers else 'for'} {quoted(label)}",
        "candidates": [
            {
                "label": visible(screen.tokenizer.label(token)),
                "probability": tables.traced(
                    screen.numbers, PROBABILITIES, position, token, full=1
                ),
                "add": continuing.button(screen, position, token),
                "chosen": token == chosen,
            }
            for token in best
        ],
        "caption": (
            "The final vector is matched against every token's row, and softmax turns the scores "
            "into probabilities."
        ),
        "shape": f"logits {shape_of(screen.numbers, 'logits')}",
        "link": BY_PATH["next-token"].link,
        "ending": ending,
    }


def show(screen: Screen) -> None:
    bands = [Band(screen, stack) for stack in screen.config.stacks]
    draw(
        "overview",
        bands=[band.describe(bands[0].lanes) for band in bands],
        prediction=prediction(screen, bands[-1].token) if screen.config.predicts else None,
        tokens_link=BY_PATH["tokens"].link,
    )
