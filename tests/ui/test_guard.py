"""The guard in front of an app that says whether it was told of a guest."""

import asyncio

import pytest

from egan_core.spec.access import Access

guard = pytest.importorskip("egan_core.ui.guard")

SERVER = Access({"guest": "class", "owner": "mine"}, ("lab.example",))


def ask(access, path="/", client="127.0.0.1", method="GET", **headers):
    """Who the app took the caller for, or else the guard's own status and headers."""
    path, _, query = path.partition("?")
    pairs = [(k.replace("_", "-").encode(), v.encode()) for k, v in headers.items() if v]
    scope = {"type": "http", "scheme": "http", "method": method, "path": path, "headers": pairs}
    scope |= {"client": (client, 1), "query_string": query.encode()}
    heard = []

    async def app(scope, *_):
        heard.append("guest" if guard.GUEST_HEADER.encode() in dict(scope["headers"]) else "owner")

    async def send(message):
        heard.append(message)

    asyncio.run(guard.Guard(app, access)(scope, None, send))
    if isinstance(first := heard[0], str):
        return first
    return dict(first["headers"]) if first["status"] == 303 else first["status"]


@pytest.mark.parametrize(
    ("client", "host", "origin", "answer"),
    [
        ("127.0.0.1", "localhost:8501", None, "owner"),
        ("::1", "[::1]:8501", "http://[::1]:8501", "owner"),
        ("::ffff:127.0.0.1", "127.0.0.1", "http://127.0.0.1", "owner"),
        ("127.0.0.1", "localhost.example.com", None, 403),
        ("127.0.0.1", "192.0.2.1", None, 403),
        ("127.0.0.1", "", None, 403),
        ("127.0.0.1", "[", None, 403),
        ("127.0.0.1", "localhost:8501", "http://localhost:9000", 403),
        ("127.0.0.1", "localhost:8501", "null", 403),
        ("192.0.2.1", "localhost:8501", None, 403),
        ("unknown", "localhost:8501", None, 403),
    ],
)
def test_without_tokens_only_this_machines_own_pages_are_admitted(client, host, origin, answer):
    assert ask(Access({}), client=client, host=host, origin=origin) == answer


@pytest.mark.parametrize(
    ("changes", "answer"),
    [
        ({}, "owner"),
        ({"host": "192.0.2.7"}, "owner"),
        ({"cookie": None, "authorization": "Bearer mine"}, "owner"),
        ({"cookie": "egan=class"}, "guest"),
        ({"cookie": None}, 403),
        ({"cookie": None, "client": "127.0.0.1", "host": "localhost"}, 403),
        ({"cookie": "egan=minè"}, 403),
        ({"cookie": "egan="}, 403),
        ({"path": "/?token=wrong"}, 403),
        ({"host": "other.example"}, 403),
        ({"origin": "https://other.example"}, 403),
        ({"origin": "https://lab.example"}, "owner"),
        ({"path": "/_stcore/upload_file/a/b", "method": "PUT"}, "owner"),
        ({"path": "/_stcore/upload_file/a/b", "method": "PUT", "cookie": "egan=class"}, 403),
        ({"path": "/media/a.zip", "cookie": "egan=class"}, 403),
    ],
)
def test_a_server_needs_a_token_its_own_name_and_its_own_pages(changes, answer):
    usual = {"client": "192.0.2.1", "host": "lab.example", "cookie": "egan=mine"}
    assert ask(SERVER, **usual | changes) == answer


@pytest.mark.parametrize(
    ("path", "onward"),
    [("/run?run=a&token=mine", b"./run?run=a"), ("//other.example/?token=mine", b"./")],
)
def test_a_links_token_moves_into_a_cookie(path, onward):
    headers = ask(SERVER, path, host="lab.example", x_forwarded_proto="https")
    assert headers[b"location"] == onward
    assert {b"egan=mine", b"HttpOnly", b"Secure"} <= set(headers[b"set-cookie"].split(b"; "))


@pytest.mark.parametrize(
    ("address", "variable", "is_guarded"),
    [
        ("127.0.0.1", None, False),
        ("localhost", None, False),
        ("127.0.0.1", "EGAN_ALLOWED_HOSTS", True),
        ("127.0.0.1", "EGAN_TOKEN", True),
        ("0.0.0.0", None, True),
        ("", None, True),
    ],
)
def test_any_wider_audience_brings_two_different_tokens(address, variable, is_guarded, monkeypatch):
    monkeypatch.setenv(variable or "UNRELATED", "lab.example")
    assert len(set(Access.at(address).tokens.values())) == 2 * is_guarded
