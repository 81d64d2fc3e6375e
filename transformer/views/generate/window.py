"""A context window small enough to watch: what falls out of it, and what its KV cache takes."""

import torch

from transformer.analysis import Cell, Numbers
from transformer.analysis.quantity import CellByCell
from transformer.analysis.sizing import kv_cache_bytes
from transformer.model import Config
from transformer.scene.addresses import other_pass
from transformer.scene.scene import Scene
from transformer.text import counted, quoted
from transformer.trace import Axis, Entry, Inputs
from transformer.views.common import continuing
from transformer.views.common.probabilities import probability_table
from transformer.views.components import Description, button, charts, choose, controls, tables
from transformer.views.generate.choices import GenerateChoices

CACHE_SIZE = "cache_size()"
SIZES = (*range(1, 25), 32, 48, 64, 96, 128, 256, 512, 1024)  # where the slider stops
MAX_POINTS = 32


def kept_positions(length: int, size: int, has_start_marker: bool) -> list[int]:
    """The newest `size` positions of a text.

    A model that is trained with a start marker fails without it, so that keeps one of the places.
    """
    if has_start_marker and 1 < size < length:
        return [0, *range(length - size + 1, length)]
    return [*range(max(length - size, 0), length)]


def _kept(scene: Scene, length: int, size: int) -> list[int]:
    has_start_marker = scene.tokenizer.encode("")[:1] == [scene.trace.ids[0]]
    return kept_positions(length, size, has_start_marker)


def in_window(scene: Scene, size: str, length: str) -> Numbers:
    """window(SIZE,LENGTH,NAME): the pass over what a window keeps of the first LENGTH tokens."""
    inputs = scene.trace.inputs
    if not (int(size) > 0 and 0 < int(length) <= len(inputs.ids)):
        raise ValueError("not a part of the text")
    ids = tuple(inputs.ids[at] for at in _kept(scene, int(length), int(size)))
    where = f"With a window of {counted(int(size), 'token')}"
    return other_pass(scene, scene.loaded, Inputs(ids, inputs.target_ids[:1]), where)


def _cache_bytes(config: Config, length: int) -> int:
    """An encoder-decoder keeps the text for cross-attention, and then its own start token."""
    if config.has_cross_attention:
        return (kv_cache_bytes(config, length) + kv_cache_bytes(config, 1)) // 2
    return kv_cache_bytes(config, length)


def cache_size(scene: Scene, name: str) -> CellByCell:
    """[length]: the megabytes in the KV cache once a text of that many tokens has been read."""
    config = scene.config
    entry = Entry(
        name,
        "Size of the KV cache",
        (Axis("length"),),
        "cache_size",
        (),
        r"\text{bytes} = n \times 2 \times \text{layers} \times \text{KV heads}"
        r" \times d_k \times 4",
        "The megabytes that the keys and values take, for a text whose length in tokens is {0}.",
        role="key",
        range="positive",
    )
    return CellByCell(
        entry,
        (config.context + 1,),
        lambda length: torch.tensor(_cache_bytes(config, length) / 1e6, dtype=torch.float64),
        lambda _: {},
    )


class Window:
    """A decoder's window ends at the chosen token. An encoder-decoder's is over the whole text."""

    def __init__(self, scene: Scene, choices: GenerateChoices) -> None:
        self.scene, self.size = scene, min(choices.window_size, scene.loaded.token_limit)
        self.has_encoder = scene.config.has_cross_attention
        self.length = len(scene.trace.ids) if self.has_encoder else scene.predicted_at + 1
        self.kept = _kept(scene, self.length, self.size)
        self.fallen = sorted({*range(self.length)}.difference(self.kept))
        self.position = 0 if self.has_encoder else self.length - 1
        self.position_inside = 0 if self.has_encoder else len(self.kept) - 1
        self.inside = scene.numbers
        if self.fallen:
            self.inside = scene.numbers.other("window", self.size, self.length)

    @property
    def place(self) -> str:
        """What is being predicted, as it reads in a sentence."""
        if self.has_encoder:
            return "for the first token of the output"
        return f"after {quoted(self.scene.trace.labels[self.position])}"

    @property
    def favourite(self) -> int:
        """The likeliest next token, given the whole text."""
        return int(self.scene.numbers["logits"].read(self.position).argmax())

    @property
    def favourite_inside(self) -> int:
        return int(self.inside["logits"].read(self.position_inside).argmax())

    def slider(self) -> Description:
        limit = self.scene.loaded.token_limit
        stops = [size for size in SIZES if size <= limit]
        slider = controls.slider(
            "Window", "window_size", self.size, stops[-1], stops=stops, of=GenerateChoices
        )
        return controls.hinted(slider, "How many of the newest tokens the model is given.")

    def buttons(self) -> list[Description]:
        """The window slides along the text, and at its end the model writes on."""
        scene, label = self.scene, "One more token"
        if self.has_encoder:
            return []
        if self.length < len(scene.trace.ids):
            slide = button(label, choose(decoder_token=self.length), primary=True)
            return [controls.hinted(slide, "Move the window on to the next token of your text.")]
        token = self.favourite_inside
        if why_not := continuing.obstacle(scene, self.position, token):
            return [controls.hinted(button(label, choose(), primary=True, disabled=True), why_not)]
        write = button(label, continuing.with_token(scene, self.position, token), primary=True)
        return [controls.hinted(write, "Add the window’s likeliest next token to your text.")]

    def tokens(self, height: int) -> list[Description]:
        def box(id: str, title: str, positions: list[int], is_out: bool) -> Description:
            labels = self.scene.trace.labels
            chips = [
                tables.chip(
                    labels[at],
                    faded=is_out,
                    shade=None if is_out else 0.3,
                    fields={"position": at},
                )
                for at in positions
            ]
            return tables.chips(id, title, chips, height=height, look="text")

        fallen = f"Fallen out: {counted(len(self.fallen), 'token')} that the model is not given"
        kept = f"In the window: {len(self.kept):,} of at most {counted(self.size, 'token')}"
        return [
            box(
                "fallen-out", fallen if self.fallen else "Nothing has fallen out", self.fallen, True
            ),
            box("in-window", kept, self.kept, False),
        ]

    def predictions(self, height: int) -> Description:
        sides = {
            "from the whole text": (self.scene.numbers, self.position),
            "from the window": (self.inside, self.position_inside),
        }
        favourites = [*dict.fromkeys([self.favourite, self.favourite_inside])]
        title = f"Probabilities {self.place}"
        return probability_table("window-predictions", self.scene, title, sides, favourites, height)

    def megabytes(self, length: int) -> float:
        return self.scene.numbers.value(Cell(CACHE_SIZE, (length,)))

    def cache_sizes(self) -> Description:
        context = self.scene.config.context
        lengths = {
            "MB for the window": len(self.kept),
            "MB for the whole text": self.length,
            f"MB at the model’s limit of {context:,}": context,
        }
        return tables.facts(
            *((tables.traced(self.scene.numbers, CACHE_SIZE, n), say) for say, n in lengths.items())
        )

    def cache_curves(self, height: int) -> Description:
        longest = min(max(2 * self.length, 2 * self.size, MAX_POINTS), self.scene.config.context)
        evenly = range(1, longest, max(longest // MAX_POINTS, 1))
        lengths = sorted({*evenly, self.size, self.length, longest})

        def curve(name: str, cached: list[int], colour: str) -> charts.Series:
            cells = [Cell(CACHE_SIZE, (count,)) for count in cached]
            return charts.series(name, lengths, [*map(self.megabytes, cached)], colour, cells)

        data = [
            curve("every token is kept", lengths, charts.POSITIVE),
            curve("only the window is kept", [min(n, self.size) for n in lengths], charts.ACCENT),
        ]
        return charts.chart(
            "cache-size",
            "The KV cache: memory for the keys and values of the tokens read",
            data,
            "tokens so far (the upright line is your text)",
            {"title": "megabytes (MB)", "rangemode": "tozero"},
            height,
            shapes=[charts.upright_line(self.length, charts.QUIET, 2)],
        )
