"""Admits only this machine's own browser tabs, before Streamlit sees a request or a websocket."""

import re
from ipaddress import ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOOPBACK_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
# Streamlit and plotly need inline scripts, eval and blobs. Nothing may come from another origin.
_POLICY = (
    "default-src 'self' data: blob:; script-src 'self' 'unsafe-inline' 'unsafe-eval' blob:; "
    "style-src 'self' 'unsafe-inline'; frame-ancestors 'none'; form-action 'self'; base-uri 'self'"
)


def admits(scope: Scope) -> bool:
    """A foreign Host is DNS rebinding, and a foreign Origin is another site's script."""
    headers = Headers(scope=scope)
    host, client = headers.get("host", ""), scope.get("client")
    if client is None or not _LOOPBACK_HOST.fullmatch(host):
        return False
    try:
        is_local = ip_address(client[0].removeprefix("::ffff:")).is_loopback
    except ValueError:  # A proxy's header can put any text there.
        return False
    return is_local and headers.get("origin") in (None, f"http://{host}", f"https://{host}")


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = _POLICY
            await send(message)

        if scope["type"] == "lifespan" or admits(scope):
            await self.app(scope, receive, send_with_policy)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            refusal = "EGAN answers only on this machine, at localhost or 127.0.0.1."
            await PlainTextResponse(refusal, 403)(scope, receive, send)
