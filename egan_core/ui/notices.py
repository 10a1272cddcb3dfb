"""Messages on a page. Streamlit renders Markdown, so text from elsewhere goes in a code span."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from egan_core.spec.errors import UserError


def literal(text: str) -> str:
    """Markdown that shows `text` as it is, whatever links or images it seems to hold."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {' '.join(text.split())} {fence}"


def error(text: str) -> None:
    st.error(literal(text))


@contextmanager
def user_errors() -> Iterator[None]:
    """Show a `UserError` where it happens, instead of the rest of the block."""
    try:
        yield
    except UserError as caught:
        error(str(caught))
