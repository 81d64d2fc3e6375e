"""The update: how large a step to take, what it does to one weight, and the new guess."""

import contextlib
import math

from torch import Tensor

from transformer.analysis import PROBABILITIES, Cell, Numbers, call, default_position, grad_of
from transformer.analysis.descent import OPTIMIZERS
from transformer.analysis.goal import spelling_of_output
from transformer.analysis.gradient_descent import Example, Nudged
from transformer.errors import InputError
from transformer.lazy import cached_property
from transformer.scene import loss, prompt
from transformer.scene.addresses import other_pass
from transformer.scene.examples import examples_for, with_own_mask
from transformer.scene.models import BY_HAND, LoadedModel
from transformer.scene.scene import Scene
from transformer.scene.selection import token_choice
from transformer.scene.teaching import MAX_TOKENS, spell_steps
from transformer.text import counted
from transformer.trace import Inputs
from transformer.views.backprop import weights
from transformer.views.backprop.choices import BackpropChoices
from transformer.views.common.probabilities import probability_table
from transformer.views.common.selected import batched_figure
from transformer.views.components import (
    Description,
    Views,
    charts,
    controls,
    of_tensor,
    stamped,
    tables,
)

RATES_BELOW, RATES_ABOVE = 4, 5  # how many rates are tried below and above the suitable one
HARMFUL_RISE = math.log(10)  # a rise in loss that makes the right token a tenth as likely
NOTE_HEIGHT = 44
OTHER_TEXTS = {
    "decoder": "She put the keys on the",
    "encoder": "The capital of Spain is [MASK].",
    "encoder-decoder": "The house is wonderful.",
}


def other_text(scene: Scene) -> str:
    source = scene.loaded.source
    if source.examples or source.name == BY_HAND:  # it cannot read just any sentence
        examples = [text for text, _ in examples_for(source)]
        return next((text for text in examples if text != scene.choices.text), examples[0])
    # A classifier needs a whole sentence, as a translator does.
    kind = "encoder-decoder" if scene.config.labels else scene.config.kind
    return with_own_mask(OTHER_TEXTS[kind], scene.vocabulary)


def _other_ids(scene: Scene, choices: BackpropChoices, notes: list[str]) -> tuple[int, ...]:
    text = choices.other_text or other_text(scene)
    return prompt.source_inputs(scene.loaded, text, scene.choices.language, notes, MAX_TOKENS).ids


def in_other_sentence(choices: BackpropChoices, scene: Scene) -> Numbers:
    inputs = Inputs(_other_ids(scene, choices, []), scene.trace.inputs.target_ids[:1])
    return other_pass(scene, scene.loaded, inputs, "In the second sentence")


def undo_button(loaded: LoadedModel) -> Description:
    return controls.button(
        "Undo", controls.choose(taught=spell_steps(loaded.steps[:-1])), disabled=not loaded.steps
    )


class Update:
    def __init__(self, scene: Scene, choices: BackpropChoices) -> None:
        self.choices = choices
        self.scene, self.numbers, self.backward = scene, scene.numbers, scene.numbers.backward
        position, answer = self.backward.target
        self.own, self.other = Example(scene.trace.labelled, position, answer), self._other()
        self.rate = self.backward.rate()
        middle = loss.RATES.index(loss.suitable_rate(self.backward))
        # Never centre the slider above the chosen rate, so a rate that looked large still does.
        if scene.loaded.steps and self.rate in loss.RATES:
            middle = max(min(middle, loss.RATES.index(self.rate)), RATES_BELOW)
        self.rates = sorted(
            {*loss.RATES[middle - RATES_BELOW : middle + RATES_ABOVE + 1], self.rate}
        )
        self.refusal, self.steps = "", scene.loaded.steps
        try:
            self.steps = loss.next_steps(scene, self.rate)
        except InputError as error:
            self.refusal = str(error)

    def _other(self) -> Example | None:
        """The second sentence, with what the model expected there before any step."""
        with contextlib.suppress(InputError):  # this model cannot read it
            numbers = self.numbers.other("untaught").other("other")
            at = default_position(numbers.trace, self.scene.config.last_stack)
            return Example(numbers.trace.labelled, at, int(numbers["logits"].read(at).argmax()))
        return None

    def controls(self) -> list[Description]:
        scene, (_, position, answer) = self.scene, self.own
        scopes = {"all": "all weights"} if loss.may_move_all(scene) else {}
        scopes["layer"] = f"only layer {scene.layer}"
        scope = "layer" if self.backward.descent.layer else "all"
        # The default word and rate depend on the weights, so fix them before the step changes
        # those.
        held: dict[str, object] = {
            "right_word": spelling_of_output(answer, scene.trace),
            "step_rate": self.rate,
        }
        stack = scene.config.last_stack
        if scene.config.has_cross_attention or position != default_position(scene.trace, stack):
            held |= token_choice(stack, position)
        step = controls.choose(taught=spell_steps(self.steps), **held)
        return [
            controls.segments("Optimizer", "optimizer", scene.choices.optimizer, OPTIMIZERS),
            controls.slider("Learning rate", "step_rate", self.rate, stops=self.rates),
            controls.select("Change", "scope", scope, scopes),
            controls.button("Take this step", step, primary=True, disabled=bool(self.refusal)),
            undo_button(scene.loaded),
        ]

    @cached_property
    def losses(self) -> Tensor:
        """The loss after the step, as [rate, sentence]."""
        descent, examples = self.backward.descent, [each for each in (self.own, self.other) if each]
        key = ("losses", descent.optimizer, descent.layer, *self.rates, *examples)
        found: Tensor = self.backward.compute(
            key,
            lambda on: Nudged(on, examples, descent.direction).losses(self.rates),
        )
        return found

    def loss_after(self, rate: float, example: Example) -> Cell:
        name = call("loss", example.answer)
        name = name if example is self.own else call("other", name)
        return Cell(call("stepped", rate, name), (example.position, 0))

    def curve(self, height: int) -> Description:
        now, rates = self.backward.gradients.loss, self.rates
        promises = [Cell(call("promised", rate), (0,)) for rate in rates]
        promised = [*map(self.numbers.value, promises)]
        slope = charts.series("what the gradient promises", rates, promised, charts.QUIET, promises)
        slope["line"]["dash"] = "dash"
        data = [slope]
        names = {"the real loss": self.own, "the second sentence’s loss": self.other}
        colours, losses = (charts.GRADIENT, charts.NEGATIVE), self.losses.T.tolist()
        for (name, example), colour, values in zip(names.items(), colours, losses, strict=False):
            assert example
            cells = [] if self.refusal else [self.loss_after(rate, example) for rate in rates]
            data.append(charts.series(name, rates, values, colour, cells, mode="lines+markers"))
        uniform_loss = math.log(self.scene.config.n_outputs)
        top = 1.2 * max(now, *(each[0] for each in losses), uniform_loss, 2)
        x = charts.log_axis("learning rate", exponentformat="power", dtick=1)
        y = {"title": "loss after the step", "range": [-0.08 * top, top]}
        marker = charts.upright_line(self.rate, charts.ACCENT, 2)
        title = "How large should the step be? The upright line is yours"
        return charts.chart("rates", title, data, x, y, height, shapes=[marker])

    def chance_after(self, example: Example) -> float:
        """The probability of a sentence's right token after the step."""
        column = 0 if example is self.own else 1
        return float((-self.losses[self.rates.index(self.rate), column]).exp())

    def is_harmful(self) -> bool:
        """Whether the step would spoil the second sentence. NaN counts as harm too."""
        harm = self.losses[self.rates.index(self.rate), -1] - self.losses[0, -1]
        return self.other is not None and not harm < HARMFUL_RISE

    def forecast(self) -> Description:
        if self.refusal:
            return tables.note(self.refusal)
        _, position, answer = self.own
        cell = Cell(call("stepped", self.rate, PROBABILITIES), (position, answer))
        now = tables.traced(self.numbers, PROBABILITIES, position, answer)
        after = batched_figure(self.scene, self.chance_after(self.own), cell)
        return tables.facts(
            (now, f"probability of {self.scene.trace.output_name(answer)} now"),
            (after, f"after {'another' if self.scene.loaded.steps else 'this'} step"),
        )

    @cached_property
    def largest_weight(self) -> Cell:
        """The weight with the largest gradient, in the Weights tab's matrix."""
        parameter = weights.chosen(self.scene, self.choices.matrix)
        if parameter not in self.backward.descent.weights:
            parameter = weights.chosen(self.scene, "")
        return Cell(call("weight", parameter), weights.largest_in(self.scene, parameter))

    def one_weight(self) -> Description:
        numbers, (name, at) = self.numbers, self.largest_weight
        steps = {"its value now": name, "its gradient, g": grad_of(name)}
        if self.scene.choices.optimizer == "adamw":
            steps["m, a running mean of g"] = call("adam_m", name)
            steps["v, a running mean of g²"] = call("adam_v", name)
        steps["its value after the step"] = call("updated", name)
        rows = [
            tables.row(words, tables.traced(numbers, each, *at) | {"digits": 7})
            for words, each in steps.items()
        ]
        title = f"One weight: {numbers[name].entry.title} {list(at)}"
        headers = ["", "click for its arithmetic"]
        table = tables.table("one-weight", title, headers, rows, saved_as=["quantity", "value"])
        return stamped(table, of_tensor(numbers, name))

    def guesses(self, id: str, example: Example | None, title: str, height: int) -> Views:
        if example is None:
            yield tables.note("Type a second sentence that this model can read.")
            return
        count = len(self.scene.loaded.steps)
        passes = {"at first": self.numbers.other("untaught")} if count else {}
        passes[f"after {counted(count, 'step')}" if count else "now"] = self.numbers
        sides = {
            words: (numbers if example is self.own else numbers.other("other"), example.position)
            for words, numbers in passes.items()
        }
        always = [*dict.fromkeys([self.own.answer, example.answer])]
        if example.answer != self.own.answer:
            word = self.scene.trace.output_name(self.own.answer)
            yield tables.note(
                f"{word} is put first, however unlikely, to show if the step raises it here too."
            )
            height -= NOTE_HEIGHT
        yield probability_table(id, self.scene, title, sides, always, height)

    def other_note(self) -> Views:
        """Why the second sentence was cut, or cannot be read."""
        notes = list[str]()
        try:
            _other_ids(self.scene, self.choices, notes)
        except InputError as error:
            notes.append(str(error))
        yield map(tables.note, notes)

    def other_field(self) -> Description:
        field = controls.text("Second sentence", "other_text", self.choices.other_text)
        return controls.row(field | {"placeholder": other_text(self.scene)}, key="other")
