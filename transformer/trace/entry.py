"""How the catalogue describes one tensor."""

from dataclasses import dataclass
from typing import Literal

from transformer.model.config import Activation

Role = Literal[
    "residual", "query", "key", "value", "attention", "mlp", "norm", "output", "gradient"
]
Range = Literal["signed", "positive", "probability"]
Counted = Literal["numbers", "tokens", "words", "vocabulary", "labels", "patches", "channels"]


@dataclass(frozen=True)
class Axis:
    title: str
    counts: Counted = "numbers"
    stack: str = ""  # the stack whose tokens or words it counts


HEAD = Axis("head")
KV_HEAD = Axis("KV head")
DIMENSION = Axis("dimension")
HEAD_DIMENSION = Axis("head dimension")
NEURON = Axis("neuron")
EXPERT = Axis("expert")
LABEL = Axis("label", "labels")
VOCABULARY = Axis("vocabulary", "vocabulary")
CHANNEL, CHANNELS = Axis("colour", "channels"), ("red", "green", "blue")
PIXEL_ROW, PIXEL_COLUMN = Axis("pixel row"), Axis("pixel column")
PATCH = Axis("patch", "patches", "encoder")  # the positions after the class token
PATCH_VALUE = Axis("number in the patch")


def literal(text: str) -> str:
    """Escape a text's braces, so that it can go into a `meaning`, which is a format string."""
    return text.replace("{", "{{").replace("}", "}}")


def tensor_name(stack: str, layer: int | None, sublayer: str, step: str) -> str:
    """("decoder", 4, "attn", "pattern") is decoder.4.attn.pattern. Empty parts are left out."""
    return ".".join(str(part) for part in (stack, layer, sublayer, step) if part not in ("", None))


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    axes: tuple[Axis, ...]
    operation: str  # which rule in analysis/explain/ recomputes it
    inputs: tuple[str, ...]
    formula: str  # LaTeX
    meaning: str  # what one cell is; {0}, {1} and {2} stand for its place on each axis
    role: Role = "residual"
    range: Range = "signed"
    module: str = ""  # the module whose weights it uses
    settings: tuple[float, ...] = ()  # constants of the operation, such as a divisor
    curve: Activation | None = None  # the function, if this step is an activation
    # The parts that the name is joined from. A tensor that the model does not make has none.
    stack: str = ""
    layer: int | None = None
    sublayer: str = ""
    step: str = ""

    @property
    def name_in_stack(self) -> str:
        return tensor_name("", self.layer, self.sublayer, self.step)

    @property
    def sentence(self) -> str:
        """What the tensor is, with no cell in mind."""
        places = [f"a {axis.title}" if axis.counts != "numbers" else "n" for axis in self.axes]
        for number, axis in enumerate(self.axes):
            if axis.counts == "vocabulary":
                places[number] = "a vocabulary entry"
            elif axis == CHANNEL:
                places[number] = "red, green or blue"
            elif axis == PATCH:
                places[number] = "some place"
            elif axis in (HEAD, KV_HEAD):
                places[number] = "h"
        return self.meaning.format(*places)
