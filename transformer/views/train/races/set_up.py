"""What the Set up tab says about the two races on a text."""

from dataclasses import replace

from transformer.text import counted
from transformer.training.baselines import NARROWER
from transformer.training.memorizing import shares_of
from transformer.views.common.phrases import listing
from transformer.views.components import Caption
from transformer.views.train import set_up_words
from transformer.views.train.form import Form
from transformer.views.train.races import overfitting, sizes


def _shares(form: Form) -> str:
    if not (material := form.material_at_hand()):
        return f"One gets {form.plan.excerpt:,} characters of it, and the other far more."
    small, large = shares_of(material.text, material.held_out, form.plan.excerpt)
    return f"One gets only {len(small):,} characters of it, and the other {len(large):,}."


def caption(form: Form) -> Caption:
    usual, plan = set_up_words.set_up(form), form.plan
    if form.data_problem:
        return usual
    learn = f"will learn to continue “{form.data_options[form.data]}”"
    steps = counted(plan.steps, "step")
    if plan.baseline == "sizes":
        widths = listing([str(plan.width // times) for times in (*NARROWER[::-1], 1)])
        finding = (
            f"Four models {learn}, in {steps}. They differ only in width, with {widths} numbers "
            "for each token."
        )
        to_try, about = "Press Start, and see what size buys.", sizes.WHAT_COMPUTE_IS
    else:
        finding = f"Two copies of one model {learn}, in {steps}. {_shares(form)}"
        to_try, about = "Press Start, and see who copies.", overfitting.WHAT_IT_IS
    return replace(usual, finding=finding, to_try=to_try, guide=[set_up_words.HOW_IT_LEARNS, about])
