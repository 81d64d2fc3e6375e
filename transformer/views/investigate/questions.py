"""The questions that the page starts from, each with an example that suits the model."""

from typing import NamedTuple

from transformer.analysis.attribution import why_no_split
from transformer.model import Config
from transformer.scene.choices import ANIMAL, Choices
from transformer.scene.examples import examples_for
from transformer.scene.scene import Scene
from transformer.views.components import Description, controls, describe
from transformer.views.investigate.choices import InvestigateChoices


class Question(NamedTuple):
    title: str
    method: str
    about: str
    tool: str  # a tab, or a kind of comparison
    button: str  # the label of the button that opens its example


QUESTIONS = {
    "words": Question(
        "Which words mattered?",
        "Occlusion",
        "Take each word away in turn, or put another in its place, and see what the answer loses.",
        "words",
        "Try every word",
    ),
    "lens": Question(
        "When did it know?",
        "Logit lens",
        "A model works in rounds, called layers. Stop it after each, and watch a vague guess turn "
        "into the answer.",
        "lens",
        "Read every layer",
    ),
    "attribution": Question(
        "Which parts chose it?",
        "Attribution",
        "Every part of the model adds something to the answer’s score. See which parts added most.",
        "attribution",
        "Split the score",
    ),
    "ablation": Question(
        "Which heads matter?",
        "Ablation",
        "A head is a part that lets one word read others. Switch one off, and see whether the "
        "answer survives.",
        "ablation",
        "Switch heads off",
    ),
    "compare": Question(
        "What if a word changes?",
        "Comparison",
        "Run two sentences, or two models, side by side, and see where they part ways.",
        "vector",
        "Compare two sentences",
    ),
    "patching": Question(
        "What carries the change?",
        "Patching",
        "Copy the model’s work on one sentence into another, a piece at a time, until the answer "
        "moves.",
        "patching",
        "Patch one into the other",
    ),
}
COMPARISONS = ("vector", "patching")  # the tools that share the last tab
TABS = {"start": "Start"} | {
    view: question.title for view, question in QUESTIONS.items() if view != "patching"
}

Example = dict[str, str | int]
DRINK = "When Mary and John went to the store, {} gave a drink to"
MARY: Example = {"text": DRINK.format("John"), "answer": "Mary", "rival": "John"}
CAPITAL = "The capital of {} is [MASK]."
PARIS: Example = {"text": CAPITAL.format("France"), "answer": "paris", "rival": "rome"}
SEEN = "I have seen the red {}."
RED: Example = {"text": SEEN.format("car"), "token": 5, "language": "German"}
BANKS: Example = {
    "text": "He walked along the river to the bank",
    "second": "He walked with the money to the bank",
}
LORD: Example = {"text": "I pray you, my good", "answer": "lord", "rival": "man"}
# By model or kind of model, then by tool. "any" serves the tools that have no example of their own.
EXAMPLES: dict[str, dict[str, Example]] = {
    "decoder": {
        "any": MARY,
        "words": {"text": "Michael Jordan plays the sport of", "answer": "basketball"},
        "lens": {"text": "The Eiffel Tower is located in the city of", "answer": "Paris"},
        "vector": BANKS,
        "patching": MARY | {"second": DRINK.format("Mary")},
    },
    "tiny": {
        "any": LORD,
        "vector": {"text": "I must take my leave", "second": "I must not now leave"},
        "patching": LORD | {"second": "I pray you, a good"},
    },
    "encoder": {
        "any": PARIS,
        "vector": BANKS,
        "patching": PARIS | {"second": CAPITAL.format("Italy")},
    },
    "encoder-decoder": {
        "any": RED,
        "vector": BANKS | {"part": "encoder"},
        "patching": RED | {"second": SEEN.format("house"), "among": "cross"},
    },
}
RESET: Example = {
    "answer": "",
    "rival": "",
    "ablated": "",
    "second_model": "",
    "target": "",
    "explain": "",
    "token": -1,
}


def _opening(tool: str) -> Example:
    return {"view": tool} if tool in TABS else {"view": "compare", "compare": tool}


def example_for(scene: Scene, tool: str) -> Example:
    source = scene.loaded.source
    examples = EXAMPLES.get(source.name) or EXAMPLES[scene.config.kind]
    readable = [text for text, _ in examples_for(source)]
    if ANIMAL not in readable:  # this model can read only its own examples
        examples = {"any": {"text": readable[0], "second": readable[:2][-1], "part": "encoder"}}
    example = RESET | examples.get(tool, examples["any"])
    if source.is_seeded:  # an untrained model knows no facts, so follow its own answer
        example |= {"answer": "", "rival": "", "token": -1}
    return example | _opening(tool)


def asks_about_output(shared: Choices, choices: InvestigateChoices) -> bool:
    return shared.view != "compare" or choices.compare in ("predictions", "patching")


def part(config: Config, shared: Choices, choices: InvestigateChoices) -> str:
    return config.last_stack if asks_about_output(shared, choices) else shared.part


def example_button(scene: Scene, tool: str, label: str, primary: bool = False) -> Description:
    event = controls.choose(**example_for(scene, tool)) | controls.act("sweep")
    return controls.button(label, event, primary) | {"preset": True}


def cards(scene: Scene, own: dict[str, str]) -> Description:
    """`own` has the choices that bring back the visitor's own sentences."""
    cards = []
    for view, question in QUESTIONS.items():
        example = example_for(scene, question.tool)
        mine = controls.choose(**_opening(question.tool), **own, answer="", rival="")
        buttons = [
            example_button(scene, question.tool, question.button, primary=True),
            controls.button("Use my sentence", mine),
        ]
        sentences = ("text", "second") if question.tool in COMPARISONS else ("text",)
        method = question.method
        if view == "attribution" and why_no_split(scene.config):
            method += " (not for this model)"
        cards.append(
            {
                "id": f"question-{view}",
                "name": view,
                "title": question.title,
                "method": method,
                "about": question.about,
                "sentences": [example[name] for name in sentences],
                "buttons": buttons,
            }
        )
    return describe("questions", cards=cards)
