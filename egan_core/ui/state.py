"""What pages share: the workspace, and the way to a run."""

import os
import time
from pathlib import Path

import streamlit as st

from egan_core.api import Workspace
from egan_core.spec.paths import APP_FOLDER
from egan_core.spec.runs import Run

REFRESH_SECONDS = 0.5


@st.cache_resource(show_spinner=False)
def _workspace(home: str | None, data: str | None) -> Workspace:
    return Workspace(home, data)


def workspace() -> Workspace:
    return _workspace(os.environ.get("EGAN_HOME"), os.environ.get("EGAN_DATA"))


def page(name: str) -> Path:
    return APP_FOLDER / "pages" / f"{name}.py"


def open_run(run: Run) -> None:
    """Go to a new run's page, after a moment for its first epoch so that it opens with charts."""
    deadline = time.monotonic() + REFRESH_SECONDS
    for _ in workspace().watch(run):
        if time.monotonic() > deadline or any(each.epoch for each in workspace().trials(run)):
            break
    st.switch_page(page("run"), query_params={"run": run.id})
