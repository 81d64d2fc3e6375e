"""Charts are drawn by Streamlit's Plotly. Clicking a point explains it."""

import plotly.graph_objects as go
import streamlit as st

from transformer.ui.state.session import current
from transformer.views.components.description import Description


def show_chart(chart: Description) -> None:
    key, session = chart["key"], current()

    def explain_clicked() -> None:
        for point in st.session_state[key].selection.points[-1:]:
            if cell := point.get("customdata"):
                session.choose({"explain": cell})

    # Only the browser knows how much room there is: see assets/js/fit.js.
    tall = f"calc({chart['height']}px * var(--fit, 1) * var(--zoom, 1))"
    st.html(f"<style>.st-key-{key} {{ flex: none; height: {tall}; }}</style>")
    st.plotly_chart(
        go.Figure(chart["data"], chart["layout"]),
        key=key,
        height="stretch",
        on_select=explain_clicked,
        selection_mode="points",
        config={"displayModeBar": False},
        alt=chart["alt"],
    )
