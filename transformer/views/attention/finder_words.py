"""What Find the head says about its ranking."""

from transformer.analysis.heads import HEAD_TYPES
from transformer.text import counted, quoted
from transformer.views.attention import words
from transformer.views.attention.head_finder import Finder
from transformer.views.attention.row import Row
from transformer.views.common.phrases import figure, percent
from transformer.views.components import Caption

STANDS_OUT = 1.5  # how many times the middle head's score the best one's must be
HOW_HEADS_ARE_RANKED = (
    "Most heads do nothing that is easy to see, so it pays to search. Pick the token that reads "
    "in the From row and the one that is read in the To row, and every head is ranked by the "
    "attention between them. Rank by can also order the heads by a habit, each of which is "
    "then explained under the list."
)


def _span_name(labels: list[str], span: range) -> str:
    first, last = quoted(labels[span[0]]), quoted(labels[span[-1]])
    return first if len(span) == 1 else f"the tokens from {first} to {last}"


def _best_head(finder: Finder) -> str:
    layer, head = divmod(finder.ranking[0][0], finder.scene.config.n_heads)
    return f"head {head} of layer {layer}"


def _by_pair(finder: Finder, queries: range, keys: range) -> str:
    reader, read = _span_name(finder.scene.labels, queries), _span_name(finder.key_labels, keys)
    if finder.reads_ahead:
        return f"No head lets {reader} read {read}, because this model hides later tokens."
    scores = [score for _, score in finder.ranking]
    best, middle = scores[0], scores[len(scores) // 2]
    link = f"{'remaining ' if finder.view.aside else ''}attention from {reader} to {read}"
    if len(scores) == 1:
        return f"The only head listed is {_best_head(finder)}. Its {link} is {percent(best)}."
    if best <= STANDS_OUT * middle:
        return (
            f"No head stands out. The {link} is {percent(best)} at most, and {percent(middle)} in "
            "the head halfway down the list."
        )
    return (
        f"The {link} is strongest in {_best_head(finder)}, at {percent(best)}. In the head halfway "
        f"down the list it is {percent(middle)}."
    )


def _by_type(finder: Finder) -> str:
    kind = HEAD_TYPES[finder.order]
    count = sum(score >= kind.threshold for _, score in finder.ranking)
    verdict = f"That is under the {kind.threshold} that earns the label, so no head stands out."
    if count:
        verdict = f"A score of {kind.threshold} earns the label, which goes to "
        verdict += f"{counted(count, 'head')} in this list."
    best = f"{_best_head(finder)}, with {figure(finder.ranking[0][1], 2)}"
    return f"The highest “{kind.title}” score is that of {best}. {verdict}"


def _invitation(row: Row) -> str:
    """Names a pair that the head on show links, so that the first search finds something."""
    others = [at for at in row.readable if at not in row.idle_keys and not row.is_itself(at)]
    if others:
        key = others[int(row.weights[others].argmax())]
        return f"Click {row.name} in the From row and {quoted(row.key_labels[key])} in the To row."
    return "Click a token in the From row, and another in the To row."


def find_the_head(finder: Finder, row: Row) -> Caption:
    reading = (
        "The list ranks the heads (the model’s ways of letting one token read another), and the "
        "pictures show the chosen one."
    )
    to_try = "Click another head in the list, and compare its pattern."
    if finder.is_by_pair and not (finder.queries and finder.keys):
        finding = (
            "Pick two tokens below, to find the head that links them most. Until then, the "
            f"pictures show {words.head_name(finder.view)} at work on "
            f"{counted(len(finder.scene.labels), 'token')}."
        )
        reading = "A head is one way for tokens to read each other. Each row reads the columns."
        to_try = _invitation(row)
    elif not finder.ranking:
        finding = f"No head of this model earns the label “{HEAD_TYPES[finder.only].title}” here."
        to_try = "Set Kind of head to “any”."
    elif finder.is_by_pair and finder.queries and finder.keys:
        finding = _by_pair(finder, finder.queries, finder.keys)
        if finder.reads_ahead:
            to_try = "Swap the two tokens, so that the later one is in the From row."
    else:
        finding = _by_type(finder)
    return Caption(
        finding=finding,
        reading=reading,
        to_try=to_try,
        guide=[words.WHAT_ATTENTION_IS, words.WHAT_A_HEAD_IS, HOW_HEADS_ARE_RANKED],
        example=words.row_example(row),
    )
