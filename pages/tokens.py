import streamlit as st

from transformer.text.byte_pairs import replay_merges
from transformer.ui.screen import Screen
from transformer.ui.source import formula_and_code
from transformer.ui.views import tokens

screen = Screen.current()
screen.part = next(iter(screen.config.stacks))  # the typed text goes to the first stack
TABS = {"split": "This text", "compare": "Compare tokenizers"}

if screen.tab(TABS) == "split":
    screen.heading(
        "Tokens",
        "The model never sees letters, only ids. Click a token to see how its word was built. "
        + tokens.marks_of(screen),
        TABS,
    )
    words = tokens.words_of(screen)
    screen.focus = tokens.most_built(screen, words)
    word = tokens.word_at(words, screen.token)
    left, right = st.columns([6, 5])
    with left:
        tokens.show_tokens(screen, word)
    with right:
        tokens.show_building(screen, word)
else:
    screen.heading(
        "Tokens",
        "Each model cuts the same text in its own way. Look at what happens to spaces, capitals, "
        "digits and other scripts.",
        TABS,
    )
    tokens.show_comparison(screen)

tokenizer = type(screen.tokenizer)
merges = screen.tokenizer.method == "byte-pair encoding"
formula_and_code(
    screen,
    [],
    tokenizer.split,
    replay_merges if merges else tokenizer.build_steps,
    formula=r"\text{merge next: } \arg\min_{(a,\,b)\ \text{adjacent}} \text{rank}(a, b)"
    if merges
    else r"\text{ids} = [\,\text{vocabulary}[\,\text{piece}\,] \text{ for each piece}\,]",
)
