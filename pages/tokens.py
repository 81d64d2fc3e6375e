import streamlit as st

from transformer.text.byte_pairs import replay_merges
from transformer.ui.bridge import show
from transformer.ui.state.session import current_scene
from transformer.ui.bridge.source import formula_and_code
from transformer.views import tokens

scene = current_scene()
scene.part = next(iter(scene.config.stacks))  # the typed text goes to the first stack
TABS = {"split": "This text", "compare": "Compare tokenizers"}

if scene.tab(TABS) == "split":
    show(
        scene.heading(
            "Tokens",
            "The model never sees letters, only ids. Click a token to see how its word was built. "
            + tokens.marks_of(scene),
            TABS,
        )
    )
    words = tokens.words_of(scene)
    scene.focus = tokens.most_built(scene, words)
    word = tokens.word_at(words, scene.token)
    left, right = st.columns([6, 5])
    with left:
        show(tokens.pieces(scene, word))
    with right:
        show(tokens.building(scene, word))
else:
    show(
        scene.heading(
            "Tokens",
            "Each model cuts the same text in its own way. Look at what happens to spaces, capitals, "
            "digits and other scripts.",
            TABS,
        )
    )
    show(tokens.comparison(scene))

tokenizer = type(scene.tokenizer)
merges = scene.tokenizer.method == "byte-pair encoding"
formula_and_code(
    scene,
    [],
    tokenizer.split,
    replay_merges if merges else tokenizer.build_steps,
    formula=r"\text{merge next: } \arg\min_{(a,\,b)\ \text{adjacent}} \text{rank}(a, b)"
    if merges
    else r"\text{ids} = [\,\text{vocabulary}[\,\text{piece}\,] \text{ for each piece}\,]",
)
