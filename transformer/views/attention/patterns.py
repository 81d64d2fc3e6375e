"""Attention patterns: all the heads at once, and one of them as a matrix and as lines."""

import math

import torch
from torch import Tensor
from torch.nn.functional import adaptive_max_pool2d, pad

from transformer.analysis import heads
from transformer.analysis.words import word_of_each_token
from transformer.scene.choices import parse_span
from transformer.scene.scene import Scene, top, window
from transformer.scene.selection import Suggestion
from transformer.trace import Axis, Trace
from transformer.trace.recording import LONG_TEXT
from transformer.views.attention.choices import AttentionChoices
from transformer.views.common.selected import head_stamp
from transformer.views.components import Description, Picture, controls, describe, picture

TABS = {"heads": "All heads", "steps": "Step by step", "find": "Find the head"}
THUMBNAIL = 32  # cells along each side; a longer text is pooled down to this
MAX_LINES = 24
POOLS = {
    "one": "One head",
    "heads": "All heads of this layer",
    "layers": "This head in all layers",
    "all": "Every head, combined",
}


def shades_of(weights: Tensor) -> Tensor:
    return weights.mul(254).round().nan_to_num(255).byte()


def _long_text_thumbnails(trace: Trace, name: str, length: int) -> Tensor:
    """One layer's thumbnails, pooled a row at a time.

    The number of tokens in a cell is a power of two, so it seldom changes during typing, and the
    rows that are already pooled can be reused.
    """
    span = 2 ** math.ceil(math.log2(length / THUMBNAIL))

    def pooled(values: Tensor) -> Tensor:
        whole = pad(values, (0, span * THUMBNAIL - values.shape[-1]))
        return whole.unflatten(-1, (THUMBNAIL, span)).amax(dim=-1)

    rows = trace.per_query(name, ("thumbnail", span), lambda weights: shades_of(pooled(weights)))
    cells = math.ceil(length / span)
    return pooled(rows.mT).mT[:, :cells, :cells]


class AttentionView:
    """The chosen head's pattern, seen through the visitor's options."""

    def __init__(self, scene: Scene, choices: AttentionChoices | None = None) -> None:
        """Other pages pass no `choices`. An option applies only on the tabs with its control."""
        self.scene, self.numbers, self.choices = scene, scene.numbers, choices or AttentionChoices()
        self.kind, self.key_stack = scene.selection.sublayer, scene.selection.key_stack
        tab = scene.tab(TABS)
        is_text = not scene.config.reads_images
        self.words = is_text and self.choices.words and tab == "heads"
        self.aside = is_text and self.choices.aside and tab != "steps"

    def name(self, step: str) -> str:
        return self.scene.name(self.kind, step)

    def in_layer(self, layer: int | str) -> str:
        name = f"{self.scene.stack}.{layer}.{self.kind}.pattern"
        name = f"aside({name})" if self.aside else name
        return f"words({name})" if self.words else name

    @property
    def has_bias(self) -> bool:
        """Whether the scores have a third input, besides Q and K."""
        return len(self.scene.trace.entry(self.name("scores")).inputs) > 2

    def formula(self) -> Description:
        config = self.scene.config
        divisor = f" / {config.fixed_divisor or '√d_k'}" if config.scale_scores else ""
        bias = " + B" if self.has_bias else ""
        q, k, v = ("Q", "query"), ("Kᵀ", "key"), ("V", "value")
        return controls.formula("softmax(", q, k, f"{divisor}{bias}) ", v)

    def options(self) -> list[Description]:
        choices = self.choices
        how = controls.segments("Combine by", "by", choices.by, {"mean": "Mean", "max": "Max"})
        return [
            controls.select("Show", "pool", choices.pool, POOLS),
            *([how] if choices.pool != "one" else []),
            controls.toggle("Merge pieces into words", "words", choices.words),
            controls.toggle("Set the first token aside", "aside", choices.aside),
        ]

    def places_of_tokens(self, axis: Axis) -> list[int]:
        """For each token, its row or column in the picture."""
        if axis.counts == "tokens":
            return list(range(len(self.numbers.labels(axis))))
        return word_of_each_token(self.scene.trace, axis.stack)

    def pattern(self, pool: str = "one") -> Picture:
        scene = self.scene
        if pool == "one":
            name, title = self.in_layer(scene.layer), f"Head {scene.layer}.{scene.head}"
            drawn = picture.matrix(self.numbers, name, scene.head, title=title, id="pattern")
        else:
            layer = scene.layer if pool == "heads" else "all"
            head = scene.head if pool == "layers" else "all"
            name = f"pooled({self.choices.by},{layer},{head},{self.in_layer('*')})"
            among = {
                "heads": f"layer {layer}",
                "layers": f"head {head} in all layers",
                "all": "every head",
            }
            drawn = picture.matrix(
                self.numbers,
                name,
                title=f"{self.choices.by.capitalize()} of {among[pool]}",
                id="pattern",
            )
            if pool == "layers":
                drawn.provenance["head"] = head_stamp(scene)["head"]
        row_of, column_of = map(self.places_of_tokens, self.numbers[name].entry.axes[-2:])
        visible = scene.trace.visible(scene.stack, self.key_stack)
        if self.aside:
            visible[:, 0] = False
            drawn.hidden_as = "masked or set aside"
        if self.words:
            queries, keys = visible.nonzero().T
            visible = torch.zeros(drawn.values.shape, dtype=torch.bool)
            visible[torch.tensor(row_of)[queries], torch.tensor(column_of)[keys]] = True
        picture.with_mask(drawn, visible)

        drawn.rows.chosen = row_of[scene.token]
        drawn.lights = {
            "queries": scene.stack,
            "keys": self.key_stack,
            "row_of": row_of,
            "column_of": column_of,
            "selects": True,
        }
        return drawn

    def idle_keys(self, drawn: Picture) -> set[int]:
        """The columns on which idle heads rest: the first token, and markers such as [SEP].

        An encoder's heads also rest on the punctuation that ends a sentence.
        """
        assert drawn.lights
        trace, vocabulary = self.scene.trace, self.scene.vocabulary
        markers = set(vocabulary.special_ids) - {vocabulary.mask_id}
        stops = {".", "?", "!"} if self.key_stack == "encoder" else set()
        ids, labels = trace.ids_of(self.key_stack), trace.labels_of(self.key_stack)
        keys = zip(drawn.lights["column_of"], ids, labels, strict=True)
        return {0} | {column for column, id, label in keys if id in markers or label in stops}

    def head_types(self) -> heads.HeadScores:
        on_text = heads.text_scores(self.scene.trace, self.scene.stack, self.kind)
        on_probe = self.scene.loaded.head_types.get(self.scene.stack, {})
        return on_text if self.kind == "cross" else on_probe | on_text

    def thumbnails(self) -> Tensor:
        """[layer, head, query, key] as bytes: shades from 0 to 254, and 255 for NaN.

        They are only drawn as colours and never printed, so a byte is precise enough.
        """

        def of_layer(layer: int) -> Tensor:
            name, trace = self.in_layer(layer), self.scene.trace
            if name in trace and self.kind == "attn" and len(self.scene.labels) > LONG_TEXT:
                return _long_text_thumbnails(trace, name, len(self.scene.labels))
            pattern = self.numbers.make(name).read()
            size = tuple(min(side, THUMBNAIL) for side in pattern.shape[1:])
            is_small = size == pattern.shape[1:]
            return shades_of(pattern if is_small else adaptive_max_pool2d(pattern, size))

        return self.scene.trace.remember(
            ("thumbnails", self.in_layer("*")),
            lambda: torch.stack([of_layer(layer) for layer in range(self.scene.depth)]),
        )

    def heads_grid(self, height: int) -> Description:
        thumbnails, found = self.thumbnails(), heads.labels_of(self.head_types())
        return describe(
            "heads",
            id="all-heads",
            name=self.in_layer("*"),
            is_traced=not (self.words or self.aside),
            pool=self.choices.pool,
            shades=thumbnails,
            shape=thumbnails.shape,
            chosen=[self.scene.layer, self.scene.head],
            causal=self.scene.config.is_causal(self.key_stack),
            labels=[[heads.HEAD_TYPES[kind].title for kind in kinds] for kinds in found],
            height=height,
        )


def suggest(scene: Scene, choices: AttentionChoices) -> Suggestion:
    """The token that was picked in Find the head, a gap, or the reader of the strongest link."""
    if (picked := parse_span(choices.queries)) and picked[-1] < len(scene.labels):
        return Suggestion({scene.stack: picked[-1]}, purpose=picked)
    if scene.vocabulary.mask_id in scene.trace.ids_of(scene.stack):
        return Suggestion()  # the gap is the default, as it is on every page
    view = AttentionView(scene, choices)
    drawn = view.pattern(choices.pool if scene.tab(TABS) == "heads" else "one")
    assert drawn.lights
    row, _ = heads.strongest_link(drawn.values, view.idle_keys(drawn))
    return Suggestion({scene.stack: drawn.lights["row_of"].index(row)})


def lines(
    scene: Scene,
    drawn: Picture,
    height: int,
    left: str = "Who reads",
    right: str = "Who is read",
) -> Description:
    """A pattern as lines from queries to keys.

    For a long text, only the queries near the chosen one are drawn, with the keys that they read
    most.
    """
    assert drawn.lights and drawn.rows.labels and drawn.columns.labels
    clicked_in = scene.choices.window_in(scene.stack)
    queries = window(len(drawn.rows.labels), drawn.rows.chosen or 0, MAX_LINES, clicked_in)
    values = drawn.values[list(queries)].nan_to_num()
    interest = values.amax(dim=0) + values[(drawn.rows.chosen or 0) - queries.start]
    keys = sorted(top(interest, MAX_LINES))

    def end(side: picture.Side, places: list[int], stack: str, place_of: list[int]) -> picture.Side:
        labels = [str((side.labels or [])[at]) for at in places]
        tokens = [place_of.index(at) for at in places]
        return picture.Side(side.title, side.size, places, labels, stack, side.chosen, tokens)

    return describe(
        "lines",
        id="lines",
        values=values[:, keys],
        queries=end(drawn.rows, list(queries), drawn.lights["queries"], drawn.lights["row_of"]),
        keys=end(drawn.columns, keys, drawn.lights["keys"], drawn.lights["column_of"]),
        titles=[left, right],
        name=drawn.name,
        is_traced=drawn.is_traced,
        index=drawn.index,
        provenance=drawn.provenance,
        height=height,
    )
