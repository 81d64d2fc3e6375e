"""Overwrite one step of the model's working, and let it go on from there."""

import re
from itertools import accumulate, zip_longest
from typing import NamedTuple

from transformer.analysis import PROBABILITIES, Numbers, call
from transformer.errors import InputError
from transformer.generation import Decoder, Sampling, write
from transformer.scene.addresses import other_pass
from transformer.scene.models import LoadedModel
from transformer.scene.scene import Addresses, Scene
from transformer.text import quoted
from transformer.trace import Inputs
from transformer.training.reasoning.sums import DIGITS, END, TOKENIZER
from transformer.training.task import Example
from transformer.views.components import Caption, Description, controls, tables
from transformer.views.train.choices import TrainChoices
from transformer.views.train.reasoning import words
from transformer.views.train.reasoning.choices import FIRST_SUM

AS_WRITTEN, AS_CHANGED = "as_written", "as_changed"  # the two passes, in an address
A_SUM = re.compile(rf"[0-9](\+[0-9]){{0,{DIGITS - 1}}}=?")
HOW_TO_TYPE = f"Type up to {DIGITS} single digits with + between them, such as {FIRST_SUM}"


class Change(NamedTuple):
    prompt: list[int]
    step: int  # counted from 1
    before: list[int]  # what the model writes when it is left alone, with any end token
    after: list[int]

    @property
    def digits(self) -> list[int]:
        return self.prompt[::2]

    @property
    def right(self) -> list[int]:
        return [total % 10 for total in accumulate(self.digits)]

    @property
    def put(self) -> int:
        return self.after[self.step - 1]

    @property
    def implied(self) -> list[int]:
        """The totals from the changed step on, if the rest is added correctly."""
        return [total % 10 for total in accumulate(self.digits[self.step :], initial=self.put)]

    def addresses(self) -> Addresses:
        def reading(scene: Scene, written: list[int], where: str) -> Numbers:
            return other_pass(scene, scene.loaded, Inputs((*self.prompt, *written)), where)

        return Addresses(
            passes={
                AS_WRITTEN: lambda scene: reading(scene, self.before, "In its own working"),
                AS_CHANGED: lambda scene: reading(scene, self.after, "After the change"),
            }
        )


def answer_in(written: list[int]) -> int | None:
    return written[-2] if written[-1:] == [END] and written[:-1] and written[-2] < 10 else None


def _prompt_of(typed: str) -> list[int]:
    if not A_SUM.fullmatch(typed := "".join(typed.split())):
        raise InputError(HOW_TO_TYPE)
    return TOKENIZER.encode(f"{typed.rstrip('=')}=")


def worked_sum(typed: str) -> Example:
    """The visitor's sum, filled up with zeros, and its right working."""
    prompt = _prompt_of(typed)
    working = "".join(str(total % 10) for total in accumulate(prompt[::2]))
    return Example(TOKENIZER.decode(prompt), working)


def change_in(loaded: LoadedModel, typed: str, step: int, digit: int | None) -> Change:
    """With no `digit`, the step is made one more than the right total."""
    prompt = _prompt_of(typed)

    def going_on(start: list[int]) -> list[int]:
        decoder = Decoder(loaded.model.network, Inputs((*prompt, *start)))
        return [*start, *write(decoder, DIGITS + 1 - len(start), Sampling(0), 0, (END,))]

    before = going_on([])
    step = min(step, len(before))  # It may have ended early.
    put = (sum(prompt[: 2 * step : 2]) + 1) % 10 if digit is None else digit
    return Change(prompt, step, before, going_on([*before[: step - 1], put]))


def chosen_change(loaded: LoadedModel, choices: TrainChoices) -> Change:
    digit = int(choices.changed_to) if choices.changed_to else None
    return change_in(loaded, choices.own_sum, choices.changed_step, digit)


def settings(choices: TrainChoices, change: Change | None) -> list[Description]:
    typed = controls.text("Sum", "own_sum", choices.own_sum)
    if change is None:
        return [typed]
    steps = range(1, min(len(change.before), DIGITS - 1) + 1)
    return [
        typed,
        controls.select("Overwrite total number", "changed_step", change.step, steps),
        controls.select("With the digit", "changed_to", change.put, map(str, range(10))),
    ]


def table(numbers: Numbers, change: Change, height: int) -> Description:
    def written(which: str, at: int, token: int | None) -> list[Description | str]:
        if token is None:
            return ["", ""]
        label = TOKENIZER.label(token)
        is_right = token == [*change.right, END][at]
        shown = tables.excerpt(label, "", "") if is_right else tables.excerpt("", label, "")
        if which == AS_CHANGED and at == change.step - 1:
            return [shown, "written by you"]
        place = len(change.prompt) - 1 + at
        return [shown, tables.traced(numbers, call(which, PROBABILITIES), place, token)]

    rows = []
    for at, (before, after) in enumerate(zip_longest(change.before, change.after)):
        asked = ["the end", "", ""]
        if at < DIGITS:
            name = f"total {at + 1}" + (" (the answer)" if at == DIGITS - 1 else "")
            asked = [name, str(change.digits[at]), str(change.right[at])]
        cells = [*asked, *written(AS_WRITTEN, at, before), *written(AS_CHANGED, at, after)]
        rows.append(tables.row(*cells, chosen=at == change.step - 1))
    headers = ["", "digit to add", "right total", "left alone, it writes", "probability"]
    headers += ["after the change, it writes", "probability"]
    saved_as = ["place", *headers[1:4], "its probability", headers[5], "its probability then"]
    title = f"Its working for {TOKENIZER.decode(change.prompt)}"
    return tables.table("changed-step", title, headers, rows, height, saved_as)


def _finding(change: Change) -> str:
    old, step = change.before[change.step - 1], change.step
    if old == change.put:
        return f"The model wrote {old} for total {step} by itself, so nothing has changed."
    before, after = answer_in(change.before), answer_in(change.after)
    edit = f"Total {step} was changed from {quoted(TOKENIZER.label(old))} to “{change.put}”"
    if before is None or after is None:
        when = "Left alone" if before is None else "After that"
        return f"{edit}. {when}, the model does not end with a digit, so it gives no answer."
    moved = f"stays at {after}" if before == after else f"goes from {before} to {after}"
    result = f"its answer {moved}. The right answer is {change.right[-1]}."
    if change.after[step - 1 : -1] == change.implied:
        return f"{edit}. The model adds on correctly from there, and so {result}"
    return f"{edit}. The model does not add on correctly from there, and {result}"


def caption(change: Change | None) -> Caption:
    example = "If a total of 6 is changed to 7 and the next digit is 1, the next total should be 8."
    if change and change.step < DIGITS:
        digit = change.digits[change.step]
        example = (
            f"The digit after the change is {digit}. A model that builds on its working adds "
            f"{change.put} + {digit} = {change.put + digit}, and writes {change.implied[1]}."
        )
    return Caption(
        finding=_finding(change) if change else "The model cannot be tried on this sum.",
        reading="Each row is one thing that the model writes: the last digit of the total so far. "
        "Marked digits are wrong. The probability says how sure it was, from 0 to 1.",
        to_try="Overwrite another total, or type a sum.",
        guide=[
            "Does the answer really come from the working, or is the working only for show? To "
            "find out, we overwrite one total and let the model go on. If it builds on what is "
            "written, the error is carried all the way to the answer.",
            words.WHAT_A_TOY_CANNOT_SHOW,
        ],
        example=example,
    )
