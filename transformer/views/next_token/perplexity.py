"""The whole text's perplexity, or the reason why it has none."""

from transformer.analysis import Cell, call
from transformer.analysis.derived_output import predicted_tokens
from transformer.scene.scene import Scene
from transformer.views.common.phrases import figure
from transformer.views.components import Description, tables

MEANING = "Perplexity is how many equally likely tokens the model is in effect choosing among"


def _last(scene: Scene) -> list[int]:
    """An encoder-decoder is also scored on its target's last token, which it never reads."""
    return [*scene.expected[-1:]] if scene.config.has_cross_attention else []


def _why_none(scene: Scene) -> str:
    if scene.config.labels:
        return f"{MEANING}. This model chooses among labels, so it gives a text no perplexity."
    if not scene.config.decoder_layers:
        return (
            "This model can see each token while it scores it, so this is no test of guessing. "
            "Once trained, it is surprised mainly by a gap or a marker, because it expects a real "
            "word in that place."
        )
    if not predicted_tokens(scene.trace, *_last(scene)):
        return f"{MEANING}. Nothing predicts the first token, so a text needs two to have one."
    return ""


def names(scene: Scene) -> list[str]:
    """The names of the mean surprise and of the perplexity, if the text has them."""
    if _why_none(scene):
        return []
    return [call(function, *_last(scene)) for function in ("mean_surprise", "perplexity")]


def _as_figure(scene: Scene) -> str:
    return figure(scene.numbers.value(Cell(names(scene)[-1], (0,))))


def in_a_title(scene: Scene) -> str:
    if _why_none(scene):
        return ""
    return f"Perplexity: {_as_figure(scene)}"


def _meaning(scene: Scene) -> str:
    if not scene.config.causal_mask:
        return "With no causal mask the model can see what it predicts, so this is no fair test."
    meaning = f"A perplexity of {_as_figure(scene)} is like a blind guess among that many tokens."
    if scene.config.has_cross_attention:
        last = scene.trace.output_name(*_last(scene))
        return f"{meaning} The end mark, {last}, counts too."
    return f"{meaning} Lower is better."


def summary(scene: Scene) -> Description:
    if why := _why_none(scene):
        return tables.note(why)
    count = len(predicted_tokens(scene.trace, *_last(scene)))
    figures = (tables.traced(scene.numbers, name, 0) for name in names(scene))
    whose = "the output" if scene.config.has_cross_attention else "the whole text"
    headers = ["tokens predicted", "mean bits", "perplexity"]
    # The end mark has no chip, so it is counted apart from those that can be seen.
    in_words = f"{count - 1:,} + the end" if _last(scene) else f"{count:,}"
    rows = [tables.row(tables.amount(count, in_words), *figures)]
    table = tables.table("perplexity", f"Perplexity of {whose}", headers, rows)
    # A projector has no room for it, and the teacher says what the number means.
    return table if scene.choices.projector else table | {"legend": _meaning(scene)}
