"""One neuron's card: what it promotes, what excites it, and what happens when it is turned."""

from collections.abc import Sequence

from torch import Tensor

from transformer.analysis import Cell, Numbers, call, neurons
from transformer.analysis.neurons import Scan
from transformer.lazy import cached_property
from transformer.scene.scene import Scene, top
from transformer.scene.selection import Suggestion
from transformer.text import Tokenizer, counted, visible
from transformer.text.labels import has_stray_bytes
from transformer.trace import record_again
from transformer.trace.intervention import Intervention
from transformer.views.common.probabilities import probability_table
from transformer.views.common.selected import batched_figure, layer_stamp
from transformer.views.common.selectors import layer_control, stack_control
from transformer.views.components import (
    Description,
    Views,
    choose,
    controls,
    go_to,
    stamped,
    tables,
)
from transformer.views.feed_forward.choices import NeuronChoices

LISTED, TOKENS, PASSAGES = 13, 12, 10
BEFORE_PEAK, AFTER_PEAK = 7, 3
PUSH_HEIGHT = 78  # the room that the answer's own number takes from the two lists
STOPS = (0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000)


def reaches_logits(scene: Scene) -> bool:
    config = scene.config
    is_read_directly = not (config.pooler or config.patch_mean)
    return config.predicts and is_read_directly and scene.stack == config.last_stack


def _adds_to_answer(scene: Scene) -> bool:
    """Whether the chosen token's neurons add directly to the logits on show.

    A text classifier reads its label at one token only, so the other tokens' neurons do not.
    """
    return reaches_logits(scene) and scene.token == scene.predicted_at


def _answer(scene: Scene) -> int:
    return int(scene.numbers["logits"].read(scene.token).argmax())


def _ranked(scene: Scene) -> dict[tuple[int, int], float]:
    """The top neurons by (layer, neuron), each with how much it raises the answer's logit.

    Where they do not add to it directly, the chosen layer's are ranked by their activation.
    """
    trace, position = scene.trace, scene.token
    if _adds_to_answer(scene):
        answer = _answer(scene)
        sizes: Tensor = scene.loaded.compute(
            ("pushes", trace.inputs, position),
            lambda on: neurons.pushes(trace.using(on), position, answer),
        )
        first = 0
    else:
        sizes, first = scene.numbers[scene.name("mlp", "post")].read(position)[None], scene.layer
    best = top(sizes.nan_to_num().flatten(), LISTED)
    places = [divmod(at, sizes.shape[1]) for at in best]
    return {(first + row, neuron): float(sizes[row, neuron]) for row, neuron in places}


def suggest(scene: Scene, choices: NeuronChoices) -> Suggestion:
    if scene.choices.view != "neuron" or choices.neuron >= 0 or not scene.config.mlp:
        return Suggestion()
    (layer, _), *_ = _ranked(scene)
    return Suggestion(head=(layer, scene.head))


def chosen(scene: Scene, choices: NeuronChoices) -> int:
    neuron = choices.neuron
    return min(neuron, scene.config.d_mlp - 1) if neuron >= 0 else next(iter(_ranked(scene)))[1]


def opening(scene: Scene, stack: str, layer: int, neuron: int) -> Description:
    """The event that opens a neuron's card, from any page."""
    part = {"part": stack} if scene.config.has_cross_attention else {}
    return go_to("feed-forward", view="neuron", layer=layer, neuron=neuron, dial=-1, **part)


def dialled(scene: Scene, layer: str, neuron: str, value: str) -> Numbers:
    """The pass in which one neuron is held at `value`, at the chosen token."""
    name = f"{scene.stack}.{layer}.mlp.post"
    row = scene.trace[name][scene.token].clone()
    row[int(neuron)] = float(value)
    turned = Intervention(
        name, scene.token, row, f"Neuron {neuron} is held at {value} by the dial."
    )
    trace = scene.loaded.compute(
        ("dialled", scene.trace.inputs, name, scene.token, neuron, value),
        lambda on: record_again(scene.trace.using(on), turned),
    )
    return Numbers(trace, f"With neuron {neuron} of layer {layer} at {value}")


def excerpt(tokenizer: Tokenizer, ids: Sequence[int], position: int) -> Description:
    start, marked = max(0, position - BEFORE_PEAK), tokenizer.labels(ids)[position]
    before = ("…" if start else "") + tokenizer.continuation(ids[start:position])
    # The labels of BERT's tokens, and of whole words, leave out the space before a word.
    if tokenizer.token_bytes(ids[position]).startswith(b" ") and not marked.startswith(" "):
        before += " "
    after = tokenizer.continuation(ids[position + 1 :][:AFTER_PEAK])
    return tables.excerpt(before, visible(marked), after)


def _gloss(labels: Sequence[str]) -> str:
    """It goes in the title, as a line under one chip would push its row out of line."""
    stray = next(filter(has_stray_bytes, labels), "")
    return f" ({visible(stray)} is part of a character)" if stray else ""


class Card:
    def __init__(self, scene: Scene, choices: NeuronChoices) -> None:
        self.choices = choices
        self.scene, self.neuron = scene, chosen(scene, choices)
        self.name = scene.name("mlp", "post")
        self.title = f"{self.neuron} of layer {scene.layer}"
        self.promotes = call(
            "promotes", call("neuron_output", scene.name("mlp", "out"), self.neuron)
        )

    @cached_property
    def ranked(self) -> dict[tuple[int, int], float]:
        return _ranked(self.scene)

    @cached_property
    def pushes(self) -> Tensor:
        """What one unit of its activation adds to each logit."""
        scene, pushes = self.scene, self.scene.numbers[self.promotes].read().nan_to_num()
        return pushes if scene.config.labels else pushes[: scene.vocabulary.size]

    @cached_property
    def promoted(self) -> list[int]:
        return top(self.pushes, TOKENS)

    @cached_property
    def answer(self) -> int | None:
        """The model's best guess, if the chosen token's neurons add directly to its logit."""
        return _answer(self.scene) if _adds_to_answer(self.scene) else None

    def helps_most(self) -> bool:
        """Whether this neuron is the first of those listed as helping the answer."""
        is_first = next(iter(self.ranked)) == (self.scene.layer, self.neuron)
        return self.answer is not None and is_first

    def push_on(self, answer: int) -> Description:
        """Where the answer stands among what it promotes, which is often beyond those listed."""
        scene, rank = self.scene, int((self.pushes > self.pushes[answer]).sum()) + 1
        about = (
            f"for {scene.trace.output_name(answer)}, which ranks {rank:,} of {len(self.pushes):,}. "
            "Multiply by the activation to get the help."
        )
        return tables.facts((tables.traced(scene.numbers, self.promotes, answer), about))

    def turned(self) -> Numbers:
        dial = f"{self.choices.dial:g}"
        return self.scene.numbers.other("dialled", self.scene.layer, self.neuron, dial)

    def pickers(self) -> list[Description]:
        scene = self.scene
        layer = layer_control(scene) | {"also": choose(neuron=self.neuron)}
        number = controls.number("Neuron", "neuron", self.neuron, (0, scene.config.d_mlp - 1))
        return [*stack_control(scene), layer, number | {"also": choose(layer=scene.layer)}]

    def candidates(self, height: int) -> Description:
        scene, answer, rows = self.scene, self.answer, []
        for (layer, neuron), size in self.ranked.items():
            mlp, hint = f"{scene.stack}.{layer}.mlp", f"Show neuron {neuron} of layer {layer}"
            cells: list[str | Description] = [
                tables.action(str(neuron), choose(layer=layer, neuron=neuron), hint),
                str(layer),
                tables.traced(scene.numbers, f"{mlp}.post", scene.token, neuron),
            ]
            if answer is not None:
                pushed = Cell(call("push", f"{mlp}.out", neuron, answer), (scene.token,))
                cells.append(batched_figure(scene, size, pushed))
            is_chosen = (layer, neuron) == (scene.layer, self.neuron)
            fields = {"layer": layer, "neuron": neuron}
            rows.append(tables.row(*cells, chosen=is_chosen, fields=fields))
        title, headers = f"Most active at {scene.token_name}", ["neuron", "layer", "activation"]
        if answer is not None:
            title = f"Neurons that help {scene.trace.output_name(answer)}"
            headers.append("help")
        return tables.table("top-neurons", title, headers, rows, height)

    def tokens(self, height: int) -> Views:
        scene = self.scene
        if not reaches_logits(scene):
            yield tables.note(
                "What this neuron adds does not go straight into the scores of the answers, so it "
                "promotes no tokens."
            )
            return
        rough = "" if scene.config.norm_place == "pre" else " (roughly: later norms are left out)"
        suppressed = top(-self.pushes, TOKENS // 2)
        lists = (("promotes", self.promoted, 3), ("suppresses", suppressed, 2))
        if self.answer is not None:
            height -= PUSH_HEIGHT
        for verb, tokens, fifths in lists:
            chips = [
                tables.chip(
                    scene.trace.output_label(token),
                    tables.traced(scene.numbers, self.promotes, token),
                    faded=verb == "suppresses",
                    fields={
                        "added to its logit": scene.numbers.value(Cell(self.promotes, (token,))),
                    },
                )
                for token in tokens
            ]
            gloss = _gloss([*map(scene.trace.output_label, tokens)])
            title = f"Neuron {self.title} {verb} these{rough}{gloss}"
            room, saved_as = height * fifths // 5, ("row", "rank", "token")
            listed = tables.chips(verb, title, chips, height=room, saved_as=saved_as)
            yield stamped(listed, layer_stamp(scene))
            if verb == "promotes" and self.answer is not None:
                yield self.push_on(self.answer)

    def passages(self, scan: Scan, height: int) -> Description:
        scene, rows = self.scene, []
        for value, passage, position in scan.strongest(self.name, self.neuron, PASSAGES):
            if value == 0:  # it is silent all through this passage, so no token stands out
                continue
            inputs = scan.passages[passage]
            ids = (scene.stack == "decoder" and inputs.target_ids) or inputs.ids
            cell = Cell(call("passage", passage, self.name), (position, self.neuron))
            activation = batched_figure(scene, value, cell)
            rows.append(tables.row(activation, excerpt(scene.tokenizer, ids, position)))
        read, total = len(scan.peaks), counted(len(scan.passages), "passage")
        among = f", in {total}" if scan.is_done else f": {read} of {total} read"
        headers = ["activation", "at the highlighted token"]
        table = tables.table("passages", f"What excites it most{among}", headers, rows, height)
        return stamped(table, layer_stamp(scene))

    def own_passages(self) -> Description:
        hint = "paste sentences to search instead"
        field = controls.text("Scan my text", "passages", self.choices.passages, True)
        return controls.row(field | {"placeholder": hint}, key="passages")

    def dial(self, height: int) -> Views:
        scene, dial = self.scene, self.choices.dial
        activations = scene.numbers[self.name].read(scene.token).nan_to_num(0, 0, 0)
        own = round(float(activations[self.neuron]), 2)
        stops = [stop for stop in STOPS if stop <= max(20, 10 * float(activations.max()))]
        held = choose(layer=scene.layer, neuron=self.neuron)
        slider = controls.slider(
            "Dial",
            "dial",
            own if dial < 0 else dial,
            stops=[*stops, max(own, 0)],
            off=0,
            of=NeuronChoices,
        )
        reset = controls.button("As it was", choose(dial=-1), disabled=dial < 0)
        hint = f"Hold this neuron’s activation for {scene.token_name} at a value of your choice."
        yield controls.row(controls.hinted(slider, hint) | {"also": held}, reset, key="dial")
        if not scene.config.predicts:
            return
        position = scene.predicted_at
        sides = {"as it is": (scene.numbers, position)}
        if dial >= 0:
            sides[f"at {dial:g}" if dial else "off"] = self.turned(), position
        title = f"The prediction, with the Dial on {scene.token_name}"
        yield stamped(
            probability_table("prediction", scene, title, sides, [], height - 36),
            layer_stamp(scene),
        )
