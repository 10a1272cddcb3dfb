from tests import samples
from tests.browser.test_app import drawn


def test_a_study_fills_in_its_violins_and_the_library_is_drawn_at_once(page, workspace):
    page.goto("/design?tasks=Digits&setups=4&epochs=8&hidden=16")
    page.get_by_text("Roughly").wait_for()
    page.get_by_role("button", name="Batch size").click()
    page.get_by_text("Batch size is idle on one whole graph").wait_for()
    page.get_by_role("button", name="Start the study").click()
    page.wait_for_url("**run=**")
    run = workspace.wait(page.url.split("run=")[1][:8])
    page.get_by_text("Batch size: every value ranked alike over 4 setups.").wait_for()
    assert drawn(page, "ranks_aggregation").count('"violin"') == 3
    assert len(run.results) == 2 + 3 + 3

    page.get_by_text("Which tasks are alike?").click()
    page.get_by_role("heading", name="A map of the tasks").wait_for()
    page.get_by_text("Build a design").click()
    page.locator(".st-key-design .annotation-text").get_by_text("Layer 2").wait_for()


def test_a_recommendation_comes_from_the_shipped_library(page, workspace):
    samples.write_tu(samples.raw_folder(workspace.library.raw, "Advised"), "Advised")
    page.goto("/design?question=What+suits+my+graph%3F&dataset=Advised&similar=1")
    page.get_by_role("button", name="Start the study").click()
    page.locator(".st-key-advised_1 .annotation-text").get_by_text("Input").wait_for()
    page.get_by_role("button", name="Train the best recommended design").click()
    page.get_by_text("a parameter budget of width 64").wait_for()
    advised, trained = workspace.runs(limit=2)[::-1]
    assert trained.options["arch"] == advised.architecture
