"""What the tests of the Prompting page's tabs share."""

import math

import pytest
import torch

from tests.support import oracle
from tests.support.explanations import evaluate, operands
from tests.support.reader import Reader, parts_of
from transformer.analysis import Cell
from transformer.analysis.explain import explain


def opened(tab, model="tiny", models=None, **link):
    return Reader("prompting", model, models, view=tab, **link).settle()


def finding(page):
    return page.view("heading")["caption"]["finding"]


def with_id(page, id):
    return page.find(id, lambda part: part.get("id") == id)


def their_log_probability(name, prompt, rest):
    """Hugging Face's, of a continuation."""
    tokenizer = oracle.tokenizer(name)
    start, ids = len(tokenizer.encode(prompt)), tokenizer.encode(prompt + rest)
    with torch.no_grad():
        logits = oracle.theirs(name)(torch.tensor([ids])).logits[0, start - 1 : -1]
    return float(logits.log_softmax(dim=-1)[range(len(logits)), ids[start:]].sum())


def shown_cells(page):
    """Each number that a click explains, as its cell and the value that is drawn."""
    for part in parts_of(page.places["page"]):
        if part.get("kind") == "number" and part["cell"]:
            yield part["cell"], float(part["value"])
        elif part.get("cell"):
            yield part["cell"], dict(part["fields"])["probability"]
        elif part.get("customdata"):
            yield from zip(part["customdata"], part["y"], strict=True)


def assert_numbers_explain_themselves(page, every=1):
    """Each working comes to the number drawn, and so on down to a tensor of the model.

    Returns the operations that were met on the way.
    """
    numbers, operations = page.scene.numbers, set()
    for address, drawn in list(shown_cells(page))[::every]:
        cell = Cell.parse(address)
        while cell:
            explanation = explain(numbers, cell)
            working, operation = explanation.working, explanation.entry.operation
            operations.add(operation)
            assert math.isfinite(drawn)
            for found in (explanation.value, working.result):
                assert found == pytest.approx(drawn, rel=1e-3, abs=1e-5), (address, cell)
            if operation in ("probability", "softmax"):
                break
            assert evaluate(working.line) == pytest.approx(drawn, rel=1e-3, abs=1e-5)
            following = [each for each in operands(working) if each.cell]
            _, drawn, cell = following[-1] if following else ("", 0, None)
    return operations
