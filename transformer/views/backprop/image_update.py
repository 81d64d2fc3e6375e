"""The update for an image model: one step, and what it does to this picture and to another."""

from torch import Tensor

from transformer.analysis import PROBABILITIES, Cell, Numbers, call
from transformer.analysis.gradient_descent import Example, Nudged
from transformer.images.photographs import PHOTOGRAPHS
from transformer.lazy import cached_property
from transformer.scene.addresses import other_pass
from transformer.scene.images import name_as_read, photograph
from transformer.scene.scene import Scene, top
from transformer.views.backprop.choices import BackpropChoices
from transformer.views.backprop.update import Update
from transformer.views.common.selected import batched_figure
from transformer.views.components import Description, Views, controls, tables, tiles

LISTED = 5


def other_photographs(scene: Scene) -> dict[str, str]:
    shown = name_as_read(scene.choices.image)
    return {name: each.title for name, each in PHOTOGRAPHS.items() if name != shown}


def other_photograph(scene: Scene, choices: BackpropChoices) -> str:
    offered = other_photographs(scene)
    return choices.other_image if choices.other_image in offered else next(iter(offered))


def in_other_picture(choices: BackpropChoices, scene: Scene) -> Numbers:
    image = photograph(other_photograph(scene, choices))
    inputs = image.inputs_for(scene.loaded.model.image_processor)
    return other_pass(scene, scene.loaded, inputs, "In the second picture")


class ImageUpdate(Update):
    """Only the chosen learning rate is tried, because a curve would take twenty long passes."""

    @cached_property
    def chances(self) -> Tensor:
        """[picture, label], after the step."""
        descent, examples = self.backward.descent, [each for each in (self.own, self.other) if each]
        logits: Tensor = self.backward.compute(
            ("logits", descent.optimizer, descent.layer, self.rate, *examples),
            lambda on: Nudged(on, examples, descent.direction).logits([self.rate])[0].cpu(),
        )
        return logits.softmax(dim=-1)

    def chance_after(self, example: Example) -> float:
        return float(self.chances[int(example is not self.own), example.answer])

    def other_picture(self, height: int) -> Views:
        shown, offered = other_photograph(self.scene, self.choices), other_photographs(self.scene)
        picker = controls.select("Second picture", "other_image", shown, offered)
        yield controls.row(picker, key="other")
        pixels = self.numbers.other("other").trace.inputs.pixels
        width = self.scene.config.image_width
        yield tiles.image(pixels, width, "other-picture", offered[shown], height=height)

    def labels(self, id: str, example: Example, title: str) -> Description:
        """The likeliest labels before any step, now, and after this step."""
        scene, position, is_own = self.scene, example.position, example is self.own
        name = PROBABILITIES if is_own else call("other", PROBABILITIES)
        names = {"at first": call("untaught", name)} if scene.loaded.steps else {}
        names["now"] = name
        now = self.numbers[name].read(position).nan_to_num()
        after = None if self.refusal else self.chances[int(not is_own)]
        best = top(now if after is None else now.maximum(after.nan_to_num()), LISTED)

        def row(label: int) -> Description:
            at = (position, label)
            cells = [tables.traced(self.numbers, each, *at, full=1) for each in names.values()]
            if after is not None:
                cell, chance = Cell(call("stepped", self.rate, name), at), float(after[label])
                figure = batched_figure(scene, chance, cell)
                cells.append(tables.figure(figure["value"], cell, bar=chance))
            named = tables.token(scene.trace.output_label(label))
            return tables.row(named, *cells, chosen=label == example.answer)

        shown = [*dict.fromkeys([example.answer, self.own.answer, *best])][:LISTED]
        headers = ["label", *names, *([] if after is None else ["after the step"])]
        return tables.table(id, title, headers, [*map(row, shown)], 270)
