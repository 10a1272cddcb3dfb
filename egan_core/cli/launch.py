"""Starts Streamlit on the app, wherever EGAN is installed."""

import os
import signal
import socket
import subprocess
import sys
import time
import webbrowser

from egan_core.api import Workspace
from egan_core.spec.access import Access, site
from egan_core.spec.errors import UserError
from egan_core.spec.paths import APP_FOLDER


def _answers(host: str, port: int) -> bool:
    try:
        socket.create_connection((host, port), timeout=1).close()
    except OSError:
        return False
    return True


def serve(workspace: Workspace, host: str, port: int, browser: bool) -> int:
    """Run the app until it is stopped, and return its exit code."""
    here, access = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), Access.at(host)
    if _answers(here, port):
        raise UserError(f"Port {port} is in use. Choose another with --port.")
    settings = {
        "EGAN_HOME": str(workspace.home),  # The server has another working folder.
        "EGAN_DATA": str(workspace.library.raw),
        "EGAN_RAY": workspace.cluster or "",
        "EGAN_TOKEN": access.tokens.get("owner", ""),
    }
    script = str(APP_FOLDER / "app.py")
    command = ["streamlit", "run", script, "--server.address", host, "--server.port", str(port)]
    with subprocess.Popen(
        [sys.executable, "-m", *command], cwd=APP_FOLDER, env=os.environ | settings
    ) as server:
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: server.terminate())
        while server.poll() is None and not _answers(here, port):
            time.sleep(0.1)
        if browser and server.poll() is None:
            webbrowser.open(access.link("owner", site(here, port)))
        return 0 if server.wait() == -signal.SIGTERM else server.returncode
