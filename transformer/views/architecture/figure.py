"""Figure 1 of the 2017 paper, filled in from a model's config and one of its passes."""

from collections.abc import Iterator
from typing import NamedTuple

from transformer.analysis import probabilities_name
from transformer.generation import Sampling
from transformer.model import Config
from transformer.scene.penalties import penalized_logits
from transformer.scene.scene import Scene, window
from transformer.text import counted, visible
from transformer.trace.catalogue import ACTIVATION_NAMES
from transformer.trace.entry import Role, tensor_name
from transformer.views.common.links import link_into, link_to_prediction, link_to_tokens
from transformer.views.common.patches import photo_of
from transformer.views.common.selected import layer_stamp
from transformer.views.components import Description, describe, picture
from transformer.views.components.picture import shape_of
from transformer.views.menu import link_to

ROWS, COLUMNS, SHOWN_TOKENS = 4, 10, 7
# Of the paper's base model.
PAPER_SIZES = {
    "layers (N)": 6,
    "numbers in a vector (d_model)": 512,
    "attention heads in a layer": 8,
    "numbers in a head (d_k)": 64,
    "neurons in a layer (d_ff)": 2048,
}
# What each step does, in the few words that fit in its box.
JOBS = {
    "embed": "looks up vectors",
    "position": "adds the word order",
    "attn": "tokens read one another",
    "cross": "reads the encoder",
    "mlp": "reworks each token",
    "add": "adds both results",
    "linear": "scores every answer",
    "softmax": "gives probabilities",
}
IMAGE_JOBS = JOBS | {
    "embed": "pixels become vectors",
    "position": "adds each one’s place",
    "attn": "patches read one another",
    "mlp": "reworks each patch",
    "linear": "scores every label",
}


class Box(NamedTuple):
    step: str  # its place in assets/js/figure-one.js
    name: str  # as in the paper
    page: str
    role: Role


BOXES = {
    "encoder": (
        Box("embed", "Input Embedding", "embeddings", "residual"),
        Box("position", "Positional Encoding", "positions", "residual"),
        Box("attn", "Multi-Head Attention", "attention", "attention"),
        Box("attn_norm", "Add & Norm", "layernorm", "norm"),
        Box("mlp", "Feed Forward", "feed-forward", "mlp"),
        Box("mlp_norm", "Add & Norm", "layernorm", "norm"),
    ),
    "decoder": (
        Box("embed", "Output Embedding", "embeddings", "residual"),
        Box("position", "Positional Encoding", "positions", "residual"),
        Box("attn", "Masked Multi-Head Attention", "attention", "attention"),
        Box("attn_norm", "Add & Norm", "layernorm", "norm"),
        Box("cross", "Multi-Head Attention", "attention", "attention"),
        Box("cross_norm", "Add & Norm", "layernorm", "norm"),
        Box("mlp", "Feed Forward", "feed-forward", "mlp"),
        Box("mlp_norm", "Add & Norm", "layernorm", "norm"),
        Box("linear", "Linear", "next-token", "output"),
        Box("softmax", "Softmax", "next-token", "output"),
    ),
}
NORMS = ("attn_norm", "mlp_norm")
OUTPUT = ("linear", "softmax")
POSITIONS = {
    "learned": "The order is a learned table, not fixed waves",
    "rotary": "Attention turns Q and K instead (RoPE)",
    "relative": "Attention gets a bonus for distance instead",
    "none": "It is never told the order",
}
RESULTS = {"attn_norm": "resid_mid", "cross_norm": "resid_cross", "mlp_norm": "resid_post"}


def boxes_of(config: Config, stack: str) -> list[Box]:
    """A parallel block has a norm before each sublayer, and one Add after them both."""
    boxes = [*BOXES[stack]]
    if "encoder" not in config.stacks:  # the paper's "output" is then simply the visitor's text
        boxes[0] = boxes[0]._replace(name="Input Embedding")
    if not (config.parallel and stack in config.stacks):
        return boxes
    paper = {box.step: box for box in boxes}
    attn_norm, mlp_norm = (paper[step]._replace(name="Norm") for step in NORMS)
    add = Box("add", "Add", "layernorm", "residual")
    layer = (attn_norm, paper["attn"], mlp_norm, paper["mlp"], add)
    return [paper["embed"], paper["position"], *layer, *(paper[s] for s in OUTPUT if s in paper)]


def has(config: Config, stack: str, step: str) -> bool:
    """Whether the model has the part that this box stands for."""
    if step in OUTPUT:
        return config.predicts
    lacking = {
        "position": config.positions not in ("learned", "sinusoidal"),
        "cross": not config.has_cross_attention,
        "mlp": not config.mlp,
    }
    is_bare = step in RESULTS and config.norm == "none"
    # A residual connection would leave the box its Add.
    is_bare &= config.parallel or not config.residual
    return stack in config.stacks and not (lacking.get(step.removesuffix("_norm")) or is_bare)


def differences(config: Config, stack: str, step: str) -> Iterator[str]:
    """The ways in which this box differs from the paper's, as short labels."""
    if step == "embed" and config.reads_images:
        yield "Pixels are multiplied by a matrix, not looked up"
        yield "A class token with no pixels is put first"
    elif step == "embed":
        yield "Vectors are used as stored, not enlarged first"
        if config.segments:
            yield "Another vector marks sentence one or two"
    elif step == "position" and config.positions in POSITIONS:
        is_partial = config.positions == "rotary" and config.rotary_share < 1
        words = POSITIONS[config.positions]
        yield words.replace("Attention turns", "It turns part of") if is_partial else words
    elif step in ("attn", "cross") and has(config, stack, step):
        if config.n_kv_heads < config.n_heads:
            yield f"Heads share {counted(config.n_kv_heads, 'set')} of K and V"
        if config.qk_norm:
            yield "Q and K are rescaled first"
        if not config.scale_scores or config.fixed_divisor:
            yield "Attention’s scores are not scaled down"
        if (stack, step) == ("decoder", "attn") and not config.causal_mask:
            yield "With no mask, tokens can look ahead"
    elif step == "add":
        yield "Both steps run side by side"
        if not config.residual:
            yield "The old vector is not added back"
    elif step in RESULTS and has(config, stack, step):
        if not config.residual and not config.parallel:
            yield "The old vector is not added back"
        yield from {
            "layer": [],
            "rms": ["It rescales in a simpler way (RMSNorm)"],
            "none": ["There is no norm"],
        }[config.norm]
        if config.norm_place == "pre" and config.norm != "none":
            early = "Feed Forward" if step == "mlp_norm" else "attention"
            moved = f"Unlike this drawing, Norm is before {early}"
            # Only a parallel block's norms are drawn where they really are.
            yield "The norm comes before the step" if config.parallel else moved
    elif step == "mlp" and config.mlp and config.experts:
        yield f"Each token uses {config.experts_per_token} of {counted(config.experts, 'expert')}"
    elif step == "mlp" and config.mlp and (config.gated or config.activation != "relu"):
        curve = ACTIVATION_NAMES[config.activation]
        gated = "SwiGLU" if config.activation == "silu" else f"gated {curve}"
        if config.gated:
            yield f"Each neuron multiplies two sums ({gated})"
        else:
            yield f"Neurons turn on smoothly ({curve}), not sharply"
    elif step == "linear" and config.pools:
        yield "It pools the tokens’ vectors into one instead"
    elif step == "linear" and config.predicts:
        if config.last_stack == "encoder":
            yield f"It reads the {'class token' if config.reads_images else 'encoder’s vectors'}"
        if config.patch_mean:
            yield "It reads the patches’ mean too"
        if config.output_transform or config.pooler:
            yield "One more small step comes first"
        if not config.tied:
            yield (
                f"It scores {counted(len(config.labels), 'label')}"
                if config.labels
                else "It has its own table of answers"
            )


def _tensor(scene: Scene, stack: str, step: str) -> str:
    layer = min(scene.choices.layer, scene.config.stacks[stack] - 1)
    if step in NORMS and scene.config.parallel:
        return tensor_name(stack, layer, step, "out")
    if step in RESULTS or step == "add":
        return tensor_name(stack, layer, "", RESULTS.get(step, "resid_post"))
    if step in ("embed", "position"):
        return tensor_name(stack, None, "embed", "token" if step == "embed" else step)
    return tensor_name(stack, layer, step, "post" if step == "mlp" else "pattern")


def _probabilities(scene: Scene) -> str:
    return probabilities_name(Sampling(), penalized_logits(scene))


def _preview(scene: Scene, stack: str, step: str) -> Description:
    """A corner of the box's tensor, and its whole shape."""
    numbers = scene.numbers
    if step in OUTPUT:
        name = "logits" if step == "linear" else _probabilities(scene)
        position = scene.predicted_at
        row = numbers[name].read(position)
        values = row.topk(min(COLUMNS, len(row))).values[None]
        scale = picture.ordered_scale(values)
    else:
        name = _tensor(scene, stack, step)
        rows = window(len(scene.trace.ids_of(stack)), scene.selection.tokens[stack], ROWS)
        if step in ("attn", "cross"):
            values = scene.trace.attention_rows(name, rows)[scene.head, :, :COLUMNS]
        else:
            values = numbers[name].read(slice(rows.start, rows.stop), slice(COLUMNS))
        scale = picture.scale_for(values, numbers[name].entry.range, bulk_share=0.85)
    corner = {"values": values, "width": values.shape[1], "scale": scale}
    # A label for the whole input is read from one row, and the others are never used.
    is_one_row = step in OUTPUT and scene.config.labelled != "each"
    shape = shape_of(numbers, "next_logits" if is_one_row else name)
    return {"tensor": name, "shape": shape, "corner": corner}


def _link(scene: Scene, stack: str, box: Box) -> Description | None:
    """A box leads nowhere if its page would show another part of the model in its place."""
    config, sublayer = scene.config, box.step.removesuffix("_norm")
    if box.step in OUTPUT:
        return link_to_prediction(scene)
    if stack not in config.stacks or (sublayer == "cross" and not config.has_cross_attention):
        return None
    if box.step in RESULTS:
        is_here = has(config, stack, box.step)
        return link_into(scene, box.page, stack, norm=sublayer) if is_here else None
    return link_into(scene, box.page, "cross" if box.step == "cross" else stack)


def _job(scene: Scene, step: str) -> str:
    """An Add & Norm box names only what this model does at that place."""
    if step in JOBS:
        return (IMAGE_JOBS if scene.config.reads_images else JOBS)[step]
    config = scene.config
    adds = config.residual and not config.parallel
    if config.norm != "none" and (config.norm_place != "pre" or config.parallel):
        return "adds, and rescales" if adds else "only rescales"
    return "adds the old vector" if adds else "hands the result on"


def _box(scene: Scene, stack: str, box: Box) -> Description:
    config, is_here = scene.config, has(scene.config, stack, box.step)
    lists_differences = stack in config.stacks or box.step in OUTPUT
    if config.reads_images and (stack, box.step) == ("encoder", "embed"):
        box = box._replace(name="Patch Projection")
    return box._asdict() | {
        "here": is_here,
        "job": _job(scene, box.step),
        "differs": ". ".join(differences(config, stack, box.step)) if lists_differences else "",
        "link": _link(scene, stack, box),
        **(_preview(scene, stack, box.step) if is_here else {}),
    }


def _text(scene: Scene, stack: str) -> str:
    if scene.config.reads_images and stack in scene.config.stacks:
        return f"The class token, and {' × '.join(map(str, scene.config.patch_grid))} patches"
    labels = scene.trace.labels_of(stack) if stack in scene.config.stacks else []
    if stack == "decoder":  # the guess at the top is made from this much of the text
        labels = labels[: scene.predicted_at + 1]
    text = " ".join(map(visible, labels[-SHOWN_TOKENS:]))
    return f"… {text}" if len(labels) > SHOWN_TOKENS else text


def diagram(scene: Scene) -> Description:
    config = scene.config
    depths = " + ".join(map(str, config.stacks.values()))
    d_mlp = config.d_mlp if config.mlp else 0
    sizes = (depths, config.d_model, config.n_heads, config.d_head, d_mlp)
    best, likeliest = "", None
    if config.predicts:
        row = scene.numbers[_probabilities(scene)].read(scene.predicted_at)
        token = visible(scene.trace.output_label(int(row.argmax())))
        best = f"{token} {row.max():.0%}"
        likeliest = [("token", token), ("probability", float(row.max()))]
    return describe(
        "architecture",
        id="architecture",
        model=scene.loaded.source.title,
        towers={
            stack: {
                "depth": config.stacks.get(stack, 0),
                "text": _text(scene, stack),
                "link": link_to_tokens(scene, stack) if stack in config.stacks else None,
                "boxes": [_box(scene, stack, box) for box in boxes_of(config, stack)],
            }
            for stack in BOXES
        },
        photo=photo_of(scene) if config.reads_images else None,
        has_residual=config.residual,
        sizes=[[*pair, str(own)] for pair, own in zip(PAPER_SIZES.items(), sizes, strict=True)],
        best=best,
        likeliest=likeliest,
        provenance=layer_stamp(scene) | {"head": f"head {scene.head}"},
    )


def breadcrumb(scene: Scene, path: str) -> Description | None:
    """The same figure, small, with this page's boxes lit."""
    if path != "tokens" and not any(box.page == path for box in BOXES["decoder"]):
        return None
    attention = scene.selection.sublayer

    def state(stack: str, box: Box) -> str:
        is_meant = box.page == path and (box.page != "attention" or box.step == attention)
        is_here = has(scene.config, stack, box.step)
        is_lit = is_meant and (stack == scene.stack or box.step in OUTPUT)
        return "lit" if is_lit else "here" if is_here else "lacking"

    towers = {
        stack: {"text": "lit" if (path, stack) == ("tokens", scene.stack) else "lacking"}
        | {box.step: state(stack, box) for box in boxes_of(scene.config, stack)}
        for stack in BOXES
    }
    return {"towers": towers, "link": link_to("architecture")}
