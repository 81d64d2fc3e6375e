"""Two models side by side on one text."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import accumulate

from transformer.analysis import PROBABILITIES, Numbers, default_position
from transformer.analysis.lens import lens_logits, read_out
from transformer.checkpoints.registry import TOY_TRANSLATOR
from transformer.errors import InputError
from transformer.model import Transformer
from transformer.model.attention import attention_scores, masked_softmax
from transformer.scene import prompt
from transformer.scene.addresses import other_pass
from transformer.scene.models import LoadedModel
from transformer.scene.scene import Scene
from transformer.scene.selection import Selection
from transformer.trace import Inputs
from transformer.views.attention.patterns import AttentionView
from transformer.views.common.probabilities import probability_table, where
from transformer.views.common.selectors import head_control, layer_control
from transformer.views.common.source import formula_and_code
from transformer.views.components import Description, Provenance, controls, picture, stamped, tables
from transformer.views.host import Host
from transformer.views.investigate.choices import InvestigateChoices
from transformer.views.investigate.lens import guesses

TOOLS = {"predictions": "Predictions", "attention": "Attention", "vector": "Layer by layer"}
KNOW_FEW_WORDS = ("by-hand", TOY_TRANSLATOR)  # so they could not read the same text


def _others(scene: Scene) -> dict[str, str]:
    own, sources = scene.loaded.source.name, scene.loaded.models.on_disk()
    return {
        name: each.title for name, each in sources.items() if name not in (own, *KNOW_FEW_WORDS)
    }


def other(scene: Scene, choices: InvestigateChoices) -> str:
    name = choices.second_model
    return name if name and name in _others(scene) else ""


def picker(scene: Scene, choices: InvestigateChoices) -> Description:
    options = {"": "a second sentence"} | _others(scene)
    return controls.select("Compare with", "second_model", other(scene, choices), options)


def _read_by(loaded: LoadedModel, scene: Scene, notes: list[str]) -> Inputs:
    text = replace(scene.choices, ids="", target="", target_ids="")
    return prompt.read_prompt(loaded, text, notes)[0]


def reading_notes(scene: Scene, choices: InvestigateChoices) -> list[Description]:
    """Where the second model is given less than the first."""
    loaded, notes = scene.loaded.models.load(other(scene, choices)), list[str]()
    _read_by(loaded, scene, notes)
    if scene.choices.target and loaded.model.config.has_cross_attention:
        notes.append("It writes its own translation, and is not given your target.")
    return [tables.note(f"{loaded.source.title}: {note}") for note in notes]


def in_second_model(scene: Scene, choices: InvestigateChoices) -> Numbers:
    if not (name := other(scene, choices)):
        raise InputError("No second model is chosen.")
    loaded = scene.loaded.models.load(name)
    inputs = _read_by(loaded, scene, [])
    return other_pass(scene, loaded, inputs, f"In {loaded.source.title}", own_weights=True)


def _partner(scene: Scene, numbers: Numbers) -> int:
    """The second model's token that ends where the chosen one does, or the first to end later."""
    trace = numbers.trace
    is_alike = trace.config.kind == scene.config.kind and not trace.config.has_cross_attention
    if not (scene.has_chosen_token and is_alike):
        return default_position(trace, trace.config.last_stack)
    own, theirs = (
        list(accumulate(len(each.vocabulary.token_bytes(token).strip()) for token in each.ids))
        for each in (scene.trace, trace)
    )
    return next((at for at, end in enumerate(theirs) if end >= own[scene.token]), len(theirs) - 1)


def second_scene(scene: Scene, choices: InvestigateChoices) -> Scene:
    numbers = scene.numbers.other("second_model")
    config, position = numbers.trace.config, _partner(scene, numbers)
    layer = min(choices.second_layer, config.stacks[config.last_stack] - 1)
    tokens = dict.fromkeys(config.stacks, 0) | {config.last_stack: position}
    head = min(choices.second_head, config.n_heads - 1)
    selection = Selection(config.last_stack, layer, head, tokens)
    loaded = scene.loaded.models.load(other(scene, choices))
    return replace(scene, loaded=loaded, numbers=numbers, selection=selection)


def tool_of(scene: Scene, choices: InvestigateChoices) -> str:
    return choices.compare if choices.compare in TOOLS else "predictions"


def pickers(scene: Scene, choices: InvestigateChoices) -> Description:
    row = [
        controls.segments("Compare", "compare", tool_of(scene, choices), TOOLS),
        picker(scene, choices),
    ]
    if tool_of(scene, choices) == "attention":
        with suppress(InputError):  # it cannot read the text, and its picture says so
            second = second_scene(scene, choices)
            slider = partial(controls.slider, of=InvestigateChoices)
            row += [
                layer_control(scene),
                head_control(scene),
                slider("Second model’s layer", "second_layer", second.layer, second.depth - 1),
                slider("and head", "second_head", second.head, second.config.n_heads - 1),
            ]
    return controls.row(*row)


def _picture(scene: Scene, tool: str, height: int, is_second: bool) -> Description:
    title, position = scene.loaded.source.title, scene.predicted_at
    id = "second" if is_second else "first"
    if tool == "attention":
        drawn = replace(AttentionView(scene).pattern(), id=id)
        drawn.title = f"{title}, layer {scene.layer}, head {scene.head}"
        if is_second:  # its tokens must not light up the prompt's row of tokens
            drawn.rows.stack, drawn.columns.stack, drawn.lights = "second", "second", None
        return picture.row(drawn, height=height)
    if not scene.config.predicts:
        return tables.note(f"{title} predicts no tokens.")
    if tool == "predictions":
        sides = {"probability": (scene.numbers, position)}
        return probability_table(id, scene, f"{title}, {where(scene)}", sides, [], height)
    rows = [
        tables.row(
            str(guess["layer"]),
            tables.token(guess["label"]),
            guess["probability"] | {"bar": guess["probability"]["value"]},
        )
        for guess in guesses(scene)
    ]
    return tables.table(
        id,
        f"{title}’s best guess after each layer",
        ["layer", "token", "probability"],
        rows,
        height,
    )


def formula(scene: Scene, choices: InvestigateChoices, host: Host) -> Description | None:
    """Both models run the same code. The shapes that are listed are the first one's."""
    if tool_of(scene, choices) == "attention":
        names = scene.names(scene.selection.sublayer, "scores", "pattern")
        return formula_and_code(scene, host, names, attention_scores, masked_softmax)
    names = ["logits", PROBABILITIES] if scene.config.predicts else []
    if tool_of(scene, choices) == "predictions":
        return formula_and_code(scene, host, names, Transformer.unembed)
    return formula_and_code(scene, host, names, read_out, lens_logits)


def pictures(scene: Scene, choices: InvestigateChoices, height: int) -> list[Description]:
    return [
        stamped(
            _picture(each, tool_of(scene, choices), height, each is not scene),
            Provenance(model=each.loaded.full_title),
        )
        for each in (scene, second_scene(scene, choices))
    ]
