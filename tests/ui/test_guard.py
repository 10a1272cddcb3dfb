import pytest

guard = pytest.importorskip("egan_core.ui.guard")


@pytest.mark.parametrize(
    ("client", "host", "origin", "admitted"),
    [
        ("127.0.0.1", "localhost:8501", None, True),
        ("::1", "[::1]:8501", "http://[::1]:8501", True),
        ("::ffff:127.0.0.1", "127.0.0.1", "http://127.0.0.1", True),
        ("127.0.0.1", "localhost.example.com", None, False),
        ("127.0.0.1", "", None, False),
        ("127.0.0.1", "localhost:8501", "http://localhost:9000", False),
        ("127.0.0.1", "localhost:8501", "null", False),
        ("192.0.2.1", "localhost:8501", None, False),
        ("unknown", "localhost:8501", None, False),
    ],
)
def test_only_this_machines_own_pages_are_admitted(client, host, origin, admitted):
    headers = [(b"host", host.encode()), *([(b"origin", origin.encode())] if origin else [])]
    assert guard.admits({"type": "http", "client": (client, 1), "headers": headers}) == admitted
