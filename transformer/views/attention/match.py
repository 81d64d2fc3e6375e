"""One query above the key that it matches, with their products and the best keys' totals."""

from transformer.analysis import call
from transformer.text import quoted
from transformer.views.attention.row import Row
from transformer.views.common.phrases import figure
from transformer.views.components import Description, picture

GAP = 6  # between the pictures of a stack
MAX_TOTALS = 6  # more would leave no room for level labels


def _totals_title(row: Row, keys: str) -> str:
    """A pale key that wins would look like a fault, so the title says that it can."""
    best, passed_over = row.best_match
    lengths = row.view.numbers[keys].read(row.view.scene.kv_head).norm(dim=-1)
    if passed_over is not None and lengths[passed_over] < lengths[best]:
        return (
            f"The best totals. The key of {quoted(row.key_labels[passed_over])} is paler, yet wins"
        )
    return "The best keys’ totals"


def query_and_key(row: Row, height: int) -> Description:
    view, scene, (best, _) = row.view, row.view.scene, row.best_match
    numbers, scores = view.numbers, view.name("scores")
    queries, keys = scene.trace.entry(scores).inputs[:2]
    turned = "turned " if queries == view.name("q_rot") else ""
    query = picture.vector(numbers, queries, scene.head, row.at, id="matched-query")
    query.title = f"The {turned}query of {row.name}"
    key = picture.vector(numbers, keys, scene.kv_head, best, id="matched-key")
    key.title = f"× the {turned}key of {quoted(row.key_labels[best])}"
    totals = picture.vector(numbers, call("dots", scores), scene.head, row.at, id="key-totals")
    terms = picture.vector(
        numbers, call("products", scene.head, row.at, best, scores), id="query-times-key"
    )
    terms.title = f"= products that add up to {figure(totals.values[0, best])}"
    terms.provenance = totals.provenance

    ranked = row.best_keys(totals.values[0], MAX_TOTALS)
    totals.title, totals.values = _totals_title(row, keys), totals.values[:, ranked]
    across = numbers[scores].entry.axes[-1]
    totals.columns = picture.side(numbers, across, totals.columns.size, ranked)
    totals.columns.chosen, totals.scale = best, picture.scale_for(totals.values, "signed")
    for each in (query, key, terms, totals):
        each.shape = ""
        each.scale.unclip()
    return picture.stack(query, key, terms, totals, height=(height - 3 * GAP) // 4)
