"""Any word's neighbours, and a − b + c, with the failures beside the successes."""

import math

import torch
from torch import Tensor
from torch.nn.functional import normalize

from transformer.analysis import call
from transformer.analysis.derived_meaning import TOKEN_TABLE
from transformer.analysis.derived_vectors import row_norms
from transformer.analysis.goal import spelling_of
from transformer.errors import InputError
from transformer.scene.scene import Scene, top
from transformer.views.components import Description, Views, charts, controls, tables
from transformer.views.components.label_places import Scatter
from transformer.views.embeddings.choices import EmbeddingChoices
from transformer.views.embeddings.typed_sums import SIGNS, Word, read_sum, sum_name

NEAREST, DRAWN = 12, 4
NEAR_MISS = 10  # up to this rank, the expected word counts as close
CHARACTERS_IN_A_LINE = 60  # of a note above the table
PLOT = (250.0, 330.0)  # the plot's size in pixels, when it has a third of the page
# Each analogy, with the word that a person would expect.
ANALOGIES = {
    "king - man + woman": "queen",
    "bigger - big + small": "smaller",
    "Paris - France + Italy": "Rome",
    "walked - walk + run": "ran",
    "cats - cat + mouse": "mice",
    "cold - hot + up": "down",
    "puppy - dog + cow": "calf",
    "son - father + mother": "daughter",
    "Japan - sushi + pizza": "Italy",
    "painter - paint + music": "composer",
}


def sum_on_show(scene: Scene, choices: EmbeddingChoices) -> str:
    """The typed sum. If the vocabulary lacks the default sum's words, it is the chosen token."""
    typed = choices.arithmetic
    if typed == EmbeddingChoices.arithmetic:
        try:
            read_sum(scene, typed)
        except InputError:
            token = scene.trace.ids_of(scene.stack)[scene.token]
            word = spelling_of(token, scene.tokenizer, scene.config.vocab_size)
            return f"#{token}" if set(word) & {*SIGNS, '"'} else word
    return typed


def field(typed: str) -> Description:
    return controls.row(controls.text("A word, or a sum of words", "arithmetic", typed))


def is_typed(scene: Scene, words: list[Word], token: int) -> bool:
    """Whether it is one of the words, even with another capital or without its space."""
    spelling = scene.vocabulary.label(token).strip().casefold()
    return any(token in word.ids or spelling == word.typed.casefold() for word in words)


class Arithmetic:
    def __init__(self, scene: Scene, typed: str) -> None:
        self.scene = scene
        self.words, self.notes = read_sum(scene, typed)
        self.sum = sum_name(self.words)
        self.is_analogy = [word.sign for word in self.words] == ["+", "-", "+"]
        self.name = call("neighbours", self.sum)
        cosines = scene.numbers[self.name].read(0)[: scene.vocabulary.size]
        self.nearest = top(cosines, NEAREST)
        self.others = [token for token in self.nearest if not is_typed(scene, self.words, token)]
        self.answer = next(iter(self.others), None)

    def cosine(self, token: int) -> float:
        return float(self.scene.numbers[self.name].read(0)[token])

    def _why_greyed(self, token: int) -> str:
        spelling = self.scene.vocabulary.label(token).strip()
        is_exact = any(token in word.ids or spelling == word.typed for word in self.words)
        return "you typed it" if is_exact else "same word"

    def table(self, height: int) -> Views:
        scene = self.scene
        if self.notes:
            yield tables.note(note := " ".join(self.notes))
            height -= 6 + 20 * math.ceil(len(note) / CHARACTERS_IN_A_LINE)
        rows = [
            tables.row(
                tables.token(scene.vocabulary.label(token)),
                tables.tags() if token in self.others else tables.tags(self._why_greyed(token)),
                tables.traced(scene.numbers, self.name, 0, token, full=1),
                faded=token not in self.others,
                chosen=token == self.answer,
            )
            for token in self.nearest
        ]
        title = f"Nearest to {scene.numbers[self.sum].entry.title}"
        yield tables.table("neighbours", title, ["token", "", "cosine similarity"], rows, height)

    def plane(self, height: int) -> Description:
        """The words projected onto the plane through the typed ones.

        On that plane, a − b + c makes a parallelogram.
        """
        scene, table = self.scene, self.scene.numbers[TOKEN_TABLE].values
        found = self.others[: DRAWN if len(self.words) > 1 else NEAREST]
        typed = torch.stack([table[word.ids].mean(dim=0) for word in self.words])
        points = torch.cat([typed, scene.numbers[self.sum].values, table[found]])
        points = points.nan_to_num(0, 0, 0)
        basis = typed if len(typed) > 2 else points
        directions = torch.linalg.svd(basis - basis.mean(dim=0), full_matrices=False).Vh[:2]
        flat = (points - basis.mean(dim=0)) @ directions.T
        total = "sum" if len(typed) > 1 else ""
        names = [*(w.typed for w in self.words), total, *map(scene.vocabulary.label, found)]
        scatter = Scatter(flat, names, PLOT)

        def dots(name: str, which: slice, colour: str, symbol: str = "circle") -> charts.Series:
            marker, hover = {"size": 12, "symbol": symbol}, "%{hovertext}<extra></extra>"
            return scatter.dots(name, which, colour, marker=marker, hovertemplate=hover)

        def arrow(start: int, end: int) -> dict[str, object]:
            (ax, ay), (x, y) = flat[start].tolist(), flat[end].tolist()
            ends = {"ax": ax, "ay": ay, "x": x, "y": y, "axref": "x", "ayref": "y", "text": ""}
            return ends | {"arrowcolor": charts.ACCENT, "arrowhead": 2, "standoff": 7}

        count = len(typed)
        data = [
            dots("typed words", slice(count), charts.ACCENT),
            dots("nearby tokens", slice(count + 1, None), charts.NEGATIVE),
        ]
        if total:
            data.append(dots("sum", slice(count, count + 1), charts.POSITIVE, "x"))
        title = "The same step, taken twice" if self.is_analogy else "The words that lie nearby"
        axes: list[dict[str, object]] = [
            {"title": f"{which} direction of a flattened map", "showticklabels": False}
            for which in ("first", "second")
        ]
        low, high = float(flat[:, 0].min()), float(flat[:, 0].max())
        margin = 0.25 * (high - low) or 1  # for the labels
        axes[0]["range"] = [low - margin, high + margin]
        arrows = [arrow(1, 0), arrow(2, 3)] if self.is_analogy else []
        return charts.chart("arithmetic", title, data, axes[0], axes[1], height, annotations=arrows)


def _judged(scene: Scene, words: list[Word], cosines: Tensor, wanted: int) -> tuple[int, int]:
    """The nearest token that was not typed, and the wanted token's rank among such tokens."""
    nearer = (cosines > cosines[wanted]).nonzero().flatten().tolist()
    rivals = [token for token in nearer if not is_typed(scene, words, token)]
    return max(rivals, key=cosines.tolist().__getitem__, default=wanted), len(rivals) + 1


def _verdict(expected: str, rank: int) -> str:
    if rank == 1:
        return "✓ as expected"
    return f"{'close' if rank <= NEAR_MISS else 'missed'}: {expected} is no. {rank:,}"


def _analogy_results(scene: Scene) -> list[tuple[str, int, int]]:
    """Each analogy whose words are whole tokens: its answer, and the expected word's rank."""
    known = []
    for typed, expected in ANALOGIES.items():
        try:
            words, (wanted,) = read_sum(scene, typed).words, read_sum(scene, expected).words
        except InputError:
            continue
        if all(len(word.ids) == 1 for word in (*words, wanted)):
            known.append((typed, words, wanted.ids[0]))
    if not known:
        return []
    table = scene.numbers[TOKEN_TABLE].values[: scene.vocabulary.size]
    sums = torch.cat([scene.numbers[sum_name(words)].values for _, words, _ in known])
    norms = row_norms(scene.trace.network.token_table.weight)[: len(table)]
    cosines: Tensor = normalize(sums, dim=-1) @ table.T / norms.clamp(min=1e-12)
    return [
        (typed, *_judged(scene, words, row, wanted))
        for row, (typed, words, wanted) in zip(cosines, known, strict=True)
    ]


def scoreboard(scene: Scene, choices: EmbeddingChoices, height: int) -> Description:
    tried = scene.loaded.compute("analogies", lambda _: _analogy_results(scene))
    rows = [
        tables.row(
            tables.action(
                typed.replace(" - ", " − "), controls.choose(arithmetic=typed), f"Try {typed}"
            ),
            tables.token(scene.vocabulary.label(token)),
            _verdict(ANALOGIES[typed], rank),
            chosen=typed == choices.arithmetic,
            fields={"expected word": ANALOGIES[typed], "its rank": rank},
        )
        for typed, token, rank in tried
    ]
    title = (
        f"Examples: the expected word comes first in {sum(rank == 1 for *_, rank in tried)} "
        f"of {len(tried)}"
    )
    if not tried:
        title = "This vocabulary has too few whole words for the examples"
    return tables.table("analogies", title, ["sum", "its answer", "result"], rows, height)
