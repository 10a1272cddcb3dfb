"""Features, their reuse on new files, and the names under which imports are kept."""

import json
import runpy
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import zscore
from sklearn.feature_extraction.text import TfidfVectorizer

from egan_core import UserError
from egan_core.data.importing import encoding
from tests.data.importing.people import Imported, tables

NODES, EDGES = tables()
BARE = NODES[["id", "label"]]
VALUES = np.arange(40) * 137.5 - 1200
DATES = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(40) * 11, "D")


@pytest.mark.parametrize(
    "cells",
    [
        [f"{v:,.2f}" for v in VALUES],
        [f"{v:,.2f}".translate({44: 46, 46: 44}) for v in VALUES],
        [f"{v:,.2f} €".replace(",", " ") for v in VALUES],
        [f"{v:e}" for v in VALUES],
        *(DATES.strftime(form) for form in ("%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d %b %Y")),
    ],
    ids=lambda cells: cells[0],
)
def test_numbers_and_dates_in_any_spelling(cells, load):
    found = load(BARE.assign(value=cells), EDGES).features.loc[NODES.id]
    np.testing.assert_allclose(found[0], zscore(VALUES), atol=1e-6)


def test_text_flags_vectors_and_codes(load):
    random = np.random.default_rng(0)
    bios = [" ".join(random.choice(["cats", "dogs", "long", "walks", "sea"], 6)) for _ in range(40)]
    vectors = random.normal(size=(40, 3))
    nodes = BARE.assign(a=bios, b=np.where(NODES.member, "Yes", "no"), c=list(vectors))
    nodes["d"] = np.resize(["01234", "99999"], 40)
    expected = [
        TfidfVectorizer().fit_transform(bios).toarray(),
        NODES.member,
        zscore(vectors),
        pd.get_dummies(nodes.d),
    ]
    found = load(nodes, EDGES).features.loc[NODES.id]
    np.testing.assert_allclose(found, np.column_stack(expected), atol=1e-6)


def test_many_zeros_and_ones_stay_sparse(load):
    words = pd.DataFrame(np.random.default_rng(0).random((40, 60)) < 0.1).add_prefix("w")
    found = load(BARE.join(words), EDGES)
    assert sparse.issparse(found.dataset.features)
    np.testing.assert_array_equal(found.features.loc[NODES.id], words)


def test_structure_matches_networkx(monkeypatch):
    monkeypatch.setattr(encoding, "_PATHS_AT_ONCE", 50)
    graph = nx.powerlaw_cluster_graph(80, 3, 0.5, seed=0)
    graph.add_node(80)
    found = encoding.structure(nx.to_scipy_sparse_array(graph, dtype=bool))
    np.testing.assert_allclose(found[:, 1], [*nx.clustering(graph).values()])
    np.testing.assert_allclose(np.expm1(found[:, 2]), [*nx.average_neighbor_degree(graph).values()])


def test_the_encoding_works_without_egan(load, library, save):
    found = load(NODES, EDGES)
    stored = library.converted / found.report.info.fingerprint / "encoding.json"
    assert "egan_core" not in Path(encoding.__file__).read_text()
    encode = runpy.run_path(encoding.__file__)["encode"]
    for kind in str, None:
        table = pd.read_csv(save(n_csv=NODES.rename(columns=str.title)) / "n.csv", dtype=kind)
        features = encode(json.loads(stored.read_text()), table)
        np.testing.assert_array_equal(features, found.features.loc[NODES.id])


@pytest.mark.parametrize("header", [True, False])
def test_new_files_are_encoded_like_the_old(header, load, library, save):
    def folder(nodes, edges):
        how = {"index": False, "header": header}
        return save(n_csv=nodes.to_csv(**how), e_csv=edges.to_csv(**how))

    old, warnings = load(folder(NODES, EDGES)), []
    nodes = NODES[:12].drop(columns="label")
    nodes.loc[0, "city"] = "Oslo"
    new = library.encode_like(old.report.info.fingerprint, [folder(nodes, EDGES)], warnings.append)
    found = Imported(None, library.load(new), library.names(new))
    assert (found.names.classes, found.classes) == (old.names.classes, {})
    pd.testing.assert_frame_equal(found.features.loc[nodes.id[1:]], old.features.loc[nodes.id[1:]])
    assert (found.features.loc["José"] != old.features.loc["José"]).sum() == 1
    assert "unknown nodes" in warnings[0]
    with pytest.raises(UserError, match="lacks columns that the model was trained on"):
        library.encode_like(new, [folder(nodes.drop(columns="city"), EDGES)])


def test_structural_features_need_only_new_edges(load, library):
    old = load(BARE, EDGES[:70])
    new = library.load(library.encode_like(old.report.info.fingerprint, [EDGES[:70]]))
    np.testing.assert_array_equal(new.features, old.dataset.features)


def test_a_reused_name_leaves_the_old_data(library):
    first = library.import_dataset("Club", [NODES, EDGES]).info.fingerprint
    second = library.import_dataset("club", [NODES.assign(label=NODES.label + "!"), EDGES])
    assert library.prepare("CLUB") == library.info("cLub").fingerprint == second.info.fingerprint
    assert library.names(first).classes == ["blue", "green", "red"]
    assert library.names(second.info.fingerprint).classes == ["blue!", "green!", "red!"]
    assert [i.name for i in library.datasets() if library.state(i.name) == "imported"] == ["club"]
    assert library.names(library.prepare("Counting")).classes == ["0", "1", "2", "3"]


@pytest.mark.parametrize("name", ["cora", "ArXiv", "TU:NCI1", "../up", "", "x" * 65])
def test_names_that_cannot_be_taken(name, library):
    with pytest.raises(UserError, match=r"catalog|cannot be named"):
        library.import_dataset(name, [NODES, EDGES])
