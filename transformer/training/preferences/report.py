"""What the command prints about a preference run."""

from collections.abc import Iterator

from transformer.datafiles.preferences import Preference
from transformer.training.history import Check, History
from transformer.training.preferences import measures

MAX_QUOTED = 60  # characters


def _quoted(text: str) -> str:
    return repr(text if len(text) <= MAX_QUOTED else f"{text[:MAX_QUOTED]}…")


def preview(preference: Preference) -> str:
    prompt, chosen, rejected = preference
    if isinstance(prompt, str):
        given = _quoted(prompt)
    else:
        given = " → ".join(f"{role}: {_quoted(text)}" for role, text in prompt[-3:])
    return f"{given}, then {_quoted(chosen)} over {_quoted(rejected)}"


def before_and_after(history: History, check: Check) -> Iterator[str]:
    first = history.checks[0]
    chosen, rejected, drift = (check.measures[name] for name in measures.MEANS)
    yield (
        f"On unseen pairs, the log probability of the chosen answers changed by {chosen:+.2f}, and "
        f"that of the rejected ones by {rejected:+.2f}. The drift (KL per token) is {drift:.3f}."
    )
    margins = [f"margin {margin:+.2f}" for margin in measures.margins(check)]
    probabilities = map(measures.fact_probabilities, (first, check))
    facts = zip(measures.facts_of(history), *probabilities, strict=True)
    known = [f"{fact.answer!r} went from {old:.1%} to {new:.1%}" for fact, old, new in facts]
    rows = zip(history.examples, [*margins, *known], first.samples, check.samples, strict=True)
    for example, measured, before, after in rows:
        yield f"  {_quoted(example.prompt)}: {measured}"
        yield f"    before: {before!r}"
        yield f"    after:  {after!r}"
