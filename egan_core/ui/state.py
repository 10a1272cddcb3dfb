"""What pages share: the workspace, and the way to a run."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import streamlit as st

from egan_core.spec.paths import APP_FOLDER
from egan_core.spec.runs import Run
from egan_core.spec.studies import STUDIES
from egan_core.ui import notices
from egan_core.ui.guard import GUEST_HEADER
from egan_core.ui.visit import GuestVisit, Visit

REFRESH_SECONDS = 0.5
_SECONDS_PER_VIEWER = 1 / 16  # One process draws for all, so with many each refreshes less often.
_GONE_SECONDS = 10

_T = TypeVar("_T")


def workspace() -> Visit:
    kind = GuestVisit if GUEST_HEADER in st.context.headers else Visit
    if type(st.session_state.get("visit")) is not kind:
        st.session_state["visit"] = kind()
    return st.session_state["visit"]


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


@st.cache_resource(show_spinner=False)
def _last_refreshes() -> dict[int, float]:
    return {}


def _interval(least: float) -> float:
    """The seconds between this tab's refreshes, in a few steps so that they seldom change."""
    seen, now = _last_refreshes(), time.monotonic()
    seen[id(workspace())] = now
    for tab, when in list(seen.items()):
        if now - when > _GONE_SECONDS:
            seen.pop(tab, None)
    return max(least, 2 ** math.ceil(math.log2(len(seen) * _SECONDS_PER_VIEWER)))


@st.cache_resource(ttl=0.8 * REFRESH_SECONDS, max_entries=200, show_spinner=False)
def _made(identity: str, _make: Callable[[], Any]) -> Any:
    return _make()


def shared(run: Run, name: str, make: Callable[[], _T]) -> _T:
    """Something about a run that is made once for all who watch it, and afresh at each refresh."""
    return _made(f"{run.id} {run.state} {name}", make) if run.active else make()


def live(
    run: Run, draw: Callable[[Run], None], seconds: float = REFRESH_SECONDS, key: str | None = None
) -> None:
    """Draw a run, and again every few moments for as long as it is active."""
    interval = _interval(seconds) if run.active else None

    @st.fragment(run_every=interval)
    @notices.user_errors()
    def refreshed() -> None:
        now = workspace().run(run)
        if (_interval(seconds) if now.active else None) != interval:
            st.rerun()  # Starts, stops or slows the refreshing.
        draw(now)

    with st.container(key=key):  # Its place tells one such fragment from another.
        refreshed()
