from http.client import HTTPConnection

import pytest

from egan_core import Architecture
from egan_core.spec.names import label


def plot(key):
    return f"document.querySelector('.st-key-{key} .egan-chart')"


def drawn(page, key):
    """What a chart shows, as text, once it shows anything."""
    return page.wait_for_function(
        f"{plot(key)}?.data && JSON.stringify({plot(key)}.data)"
    ).json_value()


def wait_for_change(page, key):
    page.wait_for_function(
        f"before => JSON.stringify({plot(key)}.data) !== before", arg=drawn(page, key)
    )


def test_from_start_to_the_finished_dag(page, workspace):
    page.goto("/search?dataset=Digits&searches=1&tune=0&repeats=2&warmup=0.05")
    page.get_by_role("spinbutton", name="Search epochs").fill("1500")
    page.keyboard.press("Enter")
    page.wait_for_url("**epochs=1500**")
    page.get_by_role("button", name="Start search").click()
    for key in ("alpha_now", "search_score", "search_loss", "alpha_history"):
        wait_for_change(page, key)
    page.get_by_text("Done", exact=True).wait_for()
    run = workspace.run(page.url.split("run=")[1][:8])
    assert (run.options["epochs"], run.test > 0.8) == (1500, True)
    found = Architecture.parse(run.architecture)
    page.get_by_text(f"{100 * run.test:.1f} ±").wait_for()
    boxes = ["features", *found.aggregators, found.layer_aggregator, "classifier"]
    texts = "document.querySelectorAll('.st-key-dag .annotation-text tspan[style*=bold]')"
    script = f"[...{texts}].map(each => each.textContent)"
    page.wait_for_function(f"text => {script}.join() === text", arg=",".join(map(label, boxes)))


def test_zoom_and_legend_survive_updates_and_a_reload_loses_nothing(page, workspace):
    run = workspace.search("Counting", epochs=100_000, searches=2, warmup=0, seed=11)
    page.goto(f"/run?run={run.id}")
    page.wait_for_function(f"{plot('search_score')}?.data?.length === 2")
    chart = page.locator(".st-key-search_score")
    chart.scroll_into_view_if_needed()
    chart.locator(".legendtoggle").last.click()
    page.wait_for_function(f"{plot('search_score')}.data[1].visible === 'legendonly'")
    box = chart.locator(".nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 60, box["y"] + 30)
    page.mouse.down()
    page.mouse.move(box["x"] + 260, box["y"] + 150, steps=5)
    page.mouse.up()
    page.wait_for_function(f"{plot('search_score')}.layout.xaxis.autorange === false")
    state = f"(p => [p.layout.xaxis.range, p.data[1].visible, p.marked])({plot('search_score')})"
    page.evaluate(f"{plot('search_score')}.marked = true")  # A remounted chart would lose this.
    before = page.evaluate(state)
    for _ in range(3):
        wait_for_change(page, "search_score")
    assert page.evaluate(state) == before

    page.reload()
    wait_for_change(page, "alpha_now")
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Resume").wait_for()
    assert workspace.run(run).state == "cancelled"


def test_the_demo_starts_from_home_and_the_dataset_is_drawn(page, workspace):
    page.goto("/")
    page.get_by_role("button", name="Run a demo search").click()
    assert "SAGE-SUM" in drawn(page, "alpha_now")
    workspace.cancel(workspace.runs(limit=1)[0])
    page.goto("/datasets?dataset=Digits")
    assert drawn(page, "picture_Digits").count("Class ") >= 5


WEBSOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg==",
}


@pytest.mark.parametrize(
    ("path", "headers", "status"), [("/search", {}, 200), ("/_stcore/stream", WEBSOCKET, 101)]
)
@pytest.mark.parametrize(
    "foreign", [{}, {"Host": "evil.invalid"}, {"Origin": "http://evil.invalid"}]
)
def test_a_foreign_host_or_origin_gets_nothing(address, path, headers, status, foreign):
    connection = HTTPConnection(address, timeout=30)
    connection.request("GET", path, headers=headers | foreign)
    assert connection.getresponse().status == (403 if foreign else status)
    connection.close()
