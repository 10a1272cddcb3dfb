from tests.browser.test_app import drawn

BRIEF = "dataset=Digits&splits=2&epochs=12&searches=2&train_epochs=15&tune=1&finalists=1&repeats=1"


def shown_run(page, workspace):
    page.get_by_role("heading", name="Verdict", exact=True).wait_for()
    return workspace.run(page.url.split("run=")[1][:8])


def test_from_one_click_to_a_verdict_and_an_edited_architecture(page, workspace):
    page.goto(f"/compare?{BRIEF}&trials=4&baselines=MLP&baselines=GCN")
    page.get_by_text("Disabled: DiffPool, SAGPool, ASAP").wait_for()
    page.get_by_role("button", name="Compare", exact=True).click()
    run = shown_run(page, workspace)
    assert [row.method for row in run.results] == ["egan", "random", "mlp", "gcn"]
    page.get_by_text(run.verdict).wait_for()
    assert drawn(page, "sizes").count('"uid"') == 4
    with page.expect_download() as download:
        page.get_by_role("button", name="LaTeX").click()
    assert download.value.path().read_text().count(r"\\") == 5

    page.get_by_role("tab", name="Score against time").click()
    assert "Random" in drawn(page, "incumbents")
    assert "EGAN" in drawn(page, "supernets")
    page.get_by_role("tab", name="Can I trust this search?").click()
    page.get_by_text("Agreement across seeds").wait_for()
    assert "Random architectures" in drawn(page, "trust")

    page.locator(".st-key-dag_1 .annotation-text").get_by_text("≠").first.wait_for()
    page.get_by_text("Edit one, and add it to the table").click()
    page.get_by_role("spinbutton", name="Layers", exact=True).fill("1")
    page.keyboard.press("Enter")
    page.get_by_role("combobox", name="Layer 2").wait_for(state="detached")
    page.get_by_role("button", name="Retrain it").click()
    page.wait_for_url(lambda url: "run=" in url and run.id not in url)
    added = workspace.wait(page.url.split("run=")[1][:8]).results[-1]
    assert (added.kind, added.splits, "," in added.method) == ("custom", 2, False)
    page.get_by_role("tab", name="Leaderboard").click()
    page.locator(".st-key-sizes .legendtext").get_by_text(added.method).wait_for()


def test_the_depth_ablation_draws_its_curve_and_a_dag_for_each_depth(page, workspace):
    page.goto(f"/ablations?{BRIEF}&searches=1")
    page.get_by_text("How deep should it be?").click()
    page.wait_for_url("**ablation=**")
    page.get_by_role("button", name="Run the ablation").click()
    assert "K = 3" in shown_run(page, workspace).verdict
    assert '"x":["K = 1","K = 2","K = 3","K = 4","K = 5","K = 6"]' in drawn(page, "scores")
    page.locator(".st-key-found_5 .annotation-text").get_by_text("Layer 6").wait_for()


def test_the_race_is_drawn_live_and_ends_with_both_results(page, workspace):
    page.goto("/search?dataset=Digits&goal=Find+the+best+model&seconds=8")
    page.get_by_role("button", name="Start search").click()
    assert "Finished" in drawn(page, "race")
    page.get_by_text("Ensemble: test Accuracy").wait_for()
    run = workspace.runs(limit=1)[0]
    page.get_by_text(f"validation {run.validation:.1%}, the headline").wait_for()
