"""Several sentences padded into one [B, T, D] tensor."""

from functools import partial

from transformer.analysis.numbers import Numbers
from transformer.trace.catalogue import stack_output
from transformer.trace.inputs import Inputs, padded
from transformer.trace.recording import record_batch
from transformer.trace.trace import Trace
from transformer.ui import picture, prompt, tables
from transformer.ui.explaining import in_trace
from transformer.ui.library import LIBRARY
from transformer.ui.picture import Picture
from transformer.ui.screen import Screen

MOST_SENTENCES = 4
MOST_TOKENS = 40


class Batch:
    def __init__(self, screen: Screen) -> None:
        self.screen, self.loaded = screen, screen.loaded
        self.notes: list[str] = []
        lines = [
            line
            for line in [screen.choices.text, *screen.choices.batch.split("\n")]
            if line.strip()
        ]
        if len(lines) > MOST_SENTENCES:
            self.notes.append(f"Only the first {MOST_SENTENCES} sentences are shown.")
        self.alone = [self.read(line) for line in lines[:MOST_SENTENCES] or [screen.choices.text]]
        model, batch = self.loaded.model, padded(self.alone, screen.tokenizer.pad_id or 0)
        traces = LIBRARY.remembered(
            self.loaded, tuple(batch), lambda network: record_batch(network, model.tokenizer, batch)
        )
        self.numbers = [Numbers(trace) for trace in traces]
        self.sentence = min(screen.choices.sentence, len(traces) - 1)
        self.height = 412 - 36 * len(traces)  # what the rows of ids leave of the screen
        screen.traces = [partial(Numbers, trace) for trace in traces]

    def read(self, line: str) -> Inputs:
        source = prompt.source_inputs(
            self.loaded, line, self.screen.choices.language, self.notes, MOST_TOKENS
        )
        return prompt.with_target(
            self.loaded, source, prompt.translation(self.loaded, source)[:MOST_TOKENS]
        )

    def largest_change(self) -> float:
        """How far any real token's final vector is from what it is when its sentence runs alone."""
        name, largest = stack_output(self.screen.config, "decoder"), 0.0
        for inputs, numbers in zip(self.alone, self.numbers, strict=True):
            alone = LIBRARY.run(self.loaded, inputs).trace[name]
            largest = max(largest, float((numbers[name].read()[: len(alone)] - alone).abs().max()))
        return largest

    def show_ids(self, stack: str) -> None:
        def chips(trace: Trace) -> list[dict[str, object]]:
            ids, real = trace.ids_of(stack), trace.real(stack).tolist()
            roles = dict.fromkeys(trace.tokenizer.end_ids, "end") | {
                trace.tokenizer.start_id: "start"
            }
            return [
                tables.chip(
                    label,
                    roles.get(token, str(token)) if is_real else "pad",
                    faded=not is_real,
                    chosen=is_real and token in roles,
                )
                for label, token, is_real in zip(trace.labels_of(stack), ids, real, strict=True)
            ]

        rows = [chips(numbers.trace) for numbers in self.numbers]
        tables.chips(
            f"The {stack} reads [B, T] = [{len(rows)}, {len(rows[0])}]",
            *rows,
            height=300,
            look="grid",
        )

    def show_tensor(self, stack: str) -> None:
        name, slabs = f"{stack}.0.resid_pre", []
        for row, numbers in enumerate(self.numbers):
            slab = picture.matrix(numbers, name, title=f"Sentence {row}")
            slab.name = in_trace(row, name)
            slabs.append(slab)
        picture.share_scale(*slabs)
        shape = ", ".join(map(str, (len(slabs), *slabs[0].values.shape)))
        tables.step(
            1,
            f"One tensor, [B, T, D] = [{shape}]",
            "Padding gets vectors too.",
        )
        picture.show(*slabs, height=self.height)

    def mask(self, queries: str, keys: str, title: str) -> Picture:
        numbers = self.numbers[self.sentence]
        name = f"{queries}.0.{'attn' if queries == keys else 'cross'}.pattern"
        drawn = picture.matrix(numbers, f"mask({name})", title=title)
        drawn.name = in_trace(self.sentence, drawn.name)
        return picture.with_mask(drawn, drawn.values > 0)

    def show_masks(self, stack: str) -> None:
        if stack == "encoder":
            masks = [self.mask("encoder", "encoder", "Encoder: padding mask")]
        else:
            masks = [
                self.mask("decoder", "decoder", "Causal and padding masks"),
                self.mask("decoder", "encoder", "Cross: padding mask"),
            ]
        tables.step(2, f"The masks of sentence {self.sentence}", "")
        picture.show(*masks, height=self.height)
