from zipfile import ZipFile

import numpy as np

from tests.export.runs import HOSTILE, IDS, people, read, saved

LEGEND = "document.querySelector('[class*=st-key-embedding_map] .legend')?.textContent"


def download(page, title):
    with page.expect_download() as started:
        page.get_by_role("button", name=title, exact=True).click()
    return started.value.path()


def share_right(table, count):
    """Of the nodes that have plain ids, and no class in the file."""
    rows = np.arange(13, count, 10)
    predicted = table.set_index("id").predicted[[f"n{row - len(IDS)}" for row in rows]]
    return (predicted.str.removeprefix("'") == np.resize(HOSTILE, count)[rows]).mean()


def test_from_upload_to_downloaded_predictions(page, workspace, tmp_path):
    nodes, edges = people(150)
    page.goto("/datasets")
    files = saved([nodes.rename(columns={"team": "label"}), edges], tmp_path)
    page.locator("input[type=file]").set_input_files(files)
    page.get_by_role("textbox", name="Name").fill("Members")
    page.get_by_role("button", name="Import", exact=True).click()
    page.wait_for_url("**dataset=Members**")
    page.goto("/search?dataset=Members&searches=1&epochs=20&train_epochs=40&tune=0&repeats=1")
    page.get_by_role("button", name="Start search").click()

    table = read(download(page, "Predictions (CSV)"))
    assert sorted(table.id.str.removeprefix("'")) == sorted(nodes.id)
    assert share_right(table, 150) > 0.75
    page.get_by_text("This model on the 27 test nodes").wait_for()
    assert all(name in page.wait_for_function(LEGEND).json_value() for name in HOSTILE)
    assert any(n.endswith("/model.py") for n in ZipFile(download(page, "Model (zip)")).namelist())
    report, bundle = download(page, "Report (HTML)"), download(page, "Run bundle (zip)")

    nodes, edges = people(120, seed=1)
    files = saved([nodes.drop(columns="team"), edges], tmp_path)
    page.locator("input[type=file]").set_input_files(files)
    table = read(download(page, "New predictions (CSV)"))
    assert (len(table), share_right(table, 120) > 0.75) == (120, True)

    page.goto("/runs")
    page.get_by_text("Open a run from another workspace").click()
    upload = {"name": "bundle.zip", "mimeType": "application/zip", "buffer": bundle.read_bytes()}
    page.locator("input[type=file]").set_input_files(upload)
    page.get_by_text("of another workspace, from a bundle").wait_for()

    # The fixture fails the test if the report asks for anything, or raises an error.
    page.goto("about:blank")
    page.set_content(report.read_text())
    assert page.locator(".chart .main-svg").first.is_visible()
    assert page.get_by_role("cell", name=HOSTILE[1]).is_visible()
    assert not page.locator("img").count()
