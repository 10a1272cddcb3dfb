"""The web server around the pages: its guard, its routes, and what it does at its start and end."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import streamlit as st
from starlette.middleware import Middleware

from egan_core.api import Workspace
from egan_core.spec.access import Access
from egan_core.spec.errors import UserError
from egan_core.ui import charts
from egan_core.ui.guard import Guard


def settings() -> dict[str, Any]:
    """For `st.App`."""
    access, base = Access.at(st.get_option("server.address") or ""), charts.BASE

    @asynccontextmanager
    async def lifespan(_: st.App) -> AsyncIterator[None]:
        if access.tokens:
            place = next(iter(access.names), "localhost"), st.get_option("server.port"), base
            print(f"\n  Your link:      {access.link('owner', *place)}")
            print(f"  The class link: {access.link('guest', *place)}")
            print("  From another machine, use this server's own name or number.\n", flush=True)
        yield
        with suppress(UserError):
            Workspace().close()

    guard = Middleware(Guard, access, base)
    return {"lifespan": lifespan, "middleware": [guard], "routes": charts.ROUTES}
