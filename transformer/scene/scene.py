"""What a view has to work with: one pass's numbers, and what is selected in it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from torch import Tensor

from transformer.analysis import Numbers, default_position
from transformer.analysis.lens import lens_logits
from transformer.analysis.quantity import Quantity
from transformer.model import Config
from transformer.scene.choices import Choices
from transformer.scene.images import PromptImage
from transformer.scene.models import LoadedModel
from transformer.scene.selection import Selection
from transformer.text import Tokenizer, Vocabulary, quoted
from transformer.trace import Objective, Trace, tensor_name

MAX_ROWS = 128


@dataclass(frozen=True)
class Addresses:
    """The functions in an address that need more than one trace, such as `second(NAME)`."""

    # Each takes the scene, and the arguments before NAME.
    passes: Mapping[str, Callable[..., Numbers]] = field(default_factory=dict)
    # Each takes the scene, the whole name, and the arguments between its brackets.
    quantities: Mapping[str, Callable[..., Quantity]] = field(default_factory=dict)

    @staticmethod
    def joined(parts: Iterable["Addresses"]) -> "Addresses":
        every = list(parts)
        return Addresses(
            {name: make for each in every for name, make in each.passes.items()},
            {name: make for each in every for name, make in each.quantities.items()},
        )


@dataclass(frozen=True)
class Scene:
    loaded: LoadedModel
    choices: Choices  # a copy of the visitor's, which no view changes
    numbers: Numbers
    selection: Selection
    expected: Sequence[int] = field(default_factory=list)  # what a decoder should write
    objective: Objective | None = None  # if set, it overrides the loss that the choices give
    addresses: Addresses = field(default_factory=Addresses)
    # The picture before it was resized. None for a text, and for a trace that `show` was given.
    image: PromptImage | None = None

    @property
    def trace(self) -> Trace:
        return self.numbers.trace

    @property
    def config(self) -> Config:
        return self.trace.config

    @property
    def vocabulary(self) -> Vocabulary:
        return self.trace.vocabulary

    @property
    def tokenizer(self) -> Tokenizer:
        """For pages about text. To name an id, `vocabulary` is enough, and every model has one."""
        return self.loaded.model.tokenizer

    @property
    def stack(self) -> str:
        return self.selection.stack

    @property
    def depth(self) -> int:
        return self.config.stacks[self.stack]

    @property
    def layer(self) -> int:
        return self.selection.layer

    @property
    def head(self) -> int:
        return self.selection.head

    @property
    def kv_head(self) -> int:
        return self.config.kv_head_of(self.head)

    @property
    def token(self) -> int:
        return self.selection.tokens[self.stack]

    @property
    def predicted_at(self) -> int:
        """The position whose logits are shown. For a text classifier it is always the same one."""
        stack = self.config.last_stack
        is_fixed = self.config.labelled != "each"
        return default_position(self.trace, stack) if is_fixed else self.selection.tokens[stack]

    @property
    def predicted_for(self) -> str:
        """The position whose logits are shown, in words, such as "after “the”"."""
        if self.config.labelled != "each":
            return f"for the whole {'picture' if self.config.reads_images else 'text'}"
        label = quoted(self.trace.labels_of(self.config.last_stack)[self.predicted_at])
        is_next = self.config.decoder_layers and not self.config.labels
        return f"{'after' if is_next else 'for'} {label}"

    @property
    def has_chosen_token(self) -> bool:
        return self.choices.token_in(self.stack, self.stack) >= 0

    @property
    def labels(self) -> list[str]:
        return self.trace.labels_of(self.stack)

    @property
    def token_name(self) -> str:
        return quoted(self.labels[self.token])

    def name(self, sublayer: str, step: str) -> str:
        """The full name of a tensor in the chosen layer. The residual stream has no sublayer."""
        return tensor_name(self.stack, self.layer, sublayer, step)

    def names(self, sublayer: str | tuple[str, ...], *steps: str) -> list[str]:
        """The full names of these steps in the chosen layer, leaving out any that it lacks."""
        found = self.trace.select(stack=self.stack, layer=self.layer, sublayer=sublayer, step=steps)
        return [entry.name for entry in found]

    def lens_logits(self, position: int) -> Tensor:
        """The first screen needs this one product at every key, so it does not join a queue."""
        key = ("lens", self.trace.inputs, position)
        return self.loaded.remember(key, lambda: lens_logits(self.trace, position))

    def window(self, size: int | None = None, stack: str = "") -> range:
        """The positions to draw around the chosen token of `stack`, or of the stack on show.

        Unless `size` says otherwise, an image is drawn whole.
        """
        stack = stack or self.stack
        size = size or (self.config.context if self.config.reads_images else MAX_ROWS)
        length, token = len(self.trace.ids_of(stack)), self.selection.tokens[stack]
        return window(length, token, size, self.choices.window_in(stack))

    def tab(self, tabs: Mapping[str, str]) -> str:
        return tab_among(tabs, self.choices.view)


def tab_among(tabs: Mapping[str, str], view: str) -> str:
    return view if view in tabs else next(iter(tabs))


def window(length: int, around: int, size: int, clicked_in: range | None = None) -> range:
    """Up to `size` consecutive positions that include `around`.

    The window moves in jumps, so that a picture mostly holds still as the chosen token moves. It
    does not move at all for a click inside it: `clicked_in` is the window that had the last one.
    """
    if clicked_in and around in clicked_in and len(clicked_in) == size and clicked_in[-1] < length:
        return clicked_in
    jump = max(size // 2, 1)
    start = max(0, min((around - jump // 2) // jump * jump, length - size))
    return range(start, min(start + size, length))


def top(values: Tensor, count: int) -> list[int]:
    """The indices of the `count` largest values, with the largest first."""
    return values.topk(min(count, len(values))).indices.tolist()
