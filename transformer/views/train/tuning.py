"""Instruction tuning with LoRA: what the loss counts, the thin matrices, and the replies."""

from collections.abc import Sequence

from transformer.analysis import call
from transformer.analysis.sizing import parameters_by_part
from transformer.scene.scene import Scene
from transformer.text import Tokenizer
from transformer.text.byte_pairs import END_OF_TEXT
from transformer.training.history import Check
from transformer.training.instructions import Encoded
from transformer.training.run import Run
from transformer.views.components import Description, describe, picture, tables

MAX_EXAMPLES_SHOWN = 12
CORNER = 40  # rows and columns of a matrix that are drawn


def scored_tokens(tokenizer: Tokenizer, examples: Sequence[Encoded], height: int) -> Description:
    def row(example: Encoded) -> list[Description]:
        chips = []
        for read, scored in example.turns:
            for label in tokenizer.labels(read):
                chips.append(tables.chip(label, faded=True, fields={"is scored": 0}))
            for label in tokenizer.labels(scored):
                chips.append(tables.chip(label, shade=0.85, fields={"is scored": 1}))
        return chips

    title = "It is taught to write the shaded tokens"
    return tables.chips(
        "scored-tokens",
        title,
        *map(row, examples[:MAX_EXAMPLES_SHOWN]),
        height=height,
        look="scored",
    )


def matrices(scene: Scene, height: int) -> Description:
    module, corner = scene.trace.entry(scene.name("attn", "q")).module, range(CORNER)
    frozen, b, a, change = (
        picture.matrix(
            scene.numbers,
            call("lora", part, module),
            rows=None if part == "a" else corner,
            columns=None if part == "b" else corner,
            id=f"lora-{part}",
        )
        for part in ("frozen", "b", "a", "change")
    )
    frozen.grow, change.grow, b.grow = 1.2, 1.2, 0.8
    return picture.row(frozen, "+", change, "from", b, "×", a, height=height)


def sizes(run: Run, layer: int) -> Description:
    learned = sum(weight.numel() for weight in run.snapshots[max(run.snapshots)].values())
    frozen = sum(parameters_by_part(run.config).values())
    return tables.note(
        f"These are corners of layer {layer}’s query matrix, each on its own colour scale. The "
        "change that is added to it is B times A, doubled, and B starts at 0. Every query and "
        f"value matrix has its own B and A, so {learned:,} weights are trained, while "
        f"{frozen:,} stay frozen."
    )


def replies(run: Run, check: Check, height: int) -> Description:
    def shown(reply: str) -> Description:
        return {"text": reply.removesuffix(END_OF_TEXT), "ended": reply.endswith(END_OF_TEXT)}

    history = run.history
    together = zip(history.examples, history.checks[0].samples, check.samples, strict=False)
    rows = [
        [example.prompt.removeprefix("User: ").removesuffix("\nAssistant:"), shown(old), shown(new)]
        for example, old, new in together
    ]
    headers = [
        "A question it was not taught",
        "Its reply before training",
        f"Its reply at step {check.step:,}",
    ]
    return describe("replies", id="replies", headers=headers, rows=rows, height=height)
