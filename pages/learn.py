"""How does all this work? Short lessons, each with something to play with."""

import tomllib
from collections.abc import Callable

import streamlit as st

from egan_core.spec.paths import ASSETS
from egan_core.ui import experiments, lessons, state

TEXTS = tomllib.loads((ASSETS / "lessons.toml").read_text(encoding="utf-8"))

workspace = state.workspace()
workspace.warm_up()
TOYS: dict[str, Callable[[], None]] = {
    "messages": lessons.messages,
    "space": lambda: experiments.space(workspace),
    "gumbel": lessons.gumbel,
    "gradient": lessons.gradient,
    "depth": lessons.depth,
    "proxy": lessons.proxy,
    "proof": lambda: experiments.seeds(workspace),
    "playground": lambda: experiments.playground(workspace),
}

name = st.pills(
    "Lesson",
    list(TOYS),
    default="messages",
    format_func=lambda name: TEXTS[name]["title"],
    required=True,
    wrap=True,
    label_visibility="collapsed",
    key="lesson",
    bind="query-params",
)
st.title(TEXTS[name]["title"], anchor=False)
words, formula = st.columns([3, 2], gap="large", vertical_alignment="center")
words.write(TEXTS[name]["text"])
if TEXTS[name]["formula"]:
    formula.latex(TEXTS[name]["formula"])
TOYS[name]()
