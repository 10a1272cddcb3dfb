"""Plain `streamlit run` with tokens, under a path of an nginx proxy."""

import os
import shutil
import subprocess
import sys
from http.client import HTTPConnection

import pytest

from egan_core.spec.paths import APP_FOLDER
from tests.browser.test_app import WEBSOCKET, drawn
from tests.processes import ENDLESS, free_port, listening

TOKEN = "token-of-the-test"
NGINX = """daemon off; pid {folder}/pid; error_log stderr; events {{}}
http {{
    access_log off; client_body_temp_path {folder}; proxy_temp_path {folder};
    fastcgi_temp_path {folder}; uwsgi_temp_path {folder}; scgi_temp_path {folder};
    proxy_buffering off;
    server {{ listen 127.0.0.1:{port}; {location} }}
}}"""


@pytest.fixture(scope="module")
def server(shared_workspace, tmp_path_factory):
    """The proxy's address, and the class link's token as the app prints it."""
    pytest.importorskip("streamlit")
    if not shutil.which("nginx"):
        pytest.skip("needs nginx")
    inner, port, folder = free_port(), free_port(), tmp_path_factory.mktemp("nginx")
    guide = (APP_FOLDER / "docs" / "deployment.md").read_text()
    location = guide.split("```nginx")[1].split("```")[0].replace("8501", str(inner))
    (folder / "conf").write_text(NGINX.format(folder=folder, port=port, location=location))
    command = [sys.executable, "-m", "streamlit", "run", "app.py", f"--server.port={inner}"]
    settings = {"EGAN_TOKEN": TOKEN, "EGAN_ALLOWED_HOSTS": "lab.example"}
    environment = os.environ | settings | {"STREAMLIT_SERVER_BASE_URL_PATH": "egan"}
    with (
        listening(command, inner, cwd=APP_FOLDER, env=environment, stdout=subprocess.PIPE) as app,
        listening(["nginx", "-c", str(folder / "conf")], port),
    ):
        link = next(line for line in app.stdout if b"class link" in line)
        yield f"127.0.0.1:{port}", link.decode().strip().split("token=")[1]


@pytest.fixture
def address(server):
    return server[0]


def status(address, path, **headers):
    connection = HTTPConnection(address, timeout=30)
    connection.request("PUT" if "upload" in path else "GET", f"/egan{path}", headers=headers)
    found = connection.getresponse().status
    connection.close()
    return found


@pytest.mark.parametrize(
    ("path", "headers", "admitted"),
    [
        ("/runs", {}, 200),  # The first request that the server sees is a deep link.
        ("/_stcore/stream", WEBSOCKET, 101),
        ("/_stcore/host-config", {}, 200),
        ("/media/none.csv", {}, 404),
        ("/_stcore/upload_file/none/none", {}, None),
    ],
)
def test_a_missing_or_wrong_token_or_a_foreign_site_gets_nothing(address, path, headers, admitted):
    right = headers | {"Authorization": f"Bearer {TOKEN}"}
    for wrong in (
        headers,
        headers | {"Authorization": "Bearer wrong"},
        right | {"Host": "other.example"},
        right | {"Origin": "http://other.example"},
    ):
        assert status(address, path, **wrong) == 403
    if admitted:  # Streamlit has its own check on uploads, which the owner's test passes.
        assert status(address, path, **right, Host="lab.example") == admitted
    assert status(address, "/_stcore/health") == 200


def test_the_owner_follows_a_deep_link_then_names_clones_deletes_and_uploads(page, workspace):
    run = workspace.wait(workspace.train("Digits", "gcn", epochs=3, repeats=1, seed=31))
    page.goto(f"/egan/run?run={run.id}&token={TOKEN}")
    assert "token" not in page.url
    with page.expect_download() as download:
        page.get_by_role("button", name="Predictions (CSV)").click()
    assert download.value.path().read_text().count("\n") == 1798
    page.get_by_role("button", name="Rename").click()
    page.get_by_label("Name", exact=True).fill(name := "![a](http://127.0.0.1:9/a) <b>x</b>")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("heading", name=name).wait_for()
    page.get_by_role("button", name="Clone").click()
    page.get_by_role("button", name="Start the clone").dblclick()
    page.get_by_text("seed 32").wait_for()
    clone, before = workspace.runs(2)
    assert (clone.options, before.id) == (run.options | {"seed": 32}, run.id)
    workspace.wait(clone)
    page.get_by_text("Take it with you").wait_for()
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete it").click()
    page.get_by_text("Disk used").wait_for()
    assert workspace.runs(1)[0].id == run.id
    page.goto("/egan/datasets")
    file = {"name": "empty.csv", "mimeType": "text/csv", "buffer": b"\n"}
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_role("alert").filter(has_text="empty.csv").wait_for()


def test_the_class_watches_and_starts_small_runs_and_is_offered_no_more(page, server, workspace):
    watched = workspace.search("Counting", **ENDLESS, seed=33)
    page.goto(f"/egan/run?run={watched.id}&token={server[1]}")
    assert "SAGE-SUM" in drawn(page, "alpha_now")
    for name in ("Cancel", "Delete", "Rename", "Clone"):
        assert not page.get_by_role("button", name=name).count()
    page.goto("/egan/search?epochs=99999&dataset=Counting")
    page.get_by_role("button", name="Start search").click()
    page.get_by_text("The class link starts runs of up to").wait_for()
    page.goto("/egan/learn?lesson=Playground")
    page.get_by_role("button", name="Search it").click()
    page.get_by_text("What it found").wait_for()
    assert (workspace.runs(1)[0].is_guest, workspace.run(watched).state) == (True, "running")
    for name, last in (("datasets", "Classes and degrees"), ("runs", "Click a run's id")):
        page.goto(f"/egan/{name}?dataset=Digits")
        page.get_by_text(last).wait_for()
        assert not page.locator("input[type=file]").count()
        assert not page.get_by_text("Manage a run").count()
