import streamlit as st

from transformer.model.linear import Table
from transformer.model.stack import Stack
from transformer.ui.screen import Screen
from transformer.ui.source import formula_and_code
from transformer.ui.views import embeddings

screen = Screen.current()
TABS = {"vectors": "Vectors", "sum": "Token + position", "similar": "Similarity", "map": "Map"}
tab = screen.tab(TABS)
names = embeddings.parts_and_sum(screen)

if tab == "vectors":
    look_for = (
        f"Each token becomes a row of {screen.config.d_model:,} numbers from a table. "
        "The same token gets the same row, wherever it stands."
    )
    screen.heading("Embeddings", look_for, TABS, *screen.stack_control())
    embeddings.show_vectors(screen)
elif tab == "sum":
    look_for = "What a token is and where it stands are simply added, cell by cell."
    if f"{screen.stack}.embed.position" not in names:
        look_for = "This model adds nothing for position here" + (
            "." if screen.config.positions == "none" else ": positions act inside its attention."
        )
    controls = [*screen.stack_control(), embeddings.dimension_control(screen)]
    screen.heading("Embeddings", look_for, TABS, *controls)
    embeddings.show_sum(screen)
elif tab == "similar":
    look_for = (
        "Training gives tokens that are used alike similar vectors. Pick a token above to see "
        "its neighbours."
    )
    screen.heading("Embeddings", look_for, TABS, *screen.stack_control())
    left, right = st.columns([3, 2])
    with left:
        embeddings.show_similarity(screen)
    with right:
        embeddings.show_neighbours(screen)
    names = [f"neighbours({names[0]})"]
else:
    look_for = (
        "Tokens with similar vectors land near one another, though two directions hold only part "
        "of the truth."
    )
    screen.heading("Embeddings", look_for, TABS, *screen.stack_control())
    embeddings.show_map(screen)
    names = [f"projection({names[0]})"]

formula_and_code(screen, names, Table.forward, Stack.embed)
