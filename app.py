"""The entry point for `streamlit run app.py`. The `glassformer` command runs it too."""

import streamlit as st

from transformer.ui import live, server
from transformer.ui.export import routes as export


def main() -> None:
    live.run()


# st.App, not a plain script: otherwise a deep link to a fresh server would skip this file.
app = st.App(
    main,
    routes=server.routes(*live.routes(), *export.routes()),
    middleware=server.middleware(),
    lifespan=server.lifespan,
)
