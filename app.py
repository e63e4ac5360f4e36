"""The pages and the API, on one port. Start it with `arena`, or `streamlit run app.py`."""

import streamlit as st

from arena_core.api.server import lifespan, middleware, routes
from arena_core.ui import shell


def main() -> None:
    # Streamlit looks for pages/ beside the file that defines this function.
    shell.show()


app = st.App(main, lifespan=lifespan, middleware=middleware(), routes=routes())

if __name__ == "__main__":  # as AppTest runs it
    main()
