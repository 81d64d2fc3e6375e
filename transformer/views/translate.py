"""An encoder-decoder at work: translating step by step, and being trained on a target."""

from dataclasses import replace

from transformer.analysis.derived_output import PROBABILITIES
from transformer.analysis.heads import aligning_head
from transformer.ui import controls, picture, prompt, tables
from transformer.ui.bridge import Description
from transformer.ui.controls import act, button, choose
from transformer.ui.picture import Picture
from transformer.ui.screen import Screen

LONG_SENTENCE = 64  # tokens


def follow_clearest_head(screen: Screen) -> None:
    """Until the visitor chooses a head, show the one that best lines the sentences up."""
    if not screen.choices.pinned:
        prefix = prompt.task_prefix(screen.loaded, screen.choices.text, screen.choices.language)
        first = len(screen.tokenizer.ordinary(screen.tokenizer.encode(prefix)))
        layer, head = aligning_head(screen.trace, first)
        screen.choices = replace(screen.choices, layer=layer, head=head)


def attention(screen: Screen, part: str, title: str, steps: int | None = None) -> Picture:
    """One head, or the mean of a layer's. Rows from `steps` on have not happened yet."""
    stack, kind = ("decoder", "cross") if part == "cross" else (part, "attn")
    keys, numbers = "encoder" if part == "cross" else stack, screen.numbers
    layer = min(screen.choices.layer, screen.config.stacks[stack] - 1)
    if screen.choices.averaged:
        drawn = picture.matrix(
            numbers, f"pooled(mean,{layer},all,{stack}.*.{kind}.pattern)", title=title
        )
    else:
        drawn = picture.matrix(numbers, f"{stack}.{layer}.{kind}.pattern", screen.head, title=title)
    visible = screen.trace.visible(stack, keys)
    drawn.rows.title, drawn.columns.title = f"Q: {stack} token", f"K, V: {keys} token"
    if steps is not None and stack == "decoder":
        drawn.values = drawn.values.clone()
        visible[steps:], drawn.values[steps:] = False, 0
        drawn.rows.chosen, drawn.hidden_as = (
            steps - 1,
            "masked or not yet" if part == "decoder" else "not yet",
        )
        drawn.rows.labels = [*(drawn.rows.labels or [])[:steps], *[""] * (drawn.rows.size - steps)]
        if part == "decoder":
            drawn.columns.labels = drawn.rows.labels
    row_of, column_of = list(drawn.rows.places), list(drawn.columns.places)
    if part == "cross":
        drawn.lights = {"queries": stack, "keys": keys, "row_of": row_of, "column_of": column_of}
    return picture.with_mask(drawn, visible)


def scrubbers(screen: Screen) -> list[Description]:
    choices = screen.choices
    pin = {"also": choose(pinned=True, layer=screen.layer, head=screen.head)}
    return [
        *(
            [button("Clearest head", choose(pinned=False, averaged=False))]
            if choices.pinned
            else []
        ),
        controls.toggle("Mean of heads", "averaged", choices.averaged),
        screen.layer_control() | pin,
        screen.head_control() | pin | {"disabled": choices.averaged},
    ]


class Translation:
    """The model's own translation. Thanks to the mask, its step n is row n of one full pass."""

    def __init__(self, screen: Screen) -> None:
        self.screen = screen
        self.written, self.numbers = screen.expected, screen.numbers
        last = len(self.written) - 1
        self.step = last if screen.choices.token < 0 else min(screen.choices.token, last)
        for action, _ in screen.session.take("step", "back"):
            self.step = (self.step + 1) % (last + 1) if action == "step" else max(self.step - 1, 0)
            screen.choices.token = self.step
        follow_clearest_head(screen)
        screen.strip_lengths["decoder"] = self.step + 1

    def show_progress(self) -> None:
        tokenizer, is_last = self.screen.tokenizer, self.step == len(self.written) - 1
        start = tables.chip(self.numbers.trace.target_labels[0], "start", faded=True)
        chips = [
            tables.chip(
                label,
                tables.traced(self.numbers, PROBABILITIES, at, token),
                event=choose(token=at),
                chosen=at == self.step,
            )
            for at, (label, token) in enumerate(
                zip(tokenizer.labels(self.written), self.written[: self.step + 1], strict=False)
            )
        ]
        title = (
            f"Step {self.step + 1} of {len(self.written)}: "
            f"{tokenizer.decode(self.written[: self.step + 1])}"
        )
        if is_last and self.written[-1] not in tokenizer.end_ids:
            title += " (stopped at the length limit)"
        tables.chips(title, [start, *chips], height=100, look="steps")

    def show_controls(self) -> None:
        is_last = self.step == len(self.written) - 1
        controls.row(
            button("Step from the start" if is_last else "Next step", act("step"), primary=True),
            button("Back", act("back"), disabled=self.step == 0),
        )

    def attention(self, part: str, title: str) -> Picture:
        drawn = attention(self.screen, part, title, self.step + 1)
        if self.screen.choices.token < 0:  # the finished translation: show the whole alignment
            drawn.rows.chosen = None
        return drawn


def show_training(screen: Screen) -> None:
    numbers, expected = screen.numbers, screen.expected
    losses = [numbers[f"loss({token})"].read(at, 0).item() for at, token in enumerate(expected)]
    rows = [
        tables.row(
            str(at),
            tables.token(screen.trace.target_labels[at]),
            tables.token(label),
            tables.token(screen.tokenizer.label(int(numbers["logits"].read(at).argmax()))),
            tables.traced(numbers, PROBABILITIES, at, token),
            tables.traced(numbers, f"loss({token})", at, 0, full=max(*losses, 1.0)),
        )
        for at, (token, label) in enumerate(
            zip(expected, screen.tokenizer.labels(expected), strict=True)
        )
    ]
    headers = ["position", "decoder reads", "right answer", "its own guess", "p(right)", "loss"]
    tables.table("The target, shifted right", headers, rows, 494)
    tables.facts(
        (tables.figure(sum(losses) / len(losses)), "mean loss: what training lowers"),
        (str(len(losses)), "predictions from one pass"),
    )
