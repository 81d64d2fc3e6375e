"""`load`, and the model that it returns."""

import os
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

import torch

from transformer import allocator
from transformer.analysis.quantization import Rounding, quantized
from transformer.checkpoints.registry import Source
from transformer.checkpoints.sources import load_notes, open_checkpoint, resolve
from transformer.device import CPU, FELL_BACK, choose_device, is_out_of_memory, move
from transformer.errors import InputError, require_whole_number
from transformer.generation import Decoder, Sampling, write
from transformer.generation.beams import beam_search
from transformer.model import Transformer
from transformer.text import Tokenizer, Vocabulary, as_tokenizer, counted
from transformer.trace import Trace, label_tokens, record
from transformer.trace.embedding import pooled_token_limit, require_poolable, sentence_vectors
from transformer.trace.gradients import Gradients, backpropagate
from transformer.trace.inputs import (
    Ids,
    Inputs,
    Prompt,
    Target,
    as_plain,
    given_ids,
    ids_of,
    is_list,
    read_inputs,
)
from transformer.trace.intervention import Edits, Intervened, from_edits
from transformer.trace.objective import Answer, read_objective

if TYPE_CHECKING:
    from transformer.images.preprocessing import ImageProcessor
    from transformer.images.reading import ImageSource

Result = TypeVar("Result")
MAX_BEAMS = 64


def load(name: str | os.PathLike[str], device: str | torch.device | None = None) -> "Model":
    """Open a short name, a Hugging Face id or a folder, on the best device unless one is given."""
    chosen, source = choose_device(device), resolve(name)
    model = Model(*open_checkpoint(source), chosen)
    model.source = source
    for note in load_notes(source):
        warnings.warn(note, stacklevel=2)
    return model


class Model:
    """Public: `encode`, `decode`, `trace`, `gradients`, `embed`, `generate` and `quantized`."""

    def __init__(
        self, network: Transformer, vocabulary: Vocabulary, device: torch.device = CPU
    ) -> None:
        self.network, self.vocabulary, self.config = network, vocabulary, network.config
        self.device = device
        self.fell_back = False
        self.source: Source | None = None
        if self.config.reads_images:
            allocator.keep_freed_memory()
        self.run(lambda: move(network, self.device))

    @property
    def tokenizer(self) -> Tokenizer:
        """Raises InputError for a model that does not read text."""
        if self.config.reads_images:
            raise InputError("This model reads images, so it has no tokenizer. Use trace.")
        return as_tokenizer(self.vocabulary)

    @property
    def image_processor(self) -> "ImageProcessor":
        """Raises InputError for a model that does not read images."""
        if not self.config.reads_images:
            raise InputError("This model reads text, and not images. Try vit or dinov2.")
        return cast("ImageProcessor", self.vocabulary)

    def _read(self, prompt: "Prompt | ImageSource", target: Target | None) -> Inputs:
        is_image = isinstance(prompt, os.PathLike) or type(prompt).__module__.startswith("PIL.")
        if not (is_image or self.config.reads_images):
            return read_inputs(self.config, self.tokenizer, cast(Prompt, prompt), target)
        if target is not None:
            raise InputError("Only an encoder-decoder, such as t5, takes a target. Leave it out.")
        return self.image_processor.inputs(cast("ImageSource", prompt))

    def encode(self, text: Prompt) -> list[int]:
        """The ids that `trace` would read, with any special tokens that the tokenizer adds."""
        return ids_of(self.config, self.tokenizer, text)

    def decode(self, ids: Ids | int) -> str:
        """The text of some ids, or of one. It drops only the tokens that `encode` adds."""
        given, tokenizer = as_plain(ids), self.tokenizer
        count = max(self.config.vocab_size, tokenizer.size)
        checked = given_ids(given if is_list(given) else [given], count)
        return tokenizer.join(tokenizer.without_added(checked))

    def trace(
        self,
        text: "Prompt | ImageSource",
        target: Target | None = None,
        *,
        edits: Edits | None = None,
    ) -> Trace:
        """Run the model once and keep every tensor. `target` feeds an encoder-decoder's decoder.

        An image model takes a path or a Pillow image in place of the text.
        """
        inputs = self._read(text, target)
        labelled = label_tokens(inputs, self.vocabulary)
        trace = self.run(lambda: record(self.network, labelled, edits))
        trace.source = self.source
        return trace

    def gradients(
        self,
        text: "Prompt | ImageSource",
        target: Target | None = None,
        answer: Answer | None = None,
    ) -> Gradients:
        """The loss, and its gradient at every tensor. With `answer`, only that token counts."""
        inputs = self._read(text, target)
        objective = read_objective(self.config, self.vocabulary, inputs, target, answer)
        labelled = label_tokens(inputs, self.vocabulary)
        return self.run(lambda: backpropagate(self.network, labelled, objective))

    def embed(self, text: Prompt) -> torch.Tensor:
        """A sentence model's one vector for the text, pooled as its checkpoint says: [d_model]."""
        require_poolable(self.config, self.tokenizer)
        ids = read_inputs(self.config, self.tokenizer, text).ids
        if len(ids) > (limit := pooled_token_limit(self.config, self.tokenizer)):
            raise InputError(
                f"The text has {len(ids):,} tokens, but this model makes a vector of at most "
                f"{limit:,}. Split it into passages, and embed each."
            )
        labelled = label_tokens(Inputs(ids), self.vocabulary)
        return self.run(lambda: sentence_vectors(self.network, [labelled])[0])

    def generate(
        self,
        text: Prompt,
        max_new_tokens: int = 20,
        temperature: float = 0,
        top_k: int | None = None,
        top_p: float | None = None,
        seed: int | None = None,
        *,
        edits: Edits | None = None,
        beams: int = 1,
        repetition_penalty: float | None = None,
        no_repeat_ngram_size: int | None = None,
        suppress_tokens: Sequence[int] | None = None,
        min_new_tokens: int | None = None,
        length_penalty: float | None = None,
        early_stopping: bool | Literal["never"] | None = None,
    ) -> str:
        """The new text alone. It stops early at the model's end token.

        An edit is applied at every step, to the positions that are new at that step.
        Each setting after `beams` is the checkpoint's own, unless it is given.
        """
        overrides: dict[str, Any] = {
            "repetition_penalty": repetition_penalty,
            "no_repeat_ngram_size": no_repeat_ngram_size,
            "suppress_tokens": suppress_tokens,
            "min_new_tokens": min_new_tokens,
            "length_penalty": length_penalty,
            "early_stopping": early_stopping,
        }
        given = {name: value for name, value in overrides.items() if value is not None}
        settings, end_ids = replace(self.tokenizer.generation, **given), self.tokenizer.end_ids
        if self.source and not self.source.trained_here and not self.config.causal_mask:
            raise InputError(
                "This checkpoint's config.json sets is_causal to false: its tokens read later "
                "ones, so it does not write one token after another. Use trace."
            )
        require_whole_number("beams", beams, 1, MAX_BEAMS)
        sampling = Sampling(temperature, top_k, top_p)
        require_whole_number("max_new_tokens", max_new_tokens, 0)
        if beams > 1 and sampling.temperature:
            raise InputError("Beam search draws nothing at random. Leave temperature at 0.")
        if seed is not None:
            require_whole_number("seed", seed, 0)
        inputs = read_inputs(self.config, self.tokenizer, text)
        interventions = from_edits(edits or {}, self.config)

        def decode() -> list[int]:
            decoder = Decoder(Intervened(self.network, interventions), inputs)
            if max_new_tokens > decoder.room:
                raise InputError(
                    f"This model's context of {self.config.context:,} has room for only "
                    f"{counted(decoder.room, 'more token')}. Lower max_new_tokens or shorten "
                    "the text."
                )
            if beams > 1:
                return list(beam_search(decoder, max_new_tokens, beams, end_ids, settings).best)
            return write(decoder, max_new_tokens, sampling, seed, end_ids, settings)

        written = self.run(decode)
        if self.config.has_cross_attention:
            return self.tokenizer.decode(written)
        return self.tokenizer.continuation(written)

    def quantized(self, bits: int, group: int | None = 32) -> "Model":
        """A new model, whose matrices are rounded to this many bits but still held in float32.

        Every `group` consecutive weights share a scale. With None, each matrix has just one.
        """
        rounding = Rounding(bits, group)
        network = self.run(lambda: quantized(self.network, rounding))
        model = Model(network, self.vocabulary, self.device)
        if self.source:
            model.source = replace(self.source, title=f"{self.source.title} ({bits} bits)")
        return model

    def run(self, work: Callable[[], Result]) -> Result:
        """Do some work with the network. If the GPU fills up, move to the CPU and do it there."""
        try:
            return work()
        except RuntimeError as error:
            if self.device.type == "cpu" or not is_out_of_memory(error):
                raise
        self.device, self.fell_back = CPU, True
        self.network.to(self.device)
        torch.cuda.empty_cache()
        warnings.warn(FELL_BACK, RuntimeWarning, stacklevel=3)
        return work()
