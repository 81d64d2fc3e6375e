"""Try one intervention at a time in every layer, and note the score after each.

A whole pass per edit would mostly redo what the trace already holds. So a layer's edits run as one
batch, from that layer up; in a decoder, only from the first position that changes to the one that
is scored; and the last MLP and the logits are worked out for that position alone.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, cast

import torch
from torch import Tensor

from transformer.analysis.address import Cell
from transformer.analysis.goal import Goal
from transformer.analysis.prediction import logits_row, read_out_at
from transformer.analysis.quantity import Combined
from transformer.errors import InputError
from transformer.model import Tap, untapped, within
from transformer.model.attention import AttentionContext
from transformer.model.layout import Layout
from transformer.model.stack import Stack
from transformer.model.transformer import Transformer, as_memory
from transformer.trace import Entry, Trace, tensor_name
from transformer.trace.catalogue import catalogue, kv_steps, stack_output
from transformer.trace.intervention import Intervention, intervening

MAX_TOKENS, MAX_EDITS = 128, 4096
MAX_IMAGE_TOKENS = 257  # an image cannot be shortened, and DINOv2 makes this many of one
# Limits on one layer of one batch, which is the longest that a sweep runs without a break.
MAX_PRODUCTS, MAX_VECTORS = 2e9, 1024


class Findings(NamedTuple):
    """The results so far, each [layer, head or position]. A stopped sweep resumes from them."""

    scores: Tensor
    done: Tensor


@dataclass(frozen=True)
class Trials(ABC):
    """Many changes to one pass, each tried alone."""

    trace: Trace  # its own interventions must treat all positions alike, as ablation does
    goal: Goal

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]: ...

    @property
    @abstractmethod
    def products(self) -> float:
        """Roughly how many multiplications it takes."""

    @abstractmethod
    def run(self, findings: Findings, network: Transformer | None = None) -> Iterator[None]:
        """Fill in what is not done. `network` is a copy of the trace's, on the device to use."""

    @property
    def tokens(self) -> int:
        return max(len(self.trace.ids), len(self.trace.target_ids))

    def require_bounded(self) -> None:
        reads_images = self.trace.config.reads_images
        if reads_images and self.tokens > MAX_IMAGE_TOKENS:
            raise InputError(
                f"A sweep takes up to {MAX_IMAGE_TOKENS} tokens of a picture, and this model makes "
                f"{self.tokens:,}. Choose one that makes fewer, such as ViT."
            )
        if not reads_images and self.tokens > MAX_TOKENS:
            raise InputError(
                f"A sweep takes up to {MAX_TOKENS} tokens, and this text has {self.tokens:,}. "
                "Shorten it."
            )
        if (edits := self.shape[0] * self.shape[1]) > MAX_EDITS:
            raise InputError(
                f"A sweep makes up to {MAX_EDITS:,} edits, and this one needs {edits:,}. Use a "
                "smaller model or a shorter text."
            )

    def blank(self) -> Findings:
        return Findings(torch.zeros(self.shape), torch.zeros(self.shape, dtype=torch.bool))


@dataclass(frozen=True)
class Sweep(Trials):
    names: Sequence[str]  # the tensor to edit in each layer
    edit: Callable[[str, int], Intervention]  # for one of those, and a head or a position in it

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.names), len(self.trace[self.names[0]])

    @property
    def layer_weights(self) -> int:
        block = getattr(self.trace.network, self.trace.config.last_stack).blocks[0]
        return sum(weight.numel() for weight in block.parameters())

    @property
    def products(self) -> float:
        """Each edit runs half of the layers."""
        layers, edits = self.shape
        return layers * edits * self.tokens * self.layer_weights * layers / 2

    @torch.no_grad()
    def run(self, findings: Findings, network: Transformer | None = None) -> Iterator[None]:
        """Yields after each layer of each batch, so that other work can have a turn."""
        self.require_bounded()
        worker = replace(self, trace=self.trace.using(network or self.trace.network))
        unedited = float(self.goal.score_of(logits_row(self.trace, self.goal.position)))
        vectors = min(MAX_PRODUCTS / self.layer_weights, MAX_VECTORS)
        size = max(1, int(vectors / self.tokens))
        for layer in reversed(range(len(self.names))):  # late layers first: they are the quickest
            waiting = {}
            for index in (~findings.done[layer]).nonzero()[:, 0].tolist():
                intervention = self.edit(self.names[layer], index)
                if self._reach(intervention):
                    waiting[index] = intervention
                else:
                    findings.scores[layer, index], findings.done[layer, index] = unedited, True
            for first in range(0, len(waiting), size):
                indices = list(waiting)[first : first + size]
                scores = yield from worker._scores([waiting[index] for index in indices])
                findings.scores[layer, indices] = scores.cpu()
                findings.done[layer, indices] = True
            yield

    def _needed(self, stack: str) -> range:
        """The positions that can affect the score."""
        is_causal = self.trace.config.is_causal(stack)
        return range(self.goal.position + 1 if is_causal else len(self.trace.ids_of(stack)))

    def _reach(self, intervention: Intervention) -> range:
        """The positions that must be run again. Empty if the edit cannot change the score."""
        name, place, value, _ = intervention
        stack, old = self.trace.entry(name).stack, self.trace[name][place]
        differs = (old != value.to(old)).any(dim=-1)
        if not differs.any():
            return range(0)
        if not self.trace.config.is_causal(stack):
            return self._needed(stack)
        # The edit of a head may differ at any position. The edit of a position differs only there.
        first_changed = int(differs.nonzero()[0, 0]) if differs.ndim else place
        return self._needed(stack)[first_changed:]

    def _scores(self, batch: list[Intervention]) -> Generator[None, None, Tensor]:
        trace, config = self.trace, self.trace.config
        entry, rows = trace.entry(batch[0].name), max(map(self._reach, batch), key=len)
        stack, layer = entry.stack, cast(int, entry.layer)
        memory = None
        if config.has_cross_attention and stack == "decoder":
            memory = as_memory(self._traced(stack_output(config, "encoder")))
        stream = yield from self._run_from(stack, layer, rows, memory, self._fan_out(batch, rows))
        if stack != config.last_stack:
            stream = trace.network.encoder.final_norm(stream, untapped)
            rows = self._needed("decoder")
            stream = yield from self._run_from("decoder", 0, rows, as_memory(stream), untapped)
        scored = self.goal.position - rows.start if stream.shape[1] > 1 else 0
        return self.goal.scores(trace.network, read_out_at(trace.network, stream.unbind(), scored))

    def _traced(self, name: str) -> Tensor:
        return self.trace[name].to(self.trace.network.device)

    def _run_from(
        self, stack: str, first: int, rows: range, memory: AttentionContext | None, edit: Tap
    ) -> Generator[None, None, Tensor]:
        """Run these positions from layer `first` to the top: [edit, position, d_model]."""
        config = self.trace.config
        module: Stack = getattr(self.trace.network, stack)
        stream = self._traced(tensor_name(stack, first, "", "resid_pre"))[rows.start : rows.stop]
        keys = torch.arange(rows.stop, device=stream.device)
        queries = keys[rows.start :]
        context = module.attention_context(Layout(queries, keys, position_ids=queries), untapped)
        cached = catalogue(config).names(sublayer="attn", step=kv_steps(config))
        mixed = "resid_post" if config.parallel else "resid_mid"
        last_mixing = self.trace.select(step=mixed)[-1].name

        def shortcuts(name: str, tensor: Tensor) -> Tensor:
            tensor = edit(name, tensor)
            if rows.start and name in cached:  # earlier keys and values come from the trace
                earlier = self._traced(name)[:, : rows.start]
                return torch.cat([earlier.expand(*tensor.shape[:-2], -1, -1), tensor], dim=-2)
            # After the last attention, only the scored position matters. A tensor with no batch
            # axis has not been edited yet, so it must keep all its rows.
            if name == last_mixing and tensor.ndim == 3 and not config.patch_mean:
                return tensor[:, self.goal.position - rows.start, None]
            return tensor

        tap = within(intervening(shortcuts, self.trace.interventions, config), stack)
        for after_layer in module.run_layers(stream, context, memory, tap, first_layer=first):
            stream = after_layer
            yield
        return stream

    def _fan_out(self, batch: list[Intervention], rows: range) -> Tap:
        """A tap that turns one tensor into a batch of copies, each with its own intervention."""
        name, config = batch[0].name, self.trace.config
        if self.trace.entry(name).axes[0].counts == "tokens":  # the tensor only has these rows
            batch = [each._replace(place=cast(int, each.place) - rows.start) for each in batch]
        elif batch[0].value.ndim == 2:  # a head, with a value for each position
            batch = [each._replace(value=each.value[rows.start : rows.stop]) for each in batch]

        def tap(seen: str, tensor: Tensor) -> Tensor:
            if seen != name:
                return tensor
            return torch.stack([each.apply(tensor, config) for each in batch])

        return tap


class Estimated(Combined):
    """What a sweep would find if the score were linear in what is edited."""

    def __init__(
        self,
        entry: Entry,
        compute: Callable[[], Tensor],
        operands: Callable[..., dict[str, Cell]],
        sweep: Sweep,
    ) -> None:
        super().__init__(entry, compute, operands)
        self.sweep = sweep


def patch_from(source: Trace) -> Callable[[str, int], Intervention]:
    """Activation patching: a head or a position takes its value from another text's pass."""
    why = "This was patched: it was replaced by the second sentence's value."
    return lambda name, index: Intervention(name, index, source[name][index], why)
