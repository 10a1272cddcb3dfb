"""Charts that update in place. `st.plotly_chart` remounts on new data, and loses the zoom."""

from importlib.resources import files
from typing import NamedTuple, Self

import plotly
import streamlit as st
from pydantic_core import to_json
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route

from egan_core.figures.theme import Figure
from egan_core.spec.paths import ASSETS

# The path that a proxy serves the app under, if any.
BASE = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
_SCRIPT_URL = f"{BASE}/egan/plotly-{plotly.__version__}.js"
_CHART_SCRIPT = (ASSETS / "chart.js").read_text().replace("PLOTLY_URL", _SCRIPT_URL)
_SUPERNET_SCRIPT = (ASSETS / "supernet.js").read_text(encoding="utf-8")


def _plotly_script(_: Request) -> FileResponse:
    path = str(files("plotly") / "package_data" / "plotly.min.js")
    return FileResponse(path, headers={"Cache-Control": "max-age=31536000, immutable"})


ROUTES = [Route(_SCRIPT_URL, _plotly_script)]


class Drawing(NamedTuple):
    """A figure as it is sent. Streamlit would encode a dictionary twice, for each viewer."""

    data: bytes | None
    height: int

    @classmethod
    def of(cls, figure: Figure) -> Self:
        return cls(to_json(figure, inf_nan_mode="null"), figure["layout"]["height"])


def chart(figure: Figure | Drawing, key: str) -> None:
    data, height = figure if isinstance(figure, Drawing) else Drawing.of(figure)
    # Registering again is cheap, and needed whenever Streamlit's runtime is a new one.
    mount = st.components.v2.component("egan_chart", js=_CHART_SCRIPT, isolate_styles=False)
    mount(data=data, key=key, height=height)


def supernet(picture: bytes, key: str) -> None:
    """`picture` is from `figures.supernet`, as JSON."""
    mount = st.components.v2.component("egan_supernet", js=_SUPERNET_SCRIPT, isolate_styles=False)
    mount(data=picture, key=key, height=378)


def preload() -> None:
    """Have the browser load plotly now, for the charts of the page that comes next."""
    chart(Drawing(None, 1), "plotly")
