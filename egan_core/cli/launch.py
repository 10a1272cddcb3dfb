"""Starts Streamlit on the app, wherever EGAN is installed."""

import signal
import socket
import subprocess
import sys
import time
import webbrowser

from egan_core.spec.errors import UserError
from egan_core.spec.paths import APP_FOLDER


def _answers(host: str, port: int) -> bool:
    try:
        socket.create_connection((host, port), timeout=1).close()
    except OSError:
        return False
    return True


def serve(host: str, port: int, browser: bool) -> int:
    """Run the app until it is stopped, and return its exit code."""
    if host not in ("localhost", "127.0.0.1", "::1"):
        raise UserError(
            f"The app has no login, so it listens only on 127.0.0.1, ::1 or localhost, not {host}. "
            f"To use it from another machine, forward the port: ssh -L {port}:localhost:{port} HOST"
        )
    if _answers(host, port):
        raise UserError(f"Port {port} is in use. Choose another with --port.")
    script = str(APP_FOLDER / "app.py")
    command = ["streamlit", "run", script, "--server.address", host, "--server.port", str(port)]
    with subprocess.Popen([sys.executable, "-m", *command], cwd=APP_FOLDER) as server:
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: server.terminate())
        while server.poll() is None and not _answers(host, port):
            time.sleep(0.1)
        if browser and server.poll() is None:
            webbrowser.open(f"http://{f'[{host}]' if ':' in host else host}:{port}")
        return server.wait()
