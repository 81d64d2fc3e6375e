"""Every tensor of one forward pass, by name."""

import copy
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar, Unpack, cast

import torch
from torch import Tensor

from transformer.errors import InputError, did_you_mean
from transformer.model import Transformer
from transformer.model.attention import attention_scores, make_mask, masked_softmax, repeat_kv
from transformer.model.mlp import ACTIVATIONS
from transformer.text import Tokenizer, quoted
from transformer.text.labels import Name
from transformer.trace.catalogue import Catalogue, Parts, catalogue, stack_output
from transformer.trace.entry import Axis, Entry
from transformer.trace.inputs import answer_position
from transformer.trace.intervention import Intervened, Intervention, without_interventions
from transformer.trace.labelled import LabelledInputs
from transformer.trace.rows import Rows, distinct_bytes
from transformer.trace.sentence import SENTENCE

if TYPE_CHECKING:
    from transformer.export.view import View

Result = TypeVar("Result")
LOGITS = ("logits", "next_logits")
EVERY = slice(None)
QUERIES_AT_ONCE = 64


class Trace:
    """Public: `ids`, `labels`, `target_ids`, `target_labels`, `names`, `trace[name]` and `show`."""

    source: object = None  # where `load` found the model

    def __init__(
        self,
        network: Transformer,
        labelled: LabelledInputs,
        tensors: Mapping[str, Tensor],
        interventions: Sequence[Intervention] = (),  # besides any built into the network
    ) -> None:
        built_in = network.interventions if isinstance(network, Intervened) else ()
        self.interventions = (*built_in, *interventions)
        self.edited = {each.name for each in self.interventions if each.place is None}
        self.network, self.config = without_interventions(network), network.config
        self.labelled, self.inputs, self.vocabulary = labelled, labelled.inputs, labelled.vocabulary
        self.ids, self.target_ids = list(self.inputs.ids), list(self.inputs.target_ids)
        self.labels, self.target_labels = list(labelled.labels), list(labelled.target_labels)
        self._entries = catalogue(self.config)
        self._tensors = dict(tensors)
        self.rows = Rows(self._entries)  # tensors whose first rows come from an earlier trace
        self._last_recomputed = "", torch.empty(0)
        self._remembered: dict[Hashable, Any] = {}
        # Results with a column for each token. A trace that reuses this one's rows extends them.
        self.summaries: dict[Hashable, Tensor] = {}

    @property
    def names(self) -> list[str]:
        return list(self._entries)

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __repr__(self) -> str:
        return f"<Trace of {len(self.ids)} tokens: {len(self._entries)} tensors, see .names>"

    def __getitem__(self, name: str) -> Tensor:
        entry = self.entry(name)
        if name in LOGITS and name not in self._tensors:
            rows = EVERY if name == "logits" else self.answer_position
            self._tensors.setdefault(name, self.logits_at(rows))
        if entry.sublayer == SENTENCE and name not in self._tensors:
            self._pool()
        if name in self.rows.names and name not in self._tensors:
            self._tensors.setdefault(name, self.rows[name])
        if name in self._tensors:
            return self._tensors[name]
        last_name, tensor = self._last_recomputed
        if last_name != name:
            tensor = self._recompute(entry)
            self._last_recomputed = name, tensor  # a page reads one tensor many times over
        return tensor

    def show(self, page: str = "overview", **parameters: object) -> "View":
        """A page of the app with its link's parameters, for a notebook to draw or to `save`."""
        from transformer.export.view import show  # the app's pages: slow to import

        return show(self, page, parameters)

    def _pool(self) -> None:
        """A pass that was packed with others, or that reused rows, stops at its tokens' vectors."""
        final, is_text = self.final_vectors, self.attention_mask(self.config.last_stack)
        self.network.pool(final, is_text.to(final.device), self._tensors.setdefault)

    def _recompute(self, entry: Entry) -> Tensor:
        """Make a tensor that was not kept again, by the same steps that first made it."""
        first, *others = (self[operand] for operand in entry.inputs)
        if entry.operation == "activation":
            return ACTIVATIONS[self.config.activation](first)
        if entry.operation == "softmax":
            _, queries, keys = entry.axes
            return masked_softmax(first, self.visible(queries.stack, keys.stack).to(first.device))
        bias = others[1] if len(others) > 1 else None
        return attention_scores(first, others[0], self.config.score_divisor, bias)

    def attention_rows(self, name: str, queries: range, heads: slice = EVERY) -> Tensor:
        """[head, query, key] of some queries' attention weights, without the cost of them all."""
        rows = slice(queries.start, queries.stop)
        scores = self.entry(self.entry(name).inputs[0])
        if name in self._tensors or name in self.rows.names or scores.name in self._tensors:
            return self[name][heads, rows]
        q, k, *bias = (self[operand] for operand in scores.inputs)
        k, added = repeat_kv(k, len(q))[heads], bias[0][heads, rows] if bias else None
        part = attention_scores(q[heads, rows], k, self.config.score_divisor, added)
        stacks = scores.axes[1].stack, scores.axes[2].stack
        visible = self.remember(("visible", stacks), lambda: self.visible(*stacks))
        return masked_softmax(part, visible[rows].to(part.device))

    def per_query(self, name: str, key: Hashable, summarize: Callable[[Tensor], Tensor]) -> Tensor:
        """[head, query, number]: a few numbers for each row of some attention weights.

        A trace that reuses this one's first tokens keeps their numbers, and adds only the new rows.
        """
        known = self.summaries.get((name, key))
        done = 0 if known is None else known.shape[1]
        count = len(self.ids_of(self.entry(name).stack))
        parts = [
            summarize(self.attention_rows(name, range(at, min(at + QUERIES_AT_ONCE, count))))
            for at in range(done, count, QUERIES_AT_ONCE)
        ]
        if parts:
            self.summaries[name, key] = torch.cat(
                parts if known is None else [known, *parts], dim=1
            )
        return self.summaries[name, key]

    @property
    def is_text(self) -> bool:
        """Whether the positions are tokens that a tokenizer cut from a text."""
        return isinstance(self.vocabulary, Tokenizer)

    def select(self, **parts: Unpack[Parts]) -> list[Entry]:
        """The entries with this `stack`, `layer`, `sublayer` or `step`, in computing order."""
        return self._entries.select(**parts)

    def entry(self, name: str) -> Entry:
        if name not in self._entries:
            hint = did_you_mean(name, self._entries)
            raise InputError(f"There is no tensor {name!r}.{hint} trace.names lists them all.")
        return self._entries[name]

    @property
    def answer_position(self) -> int:
        """The row of `logits` that is `next_logits`."""
        return answer_position(self.config, self.inputs)

    @property
    def final_vectors(self) -> Tensor:
        """The vectors that the logits are made from. With no logits, the last stack's output."""
        if self.config.predicts:
            return self[self.entry("logits").inputs[0]]
        return self[stack_output(self.config, self.config.last_stack)]

    @torch.no_grad()
    def logits_at(self, positions: int | slice) -> Tensor:
        """Some rows of the logits, without the cost of them all."""
        if "logits" in self._tensors:
            return self["logits"][positions]
        final = self.final_vectors[positions]
        return self.network.unembed(final.to(self.network.device))

    def using(self, network: Transformer) -> "Trace":
        """The same pass, but anything still to be worked out uses this copy of its network."""
        twin = copy.copy(self)
        twin.network = without_interventions(network)
        twin._tensors, twin._remembered = dict(self._tensors), {}
        twin.summaries = dict(self.summaries)
        return twin

    def moved_to(self, network: Transformer) -> "Trace":
        """The same pass, with its tensors on the device of that copy."""
        twin = self.using(network)
        distinct = {id(tensor): tensor for tensor in self._tensors.values()}
        moved = {key: tensor.to(network.device) for key, tensor in distinct.items()}
        twin._tensors = {name: moved[id(tensor)] for name, tensor in self._tensors.items()}
        twin._last_recomputed = "", torch.empty(0)
        return twin

    def intervention_at(self, name: str, place: int) -> Intervention | None:
        """What last replaced this head or position of a tensor, if anything did."""
        on_tensor = (each for each in reversed(self.interventions) if each.name == name)
        return next((each for each in on_tensor if each.place in (place, None)), None)

    def rerouted(self, old: str, new: str, tensors: dict[str, Tensor]) -> "Trace":
        """As if the steps that read `old` had read `new`. `tensors` is what they then made."""
        twin = copy.copy(self)
        twin._entries = Catalogue(
            replace(entry, inputs=tuple(new if n == old else n for n in entry.inputs))
            if old in entry.inputs
            else entry
            for entry in self._entries.values()
        )
        kept = {name: t for name, t in self._tensors.items() if name not in LOGITS}
        twin._tensors, twin._remembered, twin.summaries = kept | tensors, {}, {}
        twin._last_recomputed = "", torch.empty(0)
        return twin

    @property
    def outputs(self) -> Axis:
        """What the logits are for: the vocabulary, or a classifier's labels."""
        return self.entry("logits").axes[1]

    def output_label(self, at: int) -> str:
        return Name(self.config.labels[at]) if self.config.labels else self.vocabulary.label(at)

    def output_name(self, at: int) -> str:
        return quoted(self.output_label(at))

    def _is_target(self, stack: str) -> bool:
        return stack == "decoder" and self.config.has_cross_attention

    def ids_of(self, stack: str) -> list[int]:
        return self.target_ids if self._is_target(stack) else self.ids

    def labels_of(self, stack: str) -> list[str]:
        return self.target_labels if self._is_target(stack) else self.labels

    def attention_mask(self, stack: str) -> Tensor:
        """[position]; False is padding."""
        padding = self.inputs.target_padding if self._is_target(stack) else self.inputs.padding
        length = len(self.ids_of(stack))
        return torch.arange(length) < length - padding

    def visible(self, query_stack: str, key_stack: str) -> Tensor:
        """The mask that attention used between these stacks: [query, key]."""
        queries, keys = (
            torch.arange(len(self.ids_of(stack))) for stack in (query_stack, key_stack)
        )
        causal = self.config.is_causal(key_stack)
        return make_mask(queries, keys, causal, self.attention_mask(key_stack))[0]

    def remember(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Keep a small, slow result for as long as this trace lives."""
        if key not in self._remembered:
            self._remembered[key] = compute()
        return cast(Result, self._remembered[key])

    @property
    def nbytes(self) -> int:
        """The memory that this trace holds, which grows as more is read and remembered."""
        made = [self._last_recomputed[1], self._remembered, self.summaries]
        return distinct_bytes(list(self._tensors.values())) + self.rows.nbytes + bytes_in(made)


def bytes_in(value: object) -> int:
    """The size of the tensors and traces nested in a value. Anything else counts as 8 bytes."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return sum(map(bytes_in, value))
    return getattr(value, "nbytes", 8)
