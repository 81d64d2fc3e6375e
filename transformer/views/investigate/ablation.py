"""Ablation: switch heads off, compare the predictions, and map every head's effect."""

import torch

from transformer.analysis import Cell, Numbers, ablation, call
from transformer.analysis.ablation import Head
from transformer.analysis.attribution import why_no_split
from transformer.analysis.goal import Goal
from transformer.analysis.quantity import Combined
from transformer.scene import loss
from transformer.scene.scene import Scene
from transformer.trace import HEAD, Axis, Entry, literal, record_again
from transformer.views.common.probabilities import probability_table, where
from transformer.views.components import Description, Views, controls, describe, tables
from transformer.views.investigate import scores, target
from transformer.views.investigate.choices import InvestigateChoices
from transformer.views.investigate.sweep_map import Map, Survey

PARTS = {"encoder": "Encoder", "decoder": "Decoder", "cross": "Cross"}
METHODS = {"zero": "nothing", "mean": "its average"}
TWO_ANSWERS = (
    "“Which parts chose it?” may name another head. It counts only what a head adds to the answer "
    "directly. But a head is also missed by the later layers that build on its work."
)
CHANGE = r"\Delta = s_{\text{after}} - s_{\text{before}}"


def edited_part(scene: Scene, choices: InvestigateChoices) -> str:
    return choices.among if scene.config.has_cross_attention else scene.config.last_stack


def part_control(scene: Scene, choices: InvestigateChoices) -> list[Description]:
    control = controls.segments("Part", "among", choices.among, PARTS)
    return [control] if scene.config.has_cross_attention else []


def _spelled(scene: Scene, choices: InvestigateChoices, layer: int, number: int) -> str:
    return Head(edited_part(scene, choices), layer, number).spelled(scene.config)


def without(scene: Scene, spelled: str) -> Numbers:
    """The pass in which only this head is off."""
    (head,), method = ablation.parse_heads(spelled, scene.config), scene.choices.ablation
    trace, means = scene.numbers.other("before").trace, scene.loaded.stand_ins(method)
    edited = scene.loaded.unablated.compute(
        ("without", trace.inputs, head, method),
        lambda on: record_again(trace.using(on), ablation.switched_off(head, means)),
    )
    return Numbers(edited, f"With only head {spelled} off")


def goal_row(scene: Scene, choices: InvestigateChoices) -> Description:
    method = controls.select(
        "A head that is off sends", "ablation", scene.choices.ablation, METHODS
    )
    return target.goal_row(scene, choices, "ablation", *part_control(scene, choices), method)


def switches(scene: Scene, choices: InvestigateChoices, height: int) -> Description:
    config = scene.config
    layers = range(ablation.depths(config)[edited_part(scene, choices)])
    return describe(
        "switches",
        id="switches",
        names=[
            [_spelled(scene, choices, layer, n) for n in range(config.n_heads)] for layer in layers
        ],
        off=[head.spelled(config) for head in scene.loaded.heads_off],
        height=height,
    )


def change(scene: Scene, choices: InvestigateChoices, name: str) -> Combined:
    goal = target.goal_of(scene, choices, "ablation")
    after, before = goal.score, scene.numbers.other("before").cell(goal.score.name, *goal.score.at)
    score = literal(goal.score_in_words(scene.trace))
    meaning = f"How much the heads that are off have changed the {score}."
    return Combined(
        Entry(name, "Change", (Axis("part"),), "difference", (), CHANGE, meaning),
        lambda: torch.tensor([scene.numbers.value(after) - scene.numbers.value(before)]),
        lambda _: {"after": after, "before": before},
    )


def effect(scene: Scene, goal: Goal, height: int) -> Views:
    (name, at), before = goal.score, scene.numbers.other("before")
    meaning = " is the logarithm of its probability." if goal.rival is None else ""

    def fact(numbers: Numbers, when: str) -> tuple[Description, str]:
        source = f" ({scores.chance(numbers.value(goal.score))})" if goal.rival is None else ""
        return tables.traced(numbers, name, *at), when + source

    yield tables.note(f"The {scores.name_of(goal, scene.trace)}{meaning}")
    yield tables.facts(
        fact(before, "before"),
        fact(scene.numbers, "after"),
        (tables.traced(scene.numbers, "change()", 0), "change"),
        height=56,
    )
    sides = {"before": (before, goal.position), "after": (scene.numbers, goal.position)}
    title = f"Probabilities {where(scene)}"
    yield probability_table("probabilities", scene, title, sides, goal.tokens, height - 90)


def why_tabs_differ(scene: Scene) -> Description | None:
    """Some models' scores cannot be split into parts, and then nothing can differ."""
    return None if why_no_split(scene.config) else tables.note(TWO_ANSWERS)


def effects(scene: Scene, choices: InvestigateChoices) -> Map:
    goal, before = target.goal_of(scene, choices, "ablation"), scene.numbers.other("before")
    (name, at), unedited = goal.score, before.value(goal.score)
    score = literal(goal.score_in_words(scene.trace))
    meaning = f"How much the {score} changes when head {{0}}.{{1}} alone is off."
    title, axes = "Change with each head off", (Axis("layer"), HEAD)
    means = scene.loaded.stand_ins(scene.choices.ablation)
    return Map(
        "head-effects",
        ablation.head_sweep(before.trace, goal, edited_part(scene, choices), means),
        Entry("effects()", title, axes, "difference", (), CHANGE, meaning, role="output"),
        lambda found: found - unedited,
        lambda *head: {
            "after": Cell(call("without", _spelled(scene, choices, *head), name), at),
            "before": before.cell(name, *at),
        },
        unedited=("before",),
        is_removal=True,
    )


def survey(scene: Scene, choices: InvestigateChoices, goal: Goal) -> Survey:
    # Later target tokens cannot affect the score, but they change as heads are switched, so the key
    # leaves them out.
    inputs = scene.trace.inputs
    read = (inputs.ids, inputs.pixels, inputs.target_ids[: goal.position + 1])
    key = (
        scene.loaded.unablated.key,
        *read,
        goal,
        edited_part(scene, choices),
        scene.choices.ablation,
    )
    return Survey(
        key,
        [effects(scene, choices)],
        "No head has been tried yet.",
        "Every head was tried.",
        has_estimates=not loss.obstacle(scene),
    )
