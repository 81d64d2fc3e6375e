"""What Step by step says about one head's arithmetic on an image."""

from transformer.analysis import call
from transformer.text import counted
from transformer.views.attention import step_words
from transformer.views.attention.images import words
from transformer.views.attention.row import Row
from transformer.views.common.patches import WHAT_A_PATCH_IS, capitalized, position_name
from transformer.views.common.phrases import figure, percent
from transformer.views.components import Caption

QUERY_KEY_VALUE = (
    "A head makes three shorter vectors from each token’s own. Think of the query as what the "
    "token is looking for, the key as what it can be found by, and the value as what it hands over "
    "to a token that reads it. The arithmetic is exactly that of a model that reads text."
)


class StepCaptions:
    """A caption for each value of `attention_step`, about the chosen position's row."""

    def __init__(self, row: Row) -> None:
        view = row.view
        self.row, self.view, self.scene, self.numbers = row, view, view.scene, view.numbers
        self.pattern = self.numbers[view.name("pattern")].read(self.scene.head)
        self.weights, self.reader = self.pattern[self.scene.token], words.reader_name(self.scene)
        self.key = int(self.weights.argmax())  # with nothing masked, it also has the best score
        self.source = position_name(self.scene, self.key)
        self.dot = figure(self._number(call("dots", view.name("scores")), self.key))

    def _number(self, name: str, column: int) -> float:
        return float(self.numbers[name].read(self.scene.head, self.scene.token, column))

    def chosen(self) -> Caption:
        step = self.view.choices.attention_step
        if step == "all" or not self.pattern.isfinite().all():
            return self.all_four()
        steps = (self.project, self.compare, self.gather, self.concatenate)
        return next(each() for each in steps if each.__name__ == step)

    def _softmax_example(self) -> str:
        score = figure(self._number(self.view.name("scores"), self.key))
        return (
            f"The query of {self.reader} and the key of {self.source} have a dot product of "
            f"{self.dot}, which gives a score of {score}. Raise e to that, and divide by the same "
            f"for the whole row added up. The result is {percent(self.weights[self.key])}."
        )

    def all_four(self) -> Caption:
        return Caption(
            finding=words.what_it_reads(self.scene, self.pattern),
            reading="Steps 1 and 2 decide how much attention each patch (a square of the picture) "
            "gives to each other, and steps 3 and 4 use it. Each row is a patch.",
            to_try="Follow the framed row down the page.",
            guide=[WHAT_A_PATCH_IS, QUERY_KEY_VALUE, step_words.DOT_PRODUCT_AND_SOFTMAX],
            example=self._softmax_example(),
        )

    def project(self) -> Caption:
        scene, (match, passed_over) = self.scene, self.row.best_match
        dot = figure(self._number(call("dots", self.view.name("scores")), match))
        query = self._number(self.view.name("q"), 0)
        key = float(self.numbers[self.view.name("k")].read(scene.kv_head, match, 0))
        best = "its own" if match == scene.token else f"that of {position_name(scene, match)}"
        subject = "It" if passed_over is None else "Apart from the class token’s, it"
        return Caption(
            finding=f"In {words.head_name(scene)}, the query of {self.reader} is compared with "
            f"{counted(len(self.weights), 'key')}. {subject} matches {best} best.",
            reading="Each row is the vector (a list of numbers) of one patch, or square of the "
            "picture. Orange is positive and teal is negative.",
            to_try="Click a cell for its arithmetic, then go to step 2.",
            guide=[WHAT_A_PATCH_IS, QUERY_KEY_VALUE, words.WHAT_A_HEAD_IS],
            example=f"That query begins with {figure(query)}, and that key with {figure(key)}. "
            f"Their product is {figure(query * key)}. Do that in every column, and the products "
            f"add up to {dot}. The higher this dot product is, the better they match.",
        )

    def compare(self) -> Caption:
        return Caption(
            finding=words.what_it_reads(self.scene, self.pattern),
            reading="Each cell scores how the query of a row’s patch matches the key of a "
            "column’s, and more colour is higher. Softmax turns each row into shares of 100%.",
            to_try="Click a cell in Softmax.",
            guide=[
                WHAT_A_PATCH_IS,
                step_words.DOT_PRODUCT_AND_SOFTMAX,
                step_words.WHY_THE_SQUARE_ROOT,
            ],
            example=self._softmax_example(),
        )

    def gather(self) -> Caption:
        scene = self.scene
        values = self.numbers[self.view.name("v")].read(scene.kv_head)
        largest = int((self.weights * values.norm(dim=-1)).argmax())
        weight, number = self.weights[largest], values[largest, 0]
        value = f"the value of {position_name(scene, largest)}"
        value = "its own value" if largest == scene.token else value
        finding = (
            f"The largest part of the blend for {self.reader} is {value}, at {percent(weight)} "
            "attention."
        )
        if weight < (most := self.weights[self.key]):
            finding += f" The most-read token gets {percent(most)}, but has a smaller value."
        if replaced := scene.trace.intervention_at(self.view.name("z"), scene.head):
            finding = f"{replaced.why} The rows on the right show that replacement.".strip()
        return Caption(
            finding=finding,
            reading="Each row on the right is a mixture of the rows in the middle, in the shares "
            "that the same row on the left gives. Each row is a patch of the picture.",
            to_try="Click a cell on the right.",
            guide=[step_words.BLENDING, WHAT_A_PATCH_IS, QUERY_KEY_VALUE],
            example=f"{capitalized(value)} begins with {figure(number)}, and gets a weight of "
            f"{figure(weight)}. It therefore adds {figure(weight * number)} to the first number of "
            f"the blend. With every token’s part, that comes to "
            f"{figure(self.weights @ values[:, 0])}.",
        )

    def concatenate(self) -> Caption:
        scene, config = self.scene, self.scene.config
        length = figure(self.numbers[self.view.name("out")].read(scene.token).norm())
        fate = "is added to" if config.residual else "replaces"
        width = config.n_heads * config.d_head
        return Caption(
            finding=f"For {self.reader}, the attention of layer {scene.layer} makes a vector of "
            f"length {length}, which {fate} its own vector (its list of numbers).",
            reading="Each row on the left is one patch’s blends, with this head’s columns framed. "
            "On the right is what attention hands on.",
            to_try="Click a cell on the right to see its arithmetic.",
            guide=[step_words.JOINING, WHAT_A_PATCH_IS, words.WHAT_A_HEAD_IS],
            example=f"A blend has {counted(config.d_head, 'number')}, so the layer’s blends fill "
            f"{config.n_heads} × {config.d_head} = {counted(width, 'column')}. The output matrix "
            f"turns each row into {counted(config.d_model, 'number')}. A vector’s length is the "
            "square root of the sum of its squared numbers.",
        )
