import pytest

from egan_core import Architecture
from egan_core.spec.names import label
from tests.browser.test_app import drawn, plot


def test_two_clicks_reach_an_explained_search_that_can_be_replayed(page, workspace):
    page.goto("/")
    page.get_by_role("button", name="Run a demo search").click()
    page.get_by_text("In layer").wait_for()
    said, picture = page.locator(".egan-supernet output"), page.locator(".egan-supernet .picture")
    said.get_by_text("The derived architecture").wait_for()
    assert picture.locator(".candidate").count() == 3 * 12 + 2 + 3
    found = Architecture.parse(workspace.runs(limit=1)[0].architecture)
    named = picture.locator("text[font-weight]").all_text_contents()
    assert named == [*map(label, (*found.aggregators, found.layer_aggregator))]

    page.get_by_role("slider", name="Epoch").fill("0")
    assert said.inner_text().startswith("Epoch 1 (warm-up) · temperature 1.00")
    assert picture.get_by_text("all alike").count() == 4
    assert picture.locator('.glow[opacity="0.2"]').count() >= 4
    page.get_by_role("button", name="One step on").click()
    said.get_by_text("Epoch 2 ").wait_for()
    page.get_by_role("button", name="Play", exact=True).click()
    picture.get_by_text("all alike").first.wait_for(state="detached")
    page.get_by_role("button", name="Pause").click()
    paused = said.inner_text()
    page.wait_for_timeout(300)
    assert said.inner_text() == paused


@pytest.mark.parametrize(
    ("lesson", "key", "control"),
    [
        ("Gumbel-softmax", "gumbel", "Temperature λ"),
        ("The natural gradient", "gradient", "Loss of GAT"),
        ("Depth and over-smoothing", "depth", "Layers"),
        ("Proxy graphs", "proxy", "Share of the nodes"),
        ("Playground", "playground", "Mean degree"),
    ],
)
def test_a_slider_moves_its_lesson_and_the_link_restores_it(page, workspace, lesson, key, control):
    page.goto("/learn")
    page.get_by_text(lesson, exact=True).click()
    before, address = drawn(page, f"lesson_{key}"), page.url
    page.get_by_role("slider", name=control).press("ArrowRight")
    page.wait_for_function(
        f"old => JSON.stringify({plot(f'lesson_{key}')}.data) !== old", arg=before
    )
    page.wait_for_url(lambda url: url != address)
    after = drawn(page, f"lesson_{key}")
    page.reload()
    assert drawn(page, f"lesson_{key}") == after


def test_the_lessons_on_messages_the_space_and_seeds(page, workspace):
    page.goto("/learn?node=G&pool=SAGE-SUM")
    page.get_by_text("3.00", exact=True).wait_for()

    page.goto("/learn?lesson=The+search+space&built=gin,gin/1/max")
    page.get_by_text("This is GIN-JK").wait_for()
    page.get_by_role("button", name="Train yours").click()
    page.wait_for_url("**yours=**")
    run = workspace.wait(page.url.split("yours=")[1][:8])
    page.get_by_text(f"{run.validation:.1%}").wait_for()

    page.get_by_text("A confident α is no proof").click()
    page.get_by_role("button", name="Search with four seeds").click()
    page.get_by_test_id("stDataFrame").wait_for()
    page.get_by_text("The winner on validation").wait_for()


def test_the_playground_finds_what_it_says_to_expect(page, workspace):
    page.goto("/learn?lesson=Playground&puzzle=Extreme")
    page.get_by_text("Expect SAGE-MAX").wait_for()
    page.get_by_role("button", name="Search it").click()
    page.get_by_text("In layer 1, SAGE-MAX takes the largest value").wait_for()
