from transformer.text.byte_pairs import replay_merges
from transformer.ui.bridge import show, side_by_side
from transformer.ui.bridge.source import formula_and_code
from transformer.ui.state.session import current_scene
from transformer.views import tokens

scene = current_scene()
TABS = {"split": "This text", "compare": "Compare tokenizers"}

if scene.tab(TABS) == "split":
    look_for = (
        "The model never sees letters, only ids. Click a token to see how its word was built."
    )
    show(scene.heading("Tokens", f"{look_for} {tokens.marks_of(scene)}", TABS))
    word = tokens.word_at(tokens.words_of(scene), scene.token)
    side_by_side([6, 5], tokens.pieces(scene, word), tokens.building(scene, word))
else:
    look_for = (
        "Each model cuts the same text in its own way. Look at what happens to spaces, "
        "capitals, digits and other scripts."
    )
    show(scene.heading("Tokens", look_for, TABS))
    show(tokens.comparison(scene))

tokenizer = type(scene.tokenizer)
if scene.tokenizer.method == "byte-pair encoding":
    formula = r"\text{merge next: } \text{argmin}_{\text{adjacent } a,\,b}\ \text{rank}(a, b)"
    formula_and_code(scene, [], tokenizer.split, replay_merges, formula=formula)
else:
    formula = r"\text{ids} = [\,\text{vocabulary}[\,\text{piece}\,] \text{ for each piece}\,]"
    formula_and_code(scene, [], tokenizer.split, tokenizer.build_steps, formula=formula)
