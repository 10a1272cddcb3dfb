import os
import shutil

import pytest

from tests.processes import app_command, free_port, listening


@pytest.fixture(scope="session")
def address(shared_workspace):
    """The host and port of `egan app`, on the shared workspace."""
    pytest.importorskip("streamlit")
    with listening(app_command(port := free_port()), port):
        yield f"127.0.0.1:{port}"


@pytest.fixture
def page(address):
    """A Chromium tab that fails the test on a console error or a request to another origin."""
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := os.environ.get("EGAN_CHROMIUM") or shutil.which("chromium")):
        pytest.skip("needs chromium on PATH, or EGAN_CHROMIUM")
    faults, own = [], (f"http://{address}/", f"blob:http://{address}/", "data:")

    def console(message):
        # On a deep link, Streamlit first probes for its endpoints under the page's own path.
        if message.type == "error" and "/_stcore/" not in message.location["url"]:
            faults.append(message.text)

    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        page = browser.new_page(
            base_url=f"http://{address}", viewport={"width": 1366, "height": 768}
        )
        page.set_default_timeout(90_000)
        page.on("console", console)
        page.on("pageerror", faults.append)
        page.on(
            "request", lambda request: request.url.startswith(own) or faults.append(request.url)
        )
        yield page
        browser.close()
    assert not faults
