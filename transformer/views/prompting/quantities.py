"""What the tabs' own numbers have in common, and the limit on the work behind them."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from transformer.analysis import PROBABILITIES, Cell
from transformer.analysis.continuations import Continuation, Scored, score
from transformer.errors import InputError
from transformer.generation.prefix_tree import PrefixTree
from transformer.model import Transformer
from transformer.scene.models import LoadedModel
from transformer.text import quoted
from transformer.trace.inputs import require_embeddings
from transformer.work.limits import limits

Group = TypeVar("Group")

# One picture may run this many times the tokens of the longest prompt, and never more than the cap.
PROMPTS_OF_WORK, MAX_TOKENS_RUN = 4, 2048


def max_tokens_run() -> int:
    return min(PROMPTS_OF_WORK * limits().prompt_tokens, MAX_TOKENS_RUN)


def as_many_as_fit(
    loaded: LoadedModel,
    groups: Iterable[Group],
    continuations: Callable[[Group], Sequence[Continuation]],
) -> tuple[list[Group], str]:
    """The first groups that can all be read within the limits, and the limit that the next passes.

    That is worded as the end of a sentence. The groups after it are never made.
    """
    config, fitting = loaded.model.config, list[Group]()
    tree, tokens_run = PrefixTree(config), 0
    for group in groups:
        for each in continuations(group):
            if not each.prompt:
                raise InputError("The model needs at least one token to read. Type a longer text.")
            if len(longest := each.before(max(len(each.ids) - 1, 0))) > loaded.token_limit:
                return fitting, f"a prompt may have at most {loaded.token_limit:,} tokens here"
            if config.causal_mask:
                tree.add(longest)
                tokens_run = len(tree.nodes)
            else:  # a later token then changes the earlier ones, so nothing is shared
                tokens_run += sum(map(len, each.texts))
            if tokens_run > (most := max_tokens_run()):
                return fitting, f"all the prompts together may run at most {most:,} tokens here"
        fitting.append(group)
    return fitting, ""


def scores_of(loaded: LoadedModel, continuations: Sequence[Continuation]) -> list[Scored]:
    for each in continuations:
        require_embeddings(loaded.model.config, loaded.model.tokenizer, [*each.prompt, *each.ids])

    def work(network: Transformer) -> list[Scored]:
        return score(network, continuations)

    return loaded.compute(("scores", tuple(continuations)), work)


def token_probabilities(
    loaded: LoadedModel, continuation: Continuation, in_pass: Callable[[int, str], str]
) -> dict[str, Cell]:
    """The cell of each token's probability, by a symbol for it.

    `in_pass` gives a name's address in the pass that has read so many of those tokens.
    """
    cells = {}
    for place, token in enumerate(continuation.ids):
        symbol = f"p({quoted(loaded.model.tokenizer.label(token))})"
        symbol += f" at place {place}" if symbol in cells else ""
        at = len(continuation.before(place)) - 1
        cells[symbol] = Cell(in_pass(place, PROBABILITIES), (at, token))
    return cells
