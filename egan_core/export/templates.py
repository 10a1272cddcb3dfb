"""Fills in the templates of the files that people read."""

from typing import Any

import jinja2

from egan_core.spec.names import label
from egan_core.spec.text import duration, percent, settings


def render(name: str, **values: Any) -> str:
    """In HTML, every value is escaped."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("egan_core.export", "texts"),
        autoescape=jinja2.select_autoescape(),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"label": label, "duration": duration, "percent": percent}
    environment.filters["settings"] = settings
    return environment.get_template(name).render(values)
