"""The form that makes a random Transformer, and the sizing of any model."""

import contextlib
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from transformer.analysis import sizing
from transformer.checkpoints.memory import size_in_words
from transformer.errors import InputError
from transformer.model import Config
from transformer.scene.choices import Choices
from transformer.scene.models import BUILT, TRAINED, LoadedModel, Models
from transformer.scene.recipe import IMAGES, PRESETS, Recipe
from transformer.scene.scene import Scene
from transformer.views.build.choices import BuildChoices, spell_draft
from transformer.views.components import (
    Description,
    Provenance,
    Views,
    button,
    charts,
    choose,
    controls,
    further,
    notice,
    problem,
    stamped,
    tables,
)

LENGTHS = [2**power for power in range(3, 18)]
SHORT_TEXT = 16
DRAFT_TITLE = "A model of your own design"
DRAFT = "(design)"
OPTIONS = {
    "stacks": {
        "decoder": "Decoder, to continue a text",
        "encoder": "Encoder, to fill in gaps",
        "encoder-decoder": "Both, to translate",
        IMAGES: "Encoder, to label a picture",
    },
    "positions": {
        "sinusoidal": "Fixed waves (sinusoidal)",
        "learned": "A learned table",
        "rotary": "Turned vectors (rotary)",
        "relative": "Distances (relative)",
        "none": "Not at all",
    },
    "norm": {"layer": "Layer norm", "rms": "RMSNorm", "none": "None"},
    "place": {"pre": "Before each step", "post": "After each addition"},
    "activation": {"gelu": "GELU", "gelu_tanh": "GELU (tanh form)", "relu": "ReLU", "silu": "SiLU"},
    "init": {
        "small": "Small: 0.5 / √inputs",
        "standard": "Standard: 1 / √inputs",
        "large": "Large: 2 / √inputs",
        "unit": "Huge: 1, however many inputs",
    },
}


def presets(loaded: LoadedModel, shared: Choices) -> Description:
    name, whole = shared.model, loaded.unbroken
    events = {title: choose(draft=spell_draft(recipe)) for title, recipe in PRESETS.items()}
    if name == TRAINED:  # a design cannot borrow from one visitor's run, but the run has a step 0
        events["Its earliest snapshot"] = choose(snapshot=0)
    elif name == BUILT:
        own = Recipe.parse(shared.recipe)
        events["The same, with a new seed"] = choose(
            draft=spell_draft(replace(own, seed=own.seed + 1))
        )
    else:
        twin = Recipe.twin_of(name, whole.model.config)
        events[f"Untrained twin of {whole.source.title}"] = choose(draft=spell_draft(twin))
    return controls.row(*(button(title, event) for title, event in events.items()))


def forms(models: Models, draft: Recipe) -> tuple[Description, Description]:
    """The fields that set a model's size, and those for its finer points."""
    lenders = {name: f"{source.title}'s" for name, source in models.on_disk().items()}
    options = OPTIONS | {
        "tokenizer": {draft.tokenizer: draft.tokenizer} | {"words": "Whole words"} | lenders
    }

    def select(label: str, name: str) -> Description:
        return controls.select(label, f"draft.{name}", getattr(draft, name), options[name])

    def number(label: str, name: str) -> Description:
        return controls.number(label, f"draft.{name}", getattr(draft, name), Recipe.range_of(name))

    for_text_only = {"disabled": draft.reads_images}
    sizes = controls.row(
        select("Stacks of layers", "stacks"),
        number("Layers per stack", "layers"),
        number("Numbers per token (d_model)", "width"),
        number("Feed-forward neurons (d_ff)", "mlp"),
        number("Attention heads per layer", "heads"),
        number("Numbers per head (d_k)", "head_size"),
        look="form",
        key="sizes",
    )
    return sizes, controls.row(
        number("Feed-forward experts (0 for none)", "experts"),
        number("Experts that each token uses", "chosen") | {"disabled": not draft.experts},
        select("How word order is given", "positions"),
        select("Activation function of the neurons", "activation"),
        select("Norm, to keep numbers at a steady size", "norm"),
        select("Where the norm goes", "place"),
        select("Size of the random starting weights", "init"),
        number("Random seed", "seed"),
        select("Tokenizer", "tokenizer") | for_text_only,
        controls.toggle("Pad the vocabulary to a multiple of 64", "draft.pad", draft.pad)
        | for_text_only,
        controls.toggle("Reuse the token table as the output layer", "draft.tied", draft.tied)
        | for_text_only,
        look="form",
        key="finer-points",
    )


def readiness(models: Models, shared: Choices, draft: Recipe) -> Description:
    """The notice beside the Build button: whether the design is built, or why it cannot be."""
    try:
        config = draft.buildable(models)
    except InputError as error:
        return problem(str(error), button("Build", {}, primary=True, disabled=True))
    fewer = ""
    if 0 < draft.experts < draft.chosen:
        fewer = (
            f" A token cannot go to {draft.chosen} of {draft.experts} experts, so it goes to all."
        )
    if shared.model == BUILT and Recipe.parse(shared.recipe) == draft:
        text = f"This is now the model on every page, and this page's link rebuilds it.{fewer}"
        return notice(text, button("See inside it", controls.go_to(""), primary=True))
    prompt = "a picture" if draft.reads_images else "your text"
    text = f"Press Build to run this design, untrained, on {prompt}.{fewer}"
    if config.reads_images:
        rows, columns = config.patch_grid
        text += f" It cuts the picture into {rows} × {columns} patches, which are its tokens."
    elif draft.tokenizer == "words":
        text += " Its vocabulary is a short list of words, so its token table is small."
    if copied := draft.model_copied(models):
        text += f" Whatever the form does not ask is copied from {copied.title}."
    return notice(text, button("Build", choose(model=BUILT, recipe=str(draft)), primary=True))


def draft_config(models: Models, draft: Recipe) -> Config | None:
    with contextlib.suppress(InputError):  # the line beside the Build button says why
        return draft.config(models)
    return None


def draft_sizing(config: Config) -> Views:
    stamp = Provenance(model=DRAFT_TITLE)
    for view in parts(config):
        yield stamped(view, stamp)
    yield further(stamped(growth(config, 200), stamp))


def draft_padding(models: Models, draft: Recipe, config: Config) -> Description | None:
    return padding(config, replace(draft, pad=False).config(models).vocab_size)


def sized_model(scene: Scene, choices: BuildChoices) -> tuple[str, str, Config]:
    """The name, title and config of the model on the Sizing tab. No weights are loaded."""
    name, models = choices.sized, scene.loaded.models
    if name == DRAFT:
        if config := draft_config(models, choices.draft_recipe(scene.choices)):
            return name, DRAFT_TITLE, config
    elif source := models.on_disk().get(name):
        return name, source.title, models.config_of(source)
    return "", scene.loaded.source.title, scene.loaded.unbroken.model.config


def size_chooser(scene: Scene, chosen: str) -> Description:
    titles = {"": f"This one ({scene.loaded.source.title})", DRAFT: "Your design"}
    titles |= {name: source.title for name, source in scene.loaded.models.on_disk().items()}
    return controls.select("Show the size of", "sized", chosen, titles)


def count_in_words(count: int) -> str:
    for unit, name in ((1e12, "trillion"), (1e9, "billion"), (1e6, "million")):
        if count >= unit:
            digits = ".3g" if count < 999 * unit else ".0f"
            return f"{count / unit:,{digits}} {name}"
    return f"{count:,}"


def prompt_of(config: Config) -> str:
    return "picture" if config.reads_images else "text"


def parts(config: Config) -> Iterator[Description]:
    parts = sizing.parameters_by_part(config)
    total = sum(parts.values())
    length = config.context if config.reads_images else SHORT_TEXT
    idle, flops = sizing.idle_parameters(config), sizing.flops_per_token(config, length)
    memory = sizing.weight_bytes(config)

    def how_many(count: int) -> Description:
        return tables.amount(count, count_in_words(count))

    active = [(how_many(total - idle), "of them used by one token")] if idle else []
    yield tables.facts(
        (how_many(total), "parameters"),
        *active,
        (
            tables.amount(memory, size_in_words(memory)),
            f"of memory, at {sizing.FLOAT_BYTES} bytes each",
        ),
        (how_many(flops), f"operations per token, if a {prompt_of(config)} has {length} tokens"),
    )
    # A part with next to no parameters would look like a mistake.
    reuse = " (reuses the token table)" if config.tied else ""
    remarks = {
        "output layer": reuse if config.predicts else " (none)",
        "position and segment tables": "" if parts["position and segment tables"] else " (none)",
    }
    rows = [
        tables.row(
            part + remarks.get(part, ""),
            f"{count:,}",
            size_in_words(sizing.FLOAT_BYTES * count),
            tables.figure(count / total, bar=count / total),
            chosen=count == max(parts.values()),
            fields={"bytes": sizing.FLOAT_BYTES * count},
        )
        for part, count in parts.items()
    ]
    yield tables.table(
        "parameters",
        f"{total:,} parameters, by part",
        ["part", "parameters", "memory", "fraction of all"],
        rows,
    )


def padding(config: Config, unpadded: int) -> Description | None:
    if config.reads_images:  # it has no vocabulary
        return None
    rows = sizing.padded_vocabulary(unpadded)
    table = size_in_words(sizing.FLOAT_BYTES * rows * config.d_model)
    change = f"This one’s {unpadded:,} would be padded to {rows:,}, for a token table of {table}."
    if rows == unpadded:
        change = f"This one’s {unpadded:,} is such a size already, and its token table is {table}."
    return tables.note(
        "Graphics cards work fastest if the number of different tokens is a multiple of "
        f"{sizing.VOCABULARY_MULTIPLE}. {change}"
    )


def _by_length(name: str, size: Callable[[int], int], colour: str) -> charts.Series:
    return charts.series(name, LENGTHS, [*map(size, LENGTHS)], colour, mode="lines+markers")


def _length_chart(
    id: str, title: str, data: list[charts.Series], y: Description, config: Config, height: int
) -> Description:
    """A chart against the text's length, which marks the longest text that the model reads."""
    across = (
        f"tokens (log scale; past its limit of {config.context:,}, the curves are hypothetical)"
    )
    x = {"title": across, "type": "log", "dtick": 1}
    limit = charts.upright_line(config.context, charts.QUIET, 1.5)
    return charts.chart(id, title, data, x, y, height, shapes=[limit])


def growth(config: Config, height: int) -> Description:
    attention = partial(sizing.attention_bytes, config)
    cache = partial(sizing.kv_cache_bytes, config)
    data = [_by_length("attention", attention, charts.ACCENT)]
    if config.decoder_layers:
        data.append(_by_length("notes on earlier tokens (KV cache)", cache, charts.POSITIVE))
    weights = [sizing.weight_bytes(config)] * len(LENGTHS)
    data.append(charts.series("parameters", LENGTHS, weights, charts.QUIET))
    ticks = [10**power for power in range(3, 19, 3)]
    y = charts.log_axis("memory", tickvals=ticks, ticktext=[*map(size_in_words, ticks)])
    return _length_chart(
        "growth", f"How memory grows with the {prompt_of(config)}", data, y, config, height
    )


def flops(config: Config, height: int) -> Description:
    data = [_by_length("FLOPs per token", partial(sizing.flops_per_token, config), charts.NEGATIVE)]
    most = sizing.flops_per_token(config, LENGTHS[-1])
    unit = 10 ** int(math.log10(most))
    ticks = [*range(0, most + 1, unit if most < 5 * unit else 2 * unit)]
    y: Description = {"title": "operations (FLOPs)", "rangemode": "tozero"}
    y |= {"tickvals": ticks, "ticktext": [*map(count_in_words, ticks)]}
    longer = "larger picture" if config.reads_images else "longer text"
    title = f"In a {longer}, each token takes more arithmetic"
    return _length_chart("flops", title, data, y, config, height)
