"""Streamlit's entry. The page itself is in transformer/views/prompting/."""

from transformer.ui.live import open_tab

open_tab("prompting")
