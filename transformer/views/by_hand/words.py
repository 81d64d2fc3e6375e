"""What the By hand page says about each of its tabs."""

from transformer.analysis import PROBABILITIES, Numbers, call
from transformer.by_hand.tutorial import DEFAULT_SEED
from transformer.scene.scene import Scene
from transformer.text import counted, quoted
from transformer.views.by_hand import backward, forward
from transformer.views.by_hand.scorings import scores_name
from transformer.views.common.phrases import OVERFLOWED, figure, listing, percent
from transformer.views.components import Caption

NEARLY_ALL = 0.999
READING = (
    "Each card is a step, and each row a word. × multiplies each row by each column. Boxed numbers "
    "are the model’s weights."
)
EDIT_A_WEIGHT = "Type over a boxed number, and watch the results change."
THE_MODEL = (
    "This Transformer is small enough to follow with a pencil. It knows ten words, and holds each "
    "as a vector: a list of four numbers. Its encoder reads your text, and its decoder writes an "
    "answer. It was never trained. Most of its weights are random, and the Seed picks which."
)
TWO_HALVES = (
    "This model is a toy translator from English to Spanish. Its encoder, shown here, reads your "
    "words. Its decoder then writes an answer, beginning from the start marker SOS."
)
MAX_WORDS = 6  # of a sentence that is quoted
SOURCES = {
    "tutorial": "The simplified maths and the encoder’s first weights come from a tutorial, “The "
    "Random Transformer”. Real Transformers differ in two ways: here scores are divided by 30, not "
    "√3, and the row for position 1 is 0.84 0.99 0 1.",
    "paper": "This follows the 2017 paper that introduced Transformers. Scores are divided by √3, "
    "as a key has 3 numbers, and the row for position 1 is 0.8415 0.5403 0.0100 0.99995. The "
    "encoder’s first weights come from a tutorial, “The Random Transformer”.",
}
MULTIPLYING = (
    "A table of numbers is called a matrix. To multiply two, take a row of the first and a column "
    "of the second, multiply them number by number, and add up."
)
POINTING = f"{MULTIPLYING} Point at a result to light the row and the column that made it."
START_AND_END = (
    "The decoder begins with SOS, a marker for the start of a sentence, and stops once it picks "
    "EOS, the marker for the end. In each round it reads all that it has written so far."
)
GRADIENTS = (
    "The loss measures how wrong the model was: it is −ln p, where p is the probability that it "
    "gave to the right word. A number’s gradient, written ∂, says how fast the loss would rise if "
    "that number rose. Each step’s gradient is worked out from the next step’s, so the work runs "
    "backwards. This is backpropagation."
)


def _first_query(numbers: Numbers, stack: str) -> str:
    """The first multiplication on the screen, written out."""
    entry = numbers.trace.entry(f"{stack}.0.attn.q")
    row, column = (
        numbers[entry.inputs[0]].read(0),
        numbers[f"weight({entry.module}.weight)"].read(0),
    )
    products = " + ".join(f"{figure(x)} × {figure(w)}" for x, w in zip(row, column, strict=True))
    total = numbers[entry.name].read(0, 0)[0].round(decimals=5)  # what cancels out reads as 0
    return (
        f"Card 2 multiplies the row of {quoted(numbers.trace.labels_of(stack)[0])} by the first "
        f"column of WQ 0. That is {products} = {figure(total)}, the first number of its query."
    )


def _the_model(scene: Scene) -> str:
    # With parts taken away or weights rounded, it is neither the tutorial nor the paper.
    is_changed = scene.loaded.off or scene.loaded.rounding
    return THE_MODEL if is_changed else f"{THE_MODEL} {SOURCES[scene.choices.preset]}"


def encoder(scene: Scene) -> Caption:
    labels, vector = scene.trace.labels_of("encoder"), scene.numbers["encoder.0.resid_pre"].read(0)
    finding = (
        f"A tiny model reads your {counted(len(labels), 'word')}, with every sum written out. Card "
        f"1 turns {quoted(labels[0])} into the numbers {listing([*map(figure, vector)])}, and "
        "the later cards work on those."
    )
    return Caption(
        finding=finding,
        reading=READING,
        to_try=EDIT_A_WEIGHT,
        guide=[
            _the_model(scene),
            POINTING,
            "In attention, each word makes a query (what it looks for), a key (what it offers) and "
            "a value (what it hands over). A word takes most from the words whose keys match its "
            "query. The layer does this twice over, in head 0 and in head 1.",
        ],
        example=_first_query(scene.numbers, "encoder"),
    )


def _choice(scene: Scene, numbers: Numbers) -> str:
    """What the decoder reads and picks in the round on show."""
    chances = numbers[PROBABILITIES].read(scene.token)
    if not chances.isfinite().all():
        return f"In round {scene.token}, the decoder cannot pick a word. {OVERFLOWED}"
    best = int(chances.argmax())
    ending = ", which ends the sentence" if best in scene.vocabulary.end_ids else ""
    read = (
        f"up to {scene.token_name}" if scene.token else f"only the start marker {scene.token_name}"
    )
    return (
        f"In round {scene.token}, the decoder reads {read} and picks "
        f"{scene.trace.output_name(best)} ({percent(chances[best])}){ending}."
    )


def _briefly(words: list[str]) -> str:
    return " ".join(words if len(words) <= MAX_WORDS else [*words[:2], "…", *words[-2:]])


def in_and_out(scene: Scene, numbers: Numbers) -> list[tuple[str, str]]:
    """What the decoder's cards take in during this round, and the word that they lead to."""
    card = forward.card_that_reads_the_text(numbers)
    enters = f"comes in at card {card}" if card else "is not used, as that step is switched off"
    chances = numbers[PROBABILITIES].read(scene.token)
    best = int(chances.argmax())
    ending = " It marks the end." if best in scene.vocabulary.end_ids else ""
    shown = [
        (_briefly([*numbers.trace.labels_of("decoder")]), "The answer so far goes into card 1."),
        (
            _briefly([*scene.trace.labels_of("encoder")]),
            f"Your text, once the encoder has read it, {enters}.",
        ),
    ]
    if chances.isfinite().all():
        word = scene.vocabulary.label(best)
        shown.append((f"→ {word}", f"The cards lead to this next word.{ending}"))
    return shown


def decoder(scene: Scene, numbers: Numbers) -> Caption:
    length, so_far = len(scene.trace.ids), "only SOS, the start marker"
    if scene.token:
        so_far = f"SOS (the start marker) and the {counted(scene.token, 'word')} written so far"
    finding = (
        f"The decoder translates your {counted(length, 'word')} by writing one word in each round. "
        f"In round {scene.token}, it starts from {so_far}."
    )
    return Caption(
        finding=finding,
        reading=READING,
        to_try="Move Round, and see that each round adds a word’s row.",
        guide=[
            _the_model(scene),
            f"{START_AND_END} A layer has two kinds of attention. First each word reads the words "
            "before it. Then, in cross-attention, it reads the encoder’s vectors for your text.",
            POINTING,
        ],
        example=_first_query(numbers, "decoder"),
    )


def loop(scene: Scene, numbers: Numbers) -> Caption:
    logits = numbers["logits"].read(scene.token)
    best = int(logits.argmax())
    chance = percent(numbers[PROBABILITIES].read(scene.token)[best])
    luck = "The model is untrained, so any sense in what it writes is luck."
    is_picked_seed = scene.choices.hand_seed == DEFAULT_SEED
    if is_picked_seed and scene.tokenizer.decode(scene.expected) == "hola mundo":
        luck = "The weights are random: we tried Seeds until one wrote “hola mundo”."
    return Caption(
        finding=f"{_choice(scene, numbers)} {luck}",
        reading="Each row of the table is a round: the word that it picks is read in the next. The "
        "cards below work out the marked round.",
        to_try="Change the Seed, and see what other random weights write.",
        guide=[
            f"{THE_MODEL} The first seed was picked because it happens to turn “hello world” into "
            "“hola mundo”.",
            f"{START_AND_END} The last word’s vector is multiplied by one more matrix, which gives "
            "each of the ten words a score, called a logit. Softmax turns the logits into "
            "probabilities, and the likeliest word is picked.",
        ],
        example=f"The highest logit in round {scene.token} is that of "
        f"{scene.trace.output_name(best)}: {figure(logits[best])}. Raise e (about 2.718) to that "
        f"power, and divide by the same for all ten words added up. That gives {chance}.",
    )


def scores(scene: Scene, shrunk: Numbers) -> Caption:
    labels, head = scene.trace.labels_of("encoder"), scene.head
    plain, scaled = (
        shrunk[call("softmax", scores_name(how))].read(head, 0) for how in ("dot", "scaled")
    )
    key, first, d_k = int(plain.argmax()), quoted(labels[0]), scene.config.d_head
    finding = (
        f"With plain dot products, {first} gives {percent(plain[key])} of its attention to "
        f"{quoted(labels[key]) if key else 'itself'}."
    )
    if not plain.isfinite().all():
        finding = f"The attention of {first} cannot be worked out. {OVERFLOWED}"
    elif len(labels) == 1:
        finding = f"{first} can read only itself, so the scores make no difference. Add a word."
    elif scaled[key] > NEARLY_ALL:
        finding += f" These vectors are so long that even dividing by √{d_k} hardly changes that."
    elif percent(scaled[key]) == percent(plain[key]):
        finding += f" Dividing the scores by √{d_k} makes little difference here."
    else:
        finding += f" Dividing the scores by √{d_k} makes that {percent(scaled[key])}, which "
        finding += "leaves more for the rest."
    dot = shrunk[scores_name("dot")].read(head, 0)[key]
    query, keys = shrunk["encoder.0.attn.q"].read(head, 0), shrunk["encoder.0.attn.k"].read(head)
    pairs = zip(query, keys[key], strict=True)
    products = " + ".join(f"{figure(q)} × {figure(k)}" for q, k in pairs)
    return Caption(
        finding=finding,
        reading="Each card scores how well queries match keys, and turns the scores into shares of "
        "attention. Input size shrinks the words’ numbers first.",
        to_try="Raise it until one word gets everything.",
        guide=[
            "Each word has a query (what it looks for) and a key (what it offers). Attention needs "
            "a score for how well the two match, and there is more than one way to get it.",
            "Softmax makes much of any gap between scores. If they are large, one word gets nearly "
            "100%, and training has little to go on. A dot product of d_k terms tends to be √d_k "
            f"times the size of one, so Transformers divide by that. Here d_k is only {d_k}. In "
            "GPT-2 it is 64, and the division matters far more.",
            "This model’s own numbers are too large for either kind of dot product, so Input size "
            "multiplies the words’ vectors by a smaller number first. The cards for the full size "
            "are further down.",
        ],
        example=f"The query of {first} and the key of {quoted(labels[key])} have a dot product of "
        f"{products} = {figure(dot)}. Divided by √{d_k}, that is {figure(dot / d_k**0.5)}.",
    )


def backward_pass(scene: Scene, numbers: Numbers) -> Caption:
    position, answer = numbers.backward.target
    name, chance = scene.trace.output_name(answer), numbers[PROBABILITIES].read(position)[answer]
    loss = figure(numbers[call("loss", answer)].read(position)[0])
    is_mistake = answer != int(numbers[PROBABILITIES].read(position).argmax())
    suppose = "For a mistake to learn from, pretend" if is_mistake else "Suppose"
    finding = (
        f"{suppose} that {name} should follow {scene.token_name}. The model gave that "
        f"word {percent(chance)}, so its loss (error) is {loss}."
    )
    if stepped := backward.after_the_update(numbers):
        after = figure(stepped[call("loss", answer)].read(position)[0])
        change = "leaves it about the same" if after == loss else f"makes it {after}"
        finding += f" One update {change}."
    return Caption(
        finding=finding,
        reading="The cards work back from the loss, to see how each weight should move. ∂ marks a "
        "gradient: how fast the loss would rise if that number rose.",
        to_try="Choose another right word, and watch card 1.",
        guide=[
            GRADIENTS,
            "An update moves every weight a little way against its gradient, which should lower "
            "the loss. Each gradient is first multiplied by a small number, the learning rate. "
            "Gradients are exact only for a tiny move, so the loss that they forecast differs from "
            "the real new loss, which comes from running the model again.",
            "Until you choose a right word, one is picked that the model did not choose, so that "
            "it has something to learn. Further down, “Normalized” is what a layer norm handed on. "
            "A bias is a number that a step adds to a whole column, so its gradient is the sum of "
            "that column’s gradients.",
        ],
        example=f"A logit is a word’s score. Its gradient is the word’s probability, less 1 if it "
        f"is the right word. For {name} that is {figure(chance)} − 1 = {figure(chance - 1)}. A "
        "negative gradient means that raising this logit would lower the loss.",
    )


def worksheet(sheet_pass: str, seed: int) -> Caption:
    task = "take “hello world” through one small layer of a Transformer"
    guide = [
        "The layer has one head, and its weights are small whole numbers. The words’ vectors go "
        "through attention and then through a feed-forward network. The table at the top gives "
        "the powers of e that softmax needs.",
        MULTIPLYING,
    ]
    example = "The row (1, 2) times the column (3, −1) is 1 × 3 + 2 × (−1) = 1."
    if sheet_pass == "backward":
        task = "work out how one small layer should change so that it says “hola”"
        guide[0] = GRADIENTS
        example = "If the right word had a probability of 0.25, its ∂ Logit is 0.25 − 1 = −0.75."
    return Caption(
        finding=f"Sheet {seed} is an exercise for pencil and paper: {task}.",
        reading="Each card is one step. Fill in its empty boxes, and use them in the next. The "
        "answers follow, on a page of their own.",
        to_try="Press Print, or change the Seed for a new sheet.",
        guide=guide,
        example=example,
    )
