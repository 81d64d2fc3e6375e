"""Does it matter? Heads to click off, the prediction before and after, and a map of them all."""

from dataclasses import replace

import torch
from torch import Tensor

from transformer.analysis import ablation
from transformer.analysis.ablation import Head
from transformer.analysis.derived_output import PROBABILITIES
from transformer.analysis.goal import Goal
from transformer.analysis.numbers import Numbers, Run
from transformer.analysis.quantity import Cell, Combined
from transformer.trace.entry import HEAD, Axis, Entry, literal
from transformer.trace.recording import record_again
from transformer.ui import controls, tables, variants
from transformer.ui.bridge import Description, draw
from transformer.ui.broken import stand_ins
from transformer.ui.library import LIBRARY
from transformer.ui.screen import Screen
from transformer.ui.views.investigate import target
from transformer.ui.views.investigate.sweeping import Map, Sweeper

PARTS = {"encoder": "Encoder", "decoder": "Decoder", "cross": "Cross"}
CHANGE = r"\Delta = s_{\text{after}} - s_{\text{before}}"


def edited_part(screen: Screen) -> str:
    return screen.choices.among if screen.config.has_cross_attention else screen.config.last_stack


def part_control(screen: Screen) -> list[Description]:
    control = controls.segments("Part", "among", screen.choices.among, PARTS)
    return [control] if screen.config.has_cross_attention else []


class Switchboard:
    def __init__(self, screen: Screen) -> None:
        self.screen, self.part, self.method = screen, edited_part(screen), screen.choices.ablation
        self.whole = variants.chosen(replace(screen.choices, ablated=""))
        self.before = Numbers(LIBRARY.run(self.whole, screen.trace.inputs).trace)
        self.means = stand_ins(self.whole, self.method)
        screen.numbers.runs["before"] = lambda _: Run(self.before, "With every head on")
        screen.numbers.runs["without"] = self.without

    def without(self, spelled: str) -> Run:
        (head,), trace = ablation.parse_heads(spelled, self.screen.config), self.before.trace
        edited = LIBRARY.remembered(
            self.whole,
            ("without", trace.inputs, head, self.method),
            lambda on: record_again(trace.using(on), ablation.switched_off(head, self.means)),
        )
        return Run(Numbers(edited), f"With only head {spelled} off")

    def spelled(self, layer: int, number: int) -> str:
        return Head(self.part, layer, number).spelled(self.screen.config)

    def ask_for_goal(self) -> Goal:
        screen, methods = self.screen, {"zero": "Set to zero", "mean": "Set to the mean"}
        method = controls.segments("A head that is off", "ablation", self.method, methods)
        usual = target.likeliest(self.before, screen.token)
        return target.ask_for_goal(screen, "ablation", usual, None, *part_control(screen), method)

    def show_switches(self, height: int) -> None:
        config = self.screen.config
        layers = range(ablation.depths(config)[self.part])
        draw(
            "switches",
            names=[[self.spelled(layer, n) for n in range(config.n_heads)] for layer in layers],
            off=[head.spelled(config) for head in self.screen.loaded.heads_off],
            height=height,
        )

    def show_effect(self, goal: Goal, height: int) -> None:
        numbers, after = self.screen.numbers, goal.score
        before = after._replace(name=f"before({after.name})")
        score = goal.score_in_words(self.screen.tokenizer)
        meaning = f"How much the heads that are off have changed the {literal(score)}."
        entry = Entry("change()", "Change", (Axis("part"),), "difference", (), CHANGE, meaning)
        change = torch.tensor([numbers.value(after) - numbers.value(before)])
        numbers.borrow(
            Combined(entry, lambda: change, lambda _: {"after": after, "before": before})
        )
        tables.note(f"The score: {score}")
        tables.facts(
            (tables.traced(numbers, before.name, *before.at), "before"),
            (tables.traced(numbers, after.name, *after.at), "after"),
            (tables.traced(numbers, entry.name, 0), "change"),
            height=56,
        )
        sides = {
            "before": (target.probabilities_in("before"), goal.position),
            "after": (PROBABILITIES, goal.position),
        }
        title = f"Probabilities {target.where(self.screen)}"
        target.show_side_by_side(self.screen, title, sides, goal.tokens, height - 90)

    def show_sweep(self, goal: Goal, height: int) -> None:
        trace, (name, at) = self.before.trace, goal.score
        score, unedited = goal.score_in_words(self.screen.tokenizer), self.before.value(goal.score)
        meaning = f"How much the {literal(score)} changes when head {{0}}.{{1}} alone is off."
        title, axes = "Change with each head off alone", (Axis("layer"), HEAD)
        drawn = Map(
            ablation.head_sweep(trace, goal, self.part, self.means),
            Entry("effects()", title, axes, "difference", (), CHANGE, meaning, role="output"),
            lambda scores: scores - unedited,
            lambda *head: {
                "after": Cell(f"without({self.spelled(*head)},{name})", at),
                "before": Cell(f"before({name})", at),
            },
        )

        def finding(maps: list[Tensor]) -> str:
            (changes,) = maps
            moves = [
                "{} most without head {}.{}".format(verb, *divmod(int(place), changes.shape[1]))
                for verb, sign in (("falls", -1), ("rises", 1))
                if sign * changes.flatten()[place := (sign * changes).argmax()] > 0
            ]
            return f"The score {', and '.join(moves)}." if moves else "No head changes the score."

        # What a decoder is given after the position cannot matter, and changes with the switches.
        read = (trace.ids, trace.target_ids[: goal.position + 1])
        key = (self.whole.key, *map(tuple, read), goal, self.part, self.method)
        sweeper = Sweeper(self.screen, "heads", key, [drawn])
        sweeper.show("Try every head, one at a time.", finding, height - 46)
