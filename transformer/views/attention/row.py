"""One token's row of a drawn pattern, measured for the captions."""

import torch
from torch import Tensor

from transformer.analysis import call, heads
from transformer.lazy import cached_property
from transformer.text import quoted
from transformer.views.attention.patterns import AttentionView
from transformer.views.components import Picture

WORTH_NAMING = 0.1  # the share from which a second token is mentioned
DARK_COLUMN = 0.15  # the average share that makes a column catch the eye
# A column is where a head rests if it gets this many times what even attention would give it.
RESTING = 1.4


class Row:
    """The row that a caption speaks of, which is the marked token's.

    A saved file holds one caption for each head, and not one for each head with each token. So
    there it is the row of the head's strongest link, whichever token is marked.
    """

    def __init__(self, view: AttentionView, drawn: Picture, is_saved: bool) -> None:
        self.view, self.drawn, self.idle_keys = view, drawn, view.idle_keys(drawn)
        self.at = drawn.rows.chosen or 0
        if is_saved:
            self.at = heads.strongest_link(drawn.values, self.idle_keys)[0]
        axes = view.numbers[drawn.name].entry.axes[-2:]
        query_labels, self.key_labels = map(view.numbers.labels, axes)
        self.label, self.weights = query_labels[self.at], drawn.values[self.at]
        self.name = quoted(self.label)
        self.is_finite = bool(self.weights.isfinite().all())
        self.readable = self._visible(slice(self.at, self.at + 1))[0].nonzero()[:, 0].tolist()

    def _visible(self, rows: slice) -> Tensor:
        hidden, values = self.drawn.hidden, self.drawn.values
        return torch.ones_like(values[rows], dtype=torch.bool) if hidden is None else ~hidden[rows]

    def best_keys(self, by: Tensor, count: int = 2) -> list[int]:
        """The keys that this row can read with the highest values in `by`, the highest first."""
        best = by[self.readable].topk(min(count, len(self.readable))).indices
        return [self.readable[at] for at in best.tolist()]

    @cached_property
    def best_match(self) -> tuple[int, int | None]:
        """The key that best matches this row's query, and any idle key that was passed over."""
        name = call("dots", self.view.name("scores"))
        dots = self.view.numbers[name].read(self.view.scene.head, self.at)
        best, *others = self.best_keys(dots)
        found = [key for key in others if key not in self.idle_keys]
        if self.is_idle(best) and found and self.weights[found[0]] >= WORTH_NAMING:
            return found[0], best
        return best, None

    def is_idle(self, key: int) -> bool:
        """Whether spare attention goes here. That is a habit, so random weights have none."""
        return key in self.idle_keys and not self.view.scene.loaded.source.is_seeded

    def is_itself(self, key: int) -> bool:
        return self.view.kind == "attn" and key == self.at

    def key_names(self, *keys: int) -> list[str]:
        """How a sentence about this row names these keys, where a word may come twice."""
        names = list[str]()
        mentioned = {self.name} if self.view.kind == "attn" else set()
        for key in keys:
            name = quoted(self.key_labels[key])
            apart = f"another {name}" if name in mentioned else name
            names.append("itself" if self.is_itself(key) else apart)
            mentioned.add(name)
        return names

    @cached_property
    def dark_column(self) -> tuple[int, bool] | None:
        """An idle key whose column catches the eye, and whether it gets far over its share."""
        last = slice(-heads.MAX_ROWS, None)
        visible = self._visible(last)
        has_choice = visible.sum(dim=-1) > 1
        if not has_choice.any():
            return None

        def average_share(weights: Tensor) -> Tensor:
            return (weights / weights.sum(dim=-1, keepdim=True)).mean(dim=0)

        shares = average_share(self.drawn.values[last][has_choice]).nan_to_num().tolist()
        key = max(sorted(self.idle_keys), key=shares.__getitem__)
        even = float(average_share(visible[has_choice].float())[key])
        is_far_over = shares[key] >= RESTING * even
        if shares[key] < DARK_COLUMN or not (is_far_over or shares[key] == max(shares)):
            return None
        return key, is_far_over
