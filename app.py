"""The web app. Start it with `streamlit run app.py`, `egan app` or `make run`."""

import streamlit as st
from starlette.middleware import Middleware

from egan_core.spec.paths import ASSETS
from egan_core.ui import charts, notices, state
from egan_core.ui.guard import Guard

PAGES = ("home", "datasets", "search", "run", "runs", "compare", "ablations", "design")
TITLES = {"design": "Design space"}


def main() -> None:
    st.set_page_config(page_icon=str(ASSETS / "logo.svg"), layout="wide")
    st.logo(str(ASSETS / "logo.svg"), size="large")
    st.html(ASSETS / "style.css")
    pages = [st.Page(state.page(name), title=TITLES.get(name, name.capitalize())) for name in PAGES]
    with notices.user_errors():
        st.navigation(pages, position="top").run()


# With a callable, every link passes the guard, even a deep one into a cold server.
app = st.App(main, middleware=[Middleware(Guard)], routes=charts.ROUTES)
