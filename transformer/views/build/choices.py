"""What a visitor can choose on the Build page."""

from collections.abc import Mapping, Set
from dataclasses import dataclass

from transformer.scene.choices import Choices, PageChoices
from transformer.scene.recipe import Recipe
from transformer.scene.settings import between, one_of, until


@dataclass
class BuildChoices(PageChoices):
    draft: str = until(("recipe",), "")  # the design in the form. Empty: the one that is built
    sized: str = ""  # the model that the Sizing tab is about. Empty: the chosen one
    training_millions: int = between(10_000, 1, 10**8)  # of tokens, for its cost of training
    look: str = one_of("attention", "order", "size", "gradient")  # what Break it compares

    # The Quantization tab. Its bits and group size are shared, as any page can show that model.
    aspect: str = one_of("weights", "error", "loss", "outlier")
    rounded_matrix: str = ""  # such as attn.query. Empty: the layer's last
    group_number: int = between(0, 0, 10**9)  # counted along the matrix's rows
    loss_text: str = one_of("paragraph", "prompt")

    def draft_recipe(self, shared: Choices) -> Recipe:
        return Recipe.parse(self.draft or shared.recipe)

    def follow(self, changes: Mapping[str, object], changed: Set[str], shared: Choices) -> None:
        """Each field of the form changes one part of the draft."""
        parts = [name for name in Recipe.names() if f"draft.{name}" in changes]
        if parts:
            draft = self.draft_recipe(shared)
            draft.update({name: changes[f"draft.{name}"] for name in parts})
            self.draft = spell_draft(draft)


def spell_draft(recipe: Recipe) -> str:
    """A recipe as the value of `draft`.

    The default recipe's string is empty, which would mean the built design, so it names a field.
    """
    return str(recipe) or f"stacks:{recipe.stacks}"
