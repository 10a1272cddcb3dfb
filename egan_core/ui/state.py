"""What pages share: the workspace, and the way to a run."""

import os
import time
from collections.abc import Callable
from pathlib import Path

import streamlit as st

from egan_core.api import Workspace
from egan_core.spec.paths import APP_FOLDER
from egan_core.spec.runs import Run
from egan_core.spec.studies import STUDIES
from egan_core.ui import notices

REFRESH_SECONDS = 0.5


@st.cache_resource(show_spinner=False)
def _workspace(home: str | None, data: str | None) -> Workspace:
    return Workspace(home, data)


def workspace() -> Workspace:
    return _workspace(os.environ.get("EGAN_HOME"), os.environ.get("EGAN_DATA"))


def page(name: str) -> Path:
    return APP_FOLDER / "pages" / f"{name}.py"


def page_of(kind: str) -> str:
    """The page that shows runs of a kind."""
    if kind in STUDIES:
        return "design"
    return {"compare": "compare", "ablate": "ablations"}.get(kind, "run")


def open_run(run: Run) -> None:
    """Go to a run's page, after a moment for its first epoch so that it opens with charts."""
    deadline, name = time.monotonic() + REFRESH_SECONDS, page_of(run.kind)
    while name == "run" and run.active and time.monotonic() < deadline:
        if any(each.epoch for each in workspace().trials(run)):
            break
        time.sleep(0.02)
    st.switch_page(page(name), query_params={"run": run.id})


def show_here(run: Run) -> None:
    """Show a new run on the page that started it, and keep that page's form as it is."""
    st.query_params["run"] = run.id
    st.rerun()


def live(
    run: Run, draw: Callable[[Run], None], seconds: float = REFRESH_SECONDS, key: str | None = None
) -> None:
    """Draw a run, and again every few moments for as long as it is active."""

    @st.fragment(run_every=seconds if run.active else None)
    @notices.user_errors()
    def refreshed() -> None:
        now = workspace().run(run)
        if now.active != run.active:
            st.rerun()  # Starts or stops the refreshing.
        draw(now)

    with st.container(key=key):  # Its place tells one such fragment from another.
        refreshed()
