"""Rules for how far attention reaches: see derived_reach.py."""

from transformer.analysis.address import by_name
from transformer.analysis.derived_reach import patch_distances
from transformer.analysis.explain.working import (
    Line,
    Operand,
    Question,
    Vector,
    Working,
    averaged,
)
from transformer.trace.entry import PATCH


def reach(ask: Question) -> Working:
    (pattern,), (head, patch) = ask.entry.inputs, ask.at
    weights = ask.vector(pattern, head, patch + 1)[1:]
    distances = patch_distances(ask.config)[patch].double()

    def product(at: int) -> Line:
        weight = ask.operand("attention", pattern, head, patch + 1, at + 1)
        return [weight, "×", Operand("distance", float(distances[at]))]

    terms = ask.terms(
        "patch", weights * distances, product, lambda at: ask.numbers.place(PATCH, at)
    )
    total = Operand("Σ attention × distance", terms.total)
    if not (to_patches := float(weights.sum())):
        return Working([total], 0.0, terms, note="All of its attention goes to the class token.")
    note = (
        "A distance is in pixels, from the centre of this patch to the centre of one that it "
        "reads. The class token is nowhere in the picture, so its share is left out."
    )
    line: Line = [total, "/", Operand("attention to patches", to_patches)]
    return Working(line, terms.total / to_patches, terms, note=note)


def mean_reach(ask: Question) -> Working:
    (source,), (head,) = ask.entry.inputs, ask.at
    distances = ask.vector(source, head)
    terms = ask.terms(
        "patch",
        distances,
        lambda at: [ask.operand("distance", source, head, at)],
        ask.labels(source),
    )
    return averaged("Σ distance", terms, Operand("patches", len(distances)))


def rollout(ask: Question) -> Working:
    (attention, *earlier), (query, key), (kept,) = ask.entry.inputs, ask.at, ask.entry.settings
    if earlier:
        before = ask.operand("rollout before", earlier[0], query, key)
        weights = Vector("mean attention", attention, (query,))
        shares = Vector("rollout before", earlier[0], (), (key,))
        terms = ask.dot("token", weights, shares, ask.labels(attention))
        read = Operand("Σ mean attention × rollout before", terms.total)
    else:  # before the first layer, each token is wholly itself
        before, terms = Operand("is the same token", float(query == key)), None
        read = ask.operand("mean attention", attention, query, key)
    note = (
        f"Rollout supposes that a token keeps {kept:.0%} of itself in each layer, and takes the "
        "rest from the tokens that it reads, by the mean attention of the layer’s heads."
    )
    line: Line = [Operand("kept", kept), "×", before, "+", Operand("taken", 1 - kept), "×", read]
    return Working(line, kept * before.value + (1 - kept) * read.value, terms, note=note)


RULES = by_name(reach, mean_reach, rollout)
