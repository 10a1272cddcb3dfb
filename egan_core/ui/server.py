"""The web server around the pages: its guard, its routes, and what it does at its start and end."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import streamlit as st
from starlette.middleware import Middleware

from egan_core.api import Workspace
from egan_core.spec.access import Access, is_loopback, site
from egan_core.spec.errors import UserError
from egan_core.ui import charts
from egan_core.ui.guard import Guard


def settings() -> dict[str, Any]:
    """For `st.App`."""
    address, base = st.get_option("server.address") or "", charts.BASE
    access = Access.at(address)

    @asynccontextmanager
    async def lifespan(_: st.App) -> AsyncIterator[None]:
        if access.tokens:
            name = next(iter(access.names), "localhost")
            is_proxied = access.names and is_loopback(address)
            root = f"https://{name}" if is_proxied else site(name, st.get_option("server.port"))
            print(f"\n  Your link:      {access.link('owner', root + base)}")
            print(f"  The class link: {access.link('guest', root + base)}")
            print("  If others reach this server at another address, put that in.\n", flush=True)
        yield
        with suppress(UserError):
            Workspace().close()

    guard = Middleware(Guard, access, base)
    return {"lifespan": lifespan, "middleware": [guard], "routes": charts.ROUTES}
