"""The choices that all pages share: the model, the prompt, the selection and the sampling.

Each field is also a URL parameter of the same name. A page's own are in its folder's choices.py.
"""

import re
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from transformer.by_hand.tutorial import DEFAULT_SEED
from transformer.generation import Sampling
from transformer.images.photographs import DEFAULT_PHOTOGRAPH
from transformer.scene.models import BUILT, BY_HAND, TRAINED
from transformer.scene.settings import NEW_PROMPT, NEW_TOKENS, Settings, between, one_of, until
from transformer.text.generation_settings import GenerationSettings

ANIMAL = "The animal didn't cross the street because it was too tired"
LANGUAGES = ("German", "French", "Romanian", "none")
# How many weights share a scale when they are rounded. The first is the default.
GROUP_SIZES, WHOLE_MATRIX = ("32", "8", "128"), "matrix"
UNCHOSEN = -1  # no token is chosen, so the page suggests one
POSITIONS = (UNCHOSEN, 10**6)
NO_TOKEN = {"token": UNCHOSEN, "encoder_token": UNCHOSEN, "decoder_token": UNCHOSEN}

# The choices that say which model is meant, for the models that a name alone does not settle.
MODEL_DETAILS = {
    BUILT: ("recipe",),
    TRAINED: ("run", "snapshot"),
    BY_HAND: ("preset", "hand_seed", "edits"),
}
TEXT_CHOICES = ("text", "ids", "target", "target_ids")
PROMPT_CHOICES = (*TEXT_CHOICES, "image")
LOSS_CHOICES = ("right_word", "runner_up", "optimizer", "step_rate", "scope")
ROUNDING_CHOICES = ("bits", "group")
LESSON_CHOICES = ("lesson", "lesson_step", "guess", "course", "editing")


@dataclass
class Choices(Settings):
    # The model.
    model: str = ""
    recipe: str = ""  # the design of the model called "built"
    run: str = ""  # the run that is the model called "trained". Empty: the newest
    snapshot: int = between(-1, -1, 1_000_000)  # the step of that run; -1 follows the run
    preset: str = one_of("tutorial", "paper")  # this and the next two make the by-hand model
    hand_seed: int = between(DEFAULT_SEED, 0, 999_999)
    edits: str = ""

    # What has been done to the model.
    off: str = ""  # the parts that are removed, such as residual,norm
    ablated: str = until(("model",), "")  # the heads that are switched off, such as 8.10,cross.2.3
    ablation: str = one_of("zero", "mean")  # what such a head is set to
    taught: str = until(("model",), "")  # the steps of gradient descent so far: see teaching.py
    rounded: bool = until(("model",), False)  # whether it is quantized, as the next two say
    bits: int = between(4, 2, 8)
    group: str = one_of(*GROUP_SIZES, WHOLE_MATRIX)

    # The prompt. If a click or the model chose the tokens, `ids` holds them, and `text` shows them.
    text: str = ANIMAL
    ids: str = until(("text", "model", "language"), "")
    target: str = ""  # empty: the model's own translation
    target_ids: str = until(("target", "model"), "")
    language: str = one_of(*LANGUAGES)
    # An image model reads this, and the text waits for a text model. See scene/images.py.
    image: str = DEFAULT_PHOTOGRAPH

    # The loss. Any number's explanation leads on to its gradient, so every page needs one.
    right_word: str = ""  # empty: the text's own token, or else the model's best guess
    runner_up: bool = False  # with no right word given, take the model's second guess
    optimizer: str = one_of("sgd", "adamw")
    # Empty: the app picks a rate that suits the gradient.
    step_rate: str = until(("model", "optimizer", "scope"), "", (0, 1000))
    scope: str = one_of("all", "layer")  # the weights that a step moves

    # The selection.
    part: str = one_of("decoder", "encoder", "cross")
    layer: int = between(4, 0, 511)
    head: int = between(3, 0, 511)
    token: int = until(NEW_TOKENS, UNCHOSEN, POSITIONS)  # in the stack that the page shows
    encoder_token: int = until(NEW_PROMPT, UNCHOSEN, POSITIONS)
    decoder_token: int = until(NEW_TOKENS, UNCHOSEN, POSITIONS)
    # The part of a long text, such as 8-31, that a picture showed when its token was clicked.
    encoder_window: str = until((*NEW_PROMPT, "token", "encoder_token"), "")
    decoder_window: str = until((*NEW_TOKENS, "token", "decoder_token"), "")
    view: str = ""  # the tab
    explain: str = until(("model",), "")  # the cell in the explanation panel

    # The sampling.
    temperature: float = between(1.0, 0, 3)
    top_k: int = between(0, 0, 100)  # 0: off
    top_p: float = between(1.0, 0.01, 1)
    # Each model starts with its checkpoint's own penalties: 0 and -1 stand for those.
    repetition_penalty: float = until(("model",), 0.0, (0, 10))
    no_repeat_ngram_size: int = until(("model",), -1, (-1, 100))

    # Projector mode and lessons, which apply to every page.
    projector: bool = False
    lesson: str = ""
    lesson_step: int = between(1, 1, 999)  # from 1; past the last step comes the review
    guess: int = between(0, 0, 9)  # the answer given to the step before, from 1; 0 is none
    course: str = ""  # lessons' names in their running order, with commas between
    editing: bool = False  # whether the lesson editor is open

    def unaltered(self) -> "Choices":
        """A copy in which nothing has been done to the model."""
        return replace(self, off="", ablated="", taught="", rounded=False)

    @property
    def alters_the_model(self) -> bool:
        return self != self.unaltered()

    @property
    def sampling(self) -> Sampling:
        return Sampling(self.temperature, self.top_k or None, self.top_p)

    def generation(self, own: GenerationSettings) -> GenerationSettings:
        """A checkpoint's own settings, with the penalties that the visitor has chosen."""
        if self.repetition_penalty > 0:
            own = replace(own, repetition_penalty=self.repetition_penalty)
        if self.no_repeat_ngram_size >= 0:
            own = replace(own, no_repeat_ngram_size=self.no_repeat_ngram_size)
        return own

    def with_own_penalties(self) -> "Choices":
        """A copy with the penalties reset, for a page that runs some other model."""
        return replace(self, repetition_penalty=0.0, no_repeat_ngram_size=-1)

    def idle(self) -> set[str]:
        """The choices that have no effect on this model's forward pass."""
        others = (names for model, names in MODEL_DETAILS.items() if model != self.model)
        idle = {name for names in others for name in names} | {*LOSS_CHOICES}
        if not self.rounded:
            idle.update(ROUNDING_CHOICES)
        return idle if self.ablated else idle | {"ablation"}

    def token_in(self, stack: str, shown_stack: str) -> int:
        """The position that is chosen in `stack`, while the page shows `shown_stack`."""
        if stack == shown_stack and self.token != UNCHOSEN:
            return self.token
        return self.encoder_token if stack == "encoder" else self.decoder_token

    def window_in(self, stack: str) -> range | None:
        return parse_span(self.encoder_window if stack == "encoder" else self.decoder_window)

    def pin_token(self, shown_stack: str) -> None:
        """Record `token` under its stack's name, so that it stays when the other is shown."""
        token = self.token_in(shown_stack, shown_stack)
        self.update({f"{shown_stack}_token": token, "token": UNCHOSEN})

    def with_dependents(self, changed: set[str]) -> set[str]:
        """Add "model" to the changed choices if its design or its run has changed."""
        is_new_model = {BUILT: "recipe", TRAINED: "run"}.get(self.model) in changed
        return changed | {"model"} if is_new_model else changed

    def apply(self, changes: Mapping[str, object]) -> set[str]:
        """Make some changes, and all that follows from them. Returns the choices that changed."""
        before = replace(self)
        self.update(changes)
        changed = self.with_dependents(self.differences(before))
        if "target" not in changes and _is_target_outdated(before, self, changed):
            self.target, self.target_ids = "", ""
        # Clear both stacks' tokens, unless they are given.
        if str(changes.get("token")) == str(UNCHOSEN):
            self.update({**NO_TOKEN, **changes})
        self.forget_after(changed, keeping=changes)
        if changes.keys() & {"encoder_token", "decoder_token"} and "token" not in changes:
            self.token = UNCHOSEN
        return changed


@dataclass
class PageChoices(Settings):
    """The base of each page's own choices. A page that has none uses it as it is."""

    def follow(self, changes: Mapping[str, object], changed: Set[str], shared: Choices) -> None:
        """Override this to react to an event.

        `changes` is what it set, and `changed` names the choices whose values now differ.
        """

    def carried_over(self, before: Choices, after: Choices) -> Mapping[str, object]:
        """The values that outlast this change of the shared choices, whichever page made it."""
        return {}

    def set_aside(self, forgotten: Mapping[str, str], before: Choices) -> None:
        """Override this to keep a way back to work that `forget_after` has reset.

        `before` are the shared choices that the work was done with.
        """

    def unshown(self, shared: Choices) -> set[str]:
        """The choices that make no difference to the page as it is, and so stay out of its link."""
        return set()

    def names_from_sliders(self) -> list[str]:
        """The names of the page's quantities that contain a slider's value: see following.py."""
        return []


def _is_target_outdated(before: Choices, after: Choices, changed: Set[str]) -> bool:
    """Whether the target of a translation no longer belongs to the source sentence.

    A typed target survives small corrections to the sentence. One that was made by clicking tokens
    does not.
    """
    if changed & {"model", "language"} or ("text" in changed and before.target_ids):
        return True
    if not (before.target and "text" in changed):
        return False
    return SequenceMatcher(None, before.text[:200], after.text[:200]).ratio() < 0.7


def parse_span(text: str) -> range | None:
    """The positions in a span that is written as 3 or 3-5."""
    match = re.fullmatch(r"(\d{1,6})(?:-(\d{1,6}))?", text, re.ASCII)
    if not match:
        return None
    first, last = sorted((int(match[1]), int(match[2] or match[1])))
    return range(first, last + 1)


def spell_ids(ids: Iterable[int]) -> str:
    return ".".join(map(str, ids))


def parse_ids(text: str, vocab_size: int) -> list[int]:
    return [
        token for token in map(int, re.findall(r"\d{1,9}", text, re.ASCII)) if token < vocab_size
    ]
