"""Decides who is asking, before Streamlit sees a request or a websocket."""

from urllib.parse import quote, urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from egan_core.spec.access import Access, Role, host_name, is_loopback

GUEST_HEADER = "x-egan-guest"
_COOKIE_SECONDS = 30 * 86_400
# Streamlit and plotly need inline scripts, eval and blobs. Nothing may come from another origin.
_POLICY = (
    "default-src 'self' data: blob:; script-src 'self' 'unsafe-inline' 'unsafe-eval' blob:; "
    "style-src 'self' 'unsafe-inline'; frame-ancestors 'none'; form-action 'self'; base-uri 'self'"
)
_FOREIGN = (
    "EGAN does not answer to this name or this site. To serve other machines, start it with "
    "--host 0.0.0.0, and list the server's names in EGAN_ALLOWED_HOSTS. A proxy must pass on Host."
)
_ASK = """<!doctype html><title>EGAN</title><meta name="viewport" content="width=device-width">
<body style="font: 1.1rem sans-serif; max-width: 34rem; margin: 15vh auto; padding: 1rem">
<h1>EGAN needs a token</h1><p>Open the link that you were given, or paste its token here.
The server prints its links when it starts, and an old link may have expired.</p>
<form><label>Token <input name="token" type="password" autofocus></label> <button>Enter</button>
</form>"""


def is_own(request: HTTPConnection, access: Access) -> bool:
    """A foreign Host is DNS rebinding, and a foreign Origin is another site's script."""
    host, origin = request.headers.get("host", ""), request.headers.get("origin")
    is_near = bool(access.tokens) or bool(request.client and is_loopback(request.client.host))
    is_same = origin in (None, f"http://{host}", f"https://{host}")
    return is_near and is_same and access.knows(host_name(host))


def _cookie(request: HTTPConnection) -> str:
    """Browsers share cookies between a host's ports."""
    port = request.headers["host"].rpartition(":")[2]
    return f"egan-{port}" if port.isdecimal() else "egan"


def _role(request: HTTPConnection, access: Access) -> Role | None:
    if not access.tokens:
        return "owner"
    sent = request.headers.get("authorization", "").partition(" ")[2]
    stored = request.cookies.get(_cookie(request), "")
    if "token" in request.query_params:
        return access.role(request.query_params["token"])
    return access.role(sent) or access.role(stored)


def _remember(request: HTTPConnection) -> Response:
    """Move the token from the address, which people share, into a cookie."""
    rest = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
    here = f"./{quote(request.scope['path'].rpartition('/')[2])}"  # No path can name another host.
    response = RedirectResponse(f"{here}?{rest}" if rest else here, 303)
    is_secure = "https" in (request.scope["scheme"], request.headers.get("x-forwarded-proto"))
    token = request.query_params["token"]
    response.set_cookie(_cookie(request), token, _COOKIE_SECONDS, secure=is_secure, httponly=True)
    return response


class Guard:
    """`base` is the path that the app is served under."""

    def __init__(self, app: ASGIApp, access: Access, base: str = "") -> None:
        self.app, self.access, self.base = app, access, base

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = _POLICY
            await send(message)

        if scope["type"] == "lifespan" or (answer := self._answer(scope)) is None:
            await self.app(scope, receive, send_with_policy)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await answer(scope, receive, send_with_policy)

    def _answer(self, scope: Scope) -> Response | None:
        """What to reply instead of the app, if anything. A guest's request is marked as one."""
        request, path = HTTPConnection(scope), scope["path"].removeprefix(self.base)
        if not is_own(request, self.access):
            return PlainTextResponse(_FOREIGN, 403)
        if path == "/_stcore/health" and scope["type"] == "http":
            return None
        if (role := _role(request, self.access)) is None:
            return HTMLResponse(_ASK, 403)
        if self.access.tokens and scope["type"] == "http" and "token" in request.query_params:
            return _remember(request)
        if role == "guest":
            if scope.get("method", "GET") not in ("GET", "HEAD") or path.startswith("/media/"):
                return PlainTextResponse("The class link cannot upload or download.", 403)
            MutableHeaders(scope=scope)[GUEST_HEADER] = "1"
        return None
