"""The paper's experiments at a tiny budget, on a generated set that stands in for PROTEINS."""

import pytest

from egan_core import UserError, Workspace
from egan_core.reproduction import reproduce
from egan_core.reproduction.experiments import USUAL_PARTS, plan, started
from tests import samples

BUDGET = samples.TINY | {"splits": 2, "trials": 2, "tune": 0, "repeats": 1, "epochs": 4}


def test_each_dataset_gets_the_methods_and_parts_that_the_paper_gives_it(own_workspace):
    found = plan(own_workspace, ["Cora", "D&D", "Reddit"], USUAL_PARTS)
    methods = {e.info.name: e.options["methods"] for e in found if e.part == "methods"}
    assert methods["Reddit"] == ["egan", "random", "bayesian", "sage", "sage_jk"]  # Table 3
    assert {"geom_gcn", "graphnas"} <= set(methods["Cora"]) - set(methods["DD"])
    assert [sum(e.info.name == name for e in found) for name in methods] == [6, 4, 1]
    for datasets, message in (([], "None of the paper's"), (["Digits"], "not Digits")):
        with pytest.raises(UserError, match=message):
            plan(own_workspace, datasets, USUAL_PARTS)


def test_it_resumes_and_sets_our_scores_beside_the_papers(workspace, tmp_path):
    samples.write_tu(samples.raw_folder(tmp_path, "PROTEINS"), "PROTEINS")
    workspace, parts = Workspace(data=tmp_path), ["baselines", "layer-aggregators", "gradient"]
    budget = BUDGET | {"train_epochs": 4}
    with pytest.raises(UserError, match=r"baselines .* is cancelled"):
        reproduce(workspace, tmp_path, parts=parts[:1], wait=workspace.cancel, **budget)
    stopped = workspace.runs(1)[0]
    files = reproduce(workspace, tmp_path, parts=parts, **budget)
    runs = workspace.runs(3)[::-1]
    assert runs[0].id == stopped.id
    assert list(started(workspace, plan(workspace, [], parts, **budget))) == runs

    assert [file.name for file in files] == ["tables.md", "report.html", "figure-7-proteins.svg"]
    gat, without = runs[0].results[3], runs[1].results[1]
    for row, theirs in ((gat, 74.5), (without, 75.8)):  # Tables 12 and 6
        line = f"| {row.title} | {100 * row.test:.1f} ± {100 * row.test_std:.1f} [{theirs}] |"
        assert line in files[0].read_text()
    assert "Supernets under each gradient, PROTEINS" in files[1].read_text()
