"""The exported code, in processes that cannot import EGAN."""

import ast
import json
import re

import numpy as np
import pytest

from egan_core import UserError
from egan_core.export.model_folder import write_model
from egan_core.spec import names
from tests import samples
from tests.export.runs import chances, finished, molecules, people, read, saved, without_egan

NODE = [
    "sage_sum,sage_mean,sage_max,sage_lstm/1,0,1/concat",
    "gcn,gat,gat_sym,gat_cos/0,1,1/max/residual=add",
    "gat_linear,gat_gen_linear,gin,geniepath/1,1,0/lstm/norm=layer",
    "dense,ppr/0/none/residual=linear/norm=batch",
    "sage_lstm//lstm/input=1",
    "gin//lstm",
    "design/pre=2/mp=4/post=2/connectivity=skip_cat/aggregation=max/dropout=0.3",
    "design/connectivity=skip_sum/aggregation=mean/batch_norm=off/activation=swish",
]
GRAPH = [
    "gin,sage_lstm,gat_cos,ppr/1,1,1/concat/input=1/norm=batch",
    "sage_sum,gat_sym,geniepath/1,0/max/mean/input=1/residual=linear",
    "sage_max,gat_linear,dense/0,1/lstm/max/residual=add/norm=layer",
    "gcn,gat,sage_mean,gat_gen_linear/1,0,0/concat/attention",
    "design/post=3/activation=relu/optimiser=sgd",
]
MULTILABEL = ["gat,sage_lstm,gin/1,1/lstm/residual=add/norm=batch", "gcn,geniepath/0/none"]

# Each export's files have the same names, so each gets fresh modules.
IN_EACH = """
import json, os, runpy
for folder, *command in json.loads(sys.argv[1]):
    os.chdir(folder)
    sys.path.insert(0, folder)
    for name in ("model", "graphs", "encoding", "spreadsheet"):
        sys.modules.pop(name, None)
    if command:
        sys.argv = command
        runpy.run_path(command[0], run_name="__main__")
    else:
        import graphs, model, numpy
        data, (network,) = graphs.exported(), model.load()
        numpy.save("logits.npy", network(data.x, data.edge_index, data.batch).detach().numpy())
"""


def run_in_each(*commands):
    return without_egan(IN_EACH, json.dumps([[*map(str, each)] for each in commands]))


def exported(workspace, run, folder):
    (folder := folder / run.id).mkdir()
    write_model(workspace.result(finished(workspace, run)), folder)
    return folder


@pytest.fixture(scope="module")
def datasets(shared_workspace, club):
    """With dense features for nodes and for graphs, and with sparse ones."""
    nodes, edges = people()
    nodes["city"] = [f"c{i % 40}" for i in range(len(nodes))]
    shared_workspace.import_dataset("Sparse out", nodes, edges, label="team", category="city")
    shared_workspace.import_dataset("Molecules out", *molecules())
    samples.write_ppi(samples.raw_folder(shared_workspace.library.raw, "TissuesOut"))
    assert hasattr(shared_workspace.load("Sparse out").features, "nnz")
    return club.dataset, "Sparse out", "Molecules out", "TissuesOut"


def test_the_architectures_below_hold_every_choice():
    for texts in (NODE, GRAPH):
        words = set(re.findall(r"\w+", " ".join(texts)))
        assert words >= {*names.AGGREGATORS, *names.RESIDUALS[1:], *names.NORMS[1:], "input"}
    words = set(re.findall(r"\w+", " ".join(NODE + GRAPH)))
    assert words >= {*names.LAYER_AGGREGATORS, *names.READOUTS[1:]}


def test_every_exported_model_gives_the_products_logits(workspace, datasets, tmp_path):
    dense, thin, graphs, tissues = datasets
    cases = [((dense, thin)[i % 2], text) for i, text in enumerate(NODE)]
    cases += [(graphs, text) for text in GRAPH] + [(tissues, text) for text in MULTILABEL]
    settings = {"epochs": 8, "repeats": 1, "hidden": 12, "learning_rate": 0.02}
    runs = [
        workspace.train(*case, **settings, activation=("elu", "relu", "tanh")[i % 3])
        for i, case in enumerate(cases)
    ]
    folders = [exported(workspace, run, tmp_path) for run in runs]
    run_in_each(*([folder] for folder in folders))
    for case, run, folder in zip(cases, runs, folders, strict=True):
        own = workspace.result(run).predictions().outputs.logits
        assert np.ptp(own, axis=0).max() > 0.01, case
        assert np.abs(np.load(folder / "logits.npy") - own).max() < 1e-4, case


def test_the_scripts_predict_and_retrain(workspace, datasets, club, race, tmp_path):
    _, thin, graphs, tissues = datasets
    settings = {"epochs": 15, "repeats": 1, "class_weights": True}
    pooling = workspace.train(graphs, "gin,sage_lstm/1/max", **settings, metric="roc_auc")
    others = [
        workspace.train(tissues, "dense,dense/1/concat", **settings, learning_rate=0.05),
        workspace.train(thin, "design/post=2", **settings),
        workspace.train(thin, "sage_mean", **settings, feature_dropout=0.1, learning_rate=0.05),
    ]
    new = {club.id: people(60, seed=1), race.id: people(60, seed=1), pooling.id: molecules(12, 1)}
    folders = {r.id: exported(workspace, r, tmp_path) for r in (club, race, pooling, *others)}
    commands = [[folder, "predict.py", "--to", "own.csv"] for folder in folders.values()]
    commands.append([folders[race.id], "predict.py", "--to", "single.csv", "--model", "single"])
    for run, (nodes, edges) in new.items():
        files = saved([nodes.iloc[::-1, :-1], edges], folders[run])
        commands.append([folders[run], "predict.py", *files, "--to", "new.csv"])
    retrained = [club, pooling, *others]
    commands += [[folders[run.id], "retrain.py"] for run in retrained]
    commands.append([folders[club.id], "predict.py", "--weights", "retrained", "--to", "again.csv"])
    printed = run_in_each(*commands)

    def check(file, expected):
        found = read(file)
        assert found.id.str.removeprefix("'").tolist() == expected.id.tolist()
        np.testing.assert_allclose(chances(found), chances(expected), atol=1e-4)

    for run, folder in folders.items():
        check(folder / "own.csv", workspace.predict(run))
    check(folders[race.id] / "single.csv", workspace.predict(race, model="single"))
    for run, (nodes, edges) in new.items():
        expected = workspace.predict(run, nodes.iloc[:, :-1], edges, warn=print)
        check(folders[run] / "new.csv", expected)
    tests = [float(score) for score in re.findall(r"Test \w+: (\S+)", printed)]
    assert tests == pytest.approx([workspace.run(run).test for run in retrained], abs=0.2)
    again, own = (read(folders[club.id] / name) for name in ("again.csv", "own.csv"))
    assert (again.predicted == own.predicted).mean() > 0.8
    assert not np.allclose(chances(again), chances(own))


def test_model_py_holds_only_its_own_layers_and_no_text_of_the_users(workspace, club, tmp_path):
    folder = exported(workspace, club, tmp_path)
    tree = ast.parse((folder / "model.py").read_text())
    defined = {node.name for node in tree.body if hasattr(node, "name")}
    assert {"SageLstm", "gat", "concat_layers"} <= defined
    assert not {"gcn", "Attention", "Gin", "LstmLayers", "sum_readout"} & defined
    imported = {node.module for node in tree.body if isinstance(node, ast.ImportFrom)}
    standard = {"collections.abc", "dataclasses", "pathlib"}
    assert imported - standard == {"torch", "torch.nn", "torch_geometric"}
    for file in folder.glob("*.py"):
        assert not re.search(r"egan_core|Club|SUM|print\(1\)", file.read_text())


@pytest.mark.parametrize("model", ["lgcn", "gat:sum:elu:2:16,gcn:max:tanh:1:16"])
def test_a_network_of_another_space_predicts_but_has_no_code(workspace, club, model, tmp_path):
    run = finished(workspace, workspace.train(club.dataset, model, epochs=5, repeats=1))
    files = {path.name for path in workspace.export(run, tmp_path)}
    assert files == {"predictions.csv", "architecture.svg", "report.html", "bundle.zip"}
    again = workspace.predict(run, *people(), warn=print)
    np.testing.assert_allclose(chances(again), chances(workspace.predict(run)), atol=1e-5)
    with pytest.raises(UserError, match=r"no model\.py"):
        write_model(workspace.result(run), tmp_path)
