"""The form that makes a random Transformer, and the sizing of any model."""

import contextlib
from dataclasses import replace

from transformer.analysis import sizing
from transformer.checkpoints.memory import size_in_words
from transformer.errors import InputError
from transformer.model.config import Config
from transformer.views.choices.recipe import PRESETS, Recipe
from transformer.views.components import charts, controls, tables
from transformer.views.components.controls import button, choose, notice
from transformer.views.components.description import Description, Views, describe
from transformer.views.components.provenance import Provenance, stamped
from transformer.views.models import BUILT, TRAINED
from transformer.views.scene import Scene

LENGTHS = [2**power for power in range(3, 18)]
SHORT_TEXT = 16
DRAFT_TITLE = "A model of your own design"
DRAFT = "(design)"
OPTIONS = {
    "stacks": {"decoder": "Decoder", "encoder": "Encoder", "encoder-decoder": "Both"},
    "positions": {
        name: name.capitalize() for name in ("sinusoidal", "learned", "rotary", "relative", "none")
    },
    "norm": {"layer": "Layer norm", "rms": "RMSNorm", "none": "None"},
    "place": {"pre": "Before each sublayer", "post": "After each addition"},
    "activation": {"gelu": "GELU", "gelu_tanh": "GELU (tanh form)", "relu": "ReLU", "silu": "SiLU"},
    "init": {
        "small": "Small: 0.5 / √inputs",
        "standard": "Standard: 1 / √inputs",
        "large": "Large: 2 / √inputs",
        "unit": "Unit variance",
    },
}


def draft_of(scene: Scene) -> Recipe:
    return Recipe.parse(scene.choices.draft)


def presets(scene: Scene) -> Description:
    name, whole = scene.choices.model, scene.loaded.unbroken
    if name == BUILT:
        current = Recipe.parse(scene.choices.recipe)
        twin = replace(current, seed=current.seed + 1)
    else:
        twin = Recipe.twin_of(name, whole.model.config)
    presets = PRESETS | {
        "The same, with a new seed"
        if name == BUILT
        else f"Untrained twin of {whole.source.title}": twin
    }
    events = {title: choose(draft=str(recipe)) for title, recipe in presets.items()}
    if name == TRAINED:  # a design cannot borrow from one visitor's run, but the run has a step 0
        events.popitem()
        events["Its earliest snapshot"] = choose(snapshot=0)
    return controls.row(*(button(title, event) for title, event in events.items()))


def form(scene: Scene) -> Description:
    draft = draft_of(scene)
    lenders = {name: f"{source.title}'s" for name, source in scene.loaded.models.on_disk().items()}
    options = OPTIONS | {
        "tokenizer": {draft.tokenizer: draft.tokenizer} | {"words": "Whole words"} | lenders
    }

    def select(label: str, name: str) -> Description:
        return controls.select(label, f"draft.{name}", getattr(draft, name), options[name])

    def number(label: str, name: str) -> Description:
        return controls.number(label, f"draft.{name}", getattr(draft, name), Recipe.range_of(name))

    return describe(
        "controls",
        look="form",
        controls=[
            select("Stacks", "stacks"),
            number("Layers per stack", "layers"),
            number("Width, d_model", "width"),
            number("Feed-forward, d_ff", "mlp"),
            number("Heads", "heads"),
            number("Head size, d_k", "head_size"),
            number("Experts (0: none)", "experts"),
            number("Experts per token", "chosen") | {"disabled": not draft.experts},
            select("Positions", "positions"),
            select("Activation", "activation"),
            select("Norm", "norm"),
            select("Norm place", "place"),
            select("Initial weights", "init"),
            number("Seed", "seed"),
            select("Tokenizer", "tokenizer"),
            controls.toggle("Pad the vocabulary to a multiple of 64", "draft.pad", draft.pad),
            controls.toggle("Use the token table for the logits too", "draft.tied", draft.tied),
        ],
    )


def build_button(scene: Scene) -> Description:
    draft = draft_of(scene)
    try:
        draft.buildable(scene.loaded.models)
    except InputError as refusal:
        line = notice(
            str(refusal), button("Build", {}, primary=True, disabled=True), tone="problem"
        )
    else:
        if scene.choices.model == BUILT and Recipe.parse(scene.choices.recipe) == draft:
            text = "This is now the model on every page, and this page's link rebuilds it."
            line = notice(text, button("See inside it", controls.go_to(""), primary=True))
        else:
            text = "Your design is not built yet, and takes no memory."
            if draft.tokenizer == "words":
                text += " Whole words make a far smaller token table than a real model's."
            if draft.like:
                text += (
                    " Its biases, gating, KV heads and context follow "
                    f"{scene.loaded.models.on_disk()[draft.like].title}."
                )
            line = notice(
                text, button("Build", choose(model=BUILT, recipe=str(draft)), primary=True)
            )
    return describe("notices", notices=[line])


def draft_sizing(scene: Scene) -> Views:
    draft = draft_of(scene)
    try:
        config, unpadded = (
            each.config(scene.loaded.models) for each in (draft, replace(draft, pad=False))
        )
    except InputError:  # the line beside the Build button says why
        return
    for view in (*parts(config), padding(config, unpadded.vocab_size), growth(config, 200)):
        yield stamped(view, Provenance(model=DRAFT_TITLE))


def sized_title(scene: Scene, chooser: Description) -> str:
    """Of the model that `sized_model` has chosen."""
    name, loaded = chooser["value"], scene.loaded
    if name == DRAFT:
        return DRAFT_TITLE
    return (loaded.models.on_disk()[name] if name else loaded.source).title


def sized_model(scene: Scene) -> tuple[Description, Config]:
    """A choice among the models on disk, none of which is loaded for it."""
    lenders, name = scene.loaded.models.on_disk(), scene.choices.sized
    titles = {"": f"This one ({scene.loaded.source.title})", DRAFT: "The design in the form"}
    titles |= {lender: source.title for lender, source in lenders.items()}
    config = scene.loaded.unbroken.model.config
    if name == DRAFT:
        with contextlib.suppress(InputError):  # the form says why
            return controls.select("Size up", "sized", name, titles), draft_of(scene).config(
                scene.loaded.models
            )
        name = ""
    elif name in lenders:
        config = scene.loaded.models.config_of(lenders[name])
    return controls.select("Size up", "sized", name if name in titles else "", titles), config


def count_in_words(count: int) -> str:
    for unit, name in ((1e12, "trillion"), (1e9, "billion"), (1e6, "million")):
        if count >= unit:
            return (
                f"{count / unit:,.3g} {name}"
                if count < 999 * unit
                else f"{count / unit:,.0f} {name}"
            )
    return f"{count:,}"


def parts(config: Config) -> Views:
    parts = sizing.parameters_by_part(config)
    total, largest = sum(parts.values()), max(parts.values())
    idle = sizing.idle_parameters(config)
    yield tables.facts(
        (count_in_words(total), "parameters"),
        *[(count_in_words(total - idle), "of them active for a token")] * bool(idle),
        (size_in_words(sizing.weight_bytes(config)), "of weights, in float32"),
        (
            count_in_words(sizing.flops_per_token(config, SHORT_TEXT)),
            f"FLOPs per token, at {SHORT_TEXT} tokens",
        ),
    )
    rows = [
        tables.row(
            part,
            f"{count:,}",
            size_in_words(sizing.FLOAT_BYTES * count),
            tables.figure(count / total, bar=count / largest),
        )
        for part, count in parts.items()
    ]
    yield tables.table(
        f"{total:,} parameters, by part", ["part", "parameters", "memory", "share of all"], rows
    )


def padding(config: Config, unpadded: int) -> Description:
    rows = sizing.padded_vocabulary(unpadded)
    table = size_in_words(sizing.FLOAT_BYTES * rows * config.d_model)
    change = (
        f"{unpadded:,} is one already" if rows == unpadded else f"{unpadded:,} becomes {rows:,}"
    )
    return tables.note(
        f"GPUs like a vocabulary that is a multiple of 64: {change}, and at d_model "
        f"{config.d_model:,} that token table is {table}."
    )


def growth(config: Config, height: int) -> Description:
    sizes = {"attention weights (length²)": (sizing.attention_bytes, charts.ACCENT)}
    if config.decoder_layers:
        sizes["KV cache (length)"] = (sizing.kv_cache_bytes, charts.POSITIVE)
    data = [
        charts.series(
            name, LENGTHS, [size(config, n) for n in LENGTHS], colour, mode="lines+markers"
        )
        for name, (size, colour) in sizes.items()
    ]
    data.append(
        charts.series(
            "weights", LENGTHS, [sizing.weight_bytes(config)] * len(LENGTHS), charts.QUIET
        )
    )
    ticks = [10**power for power in range(3, 19, 3)]
    y = {
        "title": "memory (log scale)",
        "type": "log",
        "tickvals": ticks,
        "ticktext": [*map(size_in_words, ticks)],
    }
    x = {
        "title": f"tokens (log scale; its context is {config.context:,})",
        "type": "log",
        "dtick": 1,
    }
    return charts.chart("growth", "How memory grows with length", data, x, y, height)


def flops(config: Config, height: int) -> Description:
    flops = [sizing.flops_per_token(config, n) for n in LENGTHS]
    data = [charts.series("FLOPs per token", LENGTHS, flops, charts.NEGATIVE, mode="lines+markers")]
    x = {"title": "tokens (log scale)", "type": "log", "dtick": 1}
    return charts.chart(
        "flops",
        "Work per token: attention wins in the end",
        data,
        x,
        {"title": "FLOPs", "rangemode": "tozero"},
        height,
    )
