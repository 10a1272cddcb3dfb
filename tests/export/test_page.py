import pytest

from egan_core.spec.text import percent
from tests import samples
from tests.export.runs import finished, people
from tests.ui.test_pages import visit


def captions(app):
    return "\n".join(each.value for each in app.caption)


def test_scores_follow_the_chosen_model_and_name_their_part(workspace, race):
    app = visit("run", run=race.id)
    app.button_group(key=f"model_{race.id}").set_value("ensemble").run()
    assert f"test nodes: Accuracy {percent(race.ensemble.test)}" in captions(app)
    app.button_group(key="part").set_value("validation").run()
    assert f"validation nodes: Accuracy {percent(race.ensemble.validation)}" in captions(app)


def test_a_prediction_for_new_files_keeps_a_page_and_scores_the_known_classes(workspace, club):
    table = workspace.predict(club, *people(50, seed=4), warn=print)
    accuracy = (table.predicted == table.known)[table.known.notna()].mean()
    app = visit("run", run=workspace.runs(limit=1)[0].id)
    assert f"45 labelled nodes: Accuracy {percent(accuracy)}" in captions(app)


@pytest.mark.parametrize("name", ["GraphsPage", "TissuesPage"])
def test_collections_are_scored_too(workspace, name):
    folder = samples.raw_folder(workspace.library.raw, name)
    samples.write_tu(folder, name) if name == "GraphsPage" else samples.write_ppi(folder)
    run = finished(workspace, workspace.train(name, "gin", epochs=5, repeats=1))
    assert f" {percent(run.test)}." in captions(visit("run", run=run.id))
