"""Activation patching: one value at a time, copied from the second sentence into the first."""

import math

from torch import Tensor

from transformer.analysis import ablation
from transformer.analysis.goal import Goal
from transformer.analysis.numbers import Numbers, Run
from transformer.analysis.pairs import Pair
from transformer.analysis.quantity import Cell
from transformer.analysis.sweep import Sweep, patch_from
from transformer.errors import InputError
from transformer.trace.entry import HEAD, Axis, Entry, literal
from transformer.trace.recording import record_again
from transformer.ui import controls, tables
from transformer.ui.bridge import Description, draw
from transformer.ui.library import LIBRARY
from transformer.ui.model_choice import MissingPart
from transformer.ui.screen import Screen
from transformer.ui.views.investigate import target
from transformer.ui.views.investigate.ablation import edited_part, part_control
from transformer.ui.views.investigate.sweeping import Map, Sweeper

SITES = {
    "resid_pre": "the stream entering a layer",
    "attn.out": "what attention adds",
    "mlp.out": "what feed-forward adds",
}
SHARE = r"\frac{s_{\text{patched}} - s_{\text{first}}}{s_{\text{second}} - s_{\text{first}}}"
SMALLEST_GAP = 1e-3  # below it, a share of the gap would be mostly rounding


def require_equal_lengths(pair: Pair) -> None:
    first, second = len(pair.first.trace.ids), len(pair.second.trace.ids)
    if first != second:
        text = (
            "Patching copies from each position to the same one in the other sentence, so both "
            f"need the same number of tokens. As shown above, the first has {first:,} and the "
            f"second {second:,}. Reword one of them."
        )
        draw("message", title="The sentences differ in length", text=text, buttons=[])
        raise MissingPart


class Patching:
    def __init__(self, screen: Screen, pair: Pair) -> None:
        self.screen, self.pair, self.part = screen, pair, edited_part(screen)
        self.stack = "decoder" if self.part == "cross" else self.part
        self.sites = {
            site: t for site, t in SITES.items() if screen.config.mlp or site != "mlp.out"
        }
        self.site = screen.choices.patch if screen.choices.patch in self.sites else "resid_pre"
        self.patch = patch_from(pair.second.trace)
        self.key = (screen.loaded.key, screen.trace.inputs, pair.second.trace.inputs)
        screen.numbers.runs["patched"] = self.patched

    def patched(self, place: str) -> Run:
        """`place` is a tensor's name, a dot, and a head or a position in it."""
        name, _, index = place.rpartition(".")
        entry = self.screen.trace.entry(name)
        if not name.endswith((".z", ".out", "resid_pre")):
            raise ValueError("not a tensor that is patched")
        swap = self.patch(name, int(index))
        trace = LIBRARY.remembered(
            self.screen.loaded,
            (self.key, place),
            lambda on: record_again(self.screen.trace.using(on), swap),
        )
        return Run(Numbers(trace), f"With {name} patched at {entry.axes[0].title} {index}")

    def ask_for_goal(self) -> Goal:
        screen = self.screen
        usual = (target.likeliest(n, screen.token) for n in (self.pair.first, self.pair.second))
        site = controls.select("Copy", "patch", self.site, self.sites)
        return target.ask_for_goal(
            screen, "patching", next(usual), next(usual), *part_control(screen), site
        )

    def map(self, goal: Goal, name: str, title: str, across: Axis, names: list[str]) -> Map:
        first, second = (
            numbers.value(goal.score) for numbers in (self.pair.first, self.pair.second)
        )
        score, at = goal.score
        words = literal(goal.score_in_words(self.screen.tokenizer))
        what = "head {0}.{1}" if across == HEAD else "{1} in layer {0}"
        meaning = f"How far patching {what} moves the {words} towards the second sentence's."
        return Map(
            Sweep(self.screen.trace, goal, names, self.patch),
            Entry(name, title, (Axis("layer"), across), "share", (), SHARE, meaning, role="output"),
            lambda scores: (scores - first) / (second - first) + 0.0,  # + 0.0 turns -0 into 0
            lambda layer, index: {
                "patched": Cell(f"patched({names[layer]}.{index},{score})", at),
                "first": goal.score,
                "second": Cell(f"second({score})", at),
            },
        )

    def show(self, goal: Goal, height: int) -> None:
        screen, (score, at) = self.screen, goal.score
        first, second = (
            tables.traced(screen.numbers, name, *at) for name in (score, f"second({score})")
        )
        gap = abs(float(first["value"]) - float(second["value"]))
        if not SMALLEST_GAP <= gap < math.inf:
            raise InputError(
                f"The two sentences give the same score {target.where(screen)}, so there is no "
                "difference to trace. Change a word, or click a token that comes after the change."
            )
        site = "cross.out" if (self.part, self.site) == ("cross", "attn.out") else self.site
        names = [f"{self.stack}.{n}.{site}" for n in range(screen.config.stacks[self.stack])]
        tokens, heads = (
            Axis("token", "tokens", self.stack),
            ablation.z_names(screen.config, self.part),
        )
        maps = [
            self.map(goal, "patches(by_token)", "Patching one token", tokens, names),
            self.map(goal, "patches(by_head)", "Patching one head, at all tokens", HEAD, heads),
        ]

        def finding(shares: list[Tensor]) -> str:
            layer, head = divmod(int(shares[1].argmax()), screen.config.n_heads)
            return f"Head {layer}.{head} carries most: {shares[1].max():.0%} of the way."

        sweeper = Sweeper(screen, "patches", (self.key, goal, self.part, site), maps)
        scores: list[Description | str] = [
            f"The {goal.score_in_words(screen.tokenizer)} is ",
            first,
            " in the first sentence and ",
            second,
            " in the second.",
        ]
        sweeper.show("Try every patch, one at a time.", finding, height, scores)
