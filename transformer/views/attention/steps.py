"""One head's arithmetic, from Q, K and V to what it adds to the residual stream."""

from dataclasses import replace

from transformer.analysis import call
from transformer.scene.scene import window
from transformer.views.attention import step_words
from transformer.views.attention.match import query_and_key
from transformer.views.attention.patterns import AttentionView
from transformer.views.attention.row import Row
from transformer.views.common.selected import token_rows
from transformer.views.components import (
    Description,
    Picture,
    Views,
    controls,
    picture,
    side_by_side,
    tables,
)
from transformer.views.components.shared_scales import share_scale

MAX_QUERIES, MAX_KEYS = 48, 128
# An image has few enough patches for all to be keys, and a thumbnail needs more room than a word.
MAX_PATCH_QUERIES, MAX_PATCH_KEYS = 16, 257
MAX_WEIGHTS = 1_100_000
MAX_BARS, BARS_HEIGHT = 24, 150
HEIGHT = 486  # of a step that has the screen to itself
STEPS = {
    "project": "1 Q, K and V",
    "compare": "2 Scores and softmax",
    "gather": "3 Blend the values",
    "concatenate": "4 Concatenate",
    "all": "All four",
}


class Steps:
    def __init__(self, view: AttentionView, followed: Row | None = None) -> None:
        """Step 1 marks the key and the value that the query of the `followed` row leads to."""
        self.followed = followed
        self.view, self.scene, self.numbers = view, view.scene, view.numbers
        self.config, self.head = self.scene.config, self.scene.head
        is_image = self.config.reads_images
        self.queries = self.scene.window(MAX_PATCH_QUERIES if is_image else MAX_QUERIES)
        key_count = len(self.scene.trace.ids_of(view.key_stack))
        max_keys = MAX_PATCH_KEYS if is_image else MAX_KEYS
        self.keys = window(key_count, min(self.scene.token, key_count - 1), max_keys)
        self.chosen = view.choices.attention_step
        stacked = 140 + 12 * min(max(len(self.queries), len(self.keys), 8), 24)
        self.height = stacked if self.chosen == "all" else HEIGHT

    def control(self) -> Description:
        return controls.row(controls.segments("Step", "attention_step", self.chosen, STEPS))

    def shown(self) -> list[Views]:
        steps = (self.project, self.compare, self.gather, self.concatenate)
        return [step() for step in steps if self.chosen in (step.__name__, "all")]

    def by_query(self, id: str, name: str, *fixed: int, title: str = "") -> Picture:
        return token_rows(self.scene, name, *fixed, max_rows=len(self.queries), title=title, id=id)

    def by_key(self, id: str, step: str) -> Picture:
        drawn = picture.matrix(
            self.numbers, self.view.name(step), self.scene.kv_head, rows=self.keys, id=id
        )
        drawn.rows.title = "token"  # "key token" would look like a mistake beside the values
        return drawn

    def masked(self, drawn: Picture) -> Picture:
        return picture.with_mask(
            drawn, self.scene.trace.visible(self.scene.stack, self.view.key_stack)
        )

    def pattern(self, id: str, title: str) -> Picture:
        drawn = self.by_query(id, self.view.name("pattern"), self.head, title=title)
        if self.config.reads_images:  # among so many keys, nearly every share is small
            drawn.scale = picture.scale_for(drawn.values, "positive")
        return self.masked(drawn)

    def project(self) -> Views:
        query = self.by_query("queries", self.view.name("q"), self.head)
        key, value = self.by_key("keys", "k"), self.by_key("values", "v")
        queries: list[Picture | str] = [query]
        keys: list[Picture | str] = [key]
        if self.view.name("q_rot") in self.scene.trace:
            queries += ["→", self.by_query("rotated-queries", self.view.name("q_rot"), self.head)]
            keys += ["→", self.by_key("rotated-keys", "k_rot")]
        if self.followed and (match := self.followed.best_match[0]) in self.keys:
            meanings = step_words.project_titles(self.followed)
            for drawn, meaning in zip((query, key, value), meanings, strict=True):
                drawn.title += f": {meaning}"
            for each in (*keys, value):
                if isinstance(each, Picture):
                    each.rows.chosen = match
        yield tables.step("step-1", 1, "Make three vectors", step_words.project_text(self.view))
        vectors = picture.row(*queries, *keys, value, height=self.height)
        if self.followed and self.chosen == "project" and not self.config.reads_images:
            widths = [8, 3] if len(keys) > 1 else [7, 4]
            yield side_by_side(widths, vectors, query_and_key(self.followed, self.height))
        else:
            yield vectors

    def compare(self) -> Views:
        name, config = self.view.name("scores"), self.config
        changes = []
        if config.scale_scores:
            changes.append(f"÷ {config.fixed_divisor or f'√{config.d_head}'}")
        if self.view.has_bias:
            changes.append("+ distance bias")
        dots = self.by_query("dot-products", f"dots({name})", self.head, title="Q · K")
        scaled = self.by_query("scores", name, self.head, title=" ".join(changes) or "Not scaled")
        masked = self.masked(
            replace(
                scaled,
                id="mask",
                title="Mask",
                hidden_as="−∞",
                hidden_name=self.view.name("pattern"),
            )
        )
        visible = masked.values if masked.hidden is None else masked.values[~masked.hidden]
        dots.scale, scaled.scale, masked.scale = map(
            picture.ordered_scale, (dots.values, scaled.values, visible)
        )
        share_scale(dots, scaled, masked)
        yield tables.step("step-2", 2, "Compare", step_words.compare_text(self.view))
        has_room = self.chosen != "all" and config.scale_scores and len(self.keys) <= MAX_BARS
        height = self.height - BARS_HEIGHT if has_room else self.height
        masking: list[Picture | str] = [] if config.reads_images else [masked, "→"]
        softmax = self.pattern("softmax", "Softmax")
        yield picture.row(dots, "→", scaled, "→", *masking, softmax, height=height)
        if has_room:
            yield self.with_and_without_scaling()

    def with_and_without_scaling(self) -> Description:
        unscaled = call("softmax", call("dots", self.view.name("scores")))
        left_out = "the division and the bias" if self.view.has_bias else "the division"
        without = f"Without {left_out}, {self.scene.token_name} would share its attention like this"
        rows = {
            "unscaled-row": (unscaled, without),
            "scaled-row": (self.view.name("pattern"), "With it, the shares are these"),
        }
        bars = [
            picture.vector(self.numbers, name, self.head, self.scene.token, title=title, id=id)
            for id, (name, title) in rows.items()
        ]
        share_scale(*bars)
        return picture.row(*bars, height=BARS_HEIGHT - 6)

    def gather(self) -> Views:
        yield tables.step("step-3", 3, "Blend", step_words.GATHER_TEXT)
        pattern = self.pattern("pattern", "Attention weights")
        z = self.by_query("blended-values", self.view.name("z"), self.head)
        yield picture.row(
            pattern, "×", self.by_key("values-to-blend", "v"), "=", z, height=self.height
        )

    def concatenate(self) -> Views:
        yield tables.step("step-4", 4, "Concatenate", step_words.concatenate_text(self.view))
        d_head, z = self.config.d_head, self.view.name("z")
        own = range(self.head * d_head, (self.head + 1) * d_head)
        joined = self.by_query("concatenated", z, self.head, title="Heads concatenated")
        picture.with_all_heads(joined, self.numbers, z, "head × head dimension")
        width = joined.columns.size
        joined.shape, joined.outline = f"[{joined.rows.size}, {width}]", (own.start, own.stop)
        joined.scale = picture.scale_for(joined.values, "signed", skip_first_row=True)
        weight = f"weight({self.scene.trace.entry(self.view.name('out')).module}.weight)"
        inputs = None if width * self.config.d_model <= MAX_WEIGHTS else own
        output_matrix = picture.matrix(
            self.numbers,
            weight,
            columns=inputs,
            flip=True,
            title="Output matrix",
            id="output-matrix",
        )
        # Three views, so that the large, unchanging matrix is not sent again with every key press.
        yield side_by_side(
            [9, 8, 9],
            picture.row(joined, height=self.height),
            picture.row("×", output_matrix, height=self.height),
            picture.row("=", self.by_query("output", self.view.name("out")), height=self.height),
        )
