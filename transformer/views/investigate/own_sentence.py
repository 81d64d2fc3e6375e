"""Remember the visitor's own sentence while an example has replaced it."""

from dataclasses import dataclass, field

from transformer.scene.scene import Scene
from transformer.views.host import Host
from transformer.views.investigate.choices import InvestigateChoices
from transformer.views.investigate.questions import QUESTIONS, example_for


@dataclass
class Examples:
    own_sentence: str | None = None
    filled_in: tuple[str, str] | None = None  # the answer and the rival, if an example gave them
    words: set[str] = field(default_factory=set)  # the words of that example's sentence


def keep_track(scene: Scene, choices: InvestigateChoices, host: Host, tool: str) -> None:
    """Note the visitor's sentence, and clear an example's answer and rival once it is retyped."""
    text, seen = scene.choices.text, host.state(Examples)
    tools = [question.tool for question in QUESTIONS.values()]
    if all(text != example_for(scene, name)["text"] for name in tools):
        seen.own_sentence = text
    example = example_for(scene, tool)
    asked, words = (choices.answer, choices.rival), {*text.split()}
    if text == example["text"] and asked == (example["answer"], example["rival"]):
        seen.filled_in, seen.words = asked, words
    if asked != seen.filled_in:
        seen.filled_in = None
    elif host.is_typing and len(seen.words & words) < len(seen.words) / 2:
        choices.answer = choices.rival = ""


def own_sentences(scene: Scene, choices: InvestigateChoices, host: Host) -> dict[str, str]:
    """The visitor's prompt and second sentence, in the place of any example's."""
    examples = (example_for(scene, question.tool) for question in QUESTIONS.values())
    is_an_examples = any(choices.second == example.get("second") for example in examples)
    return {
        "text": host.state(Examples).own_sentence or host.choices.text,
        "second": choices.own_second if is_an_examples else choices.second,
    }
