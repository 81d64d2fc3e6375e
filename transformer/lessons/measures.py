"""The measures that a lesson can name. docs/lessons.md lists them."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import fmean

import torch
from torch import Tensor

from transformer.analysis import breaking
from transformer.analysis.derived_output import probabilities_name
from transformer.analysis.heads import patterns
from transformer.analysis.numbers import Numbers
from transformer.analysis.prediction import forecast
from transformer.analysis.address import Cell
from transformer.errors import InputError, require_whole_number
from transformer.generation.sampling import Sampling, require_usable
from transformer.text.labels import quoted
from transformer.trace.inputs import Inputs
from transformer.trace.trace import Trace
from transformer.training.history import Check, History

Value = int | float | str


@dataclass(frozen=True)
class Scene:
    """What a step has set up: one forward pass, and what is selected in it."""

    numbers: Numbers
    text: str
    part: str  # encoder, decoder or cross
    layer: int
    head: int
    token: int
    sampling: Sampling
    written: list[int]  # by an encoder-decoder's decoder
    rerun: Callable[[Inputs], Trace]
    gradients: Callable[[], list[float]]
    history: History | None = None  # of the run, if the step trains

    @property
    def trace(self) -> Trace:
        return self.numbers.trace

    @property
    def stack(self) -> str:
        return "encoder" if self.part == "encoder" else "decoder"

    @property
    def kind(self) -> str:
        return "cross" if self.part == "cross" else "attn"

    @property
    def key_stack(self) -> str:
        return "encoder" if self.part == "cross" else self.stack

    def place(self, at: int, stack: str | None = None) -> int:
        require_whole_number("A place", at, 0, len(self.trace.ids_of(stack or self.stack)) - 1)
        return at

    def label(self, at: int, stack: str | None = None) -> str:
        return quoted(self.trace.labels_of(stack or self.stack)[self.place(at, stack)])

    def ranked(self, scores: Tensor, rank: int) -> int:
        known = scores[: self.trace.tokenizer.size]
        require_whole_number("The rank", rank, 1, len(known))
        return int(known.topk(rank).indices[-1])

    def likeliest(self, rank: int) -> int:
        return self.ranked(self.logits(), rank)

    def logits(self) -> Tensor:
        logits = self.numbers["logits"].read(self.place(self.token, self.trace.config.last_stack))
        require_usable(logits)
        return logits

    def links(self, query: int, key: int) -> Tensor:
        """[layer, head]: the attention from one token to another."""
        self.place(query), self.place(key, self.key_stack)
        layers = patterns(self.trace, self.stack, self.kind)
        return torch.stack([pattern[:, query, key] for pattern in layers])


def characters(scene: Scene) -> int:
    return len(scene.text)


def tokens(scene: Scene) -> int:
    return len(scene.trace.ids)


def token(scene: Scene, place: int) -> str:
    return scene.label(place)


def token_id(scene: Scene, place: int) -> int:
    return scene.trace.ids_of(scene.stack)[scene.place(place)]


def pieces(scene: Scene, text: str) -> int:
    tokenizer = scene.trace.tokenizer
    return len(tokenizer.ordinary(tokenizer.encode(text)))


def vocabulary(scene: Scene) -> int:
    return scene.trace.tokenizer.size


def width(scene: Scene) -> int:
    return scene.trace.config.d_model


def layers(scene: Scene) -> int:
    return scene.trace.config.stacks[scene.stack]


def heads(scene: Scene) -> int:
    return scene.trace.config.n_heads


def head_size(scene: Scene) -> int:
    return scene.trace.config.d_head


def similarity(scene: Scene, place: int, other: int) -> Cell:
    count = len(scene.trace.ids_of(scene.stack))
    return Cell(f"cosine({count},{scene.stack}.embed.token)", (place, other))


def neighbour(scene: Scene, rank: int) -> str:
    cosines = scene.numbers[f"neighbours({scene.stack}.embed.token)"].read(scene.token).clone()
    cosines[token_id(scene, scene.token)] = -torch.inf
    return quoted(scene.trace.tokenizer.label(scene.ranked(cosines, rank)))


def attention(scene: Scene, query: int, key: int) -> Cell:
    return Cell(f"{scene.stack}.{scene.layer}.{scene.kind}.pattern", (scene.head, query, key))


def most_read(scene: Scene, query: int) -> str:
    row = scene.numbers[attention(scene, query, 0).name].read(scene.head, scene.place(query))
    return scene.label(int(row.argmax()), scene.key_stack)


def ahead(scene: Scene) -> float:
    pattern = scene.numbers[attention(scene, 0, 0).name].read(scene.head)
    return float(pattern.triu(1).sum(dim=-1).mean())


def sharpness(scene: Scene) -> float:
    return float(scene.numbers[attention(scene, 0, 0).name].read(scene.head).amax(dim=-1).mean())


def best_head(scene: Scene, query: int, key: int) -> str:
    return "{}.{}".format(*divmod(int(scene.links(query, key).argmax()), heads(scene)))


def best_attention(scene: Scene, query: int, key: int) -> Cell:
    layer, head = map(int, best_head(scene, query, key).split("."))
    return attention(replace(scene, layer=layer, head=head), query, key)


def mean_attention(scene: Scene, query: int, key: int) -> float:
    return float(scene.links(query, key).mean())


def order_effect(scene: Scene) -> float:
    trace = scene.trace
    ids = tuple(trace.ids[at] for at in breaking.reversal(trace))
    return breaking.order_effect(trace, scene.rerun(replace(trace.inputs, ids=ids)))


def _vector(scene: Scene, tensor: str) -> Tensor:
    quantity = scene.numbers[tensor]
    if len(quantity.shape) != 2 or quantity.entry.axes[0].stack != scene.stack:
        raise InputError(f"{tensor} does not hold one vector for each {scene.stack} token.")
    return quantity.read(scene.token).double()


def mean(scene: Scene, tensor: str) -> float:
    return round(float(_vector(scene, tensor).mean()), 6) + 0.0  # beyond that, it is rounding


def deviation(scene: Scene, tensor: str) -> float:
    return float(_vector(scene, tensor).std(correction=0))


def gradient(scene: Scene, layer: int) -> float:
    scene.trace.entry("logits")  # a model with none has no loss
    sizes = scene.gradients()
    require_whole_number("The layer", layer, 0, len(sizes) - 1)
    return sizes[layer]


def likeliest(scene: Scene, rank: int) -> str:
    return quoted(scene.trace.tokenizer.label(scene.likeliest(rank)))


def logit(scene: Scene, rank: int) -> Cell:
    return Cell("logits", (scene.token, scene.likeliest(rank)))


def probability(scene: Scene, rank: int) -> Cell:
    return Cell(probabilities_name(scene.sampling), (scene.token, scene.likeliest(rank)))


def kept(scene: Scene) -> int:
    return forecast(scene.logits(), scene.sampling, 1).kept


def translation(scene: Scene) -> str:
    if not scene.written:
        raise InputError("Only an encoder-decoder, such as t5, has a translation.")
    return f"“{scene.trace.tokenizer.decode(scene.written)}”"


def rounds(scene: Scene) -> int:
    return len(scene.written)


def _history(scene: Scene) -> History:
    if scene.history is None:
        raise InputError("This measures a run, so its step needs “train: yes”.")
    return scene.history


def _result(scene: Scene) -> Check:
    return _history(scene).result or _history(scene).checks[-1]


def steps(scene: Scene) -> int:
    return _history(scene).step


def first_loss(scene: Scene) -> float:
    return _history(scene).checks[0].loss


def last_loss(scene: Scene) -> float:
    return _result(scene).loss


def floor(scene: Scene) -> float:
    if (lowest := _history(scene).floor) is None:
        raise InputError("This task has no known floor.")
    return lowest


def accuracy(scene: Scene, first: int, last: int) -> float:
    shares = [None, *_result(scene).by_position][first : last + 1]  # nothing predicts token 0
    if not (scored := [share for share in shares if share is not None]):
        raise InputError(f"No token from place {first} to {last} is scored.")
    return fmean(scored)


# A measure that gives a Cell can be clicked, and is explained like any other number.
MEASURES: dict[str, Callable[..., Value | Cell]] = {
    measure.__name__: measure
    for measure in (
        *(characters, tokens, token, token_id, pieces),
        *(vocabulary, width, layers, heads, head_size),
        *(similarity, neighbour, order_effect, mean, deviation, gradient),
        *(attention, most_read, ahead, sharpness, best_head, best_attention, mean_attention),
        *(likeliest, logit, probability, kept, translation, rounds),
        *(steps, first_loss, last_loss, floor, accuracy),
    )
}


def arguments_of(name: str) -> dict[str, type]:
    _, *arguments = inspect.signature(MEASURES[name]).parameters.values()
    return {argument.name: argument.annotation for argument in arguments}
