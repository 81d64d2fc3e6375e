"""What a visitor can choose on the Investigate page."""

from collections.abc import Mapping, Set
from dataclasses import dataclass

from transformer.scene.choices import Choices, PageChoices
from transformer.scene.settings import NEW_TOKENS, between, one_of, until

MAX_SHUFFLE = 9999
NEW_WEIGHTS = ("off", "ablated", "taught", "rounded", "bits", "group")
NEW_COMPARISON = (*NEW_TOKENS, "second", "part", "layer", "head", *NEW_WEIGHTS)


@dataclass
class InvestigateChoices(PageChoices):
    """The heads that are switched off are shared, as they change the model on every page."""

    answer: str = ""  # the token to follow; empty: the likeliest
    rival: str = ""  # the token to weigh it against, if any
    alone: bool = False  # with no rival named, split the answer's logit by itself
    among: str = one_of("encoder", "decoder", "cross")  # where an encoder-decoder is edited
    stand_in: str = ""  # what replaces each word in turn; empty: it is taken away
    compare: str = one_of("attention", "predictions", "vector", "patching")
    second: str = ""  # the sentence to compare with; empty: the prompt, slightly changed
    own_second: str = ""  # the last one that the visitor typed, which no example replaces
    most_different: bool = until(NEW_COMPARISON, False)  # the head on show was found to be that
    second_model: str = until(("model",), "")  # or the model to compare with
    second_layer: int = between(0, 0, 511)
    second_head: int = between(0, 0, 511)
    patch: str = one_of("resid_pre", "attn.out", "mlp.out")  # what is copied between sentences
    covered: str = until(("model", "image"), "")  # a picture's grey patches, such as 3-5.9
    shuffle: int = until(("model", "image"), 0, (0, MAX_SHUFFLE))  # their order; 0 is their own

    def follow(self, changes: Mapping[str, object], changed: Set[str], shared: Choices) -> None:
        """Keep a typed sentence, and drop what another choice has ruled out."""
        if "second" in changes and "text" not in changes:  # an example sets both sentences
            self.own_second = self.second
        if self.rival:
            self.alone = False
        if self.second_model and self.compare == "patching":
            self.compare = "predictions"

    def unshown(self, shared: Choices) -> set[str]:
        return {"own_second"}
