import json
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.decomposition import PCA

from egan_core import Architecture, UserError
from egan_core.analysis import classes
from egan_core.export.standalone.spreadsheet import as_csv
from egan_core.figures.dag_svg import dag_svg
from tests.export.runs import HOSTILE, IDS, chances, finished, people, read, saved


def egan(*arguments):
    command = [sys.executable, "-m", "egan_core", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def test_the_table_is_the_best_final_trainings_by_the_users_names(workspace, club):
    table, nodes = workspace.predict(club).set_index("id"), people()[0].set_index("id")
    pd.testing.assert_series_equal(table.known[nodes.index], nodes.team, check_names=False)
    assert table.split.isna().equals(table.known.isna())
    best = max((each.outcome for each in workspace.trials(club)), key=lambda each: each.merit)
    accuracy = (table.predicted == table.known).groupby(table.split).mean()
    assert (accuracy["validation"], accuracy["test"]) == pytest.approx((best.validation, best.test))
    planted = pd.Series(np.resize(HOSTILE, len(nodes)), nodes.index)[nodes.team.isna()]
    assert (table.predicted[planted.index] == planted).mean() > 0.75
    np.testing.assert_allclose(chances(table).sum(1), 1, atol=1e-5)


def test_a_race_gives_both_models_and_predicts_with_its_headline(workspace, race, tmp_path):
    result = workspace.result(race)
    ensemble = result.predictions("ensemble").score(race.metric, "test")
    assert ensemble == pytest.approx(race.ensemble.test)
    assert workspace.predict(race).equals(workspace.predict(race, model=race.headline))
    (other,) = {"single", "ensemble"} - {race.headline}
    files = {path.name for path in workspace.export(race, tmp_path)}
    last = f"ensemble-{len(race.ensemble.trials)}.safetensors"
    assert files > {"predictions.csv", f"predictions-{other}.csv", "single.safetensors", last}
    assert f"{result.title(race.headline)}</h2>" in (tmp_path / "report.html").read_text()


def test_a_run_that_stored_only_weights_has_its_outputs_computed_once(workspace, club):
    run = finished(workspace, workspace.train(club.dataset, "gcn", epochs=5, repeats=1))
    expected = workspace.predict(run)
    workspace.store.artifacts.outputs(workspace.trials(run)[0].key).unlink()
    np.testing.assert_allclose(chances(workspace.predict(run)), chances(expected), atol=1e-5)
    assert workspace.result(run).has_outputs()


def test_runs_without_a_model_say_so_and_still_give_a_report(workspace, club, tmp_path):
    search = workspace.search(club.dataset, epochs=3, searches=1, repeats=0)
    with pytest.raises(UserError, match="stopped before the final training"):
        workspace.predict(finished(workspace, search))
    files = {path.name for path in workspace.export(search, tmp_path)}
    assert files == {"architecture.svg", "report.html", "bundle.zip"}
    endless = workspace.train(club.dataset, "gcn", epochs=99_999, patience=0, repeats=1)
    with pytest.raises(UserError, match="no result yet"):
        workspace.export(endless, tmp_path / "early")
    assert not (tmp_path / "early").exists()


def test_the_command_predicts_for_new_files_and_overwrites_nothing(workspace, club, tmp_path):
    nodes, edges = people(60, seed=2)
    files, to = saved([nodes.drop(columns="team"), edges], tmp_path), tmp_path / "out" / "new.csv"
    done = egan("predict", club.id, *files[::-1], "--to", to, "--json")
    assert done.returncode == 0, done.stderr
    assert "apostrophe" in json.loads(done.stdout)["warnings"][-1]
    found = read(to).set_index("id")
    assert {"007", "-5", "NA", "José", "7", "'=1+1", "'@cmd|x"} < set(found.index)
    predicted = found.predicted[[f"n{i}" for i in range(52)]].str.removeprefix("'")
    assert (predicted == np.resize(HOSTILE, 60)[len(IDS) :]).mean() > 0.75

    before = to.read_bytes()
    nodes.drop(columns="city").to_csv(files[0], index=False)
    for arguments, message in [
        (["--to", to], "--force"),
        (["--to", to, "--force", *files], "'city'"),
        (["--to", to, "--force", "--model", "ensemble"], "Choose single"),
    ]:
        done = egan("predict", club.id, *arguments)
        assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert to.read_bytes() == before


def test_an_export_leaves_a_folder_alone_if_a_file_is_in_the_way(workspace, club, tmp_path):
    (tmp_path / "model.py").write_text("mine")
    with pytest.raises(UserError, match=r"model\.py exists"):
        workspace.export(club, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    with pytest.raises(UserError, match="Cannot write"):
        workspace.export(club, tmp_path / "model.py")
    done = egan("export", club.id, "--to", tmp_path, "--force")
    assert str(tmp_path / "report.html") in done.stdout.splitlines()
    assert "class Network" in (tmp_path / "model.py").read_text()
    assert HOSTILE[1] not in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("text", "cell"),
    [(text, text) for text in ("007", "-5", "+1.5e3", "-", "NA", "a=b", 'say "é"\nthen')]
    + [(text, f"'{text}") for text in ("=1", "+a", "-1+1", "@x", " =1", "\t=1", "-5\n=1")],
)
def test_only_a_formula_is_changed_in_a_csv_file(text, cell, tmp_path):
    (tmp_path / "a.csv").write_bytes(as_csv(pd.DataFrame({"id": [text, "x"]})))
    assert read(tmp_path / "a.csv").id[0] == cell


@pytest.mark.parametrize("multilabel", [False, True])
def test_class_scores_agree_with_scikit_learn(multilabel):
    random = np.random.default_rng(0)
    given = random.random((200, 4))
    labels = random.integers(2, size=given.shape) if multilabel else random.integers(4, size=200)
    said = given > 0.5 if multilabel else given.argmax(1)
    found = classes.scores(given, labels, [*"abcd"]).drop(columns="Class").T
    np.testing.assert_allclose(found, metrics.precision_recall_fscore_support(labels, said))
    np.testing.assert_allclose(abs(classes.flattened(given)), abs(PCA(2).fit_transform(given)))
    if not multilabel:
        counts = classes.confusion(given, labels, [*"abcd"])
        np.testing.assert_array_equal(counts, metrics.confusion_matrix(labels, said))


def test_the_svg_has_each_step_and_each_edge():
    svg = ElementTree.fromstring(dag_svg(Architecture.parse("gcn,ppr,gin/1,0/max/input=1"), True))
    texts = [each.text for each in svg.findall("{*}text[@font-weight]")]
    assert texts == ["FEATURES", "GCN", "PPR", "GIN", "MAX", "SUM", "CLASSIFIER"]
    assert len(svg.findall("{*}path")) == 6 + 2
