"""The whole forward pass as one picture. Its columns are read off the catalogue."""

from collections.abc import Sequence
from typing import Any

import torch

from transformer.analysis.derived_output import probabilities_name
from transformer.generation.sampling import Sampling
from transformer.text.labels import quoted, visible
from transformer.trace.entry import HEAD, NEURON, Entry, tensor_name
from transformer.views import continuing
from transformer.views.components import tables
from transformer.views.components.controls import go_to
from transformer.views.components.description import Description, describe
from transformer.views.components.picture import (
    BULK,
    Picture,
    Side,
    matrix,
    scale_for,
    shape_of,
    with_mask,
)
from transformer.views.feed_forward import most_active
from transformer.views.pages import BY_PATH
from transformer.views.scene import Scene, window

CANDIDATES = 8
MOST_LANES = 128
VIVID = 0.85  # strips are small, so their scales clip sooner than a full picture's
# How many numbers of each vector a closed stage shows, by the vector's last axis.
PREVIEW = {"dimension": 8, "head dimension": 6, "neuron": 14}

Stage = tuple[str, str, str]  # its title, its page, and what happens
NORM = ("norm", "layernorm", "Each vector is brought to a standard size.")
# The steps that get a column, by sublayer and step. Cross-attention's are those of attention.
STAGES: dict[tuple[str, str], Stage] = {
    ("embed", "token"): (
        "token",
        "embeddings",
        "Each token's id picks a row of the embedding table.",
    ),
    ("embed", "position"): ("+ position", "positions", "A vector for its position is added."),
    ("embed", "segment"): ("+ part", "embeddings", "A vector for its sentence is added."),
    ("", "resid_pre"): (
        "in",
        "layernorm",
        "The residual stream, a running total, enters the layer.",
    ),
    ("attn", "q"): ("Q", "attention", "The query says what each token is looking for."),
    ("attn", "k"): ("K", "attention", "The key says what each token can be found by."),
    ("attn", "v"): ("V", "attention", "The value is what a token hands over when it is read."),
    ("attn", "pattern"): (
        "attention",
        "attention",
        "Where a query matches a key, that value flows across.",
    ),
    ("attn", "z"): ("Z", "attention", "Each token now holds a blend of the values that it read."),
    ("attn", "out"): (
        "heads",
        "attention",
        "The heads are concatenated, and mixed by the output matrix.",
    ),
    ("mlp", "post"): (
        "up",
        "feed-forward",
        "Each token, alone, is projected up and put through the activation.",
    ),
    ("mlp", "out"): ("down", "feed-forward", "The neurons are projected back down to d_model."),
}
ADD = ("add", "layernorm", "The result is added to the residual stream, which went round the side.")
GROUPS = {"attn": "attention", "cross": "cross-attention", "mlp": "feed-forward"}
# The sublayer that a norm, or a point on the residual stream, is drawn with.
OWNERS = {f"{kind}_norm": kind for kind in (*GROUPS, "embed")} | {
    "resid_pre": "attn",
    "resid_mid": "attn",
    "resid_cross": "cross",
    "resid_post": "mlp",
}


def _stage_of(entry: Entry) -> Stage | None:
    if stage := STAGES.get(("attn" if entry.sublayer == "cross" else entry.sublayer, entry.step)):
        return stage
    is_add = entry.operation == "sum" and len(entry.inputs) > 1 and entry.layer is not None
    return ADD if is_add else NORM if entry.operation == "norm" else None


class Band:
    """One stack: a lane per token, and a column per step."""

    def __init__(self, scene: Scene, stack: str) -> None:
        self.scene, self.numbers, self.stack = scene, scene.numbers, stack
        self.depth = scene.config.stacks[stack]
        self.layer = min(scene.choices.layer, self.depth - 1)
        self.token = scene.selection.tokens[stack]
        self.lanes = window(len(scene.trace.ids_of(stack)), self.token, MOST_LANES)

    def described(self, source_lanes: range) -> Description:
        def columns(**which: Any) -> list[Description]:
            entries = self.scene.trace.select(stack=self.stack, **which)
            return [column for entry in entries if (column := self.column(entry, source_lanes))]

        return {
            "stack": self.stack,
            "tokens": self.token_side(),
            "chosen": self.token - self.lanes.start,
            "columns": [
                *columns(sublayer=("embed", "embed_norm")),
                *self.other_blocks(range(self.layer), "earlier"),
                *columns(layer=self.layer),
                *self.other_blocks(range(self.layer + 1, self.depth), "later"),
                *columns(sublayer=("final_norm", "output_norm")),
            ],
        }

    def token_side(self) -> Side:
        labels = self.scene.trace.labels_of(self.stack)
        return Side(
            "token", len(labels), self.lanes, [visible(labels[at]) for at in self.lanes], self.stack
        )

    def column(self, entry: Entry, source_lanes: range) -> Description | None:
        if (stage := _stage_of(entry)) is None:
            return None
        title, page, caption = stage
        step = tensor_name(entry.stack, None, entry.sublayer, entry.step)  # the same in any layer
        is_open = self.scene.choices.stage == step
        *heads, down, across = entry.axes
        head = [self.scene.head if axis == HEAD else self.scene.kv_head for axis in heads]
        rows = self.lanes if down.stack == self.stack else source_lanes
        is_pattern = entry.operation == "softmax"
        if is_pattern:
            keys = self.lanes if across.stack == self.stack else source_lanes
            picture = matrix(self.numbers, entry.name, *head, rows=rows, columns=keys)
            with_mask(picture, self.scene.trace.visible(self.stack, across.stack))
            title = f"head {self.layer}.{self.scene.head}"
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
        kind = OWNERS.get(entry.sublayer or entry.step, entry.sublayer)
        part = "cross" if kind == "cross" else self.stack
        if down.stack != self.stack:
            caption += " These rows are the encoder's tokens."
        return {
            "stage": step,
            "kind": "attention" if is_pattern else "strip",
            "open": is_open,
            "title": title,
            "size": f"of {self.scene.config.n_heads}"
            if is_pattern
            else f"{picture.columns.size:,}",
            "group": self.group(kind),
            "caption": caption,
            "shape": f"{entry.name} {shape_of(self.numbers, entry.name)}",
            "link": self.link(page, part),
            "adds": stage is ADD,
            "picture": picture,
        }

    def group(self, kind: str) -> str:
        if kind in GROUPS:
            return f"Layer {self.layer} · {GROUPS[kind]}"
        return "Embed" if kind == "embed" else "Finish"

    def link(self, page: str, part: str) -> Description:
        changes = {"part": part} if self.scene.config.has_cross_attention else {}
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
            "Vector norm",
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
                "open": self.scene.choices.stage == stage,
                "title": span,
                "size": "norm",
                "group": "Layers" if len(layers) > 1 else "Layer",
                "caption": (
                    "These layers do the same with their own weights. Each cell is the norm "
                    "(length) of a token's vector after one."
                ),
                "shape": f"layers {span} of {self.depth}",
                "link": self.link("layernorm", self.stack),
                "adds": False,
                "picture": picture,
            }
        ]


def _ending(scene: Scene, position: int, best: list[int]) -> tuple[int | None, str]:
    """The token that joins the text when Play ends, and what is said about it."""
    if scene.config.decoder_layers and position < len(scene.trace.ids_of("decoder")) - 1:
        return None, "The text already goes on from here. Choose the last token to add to it."
    usable = [token for token in best if not continuing.obstacle(scene, position, token)]
    if not usable or (scene.config.has_cross_attention and best[0] in scene.tokenizer.end_ids):
        return None, continuing.obstacle(scene, position, best[0])
    return usable[0], "The chosen token joins the text, and it all runs again."


def _moved(sampling: Sampling) -> list[str]:
    """The sliders of the Next token page that are not at rest."""
    return [
        *[f"temperature {sampling.temperature:g}"] * (sampling.temperature != 1),
        *[f"top-k {sampling.top_k}"] * bool(sampling.top_k),
        *[f"top-p {sampling.top_p}"] * (sampling.top_p != 1),
    ]


def prediction(scene: Scene, position: int) -> Description | None:
    sampling = scene.choices.sampling
    name = probabilities_name(sampling)
    probabilities = scene.numbers[name].read(position)
    if not probabilities.isfinite().all():  # there is nothing to rank
        return None
    logits = scene.numbers["logits"].read(position)
    best = logits.topk(min(CANDIDATES, len(logits))).indices.tolist()
    chosen, ending = _ending(scene, position, best)
    label = scene.trace.labels_of(scene.config.last_stack)[position]
    place = f"{'after' if scene.config.decoder_layers else 'for'} {quoted(label)}"
    return {
        "title": "Next token" if scene.config.decoder_layers else "Likeliest token",
        "about": ", ".join([place, *_moved(sampling)]),
        "candidates": [
            {
                "label": visible(scene.tokenizer.label(token)),
                "probability": tables.traced(scene.numbers, name, position, token, full=1),
                "add": continuing.button(scene, position, token),
                "chosen": token == chosen,
            }
            for token in best
        ],
        "caption": (
            "The final vector is matched against every token's row, and softmax turns the scores "
            "into probabilities."
        ),
        "shape": f"logits {shape_of(scene.numbers, 'logits')}",
        "link": BY_PATH["next-token"].link,
        "ending": ending,
    }


def diagram(scene: Scene) -> Description:
    bands = [Band(scene, stack) for stack in scene.config.stacks]
    return describe(
        "overview",
        bands=[band.described(bands[0].lanes) for band in bands],
        prediction=prediction(scene, bands[-1].token) if scene.config.predicts else None,
        tokens_link=BY_PATH["tokens"].link,
    )
