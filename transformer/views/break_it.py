"""A model beside itself with some ideas taken away."""

import math
from dataclasses import dataclass, replace

import torch

from transformer.analysis import breaking
from transformer.analysis.breaking import SWITCHES
from transformer.analysis.derived_output import PROBABILITIES
from transformer.analysis.numbers import Numbers
from transformer.analysis.quantity import Cell
from transformer.text.labels import quoted
from transformer.trace.catalogue import stack_output
from transformer.ui import charts, controls, picture, tables
from transformer.ui.bridge import Description, draw
from transformer.ui.choices import ANIMAL
from transformer.ui.controls import button, choose
from transformer.ui.explaining import in_trace
from transformer.ui.library import BUILT, LIBRARY
from transformer.ui.loaded import Loaded
from transformer.ui.recipe import Recipe
from transformer.ui.screen import Screen

LOOKS = {
    "attention": "Attention",
    "order": "Word order",
    "size": "Vector size",
    "gradient": "Gradient",
}
LOOK_OF_SWITCH = {"positions": "order", "residual": "gradient", "norm": "size", "mlp": "size"}
HEIGHT, CANDIDATES, MOST_TOKENS, DIMENSIONS = 440, 9, 24, 12


def _experiment(recipe: Recipe, off: str, look: str, text: str = ANIMAL) -> Description:
    spelled = str(recipe)
    return choose(
        model=BUILT, recipe=spelled, draft=spelled, off=off, look=look, text=text, layer=0, head=0
    )


EXPERIMENTS = {
    "Order is lost": _experiment(Recipe(stacks="encoder"), "positions", "order", "I like pizza"),
    "Softmax saturates": _experiment(
        Recipe(stacks="encoder", width=256, head_size=64), "scaling", "attention"
    ),
    "Values blow up": _experiment(
        Recipe(layers=12, width=16, head_size=4, mlp=64, init="unit"), "residual,norm", "size"
    ),
    "The gradient fades": _experiment(
        Recipe(layers=12, init="small", norm="none"), "residual", "gradient"
    ),
}


@dataclass(frozen=True)
class Side:
    """Before or after. `number` and `number + 2` are its traces, read forwards and backwards."""

    title: str
    loaded: Loaded
    numbers: Numbers
    number: int


class Comparison:
    def __init__(self, screen: Screen) -> None:
        self.screen, self.look, self.off = screen, screen.choices.look, screen.loaded.off
        whole = screen.loaded.unbroken
        gone = " and ".join(SWITCHES[name].title for name in self.off)
        self.gone = f"Without {gone}" if gone else "With every part in place"
        before = Side("Before", whole, Numbers(LIBRARY.run(whole, screen.trace.inputs).trace), 1)
        self.sides = (before, Side("After", screen.loaded, screen.numbers, 0))
        after = self.sides[1]
        screen.traces = [
            lambda: after.numbers,
            lambda: before.numbers,
            lambda: self.backwards(after),
            lambda: self.backwards(before),
        ]

    def backwards(self, side: Side) -> Numbers:
        inputs = side.numbers.trace.inputs
        ids = tuple(inputs.ids[at] for at in breaking.reversal(side.numbers.trace))
        return Numbers(LIBRARY.run(side.loaded, replace(inputs, ids=ids)).trace)

    def show_switches(self) -> None:
        config, switches, reasons = self.sides[0].loaded.model.config, [], []
        for name, switch in SWITCHES.items():
            is_off = name in self.off
            off = [other for other in self.off if other != name] if is_off else [*self.off, name]
            look = self.look if is_off else LOOK_OF_SWITCH.get(name, "attention")
            control = button(
                f"No {switch.title}",
                choose(off=",".join(off), look=look),
                disabled=not switch.applies(config),
            )
            switches.append(control | {"pressed": is_off})
            reasons += [] if switch.applies(config) else [switch.why_not]
        controls.row(*switches, *map(controls.remark, reasons))

    def show_experiments(self) -> None:
        controls.row(
            controls.segments("Look at", "look", self.look, LOOKS),
            controls.remark("Ready-made:"),
            *(button(title, event) for title, event in EXPERIMENTS.items()),
        )

    def lengths(self) -> list[Cell]:
        layers = range(self.screen.depth)
        return [
            Cell(f"length({self.screen.stack}.{layer}.resid_post)", (self.screen.token,))
            for layer in layers
        ]

    def gradients(self, side: Side) -> list[float]:
        trace = side.numbers.trace
        return trace.remember(
            "gradients",
            lambda: LIBRARY.work(side.loaded, lambda on: breaking.gradient_sizes(trace.using(on))),
        )

    def measure(self, side: Side) -> str:
        """The end of the sentence that `show_what_happened` begins."""
        screen, numbers = self.screen, side.numbers
        if self.look == "order":
            change = breaking.order_effect(numbers.trace, self.backwards(side).trace)
            if change < 1e-3:
                return "gives the very same vectors, in another order"
            return f"changes their vectors by up to {change:.3g}"
        if self.look == "gradient":
            sizes = self.gradients(side)
            first, last = sizes[0], sizes[-1]
            if not (math.isfinite(first) and math.isfinite(last)):
                return "overflows into NaN"
            if not (first and last):
                return "fades to exactly 0 before it reaches the first layer"
            return f"reaches the first layer at {first / last:,.4g} times its size in the last"
        if self.look == "size":
            lengths = torch.tensor(self.curve(side), dtype=torch.float64)
            finite = int(lengths.isfinite().cumprod(0).sum())
            if not finite:
                return "is NaN or ∞ from the first layer on"
            if finite < len(lengths):
                return f"grows until it overflows in layer {finite}"
            return f"ends with length {lengths[-1]:.3g}"
        pattern = numbers[screen.name("attn.pattern")].read(screen.head)
        if "mask" in self.off and screen.stack == "decoder":
            return (
                f"gives {pattern.triu(1).sum(dim=-1).mean():.0%} of its attention to later tokens"
            )
        return f"gives {pattern.amax(dim=-1).mean():.0%} of each row to one token, on average"

    def show_what_happened(self) -> None:
        screen = self.screen
        subject = {
            "order": "reversing the words",
            "gradient": "the gradient",
            "size": f"the vector for {screen.token_name}",
            "attention": f"head {screen.layer}.{screen.head}",
        }[self.look]
        before, after = (self.measure(side).replace("nan", "NaN") for side in self.sides)
        ending = f"; before, it {before}." if self.off else ". Now take something away."
        draw("finding", text=f"{self.gone}, {subject} {after}{ending}{self.caveat()}")

    def caveat(self) -> str:
        """Why a result is not the textbook one."""
        config = self.screen.config
        if self.look == "order" and "positions" in self.off and config.is_causal(self.screen.stack):
            return " The causal mask still gives the order away: take it away too."
        if self.look == "gradient" and "residual" in self.off and config.norm != "none":
            return " The norms rescale it, so here it can grow as well as fade."
        return ""

    def show_picture(self, side: Side) -> None:
        screen, name = self.screen, self.screen.name("attn.pattern")
        if self.look == "attention":
            near = screen.window(MOST_TOKENS)
            drawn = picture.matrix(
                side.numbers, name, screen.head, rows=near, columns=near, title=side.title
            )
            picture.with_mask(drawn, side.numbers.trace.visible(screen.stack, screen.stack))
            picture.show(replace(drawn, name=in_trace(side.number, name)), height=HEIGHT)
        elif self.look == "order":
            self.show_orders(side)
        else:
            self.show_curve(side)

    def show_orders(self, side: Side) -> None:
        config = side.loaded.model.config
        name, count = stack_output(config, next(iter(config.stacks))), len(side.numbers.trace.ids)
        shown, columns = min(count, MOST_TOKENS // 3), range(min(DIMENSIONS, config.d_model))
        typed = picture.matrix(
            side.numbers,
            name,
            rows=range(shown),
            columns=columns,
            title=f"{side.title}: final vectors",
        )
        turned = picture.matrix(
            self.backwards(side),
            name,
            rows=sorted(breaking.reversal(side.numbers.trace)[:shown]),
            columns=columns,
            title="The same words, reversed",
        )
        typed.name, turned.name = in_trace(side.number, name), in_trace(side.number + 2, name)
        picture.share_scale(typed, turned)
        picture.show_stacked(typed, turned, height=HEIGHT // 2 - 3)

    def curve(self, side: Side) -> list[float]:
        if self.look == "gradient":
            return self.gradients(side)
        return [side.numbers.value(cell) for cell in self.lengths()]

    def show_curve(self, side: Side) -> None:
        values, colour = self.curve(side), charts.POSITIVE if side.number == 0 else charts.ACCENT
        cells = (
            []
            if self.look == "gradient"
            else [cell._replace(name=in_trace(side.number, cell.name)) for cell in self.lengths()]
        )
        both = torch.tensor(
            [value for each in self.sides for value in self.curve(each)], dtype=torch.float64
        ).log10()
        both = torch.cat([both[both.isfinite()], torch.zeros(1)])
        low, high = float(both.min()) - 0.5, float(both.max()) + 0.5
        data = [
            charts.series(
                side.title,
                range(len(values)),
                values,
                colour,
                cells,
                mode="lines+markers",
                showlegend=False,
            )
        ]
        if lost := [
            layer for layer, value in enumerate(values) if not torch.tensor(value).isfinite()
        ]:
            marks = {
                "mode": "markers",
                "marker": {"color": colour, "symbol": "x", "size": 10},
                "hovertemplate": "NaN or ∞<extra></extra>",
            }
            data.append(
                charts.series(
                    "NaN or ∞: too large for float32",
                    lost,
                    [10 ** (high - 0.25)] * len(lost),
                    colour,
                    [cells[at] for at in lost if cells],
                    showlegend=True,
                    **marks,
                )
            )
        quantity = "size of the gradient" if self.look == "gradient" else "length of the vector"
        y = {
            "title": f"{quantity} (log scale)",
            "type": "log",
            "range": [low, high],
            "exponentformat": "power",
            "ticklabelstandoff": 2,
        }
        x = {
            "title": f"layer ({len(values)})"
            + (": it flows from right to left" if self.look == "gradient" else "")
        }
        charts.chart(f"curve-{side.number}", side.title, data, x, y, HEIGHT)

    def show_prediction(self, side: Side) -> None:
        screen = self.screen
        if not screen.config.predicts:
            return
        position = (
            screen.token
            if screen.stack == screen.config.last_stack
            else len(screen.trace.target_ids) - 1
        )
        probabilities = side.numbers[PROBABILITIES].read(position)
        if not probabilities.isfinite().all():
            tables.table("No guess: all NaN", [], [], HEIGHT)
            return
        best = probabilities.topk(min(CANDIDATES, len(probabilities)))
        rows = [
            tables.row(
                tables.token(screen.tokenizer.label(token)),
                tables.traced(side.numbers, PROBABILITIES, position, token, trace=side.number),
            )
            for token in best.indices.tolist()
        ]
        at = quoted(screen.trace.labels_of(screen.config.last_stack)[position])
        tables.table(f"Its guess at {at}", ["token", "probability"], rows, HEIGHT)
