from tests.data.importing.people import tables

PICTURE = "document.querySelector('[class*=st-key-picture_] .egan-chart')"


def test_from_upload_to_the_picture_of_the_graph(page, workspace, tmp_path):
    nodes, edges = tables()
    # Markup in a user's text must neither render nor fetch anything.
    nodes["label"] = nodes.label.replace("red", "<b>![x](/x.png)</b>")
    nodes.rename(columns={"label": "team"}).to_csv(tmp_path / "people.csv", sep=";", index=False)
    edges.assign(weight=1).to_csv(tmp_path / "friends.csv", index=False)
    page.goto("/datasets")
    page.locator("input[type=file]").set_input_files(sorted(tmp_path.glob("*.csv")))
    page.get_by_text("is a guess").wait_for()
    page.get_by_text("edge columns are not used: 'weight'").wait_for()
    page.get_by_role("combobox", name="Class").click()
    page.get_by_role("option", name="team").click()
    page.get_by_text("is a guess").wait_for(state="detached")
    page.get_by_role("textbox", name="Name").fill("Club")
    page.get_by_role("button", name="Import", exact=True).click()
    page.wait_for_url("**dataset=Club**")
    legend = page.wait_for_function(f"{PICTURE}?.querySelector('.legend')?.textContent")
    assert legend.json_value() == "<b>![x](/x.png)</b>bluegreen"
    report = workspace.library.report("club")
    assert (report.roles["label"], report.info.size.edges) == ("team", 80)
