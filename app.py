"""The web app. Start it with `streamlit run app.py`, `egan app` or `make run`."""

from importlib import import_module
from pkgutil import iter_modules

import streamlit as st

from egan_core import ui
from egan_core.spec.paths import ASSETS
from egan_core.ui import notices, server, state

PAGES = ("home", "datasets", "search", "run", "runs", "compare", "ablations", "design", "learn")
TITLES = {"design": "Design space"}

for module in iter_modules(ui.__path__):  # Or a page's first visitor would wait a second for them.
    import_module(f"{ui.__name__}.{module.name}")


def main() -> None:
    st.set_page_config(page_icon=str(ASSETS / "logo.svg"), layout="wide")
    st.logo(str(ASSETS / "logo.svg"), size="large")
    st.html(ASSETS / "style.css")
    pages = [st.Page(state.page(name), title=TITLES.get(name, name.capitalize())) for name in PAGES]
    with notices.user_errors():
        st.navigation(pages, position="top").run()


# With a callable, every link passes the guard, even a deep one into a cold server.
app = st.App(main, **server.settings())
