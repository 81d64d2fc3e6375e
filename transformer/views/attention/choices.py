"""What a visitor can choose on the Attention page."""

from collections.abc import Mapping
from dataclasses import dataclass

from transformer.scene.choices import Choices, PageChoices
from transformer.scene.selection import key_stack_of, stack_of
from transformer.scene.settings import NEW_TOKENS, one_of, until

HEAD_TYPES = ("previous", "duplicate", "induction", "sink", "broad", "next-digit", "last-total")
NEW_ROWS = (*NEW_TOKENS, "part")  # after these, Find the head has other tokens to pick from


@dataclass
class AttentionChoices(PageChoices):
    attention_step: str = one_of("project", "compare", "gather", "concatenate", "all")
    pool: str = one_of("one", "heads", "layers", "all")  # the heads that are combined
    by: str = one_of("mean", "max")  # how those heads are combined
    words: bool = False  # whether a word's tokens are merged
    aside: bool = False  # whether the first token is left out
    queries: str = until(NEW_ROWS, "")  # in Find the head: a span of tokens, such as 3 or 3-5
    keys: str = until(NEW_ROWS, "")
    # What was picked in each row while it held the other stack's tokens.
    other_queries: str = until(NEW_ROWS, "")
    other_keys: str = until(NEW_ROWS, "")
    order: str = one_of("pair", *HEAD_TYPES)
    only: str = one_of("all", *HEAD_TYPES)

    def carried_over(self, before: Choices, after: Choices) -> Mapping[str, object]:
        """A pick belongs to its stack, so it is put aside while its row shows the other one."""
        if after.differences(before).intersection(NEW_TOKENS):
            return {}
        queries, other_queries = self.queries, self.other_queries
        if stack_of(before.part) != stack_of(after.part):
            queries, other_queries = other_queries, queries
        keys, other_keys = self.keys, self.other_keys
        if key_stack_of(before.part) != key_stack_of(after.part):
            keys, other_keys = other_keys, keys
        return {
            "queries": queries,
            "other_queries": other_queries,
            "keys": keys,
            "other_keys": other_keys,
        }

    def unshown(self, shared: Choices) -> set[str]:
        return {"other_queries", "other_keys"}
