import functools
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from egan_core.data.library import Library


class Handler(SimpleHTTPRequestHandler):
    def copyfile(self, source, target):
        content = source.read()
        target.write(content[: len(content) // 2] if self.server.cuts_off else content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path):
    """Serves `server.folder` on loopback, at `server.url`."""
    (folder := tmp_path / "served").mkdir()
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(Handler, directory=folder)
    ) as httpd:
        httpd.folder, httpd.url, httpd.cuts_off = (
            folder,
            f"http://127.0.0.1:{httpd.server_port}",
            False,
        )
        threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        yield httpd
        httpd.shutdown()


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "raw", tmp_path / "converted")
