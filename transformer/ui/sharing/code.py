"""The few lines of public API that reproduce a picture's tensor, or the reason that none do."""

import contextlib
import json
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import product

from transformer.analysis import Cell
from transformer.checkpoints.registry import SHORT_NAMES
from transformer.errors import InputError
from transformer.images.photographs import PHOTOGRAPHS
from transformer.scene import prompt
from transformer.scene.models import BUILT, TRAINED
from transformer.scene.scene import Scene
from transformer.text import as_tokenizer
from transformer.trace import Trace, read_inputs
from transformer.trace.intervention import without_interventions

INSTEAD = "Save its numbers as NumPy instead."


@dataclass
class Drawn:
    """The part of a tensor that a picture shows. With no index, it is the whole."""

    name: str
    index: list[int | str] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)
    columns: list[int] = field(default_factory=list)
    heads_across: int = 0
    sample: list[str] = field(default_factory=list)  # one cell, and the value drawn for it
    is_masked: bool = False  # scores, drawn with −∞ where the causal mask hides a key


def literal(text: str) -> str:
    """As Python source, with nothing in it that does not print."""
    return json.dumps(text, ensure_ascii=False) if text.isprintable() else repr(text)


def editing(trace: Trace) -> list[str]:
    """The lines that set the switched-off heads to zero. No other change can be put in code."""
    heads = defaultdict[str, list[int]](list)
    for name, place, value, _ in trace.interventions:
        if place is None or value.any() or trace.entry(name).step != "z":
            raise InputError(
                f"Part of {name} is replaced by numbers from another text, such as a head's "
                f"mean, and a few lines cannot hold them. {INSTEAD}"
            )
        heads[name].append(place)
    edits = [
        f"    {literal(name)}: lambda z: z.index_fill(0, torch.tensor({off}).to(z.device), 0),"
        for name, off in heads.items()
    ]
    return ["edits = {  # the heads that are switched off", *edits, "}"] if edits else []


def loading(scene: Scene, trace: Trace) -> str:
    """The line that loads the model. Raises InputError if no line could."""
    whole, choices = scene.loaded.unbroken, scene.choices
    source = whole.source
    is_by_hand_changed = source.name == "by-hand" and (
        {"edits", "preset", "hand_seed"} & choices.changed().keys()
    )
    rounding = whole.rounding
    rounded = f".quantized({rounding.bits}, group={rounding.group})" if rounding else ""
    if source.name == BUILT:
        why = "was built on the Build page"
    elif source.name == TRAINED:
        raise InputError(
            "This is a snapshot of a run of yours, and transformer.load has no name for it. "
            f"{INSTEAD}"
        )
    elif scene.loaded.steps:
        why = "has been taught on the Backprop page"
    elif trace.network is not without_interventions(whole.model.network):
        why = "has parts taken away"
    elif is_by_hand_changed:
        why = "has weights or settings of your own"
    elif source.name in SHORT_NAMES or source.repository:
        return f"model = transformer.load({literal(source.name)}){rounded}"
    else:  # where the folder is on the server is not for every visitor to know
        name = source.folder.name if source.folder else source.name
        return f"model = transformer.load({literal(name)}){rounded}  # give the path to this folder"
    raise InputError(f"This model {why}, and transformer.load cannot make it. {INSTEAD}")


def image_argument(scene: Scene, trace: Trace) -> str:
    if trace.inputs != scene.trace.inputs:
        raise InputError(f"The page has changed the picture that this pass read. {INSTEAD}")
    if scene.image and scene.image.name in PHOTOGRAPHS:
        return f"PHOTOGRAPHS[{literal(scene.image.name)}].path"
    return literal("path/to/your/picture")


def arguments(scene: Scene, trace: Trace) -> str:
    """A text and target that are checked to give this trace's very tokens, or else their ids."""
    if trace.config.reads_images:
        return image_argument(scene, trace)
    choices, tokenizer = scene.choices, as_tokenizer(trace.vocabulary)
    typed = prompt.with_task(scene.loaded, choices.text, choices.language)
    texts = (typed, tokenizer.as_typed(trace.ids))
    targets: list[str | None] = [None]
    if trace.config.has_cross_attention:
        targets += [choices.target] if choices.target else []
        # The decoder never reads a target's last token, so any will do there.
        for written in (scene.expected, trace.target_ids[1:], [*trace.target_ids[1:], 0]):
            targets += [tokenizer.decode(written), tokenizer.as_typed(written)]
    for text, target in product(texts, targets):
        with contextlib.suppress(InputError):
            if read_inputs(trace.config, tokenizer, text, target) == trace.inputs:
                return literal(text) + ("" if target is None else f", target={literal(target)}")
    if trace.inputs.padding or trace.inputs.target_padding:
        raise InputError(
            "This sentence is padded to the length of its batch, and model.trace reads one plain "
            f"text. {INSTEAD}"
        )
    # No typed text is cut into these tokens, so they are given as ids.
    target_ids = f", target={[*trace.target_ids[1:], 0]}" if trace.target_ids else ""
    return f"{trace.ids}{target_ids}"


def _along(places: list[int], size: int) -> str:
    """These places on an axis, written as a slice if they are neighbours."""
    if places != list(range(places[0], places[-1] + 1)):
        return str(places)
    return ":" if len(places) == size else f"{places[0]}:{places[-1] + 1}"


def expression(scene: Scene, drawn: Drawn) -> str:
    """The Python expression that takes what is drawn out of `trace`."""
    numbers, name = scene.numbers.locate(drawn.name)
    if "*" in name:
        stack = name.split(".")[0]
        numbers[name.replace("*", "0")]  # refuses a name that is not there
        each = f'trace[f"{name.replace("*", "{layer}")}"]'
        return f"torch.stack([{each} for layer in range({numbers.trace.config.stacks[stack]})])"
    shape, tensor = numbers[name].shape, f"trace[{literal(name)}]"
    if drawn.sample:
        traced = scene.numbers.value(Cell.parse(drawn.sample[0]))
        if abs(traced - float(drawn.sample[1])) > 1e-3 * max(abs(traced), 1):
            raise InputError(f"This picture is worked out from a trace, not part of it. {INSTEAD}")
    if drawn.heads_across:
        return f"{tensor}[:, {_along(drawn.rows, shape[1])}].transpose(0, 1).flatten(1)"
    if drawn.is_masked:
        tensor += f".cpu().masked_fill(torch.ones({shape[1]}, {shape[2]}).triu(1) > 0, -torch.inf)"
    places = {"row": drawn.rows, "column": drawn.columns}
    parts = [
        _along(places[part], size) if isinstance(part, str) else str(part)
        for part, size in zip(drawn.index, shape, strict=False)
    ]
    while parts and parts[-1] == ":":
        parts.pop()
    is_flipped = drawn.index[-2:] == ["column", "row"]
    if parts:
        tensor += f"[{', '.join(parts)}]"
    return f"{tensor}.T" if is_flipped else tensor


def for_tensors(scene: Scene, tensors: object) -> str:
    try:
        assert isinstance(tensors, list)
        wanted = [Drawn(**tensor) for tensor in tensors]
        trace = scene.numbers.locate(wanted[0].name)[0].trace
        values = {scene.numbers.locate(each.name)[1]: expression(scene, each) for each in wanted}
    except InputError:
        raise
    except (AssertionError, AttributeError, LookupError, TypeError, ValueError):
        raise InputError("This picture is no longer on the page.") from None
    if len(values) == 1:
        result = [f"values = {value}" for value in values.values()]
    else:
        pairs = (f"    {literal(name)}: {value}," for name, value in values.items())
        result = ["values = {", *pairs, "}"]
    model, edits = loading(scene, trace), editing(trace)
    running = f"trace = model.trace({arguments(scene, trace)}{', edits=edits' if edits else ''})"
    imports = ["import torch"] if any("torch." in line for line in [*edits, *result]) else []
    imports.append("import transformer")
    if trace.config.reads_images and "PHOTOGRAPHS" in running:
        imports.append("from transformer.images.photographs import PHOTOGRAPHS")
    return "\n".join([*imports, "", model, *edits, running, *result])
