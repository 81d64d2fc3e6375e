"""The measures that a lesson can name. docs/lessons.md lists them."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import fmean

import torch
from torch import Tensor

from transformer.analysis import Cell, breaking, probabilities_name, sizing
from transformer.analysis.heads import patterns
from transformer.analysis.prediction import can_write, tokens_kept
from transformer.errors import InputError, require_whole_number
from transformer.generation import require_usable
from transformer.lessons import preference_measures, race_measures, reasoning_measures
from transformer.scene.penalties import penalized_logits
from transformer.scene.scene import Scene
from transformer.text import quoted
from transformer.training.history import Check, History
from transformer.views.build.break_it import gradient_sizes
from transformer.views.prompting.retrieval.addresses import answer_text
from transformer.views.prompting.retrieval.answers import ALONE, WITH_NOTES

Value = int | float | str


@dataclass(frozen=True)
class StepScene(Scene):
    """What a step has set up, with the checks that an author's numbers need."""

    history: History | None = None  # of the run, if the step trains
    check: Check | None = None  # of that run, at the snapshot on show

    def place(self, at: int, stack: str | None = None) -> int:
        require_whole_number("A place", at, 0, len(self.trace.ids_of(stack or self.stack)) - 1)
        return at

    def label(self, at: int, stack: str | None = None) -> str:
        return quoted(self.trace.labels_of(stack or self.stack)[self.place(at, stack)])

    def ranked(self, scores: Tensor, rank: int) -> int:
        require_whole_number("The rank", rank, 1, len(scores))
        return int(scores.topk(rank).indices[-1])

    def likeliest(self, rank: int) -> int:
        """A model may have spare rows past its last token, but it has no spare labels."""
        count = self.config.n_outputs if self.config.labels else self.vocabulary.size
        return self.ranked(self.logits()[:count], rank)

    @property
    def logits_position(self) -> int:
        """The chosen token, unless the model labels a whole text, which is read at one place."""
        if self.config.labelled != "each":
            return self.predicted_at
        return self.place(self.token, self.config.last_stack)

    def logits(self) -> Tensor:
        """They are ranked after the penalties, as on the Next token page."""
        logits = self.numbers[penalized_logits(self)].read(self.logits_position)
        require_usable(logits)
        return logits

    def links(self, query: int, key: int) -> Tensor:
        """[layer, head]: the attention from one token to another."""
        self.place(query), self.place(key, self.selection.key_stack)
        layers = [*patterns(self.trace, self.stack, self.selection.sublayer)]
        return torch.stack([pattern[:, query, key] for pattern in layers])


def characters(scene: StepScene) -> int:
    return len(scene.choices.text)


def tokens(scene: StepScene) -> int:
    return len(scene.trace.ids)


def token(scene: StepScene, place: int) -> str:
    return scene.label(place)


def token_id(scene: StepScene, place: int) -> int:
    return scene.trace.ids_of(scene.stack)[scene.place(place)]


def pieces(scene: StepScene, text: str) -> int:
    tokenizer = scene.tokenizer
    return len(tokenizer.ordinary(tokenizer.encode(text)))


def vocabulary(scene: StepScene) -> int:
    return scene.tokenizer.size


def width(scene: StepScene) -> int:
    return scene.trace.config.d_model


def layers(scene: StepScene) -> int:
    return scene.trace.config.stacks[scene.stack]


def heads(scene: StepScene) -> int:
    return scene.trace.config.n_heads


def head_size(scene: StepScene) -> int:
    return scene.trace.config.d_head


def weight_count(scene: StepScene) -> int:
    return sum(sizing.parameters_by_part(scene.config).values())


def _decoding_work(scene: StepScene, new: int, length: int) -> int:
    if not can_write(scene.config):
        raise InputError("Only a model that writes, such as gpt2, takes steps to count.")
    require_whole_number("The length", length, 1, scene.config.context)
    return sizing.decoding_flops(scene.config, new, length, len(scene.trace.ids))


def cached_work(scene: StepScene, length: int) -> int:
    """With no causal mask, nothing can be reused."""
    return _decoding_work(scene, 1 if scene.config.causal_mask else length, length)


def uncached_work(scene: StepScene, length: int) -> int:
    return _decoding_work(scene, length, length)


def similarity(scene: StepScene, place: int, other: int) -> Cell:
    count = len(scene.trace.ids_of(scene.stack))
    return Cell(f"cosine({count},{scene.stack}.embed.token)", (place, other))


def neighbour(scene: StepScene, rank: int) -> str:
    cosines = scene.numbers[f"neighbours({scene.stack}.embed.token)"].read(scene.token).clone()
    cosines[token_id(scene, scene.token)] = -torch.inf
    return quoted(scene.tokenizer.label(scene.ranked(cosines[: scene.vocabulary.size], rank)))


def attention(scene: StepScene, query: int, key: int) -> Cell:
    return Cell(
        f"{scene.stack}.{scene.layer}.{scene.selection.sublayer}.pattern", (scene.head, query, key)
    )


def most_read(scene: StepScene, query: int) -> str:
    row = scene.numbers[attention(scene, query, 0).name].read(scene.head, scene.place(query))
    return scene.label(int(row.argmax()), scene.selection.key_stack)


def ahead(scene: StepScene) -> float:
    pattern = scene.numbers[attention(scene, 0, 0).name].read(scene.head)
    return float(pattern.triu(1).sum(dim=-1).mean())


def sharpness(scene: StepScene) -> float:
    return float(scene.numbers[attention(scene, 0, 0).name].read(scene.head).amax(dim=-1).mean())


def best_head(scene: StepScene, query: int, key: int) -> str:
    return "{}.{}".format(*divmod(int(scene.links(query, key).argmax()), heads(scene)))


def best_attention(scene: StepScene, query: int, key: int) -> Cell:
    layer, head = divmod(int(scene.links(query, key).argmax()), heads(scene))
    return attention(
        replace(scene, selection=replace(scene.selection, layer=layer, head=head)), query, key
    )


def mean_attention(scene: StepScene, query: int, key: int) -> float:
    return float(scene.links(query, key).mean())


def order_effect(scene: StepScene) -> float:
    return breaking.order_effect(scene.trace, scene.numbers.other("reversed").trace)


def _vector(scene: StepScene, tensor: str) -> Tensor:
    quantity = scene.numbers[tensor]
    if len(quantity.shape) != 2 or quantity.entry.axes[0].stack != scene.stack:
        raise InputError(f"{tensor} does not hold one vector for each {scene.stack} token.")
    return quantity.read(scene.token).double()


def mean(scene: StepScene, tensor: str) -> float:
    return round(float(_vector(scene, tensor).mean()), 6) + 0.0  # more digits are only noise


def deviation(scene: StepScene, tensor: str) -> float:
    return float(_vector(scene, tensor).std(correction=0))


def gradient(scene: StepScene, layer: int) -> float:
    scene.trace.entry("logits")  # raises for a model with no logits, which has no loss
    sizes = gradient_sizes(scene.loaded, scene.trace)
    require_whole_number("The layer", layer, 0, len(sizes) - 1)
    return sizes[layer]


def likeliest(scene: StepScene, rank: int) -> str:
    return scene.trace.output_name(scene.likeliest(rank))


def logit(scene: StepScene, rank: int) -> Cell:
    return Cell("logits", (scene.logits_position, scene.likeliest(rank)))


def probability(scene: StepScene, rank: int) -> Cell:
    name = probabilities_name(scene.choices.sampling, penalized_logits(scene))
    return Cell(name, (scene.logits_position, scene.likeliest(rank)))


def kept(scene: StepScene) -> int:
    return tokens_kept(scene.logits(), scene.choices.sampling)


def translation(scene: StepScene) -> str:
    if not scene.expected:
        raise InputError("Only an encoder-decoder, such as t5, has a translation.")
    return f"“{scene.tokenizer.decode(scene.expected)}”"


def rounds(scene: StepScene) -> int:
    return len(scene.expected)


def _answer(scene: StepScene, which: str) -> str:
    if which not in (WITH_NOTES, ALONE):
        raise InputError(f'An answer is "{WITH_NOTES}" or "{ALONE}", not “{which[:40]}”.')
    return answer_text(scene.numbers, which)


def answer(scene: StepScene, which: str) -> str:
    """What the Retrieval tab's chat model writes."""
    return f"“{_answer(scene, which)}”"


def times_said(scene: StepScene, which: str, words: str) -> int:
    return _answer(scene, which).count(words)


def _history(scene: StepScene) -> History:
    if scene.history is None:
        raise InputError("This measures a run, so its step needs “train: yes”.")
    return scene.history


def _result(scene: StepScene) -> Check:
    return _history(scene).result or _history(scene).checks[-1]


def steps(scene: StepScene) -> int:
    return _history(scene).step


def first_loss(scene: StepScene) -> float:
    return _history(scene).checks[0].loss


def last_loss(scene: StepScene) -> float:
    return _result(scene).loss


def floor(scene: StepScene) -> float:
    if (lowest := _history(scene).floor) is None:
        raise InputError("This task has no known floor.")
    return lowest


def accuracy(scene: StepScene, first: int, last: int) -> float:
    shares = [None, *_result(scene).by_position][first : last + 1]  # nothing predicts token 0
    if not (scored := [share for share in shares if share is not None]):
        raise InputError(f"No token from place {first} to {last} is scored.")
    return fmean(scored)


def _loads(scene: StepScene) -> list[float]:
    if not (layers := _result(scene).load):
        raise InputError("This run has no experts. Give it some with “train_experts”.")
    return [share for layer in layers for share in layer]


def highest_load(scene: StepScene) -> float:
    return max(_loads(scene))


def lowest_load(scene: StepScene) -> float:
    return min(_loads(scene))


# A measure that gives a Cell can be clicked, and is explained like any other number.
MEASURES: dict[str, Callable[..., Value | Cell]] = {
    measure.__name__: measure
    for measure in (
        *(characters, tokens, token, token_id, pieces),
        *(vocabulary, width, layers, heads, head_size, weight_count, cached_work, uncached_work),
        *(similarity, neighbour, order_effect, mean, deviation, gradient),
        *(attention, most_read, ahead, sharpness, best_head, best_attention, mean_attention),
        *(likeliest, logit, probability, kept, translation, rounds, answer, times_said),
        *(steps, first_loss, last_loss, floor, accuracy, highest_load, lowest_load),
        *preference_measures.ALL,
        *reasoning_measures.ALL,
        *race_measures.ALL,
    )
}


def arguments_of(name: str) -> dict[str, type]:
    _, *arguments = inspect.signature(MEASURES[name]).parameters.values()
    return {argument.name: argument.annotation for argument in arguments}
